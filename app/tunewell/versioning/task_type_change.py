"""Changing the task type of an existing workflow."""

from dataclasses import dataclass

from tunewell.core.errors import InvalidInputError, InvalidStateError
from tunewell.datasets.example import Example
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.held_out import HeldOutSet
from tunewell.storage import Database
from tunewell.tasks.base import TaskType
from tunewell.tasks.detection import create_task_type
from tunewell.tasks.target_profile import TargetProfile
from tunewell.tasks.validators import get_default_validators
from tunewell.versioning.builder import MAX_LABEL_COUNT
from tunewell.versioning.calibration_repository import CalibrationRepository
from tunewell.versioning.catalog_revision import validate_catalog_use
from tunewell.versioning.definition import WorkflowDefinition, WorkflowRecord
from tunewell.versioning.example_service import replace_examples
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.version_service import VersionService
from tunewell.workflows.components import get_optional_components
from tunewell.workflows.task_spec import TaskSpec

_MAX_INVALID_FRACTION = 0.5


@dataclass(frozen=True, kw_only=True)
class TaskTypeCompatibility:
    """How a workflow's train and held-out examples fit `task_type`."""

    task_type: TaskType
    example_count: int
    invalid_count: int
    """The number of examples that the change removes."""
    invalid_train_example: Example | None
    has_unique_labels: bool
    """Whether `task_type` has a closed label set, but the targets rarely repeat."""


def adapt_task(task: TaskSpec, task_type: TaskType) -> TaskSpec:
    """Return `task` for `task_type`, keeping the added validators and the disabled components that still apply."""
    old_defaults = get_default_validators(task.task_type)
    added_checks = [check for check in task.checks if check not in old_defaults and check.supports_task_type(task_type)]
    disabled_steps = get_optional_components(task.task_type).keys() - set(task.optional_steps)
    return task.copy_with(
        task_type=task_type,
        checks=(*get_default_validators(task_type), *added_checks),
        optional_steps=tuple(name for name in get_optional_components(task_type) if name not in disabled_steps),
    )


@dataclass(frozen=True)
class TaskTypeChangeService:
    """No version can run under another task type, so the change is confirmed at once and activates a new baseline."""

    database: Database
    workflow_service: WorkflowService
    version_service: VersionService
    calibration_repository: CalibrationRepository

    def preview_change(self, name: str, task_type_name: str) -> TaskTypeCompatibility:
        """Raises `InvalidInputError` if the examples of the workflow `name` rule out the task type."""
        record = self.workflow_service.get_workflow(name)
        train, held_out = self._load_examples(record)
        task_type = create_task_type(task_type_name, train)
        self._validate_catalog(record, task_type)
        return _validate_examples(task_type, *_normalize_split(task_type, train, held_out))

    def apply_change(self, record: WorkflowRecord, definition: WorkflowDefinition, actor: str) -> WorkflowRecord:
        """Confirm `definition`, an edit of `record.draft`, without the examples that are invalid for its task type.

        Raises `InvalidStateError` if the stored draft is no longer that of `record`.
        """
        repository = self.workflow_service.repository
        task_type = definition.task.task_type
        train, held_out = _normalize_split(task_type, *self._load_examples(record))
        self._validate_catalog(record, task_type)
        _validate_examples(task_type, train, held_out)
        valid_train = _select_valid(train, task_type)
        train_set = replace_examples(
            repository.datasets.get_train_set(record.id, record.draft.train.digest), valid_train
        )
        train_set = train_set.attach_catalog(train_set.catalog if task_type.uses_catalog else None)
        held_out_set = HeldOutSet(examples=tuple(_select_valid(held_out, task_type)))
        removed_hashes = {compute_input_hash(example.input) for example in set(train) - set(valid_train)}

        with self.database.open_transaction():
            current = repository.get_workflow(record.id)
            if current.draft != record.draft:
                raise InvalidStateError(
                    f"The draft of “{record.name}” was modified concurrently.", code="workflow_modified_concurrently"
                )
            repository.locks.raise_if_tuning(current)
            draft = definition.copy_with(
                train=repository.datasets.save_dataset(record.id, train_set, definition.train.source),
                held_out=repository.datasets.save_dataset(record.id, held_out_set, definition.held_out.source),
            )
            versions = self.version_service.list_versions(current)
            revised = current.copy_with(
                draft=draft,
                proposals=(),
                min_compatible_version=versions[-1].number + 1 if versions else 0,
                used_train_hashes=tuple(sorted(removed_hashes.union(current.used_train_hashes))),
                review_policy=current.review_policy.copy_with(marked_labels=()),
            )
            summary = f"Changed the kind of answer of “{current.name}” to “{task_type.title}”."
            repository.log_event(current, summary, actor, workflow=draft.digest)
            repository.save_workflow(revised)
            self.calibration_repository.delete_calibrations(record.id)
            confirmed = self.workflow_service.confirm_workflow(record.id, actor)
            if confirmed.active_version != confirmed.min_compatible_version:
                baseline = self.version_service.get_version(confirmed, confirmed.min_compatible_version)
                self.version_service.activate_version(confirmed, baseline, actor)
            return repository.get_workflow(record.id)

    def _validate_catalog(self, record: WorkflowRecord, task_type: TaskType) -> None:
        if task_type.uses_catalog:
            validate_catalog_use(task_type, has_catalog=record.draft.task.task_type.uses_catalog)

    def _load_examples(self, record: WorkflowRecord) -> tuple[list[Example], list[Example]]:
        datasets = self.workflow_service.repository.datasets
        train_set = datasets.get_train_set(record.id, record.draft.train.digest)
        held_out_set = datasets.get_held_out_set(record.id, record.draft.held_out.digest)
        return list(train_set.examples), list(held_out_set.examples)


def _normalize_split(
    task_type: TaskType, train: list[Example], held_out: list[Example]
) -> tuple[list[Example], list[Example]]:
    examples = task_type.normalize_examples([*train, *held_out])
    return examples[: len(train)], examples[len(train) :]


def _select_valid(examples: list[Example], task_type: TaskType) -> list[Example]:
    return [example for example in examples if task_type.validate_example(example) is None]


def _validate_examples(task_type: TaskType, train: list[Example], held_out: list[Example]) -> TaskTypeCompatibility:
    """Raise `InvalidInputError` if most examples are invalid for `task_type`, or if they have too many labels."""
    example_count = len(train) + len(held_out)
    invalid_count = example_count - len(_select_valid([*train, *held_out], task_type))
    if invalid_count > _MAX_INVALID_FRACTION * example_count:
        raise InvalidInputError(
            f"{invalid_count:,} of {example_count:,} examples are invalid for the task type {task_type.name}.",
            code="examples_incompatible_with_task_type",
            invalid_count=invalid_count,
            example_count=example_count,
            title=task_type.title,
        )
    if (label_count := len(task_type.get_labels(train))) > MAX_LABEL_COUNT:
        raise InvalidInputError(
            f"The examples have {label_count:,} distinct labels, and the maximum is {MAX_LABEL_COUNT:,}.",
            code="too_many_labels",
            label_count=label_count,
            max_count=MAX_LABEL_COUNT,
        )
    has_labels = task_type.has_closed_label_set and bool(train)
    return TaskTypeCompatibility(
        task_type=task_type,
        example_count=example_count,
        invalid_count=invalid_count,
        invalid_train_example=next((example for example in train if task_type.validate_example(example)), None),
        has_unique_labels=has_labels and not TargetProfile(train).has_repeating_answers,
    )
