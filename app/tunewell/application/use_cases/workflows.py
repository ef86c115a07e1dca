"""Use cases that create, change, confirm, transfer and delete workflows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tunewell.application.results.workflows import WorkflowChangeResult
from tunewell.core.errors import InvalidInputError, InvalidStateError
from tunewell.datasets.input_table import UnlabeledTable
from tunewell.datasets.loading import TableReadOptions, load_examples
from tunewell.learning.pool_service import PoolService
from tunewell.llm.catalog import load_catalog
from tunewell.llm.model_manager import ModelManager
from tunewell.storage import Database
from tunewell.versioning.builder import ResolvedWorkflow
from tunewell.versioning.creation import (
    PreparedWorkflow,
    WorkflowRequest,
    format_skipped_rows,
    prepare_workflow,
    resolve_model_names,
)
from tunewell.versioning.definition import WorkflowBudget, WorkflowDefinition, WorkflowRecord
from tunewell.versioning.example_service import ExampleService, SplitName
from tunewell.versioning.import_export import WorkflowImportExport
from tunewell.versioning.pipeline_factory import PipelineFactory
from tunewell.versioning.service import WorkflowService
from tunewell.versioning.task_type_change import TaskTypeChangeService, TaskTypeCompatibility
from tunewell.workflows.task_spec import TaskSpec


@dataclass(frozen=True)
class CreatedWorkflow:
    """A stored workflow, with the messages about its examples."""

    record: WorkflowRecord
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class WorkflowUseCases:
    """Manages workflow definitions."""

    database: Database
    model_manager: ModelManager
    workflow_service: WorkflowService
    example_service: ExampleService
    import_export: WorkflowImportExport
    pipeline_factory: PipelineFactory
    pool_service: PoolService
    task_type_change_service: TaskTypeChangeService

    def create_workflow(self, name: str, request: WorkflowRequest) -> CreatedWorkflow:
        """Create an unconfirmed workflow.

        If `request` has a Python definition, an earlier Python-defined workflow called `name` is updated instead, and
        keeps its versions and rounds.
        """
        existing_record = self.workflow_service.find_workflow(name) if request.python else None
        if existing_record and existing_record.draft.python_digest is None:
            raise InvalidStateError(
                f"There is already a workflow “{existing_record.name}” that no program defines. Pick another name.",
                code="workflow_not_python_defined",
                name=existing_record.name,
            )
        prepared_workflow = self.prepare_workflow(request, existing_record)
        with self.database.open_transaction():
            record = self.store_workflow(name, prepared_workflow.resolved, replace=existing_record is not None)
            if request.unlabeled is not None:
                self.pool_service.add_pool(record.id, request.unlabeled)
        if request.python:
            self.pipeline_factory.register_callables(record, request.python.callables)
        return CreatedWorkflow(record, prepared_workflow.notes)

    def prepare_workflow(
        self, request: WorkflowRequest, existing_record: WorkflowRecord | None = None
    ) -> PreparedWorkflow:
        """Resolve `request` without storing it. An input that `existing_record` has trained on is never held out."""
        repository = self.workflow_service.repository
        used_train_hashes = repository.get_used_train_hashes(existing_record) if existing_record else frozenset[str]()
        return prepare_workflow(request, self.model_manager, used_train_hashes)

    def store_workflow(
        self, name: str, resolved_workflow: ResolvedWorkflow, *, replace: bool = False
    ) -> WorkflowRecord:
        """Store an unconfirmed workflow. With `replace`, it updates an existing workflow called `name`."""
        return self.workflow_service.create_workflow(name, resolved_workflow, replace=replace)

    def store_confirmed_workflow(
        self,
        name: str,
        resolved_workflow: ResolvedWorkflow,
        actor: str,
        *,
        accept_risky: bool = False,
        unlabeled: UnlabeledTable | None = None,
    ) -> WorkflowRecord:
        """Store and confirm a workflow in one transaction. `unlabeled` has inputs for the user to label."""
        with self.database.open_transaction():
            record = self.store_workflow(name, resolved_workflow)
            if unlabeled is not None:
                self.pool_service.add_pool(record.id, unlabeled)
            return self.confirm_workflow(record.id, actor, accept_risky=accept_risky)

    def confirm_workflow(
        self, name: str, actor: str, *, accept_risky: bool | str = False, expected_digest: str | None = None
    ) -> WorkflowRecord:
        """Confirm the draft, which approves its baseline version.

        Args:
            accept_risky: Accepts a high-stakes task prompt. A string names the acceptor, if that is not `actor`.
            expected_digest: The digest of the draft that the user saw. Any other draft is not confirmed.
        """
        return self.workflow_service.confirm_workflow(
            name, actor, accept_risky=accept_risky, expected_digest=expected_digest
        )

    def change_workflow(
        self,
        name: str,
        *,
        task_prompt: str | None = None,
        model_names: Sequence[str] = (),
        examples_path: Path | None = None,
        held_out_path: Path | None = None,
    ) -> WorkflowChangeResult:
        """Apply the supplied changes in one transaction. The workflow then needs a new confirmation."""
        models = resolve_model_names(model_names, self.model_manager) if model_names else ()
        paths: dict[SplitName, Path | None] = {"both": examples_path, "held-out": held_out_path}
        # The files are read first, so that the write lock is not held meanwhile.
        task_type = self.workflow_service.get_workflow(name).draft.task.task_type
        options = TableReadOptions(allows_empty_answers=task_type.allows_empty_answer)
        additions = [
            (split_name, path.name, load_examples(path, options)[0]) for split_name, path in paths.items() if path
        ]

        def update_task(draft: WorkflowDefinition) -> WorkflowDefinition:
            task = draft.task.copy_with(prompt=task_prompt or draft.task.prompt, models=models or draft.task.models)
            return draft.copy_with(task=task)

        notes: list[str] = []
        with self.database.open_transaction():
            for split_name, file_name, loaded_examples in additions:
                notes += format_skipped_rows(loaded_examples, file_name)
                notes += self.example_service.add_examples(name, loaded_examples.examples, split_name, file_name)
            record = self.workflow_service.revise_definition(name, update_task)
        return WorkflowChangeResult(
            is_confirmed=record.is_confirmed,
            train_count=record.draft.train.count,
            held_out_count=record.draft.held_out.count,
            notes=notes,
        )

    def validate_editable(self, record: WorkflowRecord) -> None:
        """Raise `InvalidStateError` if a Python program defines `record`."""
        if record.draft.python_digest:
            raise InvalidStateError(
                f"A program defines “{record.name}”, so change it there.",
                code="workflow_python_defined",
                name=record.name,
            )

    def edit_definition(
        self, name: str, task: TaskSpec, budget: WorkflowBudget, actor: str, *, accept_risky: bool
    ) -> WorkflowRecord:
        """Replace the task and the budget of the draft. An earlier risk acceptance keeps its acceptor's name."""
        self.validate_editable(self.workflow_service.get_workflow(name))
        if not task.prompt.strip():
            raise InvalidInputError("The task needs some wording.", code="task_prompt_blank")

        def update_draft(draft: WorkflowDefinition) -> WorkflowDefinition:
            acceptor = draft.risk_accepted_by or actor
            return draft.copy_with(task=task, budget=budget, risk_accepted_by=acceptor if accept_risky else None)

        return self.workflow_service.revise_definition(name, update_draft)

    def preview_task_type_change(self, name: str, task_type_name: str) -> TaskTypeCompatibility:
        """Return how the examples fit a task type. Raises `InvalidInputError` if they rule it out."""
        return self.task_type_change_service.preview_change(name, task_type_name)

    def change_task_type(
        self, record: WorkflowRecord, task: TaskSpec, budget: WorkflowBudget, actor: str, *, accept_risky: bool
    ) -> WorkflowRecord:
        """Replace the task with one of another type, confirm it, and activate a new baseline version.

        `record` is the workflow as the user last saw it. Examples that are invalid for the new type are removed.
        """
        self.validate_editable(record)
        definition = record.draft.copy_with(task=task, budget=budget, risk_accepted_by=actor if accept_risky else None)
        return self.task_type_change_service.apply_change(record, definition, actor)

    def switch_model(self, record: WorkflowRecord, old_model: str, new_model: str, actor: str) -> WorkflowRecord:
        """Replace a catalog model that could not be downloaded, and confirm that one change.

        `record` is the workflow as the user last saw it. If the draft has changed since, the confirmation fails.
        """
        draft = record.draft
        models = dict.fromkeys(new_model if model == old_model else model for model in draft.task.models)
        new_draft = draft.copy_with(
            task=draft.task.copy_with(models=tuple(models)), budget=_adjust_budget(draft.budget, old_model, new_model)
        )
        self.workflow_service.revise_definition(
            record.id, lambda current_draft: new_draft if current_draft == draft else current_draft, "the model"
        )
        return self.confirm_workflow(record.id, actor, expected_digest=new_draft.digest)

    def rename_workflow(self, name: str, new_name: str) -> WorkflowRecord:
        return self.workflow_service.rename_workflow(name, new_name)

    def delete_workflow(self, name: str, actor: str) -> None:
        """Delete the workflow with its examples, batch runs and caches. Its audit entries and held-out tests remain."""
        self.workflow_service.delete_workflow(name, actor)

    def export_workflow(self, name: str, path: Path) -> None:
        self.import_export.export_workflow(name, path)

    def import_workflow(
        self, path: Path, name: str | None = None, on_note: Callable[[str], None] = lambda note: None
    ) -> WorkflowRecord:
        """Import an exported workflow as unconfirmed. `on_note` receives each difference from the exported examples."""
        return self.import_export.import_workflow(path, name, on_note)


def _adjust_budget(budget: WorkflowBudget, old_model: str, new_model: str) -> WorkflowBudget:
    """Use the suggested round duration of `new_model`, unless the user changed that of `old_model`."""
    catalog = load_catalog()
    if budget.minutes != catalog[old_model].estimate_round_minutes():
        return budget
    return budget.copy_with(minutes=catalog[new_model].estimate_round_minutes())
