"""The task type that docs/extensions.md shows, registered from outside the package."""

import re
from datetime import date
from pathlib import Path
from typing import Literal

import pytest
from pydantic import TypeAdapter

from tunewell.datasets.example import Example
from tunewell.tasks.base import OutputSchema, TaskType
from tunewell.tasks.detection import create_task_type, infer_task_type
from tunewell.tasks.registry import TASK_TYPES, AnyTaskType, format_task_type_names

DOCUMENT_PATH = Path(__file__).parents[2] / "docs" / "extensions.md"
DATE_EXAMPLES = [Example(input=f"Day {day} of January", expected=f"2027-01-{day:02}") for day in range(1, 29)]


class MinimalTaskType(TaskType[str]):
    name: Literal["minimal"] = "minimal"
    title = "Minimal"
    description = "It sets only what is required."


@pytest.fixture
def date_class():
    document = DOCUMENT_PATH.read_text(encoding="utf-8")
    source = re.search(r"`tunewell_dates.py`:\s*```python\n(.*?)```", document, re.DOTALL)[1]
    namespace = {"__name__": __name__}
    exec(source, namespace)
    with TASK_TYPES.register_temporarily(namespace["IsoDate"]):
        yield namespace["IsoDate"]


def test_registered_task_type_is_listed_and_detected(date_class):
    assert format_task_type_names().endswith(" or date")
    assert infer_task_type(DATE_EXAMPLES) == date_class()


def test_registered_task_type_does_not_claim_other_examples(date_class):
    labels = [Example(input="text", expected=label) for label in "abab"]
    assert infer_task_type(labels).name == "one-of"


def test_registered_task_type_is_stored_by_name(date_class):
    adapter = TypeAdapter(AnyTaskType)
    assert adapter.dump_python(date_class()) == {"name": "date"}
    assert adapter.validate_python({"name": "date"}) == date_class()


def test_registered_task_type_scores_decoded_targets(date_class):
    task_type = date_class()
    answer = task_type.parse_completion("That is 2027-01-31.", "", OutputSchema(), has_reasoning=False)
    assert task_type.decode_target(answer) == date(2027, 1, 31)
    assert task_type.score_answer(answer, "20270131") == 1
    assert task_type.score_answer("2027-02-31", "20270131") == 0


def test_minimal_task_type_matches_exactly_and_is_never_detected():
    with TASK_TYPES.register_temporarily(MinimalTaskType):
        task_type = create_task_type("minimal", [])
        assert infer_task_type(DATE_EXAMPLES).name == "exact"
    assert task_type.parse_completion("So the answer is Cat.", "", OutputSchema(), has_reasoning=True) == "Cat"
    assert task_type.score_answer("Cat", "cat") == 1
    assert task_type.score_answer("a cat", "cat") == 0
