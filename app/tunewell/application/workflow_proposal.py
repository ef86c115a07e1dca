"""The defaults of a new workflow, inferred from an imported table. Nothing is stored or downloaded."""

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tunewell.application.table_preview import ImportedTable
from tunewell.core.formatting import format_list
from tunewell.datasets.catalog import Catalog, CatalogHeader
from tunewell.datasets.catalog_loading import has_catalog_sheet, load_catalog_file
from tunewell.datasets.example import Example
from tunewell.datasets.input_table import UnlabeledTable
from tunewell.datasets.similar_labels import LabelMerge, find_label_merges
from tunewell.evaluation.significance import FIRST_TEST_ALPHA
from tunewell.formats.tables.column_names import contains_digit
from tunewell.llm.catalog import select_encoders
from tunewell.stats.paired_tests import MIN_CASE_COUNT
from tunewell.stats.power import compute_minimum_detectable_effect
from tunewell.tasks.base import Detection, OutputShape, TaskType
from tunewell.tasks.detection import create_task_type, detect_task_type
from tunewell.tasks.registry import create_default_task_type
from tunewell.versioning.builder import ResolvedWorkflow, WorkflowOptions
from tunewell.versioning.definition import WorkflowBudget
from tunewell.versioning.sample_workflows import SampleWorkflow
from tunewell.versioning.splitting import MIN_EXAMPLES_TO_SPLIT
from tunewell.workflows.task_spec import TaskSpec

_GENERIC_FILE_NAME = re.compile(r"(book|sheet|data|export|untitled|examples|table|train)?[\s\d()-]*", re.IGNORECASE)
_GENERIC_COLUMN_NAME = re.compile(r"input|body|content|expected|answer|label|class|output|target|result|gold|.")
_MAX_SUGGESTED_NAME_LENGTH = 50
_MAX_COLUMN_NAME_WORD_COUNT = 3
_MIN_ID_LABEL_COUNT = 12
_PROMPT_TEMPLATES = {
    OutputShape.LABEL: "Which {answer} fits this {input}?",
    OutputShape.LABEL_SET: "Which tags fit this {input}?",
    OutputShape.OPTION: "Choose the right option.",
    OutputShape.NUMBER: "Work out the {answer} for this {input}.",
    OutputShape.SPAN: "Copy the {answer} from this {input}.",
    OutputShape.TEXT: "Write the {answer} for this {input}.",
    OutputShape.ENTRY: "Which entry of the catalogue matches this {input}?",
    OutputShape.MENTIONS: "List every {answer} in this {input}.",
    OutputShape.RECORD: "Find the {answer} in this {input}.",
}


@dataclass(frozen=True, kw_only=True)
class WorkflowData:
    """The tables of a new workflow, and the label merges that the user has accepted."""

    table: ImportedTable
    held_out_table: ImportedTable | None = None
    label_merges: tuple[LabelMerge, ...] = ()
    catalog_path: Path | None = None

    @cached_property
    def catalog(self) -> Catalog | None:
        """The catalog at `catalog_path`. The first use reads the file, which is slow and may raise."""
        if self.catalog_path is None:
            return None
        return load_catalog_file(self.catalog_path, [example.expected for example in self.table.examples])

    @property
    def unlabeled_table(self) -> UnlabeledTable | None:
        """The rows to label, if `table` has no answers."""
        if self.table.examples:
            return None
        return UnlabeledTable(self.table.table, self.table.path, self.table.columns.inputs)

    def build_options(self, task_prompt: str, task_type: TaskType, models: tuple[str, ...]) -> WorkflowOptions:
        held_out_examples = self.list_examples(self.held_out_table) if self.held_out_table else []
        return WorkflowOptions(
            task_prompt=task_prompt,
            task_type=task_type,
            models=models,
            examples=self.list_examples(self.table),
            held_out=held_out_examples or None,
            input_columns=self.table.input_names,
            catalog=self.catalog,
        )

    def list_examples(self, table: ImportedTable) -> list[Example]:
        """Return the examples of `table` with `label_merges` applied in order."""
        examples = list(table.examples)
        for source, target in self.label_merges:
            examples = [item.copy_with(expected=target) if item.expected == source else item for item in examples]
        return examples

    def resolve_workflow(
        self, task: TaskSpec, budget: WorkflowBudget, source: str, held_out_source: str
    ) -> ResolvedWorkflow:
        """Split the examples for `task`. A blank source defaults to the title of its table."""
        default_held_out_source = self.held_out_table.title if self.held_out_table else None
        options = self.build_options(task.prompt, task.task_type, task.models).copy_with(
            source=source.strip() or self.table.title,
            held_out_source=held_out_source.strip() or default_held_out_source,
            checks=task.checks,
            optional_steps=task.optional_steps,
            user_steps=task.user_steps,
            allow_code=task.allow_code,
            encoders=task.encoders,
            budget=budget,
        )
        return options.resolve_options()


@dataclass(frozen=True, kw_only=True)
class SplitPreview:
    train_count: int
    held_out_count: int
    notes: Sequence[str]
    missing_count: int = 0
    """The number of further examples that a held-out test needs."""
    min_detectable_gain: float | None = None


@dataclass(frozen=True, kw_only=True)
class WorkflowProposal:
    detection: Detection
    task: TaskSpec
    """If no task type was detected or selected, it has the fallback of `detection`."""
    split: SplitPreview
    label_counts: Counter[str] = field(default_factory=Counter)
    """Empty unless the task type has a closed label set."""
    suggested_merges: Sequence[LabelMerge] = ()
    catalog_header: CatalogHeader | None = None
    may_use_catalog: bool = False
    """Whether the answers could be the ids of a catalog, although none has been supplied."""
    suggested_catalog_path: Path | None = None
    """The workbook of the examples, if another of its sheets is a catalog of their answers."""


def propose_workflow(
    data: WorkflowData, model_name: str, task_type_name: str | None = None, sample: SampleWorkflow | None = None
) -> WorkflowProposal:
    """Infer the task and preview the split, which is slow. Raises `InvalidInputError` if the examples are unusable."""
    examples = data.list_examples(data.table)
    detection = Detection(create_default_task_type())
    if examples or data.catalog:
        detection = detect_task_type(examples, has_catalog=data.catalog is not None)
    task_type = detection.task_type
    if task_type is None or task_type_name not in (None, task_type.name):
        task_type = create_task_type(task_type_name or detection.fallback_name, examples)
    options = data.build_options(suggest_task_prompt(data.table, task_type), task_type, (model_name,))
    options = options.copy_with(
        encoders=select_encoders(data.table.list_inputs(), uses_recognizers=task_type.uses_recognizers)
    )
    resolved = (sample.apply_settings(options) if sample else options).resolve_options()
    label_counts = Counter(example.expected for example in examples if task_type.has_closed_label_set)
    may_use_catalog = _has_id_answers(task_type, label_counts)
    return WorkflowProposal(
        detection=detection,
        task=resolved.task,
        split=_preview_split(resolved),
        label_counts=label_counts,
        suggested_merges=find_label_merges(label_counts),
        catalog_header=data.catalog.header if data.catalog else None,
        may_use_catalog=may_use_catalog,
        suggested_catalog_path=_suggest_catalog_path(data.table) if may_use_catalog else None,
    )


def _has_id_answers(task_type: TaskType, labels: Collection[str]) -> bool:
    """Return whether the answers are short texts that are not in their inputs, or many labels that have digits."""
    if task_type.has_closed_label_set:
        return sum(map(contains_digit, labels)) >= max(_MIN_ID_LABEL_COUNT, len(labels) / 2)
    return task_type.is_verbatim and not task_type.is_extractive


def _suggest_catalog_path(table: ImportedTable) -> Path | None:
    answers = [example.expected for example in table.examples]
    return table.path if table.path and answers and has_catalog_sheet(table.path, table.table, answers) else None


def suggest_workflow_name(table: ImportedTable) -> str:
    """Return the file's name in words, or a name made of the columns' if that is generic or there is no file."""
    name = " ".join(re.sub(r"_|(?<=\D)-(?=\D)", " ", table.path.stem).split()) if table.path else ""
    if _GENERIC_FILE_NAME.fullmatch(name):
        input_noun = _get_column_noun(table, table.input_names) or "text"
        name = f"{input_noun} to {_get_column_noun(table, table.answer_names) or 'answer'}"
    first_line = textwrap.wrap(name, _MAX_SUGGESTED_NAME_LENGTH)[0]
    return first_line[0].upper() + first_line[1:]


def suggest_task_prompt(table: ImportedTable, task_type: TaskType) -> str:
    """Return a task prompt for `task_type` that uses the names of the selected columns."""
    answer_noun = _get_column_noun(table, table.answer_names)
    if task_type.field_names:
        answer_noun = format_list([name.lower() for name in task_type.field_names])
    default_answer_noun = "category" if task_type.has_closed_label_set else "answer"
    return _PROMPT_TEMPLATES[task_type.output_shape].format(
        answer=answer_noun or default_answer_noun, input=_get_column_noun(table, table.input_names) or "text"
    )


def _get_column_noun(table: ImportedTable, column_names: Sequence[str]) -> str:
    """Return the only one of `column_names` in lower case, or "" if it does not describe the column's content."""
    if len(column_names) != 1 or not table.table.has_header:
        return ""
    words = column_names[0].lower().replace("_", " ").split()
    noun = " ".join(words)
    is_descriptive = len(words) <= _MAX_COLUMN_NAME_WORD_COUNT and "".join(words).isalpha()
    return noun if is_descriptive and not _GENERIC_COLUMN_NAME.fullmatch(noun) else ""


def _preview_split(resolved: ResolvedWorkflow) -> SplitPreview:
    train_count, held_out_count = len(resolved.split.train), len(resolved.split.held_out)
    missing_count = 0
    min_detectable_gain = None
    if held_out_count < MIN_CASE_COUNT:
        missing_count = max(MIN_CASE_COUNT - held_out_count, MIN_EXAMPLES_TO_SPLIT - train_count - held_out_count)
    else:
        min_detectable_gain = compute_minimum_detectable_effect(held_out_count, FIRST_TEST_ALPHA)
    return SplitPreview(
        train_count=train_count,
        held_out_count=held_out_count,
        notes=resolved.split.notes,
        missing_count=missing_count,
        min_detectable_gain=min_detectable_gain,
    )
