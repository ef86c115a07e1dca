"""The validation of request bodies and of parameters that several routes share."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import PlainValidator

from tunewell.core.model import FrozenModel
from tunewell.core.validation import validate_input

MAX_WAIT_SECONDS = 3600

IdParameter = Annotated[str, Path(alias="id")]
WaitParameter = Annotated[
    float,
    Query(
        alias="wait", ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for the job to end or to need approval."
    ),
]


def create_body_validator(model_class: type[FrozenModel], description: str = "The body") -> PlainValidator:
    """Return a validator that parses a body as `model_class`, with the same errors as the other surfaces give.

    Use it to annotate `Any`, because FastAPI warns on the first use of a model whose schema is built lazily.
    """
    return PlainValidator(
        lambda value: validate_input(model_class, value, description), json_schema_input_type=model_class
    )
