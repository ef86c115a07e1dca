"""The review queue and human labels."""

from collections.abc import Callable, Iterator, Sequence

from tunewell.core.errors import InvalidInputError
from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.datasets.label_spelling import normalize_label
from tunewell.metrics.base import Metric
from tunewell.serving.batch_repository import BatchRepository
from tunewell.serving.batch_run import BatchRow, BatchRun, RowFilter, RowOrder
from tunewell.serving.label_repository import HumanLabelRepository
from tunewell.serving.spot_checks import SpotCheckRepository
from tunewell.storage import Database
from tunewell.tasks.base import TaskType
from tunewell.versioning.catalog_revision import validate_entry_id
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.example_service import ExampleService
from tunewell.versioning.repository import WorkflowRepository

type Scheduler = Callable[[Callable[[Job], object]], None]
"""Runs slow work in the background, where it may ask for approval."""
type HumanLabelListener = Callable[[str, Scheduler | None], None]
"""Called with the workflow's id after a human label is committed. It must not raise."""


class ReviewService:
    """Records human labels, which a data update adopts as examples.

    Only a spot check that was labeled with its prediction hidden can become a held-out example.
    """

    def __init__(
        self,
        database: Database,
        workflow_repository: WorkflowRepository,
        example_service: ExampleService,
        batch_repository: BatchRepository,
        spot_check_repository: SpotCheckRepository,
    ) -> None:
        self._database = database
        self._workflow_repository = workflow_repository
        self._example_service = example_service
        self._batch_repository = batch_repository
        self._spot_check_repository = spot_check_repository
        self._label_repository = HumanLabelRepository(database)
        self._listeners: list[HumanLabelListener] = []

    def add_listener(self, listener: HumanLabelListener) -> None:
        self._listeners.append(listener)

    def list_review_queue(self, run: BatchRun, limit: int | None = None) -> list[BatchRow]:
        """Return the rows to review. Spot checks come first, before other predictions can bias the user."""
        return self._batch_repository.list_rows(
            run, _get_queue_filter(run), order=RowOrder.REVIEW_PRIORITY, limit=limit
        )

    def count_review_queue(self, run: BatchRun) -> int:
        return self._batch_repository.count_rows(run, _get_queue_filter(run))

    def list_known_answers(self, record: WorkflowRecord) -> list[str]:
        """Return the labels for autocompletion: those of the train set, and any that the user added to a closed set."""
        task_type = record.draft.task.task_type
        labels = self._label_repository.list_distinct_labels(record.id) if task_type.has_label_targets else []
        if task_type.is_multi_label:
            labels = [label for answer in labels for label in task_type.decode_target(answer) or ()]
        labels = [label for label in labels if normalize_text(label) not in record.retired_labels]
        train_set = self._example_service.get_train_set(record)
        labels += [*train_set.descriptions, *task_type.get_labels(train_set.examples)]
        spellings = {normalize_text(label): label for label in labels}  # The train set's spelling wins.
        return sorted(spellings.values(), key=normalize_text)

    def get_absent_answer(self, record: WorkflowRecord) -> str:
        """Return the answer by which the train set most often says that the input contains no value."""
        examples = self._example_service.get_train_set(record).examples
        return record.draft.task.task_type.find_absent_answer(examples)

    def record_human_label(self, row: BatchRow, human_label: str, scheduler: Scheduler | None = None) -> None:
        """Store `human_label`, then notify the listeners. With a `scheduler`, no model runs in the calling thread."""
        self.record_human_labels([row], human_label, scheduler)

    def record_human_labels(
        self, rows: Sequence[BatchRow], human_label: str, scheduler: Scheduler | None = None
    ) -> None:
        """Like `record_human_label`, for several `rows` of one workflow, in one transaction."""
        if not rows:
            return
        workflow_id = self._batch_repository.get_run(rows[0].run_id).workflow_id
        record = self._workflow_repository.get_workflow(workflow_id)
        task_type = record.draft.task.task_type
        if task_type.has_label_targets and human_label != rows[0].answer:
            known_labels = self.list_known_answers(record)
            spellings = {normalize_label(label): label for label in known_labels}
            human_label = spellings.get(normalize_label(human_label), human_label)
            (human_label,) = task_type.normalize_answers([human_label], known_labels)
        if catalog := self._workflow_repository.datasets.get_catalog(record):
            human_label = validate_entry_id(human_label, catalog)
        with self._database.open_transaction():
            last_sequence = sequence = self.get_last_sequence(workflow_id)
            for run, stored_rows in self._reload_rows(rows):
                self._enroll_spot_checks(run)
                for row in stored_rows:
                    label = _validate_label(task_type, row, human_label)
                    if label != row.human_label:
                        sequence += 1
                        self._spot_check_repository.record_first_label(run, row, label, sequence)
                        self._label_repository.save_label(row, label, sequence)
        for listener in self._listeners if sequence > last_sequence else ():
            listener(workflow_id, scheduler)

    def clear_pending_labels(self, rows: Sequence[BatchRow]) -> None:
        """Remove those labels of `rows` that are not examples yet. A spot check keeps its score."""
        with self._database.open_transaction():
            for run, stored_rows in self._reload_rows(rows):
                pending_rows = set(self._batch_repository.list_rows(run, RowFilter.PENDING_ADOPTION))
                for row in pending_rows.intersection(stored_rows):
                    self._label_repository.delete_label(row)

    def skip_row(self, row: BatchRow) -> None:
        """Leave `row` in the queue. A skipped spot check counts against the next tier until it is labeled."""
        with self._database.open_transaction():
            self._enroll_spot_checks(self._batch_repository.get_run(row.run_id))

    def get_last_sequence(self, workflow_id: str) -> int:
        """Return the highest sequence number that a human label of the workflow has had, or 0."""
        # Deleting a run must not free numbers that the monitor has already used.
        return max(
            self._label_repository.get_last_sequence(workflow_id),
            self._spot_check_repository.get_last_sequence(workflow_id),
            self._workflow_repository.get_workflow(workflow_id).review_policy.since,
        )

    def _reload_rows(self, rows: Sequence[BatchRow]) -> Iterator[tuple[BatchRun, list[BatchRow]]]:
        """Yield each run of `rows`, with those rows as they are stored now."""
        for run_id in dict.fromkeys(row.run_id for row in rows):
            run = self._batch_repository.get_run(run_id)
            yield run, self._batch_repository.get_rows(run, [row.position for row in rows if row.run_id == run_id])

    def _enroll_spot_checks(self, run: BatchRun) -> None:
        self._spot_check_repository.enroll_run(self._workflow_repository.get_workflow(run.workflow_id), run)


def _get_queue_filter(run: BatchRun) -> RowFilter:
    return RowFilter.UNLABELED if run.purpose == "labelling" else RowFilter.REVIEW_QUEUE


def _validate_label(task_type: TaskType, row: BatchRow, human_label: str) -> str:
    """Return `human_label` as it is stored, or raise `InvalidInputError` if it is no valid target for `row`."""
    human_label = human_label.strip()
    if not human_label:
        raise InvalidInputError("The label is invalid: it is empty.", code="human_label_invalid", reason="it is empty")
    if reason := task_type.validate_example(Example(input=row.input, expected=human_label)):
        raise InvalidInputError(f"The label is invalid: {reason}.", code="human_label_invalid", reason=reason)
    # A category has one spelling. In any other answer, the letter case may be the correction.
    if task_type.is_categorical and row.answer is not None:
        score = task_type.score_answer(row.answer, human_label)
        if Metric.is_correct(score):
            return row.answer
    return human_label
