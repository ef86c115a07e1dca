"""The options of a new workflow, and their resolution into a definition and datasets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import InstanceOf

from tunewell.core.errors import InvalidInputError
from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.datasets.catalog import Catalog
from tunewell.datasets.example import Example
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.held_out import HeldOutSet
from tunewell.datasets.train_set import TrainSet
from tunewell.llm.catalog import select_encoders
from tunewell.tasks.base import Detection, TaskType
from tunewell.tasks.detection import detect_task_type, require_task_type
from tunewell.tasks.registry import AnyTaskType
from tunewell.tasks.validators import AnyValidator, get_default_validators
from tunewell.versioning.catalog_revision import resolve_example_ids, validate_catalog_use, validate_example_ids
from tunewell.versioning.dataset_repository import build_dataset_ref, build_train_set
from tunewell.versioning.definition import WorkflowBudget, WorkflowDefinition
from tunewell.versioning.splitting import DatasetSplit, split_examples, validate_user_split
from tunewell.workflows.components import COMPONENTS, AnyComponent, get_optional_components
from tunewell.workflows.task_spec import TaskSpec

SETUP_QUESTIONS = (
    "What is the task?",
    "What does a right answer look like?",
    "Which checks must always run?",
    "What may it do?",
    "Which examples are kept aside, and where did they come from?",
    "Which models, and how much time?",
)
MAX_EXAMPLE_COUNT = 200_000
MAX_LABEL_COUNT = 2000


def validate_example_count(example_count: int) -> None:
    """Raise `InvalidInputError` if a workflow cannot hold `example_count` train and held-out examples."""
    if example_count > MAX_EXAMPLE_COUNT:
        raise InvalidInputError(
            f"A workflow takes up to {MAX_EXAMPLE_COUNT:,} examples, and there are {example_count:,}.",
            code="too_many_examples",
            example_count=example_count,
        )


class WorkflowOptions(FrozenModel):
    """The user's answers to `SETUP_QUESTIONS`. An option that is None is inferred from the examples."""

    task_prompt: str
    examples: Sequence[Example]
    held_out: Sequence[Example] | None = None
    """If given, `examples` is not split, and is the train set."""
    source: str = "the person's examples"
    held_out_source: str | None = None
    input_columns: tuple[str, ...] = ()
    task_type: AnyTaskType | None = None
    checks: tuple[AnyValidator, ...] | None = None
    optional_steps: tuple[str, ...] | None = None
    user_steps: tuple[AnyComponent, ...] = ()
    allow_code: bool = False
    notes: tuple[str, ...] = ()
    """Reference passages for retrieval."""
    catalog: InstanceOf[Catalog] | None = None
    models: tuple[str, ...]
    encoders: tuple[str, ...] | None = None
    budget: WorkflowBudget = WorkflowBudget()
    prompt_examples: Sequence[Example] | None = None
    python_digest: str | None = None
    used_train_hashes: frozenset[str] = frozenset()
    """Hashes of inputs that tuning has read. The split keeps them in the train set."""

    def resolve_options(self) -> ResolvedWorkflow:
        """Infer the unset options and split the examples. Raises `InvalidInputError` if they are unusable."""
        self._validate_options()
        has_catalog = self.catalog is not None
        detection = (
            Detection(self.task_type) if self.task_type else detect_task_type(self.examples, has_catalog=has_catalog)
        )
        task_type = require_task_type(detection)
        validate_catalog_use(task_type, has_catalog=has_catalog)
        split = self._split_matches(task_type, self.catalog) if self.catalog else self._split_examples(task_type)
        self._validate_split(split, task_type)
        task = self._build_task(task_type, split.train)
        if detection.note:
            split = replace(split, notes=[detection.note, *split.notes])
        return ResolvedWorkflow(self, task, split)

    def _validate_options(self) -> None:
        if not self.task_prompt.strip():
            raise InvalidInputError(
                "The task prompt is empty. Describe in a sentence what to do with each row.", code="task_prompt_empty"
            )
        validate_example_count(len(self.examples) + len(self.held_out or ()))
        if not self.examples and self.task_type is None:
            raise InvalidInputError(
                "There are no examples: no row has both an input and an answer.", code="no_examples"
            )

    def _split_examples(self, task_type: TaskType) -> DatasetSplit:
        examples = task_type.normalize_examples([*self.examples, *(self.held_out or ())])
        if self.held_out is not None:
            return validate_user_split(examples[: len(self.examples)], examples[len(self.examples) :], task_type)
        prompt_hashes = {compute_input_hash(example.input) for example in self.prompt_examples or ()}
        return split_examples(examples, task_type, self.used_train_hashes | prompt_hashes)

    def _split_matches(self, task_type: TaskType, catalog: Catalog) -> DatasetSplit:
        validate_example_ids(self.examples, catalog)
        examples, notes = resolve_example_ids(self.examples, catalog)
        held_out, held_out_notes = resolve_example_ids(self.held_out or (), catalog, is_held_out=True)
        options = self.copy_with(examples=examples, held_out=None if self.held_out is None else held_out)
        split = WorkflowOptions._split_examples(options, task_type)
        return replace(split, notes=[*notes, *held_out_notes, *split.notes])

    def _validate_split(self, split: DatasetSplit, task_type: TaskType) -> None:
        if self.examples and not split.train:
            raise InvalidInputError(
                f"None of the examples fits “{task_type.title}”. {' '.join(split.notes)}",
                code="no_valid_examples",
                task_type=task_type.name,
            )
        label_count = len(task_type.get_labels(split.train))
        if label_count > MAX_LABEL_COUNT:
            raise InvalidInputError(
                f"The examples have {label_count:,} distinct labels, and the maximum is {MAX_LABEL_COUNT:,}. "
                "Check the answer column, or choose another task type.",
                code="too_many_labels",
                label_count=label_count,
                max_count=MAX_LABEL_COUNT,
            )
        held_out_inputs = {normalize_text(example.input) for example in split.held_out}
        if any(normalize_text(example.input) in held_out_inputs for example in self.prompt_examples or ()):
            raise InvalidInputError(
                "One of the examples for prompts is held out. A held-out example never enters a prompt.",
                code="prompt_example_held_out",
            )

    def _build_task(self, task_type: TaskType, train: Sequence[Example]) -> TaskSpec:
        step_names = get_optional_components(task_type) if self.optional_steps is None else self.optional_steps
        return TaskSpec(
            prompt=self.task_prompt.strip(),
            task_type=task_type,
            checks=get_default_validators(task_type) if self.checks is None else self.checks,
            models=self.models,
            encoders=self.encoders
            or select_encoders([example.input for example in train], uses_recognizers=task_type.uses_recognizers),
            optional_steps=tuple(name for name in step_names if COMPONENTS[name].is_optional),
            user_steps=self.user_steps,
            allow_code=self.allow_code,
        )


@dataclass(frozen=True)
class ResolvedWorkflow:
    """A workflow with every option resolved, which has not been stored yet."""

    options: WorkflowOptions
    task: TaskSpec
    split: DatasetSplit

    @cached_property
    def train_set(self) -> TrainSet:
        return build_train_set(self.split.train, self.options.notes).attach_catalog(self.options.catalog)

    @property
    def held_out_set(self) -> HeldOutSet:
        return HeldOutSet(examples=tuple(self.split.held_out))

    @cached_property
    def prompt_examples(self) -> TrainSet | None:
        if self.options.prompt_examples is None:
            return None
        task_type = self.task.task_type
        labels = task_type.get_labels(self.split.train)
        examples = task_type.normalize_examples(self.options.prompt_examples, labels)
        return build_train_set(examples, self.options.notes).attach_catalog(self.options.catalog)

    def build_definition(self) -> WorkflowDefinition:
        """Build the definition as it will be stored."""
        options = self.options
        prompt_examples_digest = None
        if self.prompt_examples is not None:
            prompt_examples_digest = build_dataset_ref(self.prompt_examples, options.source).digest
        return WorkflowDefinition(
            task=self.task,
            train=build_dataset_ref(self.train_set, options.source),
            held_out=build_dataset_ref(self.held_out_set, options.held_out_source or options.source),
            budget=options.budget,
            input_columns=options.input_columns,
            prompt_examples_digest=prompt_examples_digest,
            python_digest=options.python_digest,
        )
