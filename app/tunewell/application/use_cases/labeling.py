"""Use cases for rows that have no labels: grouping them, and selecting those to label."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tunewell.application.results.learning import DiscoveryResult, SelectionResult
from tunewell.core.errors import InvalidStateError
from tunewell.core.files import check_replaceable
from tunewell.core.formatting import format_count
from tunewell.core.jobs import Job
from tunewell.datasets.input_table import UnlabeledTable
from tunewell.features.embeddings import select_contextual_encoder
from tunewell.formats.tables.column_inference import infer_input_columns
from tunewell.formats.tables.table import Table
from tunewell.formats.tables.writer import check_destination
from tunewell.learning.group_naming import generate_group_names
from tunewell.learning.groups import Group, Topic, discover_groups
from tunewell.learning.pool_service import LabelingProgress, PoolService, SelectedRow
from tunewell.llm.catalog import select_encoders
from tunewell.llm.model_manager import ModelManager
from tunewell.safety.authorization import AuthorizationRequest, Authorizer
from tunewell.serving.batch_run import BatchRow, BatchRun
from tunewell.serving.review_service import ReviewService
from tunewell.versioning.builder import validate_example_count
from tunewell.versioning.service import WorkflowService


@dataclass(frozen=True, kw_only=True)
class LabelingUseCases:
    """A workflow's unlabeled rows are its pools. Their labels become examples with the next data update."""

    workflow_service: WorkflowService
    pool_service: PoolService
    review_service: ReviewService
    model_manager: ModelManager
    authorizer: Authorizer

    def add_pool(
        self, name: str, table: Table, source: Path | None, input_columns: Sequence[int] | None = None
    ) -> BatchRun:
        """Store rows to label. `input_columns` are column indices, inferred by default."""
        record = self.workflow_service.get_workflow(name)
        input_columns = input_columns or infer_input_columns(table, record.draft.input_columns)
        return self.pool_service.add_pool(record.id, UnlabeledTable(table, source, input_columns))

    def get_progress(self, name: str) -> LabelingProgress:
        return self.pool_service.get_progress(self.workflow_service.get_workflow(name))

    def discover_groups(self, texts: Sequence[str], job: Job, *, uses_chat_model: bool = True) -> DiscoveryResult:
        """Group `texts`, which belong to no workflow. Nothing is stored."""
        validate_example_count(len(texts))
        encoder_names = select_encoders([text for text in texts if text])
        groups = discover_groups(
            texts, select_contextual_encoder(encoder_names, self.model_manager.open_encoder, job), job
        )
        if uses_chat_model:
            groups = [
                replace(group, name=name) for group, name in zip(groups, self.name_groups(groups, job), strict=True)
            ]
        return DiscoveryResult.from_groups(groups)

    def discover_pool_groups(self, name: str, job: Job) -> list[Topic]:
        """Group the workflow's unlabeled rows, except those that are reserved for the held-out set."""
        return self.pool_service.discover_topics(self.workflow_service.get_workflow(name), job)

    def name_groups(self, groups: Sequence[Group], job: Job) -> list[str]:
        """Return a name for each group from the default chat model, or the groups' own if that is not installed."""
        model = self.model_manager.get_default_model()
        if not model.is_installed or not groups:
            return [group.name for group in groups]
        summary = f"Name {format_count(len(groups), 'group')} of rows with {model.name}."
        request = AuthorizationRequest(subject=model.name, summary=summary, operations=("ask_model",))
        self.authorizer.authorize_action(lambda: request, job)
        return generate_group_names(groups, self.model_manager.open_chat_model(model.name, job), job)

    def select_next_rows(
        self, name: str, count: int, job: Job, skipped_inputs: Collection[str] = ()
    ) -> list[SelectedRow]:
        """Return up to `count` pool rows to label. Until one is labeled, the same rows are returned."""
        return self.pool_service.select_rows(self.workflow_service.get_workflow(name), count, job, skipped_inputs)

    def select_inputs(self, name: str, inputs: Sequence[str], count: int, job: Job) -> list[int]:
        """Return the indices of the `count` of `inputs` whose labels would teach the workflow most."""
        record = self.workflow_service.get_workflow(name)
        return [index for index, _ in self.pool_service.select_inputs(record, inputs, count, job)]

    def save_next_rows(self, name: str, count: int, output_path: Path, job: Job) -> SelectionResult:
        """Write the rows of `select_next_rows` to `output_path`, with their original columns."""
        check_destination(output_path)
        check_replaceable(output_path)
        record = self.workflow_service.get_workflow(name)
        rows = [selected.row for selected in self.select_next_rows(record.id, count, job)]
        if not rows:
            raise InvalidStateError(
                f"“{record.name}” has no unlabelled rows left. Add some with --unlabelled FILE.",
                code="no_unlabeled_rows",
                workflow_name=record.name,
            )
        self.pool_service.save_rows(rows, output_path)
        self.authorizer.log_user_action(
            record.id, f"Saved {format_count(len(rows), 'row')} to label as {output_path.absolute()}."
        )
        return SelectionResult(row_count=len(rows), output_path=output_path.absolute())

    def label_rows(self, rows: Sequence[BatchRow], label: str) -> None:
        """Give all `rows` one human label, in one transaction."""
        self.review_service.record_human_labels(rows, label)

    def clear_labels(self, rows: Sequence[BatchRow]) -> None:
        """Remove the human labels of `rows` that have not become examples."""
        self.review_service.clear_pending_labels(rows)
