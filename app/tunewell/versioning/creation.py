"""The conversion of a request for a workflow into its resolved definition, for every surface and for goals."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tunewell.datasets.catalog_loading import load_catalog_file, select_matching_columns
from tunewell.datasets.example import Example
from tunewell.datasets.from_table import LoadedExamples
from tunewell.datasets.input_table import UnlabeledTable
from tunewell.datasets.loading import TableReadOptions, load_examples
from tunewell.formats.errors import ColumnSelectionError
from tunewell.formats.tables.column_inference import find_column, infer_columns
from tunewell.formats.tables.reader import read_table
from tunewell.llm.catalog import select_encoders
from tunewell.llm.model_manager import ModelManager
from tunewell.tasks.base import TaskType
from tunewell.tasks.detection import create_task_type, detect_task_type
from tunewell.tasks.registry import TASK_TYPES, create_default_task_type, create_fallback_task_type
from tunewell.tasks.validators import PythonValidator
from tunewell.versioning.builder import ResolvedWorkflow, WorkflowOptions
from tunewell.workflows.callables import PythonCallables
from tunewell.workflows.components import PythonStep

type ExampleSource = Path | Sequence[Example]
"""The path of a table, or the examples themselves."""


@dataclass(frozen=True, kw_only=True)
class PythonDefinition:
    """The functions of a workflow that a Python program defines, and the digest of their code."""

    callables: PythonCallables
    digest: str


@dataclass(frozen=True, kw_only=True)
class WorkflowRequest:
    """The arguments for a new workflow. Omitted values are inferred from the examples.

    Attributes:
        held_out: A held-out set that replaces the automatic split.
        unlabeled: Inputs for the user to label. With them, `examples` may be empty.
        catalog_path: The table of entries for a matching task.
        source: The provenance of `examples`. Defaults to the name of its file.
        read_options: Applies to both `examples` and `held_out`, where they are paths.
        model_names: The first is the baseline model. Defaults to the default chat model.
        optional_steps: The components that tuning may try. Defaults to all that support the task type.
    """

    task_prompt: str
    examples: ExampleSource
    held_out: ExampleSource | None = None
    unlabeled: UnlabeledTable | None = None
    catalog_path: Path | None = None
    source: str | None = None
    held_out_source: str | None = None
    read_options: TableReadOptions | None = None
    task_type_name: str | None = None
    model_names: Sequence[str] = ()
    allow_code: bool = False
    optional_steps: tuple[str, ...] | None = None
    prompt_examples: Sequence[Example] | None = None
    python: PythonDefinition | None = None


@dataclass(frozen=True)
class PreparedWorkflow:
    """A workflow that is ready to be stored, with the messages from reading its tables."""

    resolved: ResolvedWorkflow
    read_notes: tuple[str, ...] = ()

    @property
    def notes(self) -> list[str]:
        """The messages from reading the tables, followed by those from task type detection and the split."""
        return [*self.read_notes, *self.resolved.split.notes]


def prepare_workflow(
    request: WorkflowRequest, model_manager: ModelManager, used_train_hashes: frozenset[str] = frozenset()
) -> PreparedWorkflow:
    """Load the examples, and resolve the models, the task type and the split. Nothing is stored.

    Inputs whose hash is in `used_train_hashes` are never held out.
    """
    model_names = resolve_model_names(request.model_names, model_manager, request.python)
    allows_empty_answers = request.task_type_name and TASK_TYPES[request.task_type_name].allows_empty_answer
    if allows_empty_answers or request.catalog_path is not None:
        read_options = (request.read_options or TableReadOptions()).copy_with(allows_empty_answers=True)
        if request.catalog_path is not None and isinstance(request.examples, Path) and not read_options.answers:
            read_options = _select_id_column(request.examples, request.catalog_path, read_options)
        request = replace(request, read_options=read_options)
    loaded_examples, input_columns = _load_source(request.examples, request.read_options)
    read_notes = [*format_skipped_rows(loaded_examples), *loaded_examples.notes]
    has_examples = request.unlabeled is None or bool(loaded_examples.examples)
    options = WorkflowOptions(
        task_prompt=request.task_prompt,
        examples=loaded_examples.examples,
        held_out_source=request.held_out_source,
        input_columns=input_columns,
        task_type=_select_task_type(request, loaded_examples.examples) if has_examples else None,
        optional_steps=request.optional_steps,
        allow_code=request.allow_code,
        models=model_names,
        prompt_examples=request.prompt_examples,
        python_digest=request.python.digest if request.python else None,
        used_train_hashes=used_train_hashes,
    )
    if request.source is not None:
        options = options.copy_with(source=request.source)
    elif isinstance(request.examples, Path):
        options = options.copy_with(source=request.examples.name)

    if request.held_out is not None:
        held_out, _ = _load_source(request.held_out, request.read_options)
        options = options.copy_with(held_out=held_out.examples)
        if isinstance(request.held_out, Path):
            read_notes += format_skipped_rows(held_out, request.held_out.name)
            if request.source is None and request.held_out_source is None:
                options = options.copy_with(held_out_source=request.held_out.name)

    if request.catalog_path is not None:
        answers = [example.expected for example in (*options.examples, *(options.held_out or ()))]
        options = options.copy_with(catalog=load_catalog_file(request.catalog_path, answers))

    if request.unlabeled is not None and not has_examples:
        options = _describe_unlabeled_start(options, request, request.unlabeled)

    resolved_workflow = options.resolve_options()
    if request.python:
        resolved_workflow = _add_callables(resolved_workflow, request.python.callables)
    return PreparedWorkflow(resolved_workflow, tuple(read_notes))


def resolve_model_names(
    names: Sequence[str], model_manager: ModelManager, python: PythonDefinition | None = None
) -> tuple[str, ...]:
    """Return the canonical name of each chat model, or that of the default model if `names` is empty."""
    if not names:
        return (model_manager.get_default_model().name,)
    function_models = python.callables.models if python else {}
    return tuple(name if name in function_models else model_manager.get_model(name, "chat").name for name in names)


def format_skipped_rows(loaded_examples: LoadedExamples, file_name: str | None = None) -> list[str]:
    """Return one message for each row that did not become an example."""
    location = f" of {file_name}" if file_name else ""
    return [
        f"Row {skipped_row.row}{location} is left out. {skipped_row.reason}" for skipped_row in loaded_examples.skipped
    ]


def _select_id_column(path: Path, catalog_path: Path, options: TableReadOptions) -> TableReadOptions:
    """Name the column with the catalog's ids as the answer, unless it would be inferred anyway, or there is none."""
    table = read_table(path, options.sheet, header=options.header)
    columns = None
    with suppress(ColumnSelectionError):
        columns = select_matching_columns(table, catalog_path, [find_column(table, name) for name in options.inputs])
        if columns is not None and infer_columns(table).answers == columns.answers:
            return options
    if columns is None:
        return options
    input_names = tuple(table.columns[index] for index in columns.inputs)
    return options.copy_with(inputs=input_names, answers=(table.columns[columns.answers[0]],))


def _load_source(
    source: ExampleSource, read_options: TableReadOptions | None
) -> tuple[LoadedExamples, tuple[str, ...]]:
    if isinstance(source, Path):
        return load_examples(source, read_options)
    return LoadedExamples(examples=list(source), skipped=[], notes=[]), ()


def _select_task_type(request: WorkflowRequest, examples: Sequence[Example]) -> TaskType | None:
    """Return None if the task type is to be detected."""
    if request.task_type_name:
        return create_task_type(request.task_type_name, examples)
    if request.catalog_path is not None:
        return detect_task_type(examples, has_catalog=True).task_type
    # An oracle defines correctness, so the task type must assume nothing about the answers.
    has_oracle = request.python is not None and request.python.callables.scorer is not None
    return create_fallback_task_type() if has_oracle else None


def _describe_unlabeled_start(
    options: WorkflowOptions, request: WorkflowRequest, unlabeled: UnlabeledTable
) -> WorkflowOptions:
    """Take from `unlabeled` and the held-out examples what is otherwise inferred from the train examples."""
    held_out = options.held_out or ()
    task_type = _select_task_type(request, held_out)
    if task_type is None:
        # A small held-out set with many labels looks like free text, so a fallback detection is not evidence.
        detected_type = detect_task_type(held_out).task_type if held_out else None
        is_informative = detected_type != create_fallback_task_type()
        task_type = detected_type if detected_type and is_informative else create_default_task_type()
    encoders = select_encoders([text for text in unlabeled.inputs if text], uses_recognizers=task_type.uses_recognizers)
    return options.copy_with(task_type=task_type, encoders=encoders, input_columns=unlabeled.input_names)


def _add_callables(resolved_workflow: ResolvedWorkflow, callables: PythonCallables) -> ResolvedWorkflow:
    python_validators = [PythonValidator(label=name) for name in callables.checks]
    task = resolved_workflow.task.copy_with(
        checks=(*resolved_workflow.task.checks, *python_validators),
        user_steps=tuple(PythonStep(function=name) for name in callables.steps),
    )
    return replace(resolved_workflow, task=task)
