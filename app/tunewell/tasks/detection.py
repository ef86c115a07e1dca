"""Selecting a task type for a set of examples."""

import logging
from collections.abc import Sequence

from tunewell.core.errors import InvalidInputError
from tunewell.datasets.example import Example
from tunewell.tasks.base import Detection, TaskType
from tunewell.tasks.registry import TASK_TYPES
from tunewell.tasks.target_profile import TargetProfile

logger = logging.getLogger(__name__)


def detect_task_type(examples: Sequence[Example], *, has_catalog: bool = False) -> Detection:
    """Return the detection of the registered task type with the highest priority that matches `examples`."""
    profile = TargetProfile(examples, has_catalog=has_catalog)
    task_classes = sorted(TASK_TYPES, key=lambda task_class: task_class.detection_priority, reverse=True)
    detections = (task_class.detect_from_profile(profile) for task_class in task_classes)
    # One is always found: the `exact` task type returns a detection for any examples.
    detection = next(detection for detection in detections if detection is not None)
    name = None if detection.task_type is None else detection.task_type.name
    logger.info("Detected task type %s from %d examples.", name, len(examples))
    return detection


def require_task_type(detection: Detection) -> TaskType:
    """Return the task type of `detection`. Raise `InvalidInputError` if it has none."""
    if detection.task_type is None:
        name = detection.fallback_name
        raise InvalidInputError(
            f"{detection.note} To go on as it is, choose the kind explicitly: --kind {name} on the command line, "
            f'kind="{name}" in a program, or question 2 of New workflow.',
            code="task_type_not_detected",
            note=detection.note,
            fallback_name=name,
        )
    return detection.task_type


def infer_task_type(examples: Sequence[Example]) -> TaskType:
    """Return the task type of `examples`. Raise `InvalidInputError` if none can score them."""
    return require_task_type(detect_task_type(examples))


def create_task_type(name: str, examples: Sequence[Example]) -> TaskType:
    """Create the task type called `name`, with any field that `examples` determine."""
    return TASK_TYPES[name].from_examples(examples)
