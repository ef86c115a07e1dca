"""The registry of task types."""

from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from tunewell.core.formatting import format_list
from tunewell.core.registry import Registry
from tunewell.tasks.base import TaskType
from tunewell.tasks.catalog_match import CatalogMatch
from tunewell.tasks.classification import Classification
from tunewell.tasks.entity_extraction import EntityExtraction
from tunewell.tasks.field_extraction import FieldExtraction
from tunewell.tasks.multi_label import MultiLabelClassification
from tunewell.tasks.multiple_choice import MultipleChoice
from tunewell.tasks.numeric import NumericAnswer
from tunewell.tasks.span_extraction import SpanExtraction
from tunewell.tasks.substring_match import SubstringMatch
from tunewell.tasks.text_match import ExactMatch

TASK_TYPES = Registry[TaskType]("kind of answer", "tunewell.task_types")
# The window and the help texts list them in this order.
TASK_TYPES.register_classes(
    Classification,
    MultiLabelClassification,
    MultipleChoice,
    NumericAnswer,
    SpanExtraction,
    ExactMatch,
    SubstringMatch,
    FieldExtraction,
    EntityExtraction,
    CatalogMatch,
)

AnyTaskType = Annotated[SerializeAsAny[TaskType], BeforeValidator(TASK_TYPES.validate_instance)]
"""The annotation of a pydantic field that stores any registered task type."""


def get_task_type_classes() -> dict[str, type[TaskType]]:
    """Return every task type by name, those of installed extensions included."""
    return dict(TASK_TYPES.get_classes_by_name())


def format_task_type_names() -> str:
    """Return the names as a phrase for help texts: "one-of, choice, ... or fields"."""
    return format_list(list(get_task_type_classes()), "or")


def create_default_task_type() -> TaskType:
    """Create the task type that is suggested when there are no answers to detect one from."""
    return Classification()


def create_fallback_task_type() -> TaskType:
    """Create the task type that assumes nothing about the answers, for a workflow that has its own oracle."""
    return ExactMatch()
