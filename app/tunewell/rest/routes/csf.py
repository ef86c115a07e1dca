"""/invoke/csf: the hazard check as a calculation. It needs no token, so it changes and records nothing."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body

from tunewell.application.results.safety import HazardCheckResult
from tunewell.core.model import FrozenModel
from tunewell.rest.context import ContextDependency
from tunewell.rest.errors import ERROR_RESPONSES
from tunewell.rest.validation import create_body_validator
from tunewell.safety.hazards import BoundStrategy, Probability

router = APIRouter(tags=["safety"], responses=ERROR_RESPONSES)


class HazardParameters(FrozenModel):
    """`epsilon` and `strategy` default to the safety settings."""

    hazards: dict[str, Probability]
    epsilon: Probability | None = None
    strategy: BoundStrategy | None = None


class InvocationBody(FrozenModel):
    operation: Literal["verify"]
    params: HazardParameters


@router.post("/invoke/csf", name="invoke_csf")
def verify_hazards(
    body: Annotated[Any, Body(), create_body_validator(InvocationBody)], context: ContextDependency
) -> HazardCheckResult:
    """Check whether the combined bound of these hazards is within epsilon."""
    parameters = body.params
    decision = context.workspace.safety.evaluate_probabilities(
        parameters.hazards, parameters.epsilon, parameters.strategy
    )
    return HazardCheckResult.from_attributes(decision)
