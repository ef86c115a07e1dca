"""The data that the sections of the Examples tab share, loaded in the background."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.datasets.train_set import TrainSet
from tunewell.gui.context import AppContext
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.workflows.examples.editor import get_example_editor
from tunewell.learning.groups import Topic
from tunewell.learning.label_service import LabelAnalysis, LabelInfo
from tunewell.versioning.definition import WorkflowRecord

_ANALYSIS_DEBOUNCE_MILLISECONDS = 400


@dataclass(frozen=True)
class LoadedExamples:
    train_set: TrainSet = field(default_factory=lambda: TrainSet(examples=(), groups=()))
    labels: Sequence[LabelInfo] = ()
    """Empty without a closed label set."""


@dataclass(frozen=True)
class LoadedAnalysis:
    analysis: LabelAnalysis
    examples: Sequence[Example]
    """The train examples to which the indices in `analysis` refer."""


class ExamplesState(QObject):
    """`analysis` is None until its first result, and lags behind `examples` while it is computed again."""

    examples_changed = Signal()
    analysis_changed = Signal()
    topics_changed = Signal()

    def __init__(self, context: AppContext, record: WorkflowRecord, parent: QObject) -> None:
        super().__init__(parent)
        self.context = context
        self.workspace = context.workspace
        self.workflow_id = record.id
        self.record = record
        self.editor = get_example_editor(context, record.id)
        self.examples = LoadedExamples()
        self.analysis: LoadedAnalysis | None = None
        self.analysis_error = ""
        self.topics: Sequence[Topic] | None = None
        self.topics_error = ""
        self.is_loaded = False
        self._is_requested = False
        self._analysis_timer = QTimer(self, singleShot=True, interval=_ANALYSIS_DEBOUNCE_MILLISECONDS)
        self._analysis_timer.timeout.connect(self.start_analysis)

    @property
    def has_labels(self) -> bool:
        return self.record.draft.task.task_type.has_closed_label_set

    @property
    def is_loading(self) -> bool:
        return not self._is_requested or self.context.is_query_running(self, "examples")

    def list_label_names(self) -> list[str]:
        return [info.label for info in self.examples.labels]

    def update_record(self, record: WorkflowRecord) -> None:
        """Load the train set of `record`, unless it is unchanged."""
        has_changed = record.dataset_revision_key != self.record.dataset_revision_key
        self.record = record
        if self._is_requested and not has_changed:
            return
        self._is_requested = True
        has_labels = self.has_labels

        def load_examples(_: Job) -> LoadedExamples:
            labels = self.workspace.labels.list_labels(record.id) if has_labels else ()
            return LoadedExamples(self._load_train_set(), labels)

        self._start_query("examples", load_examples, self._set_examples)

    def start_analysis(self) -> None:
        if not self.has_labels or not self.examples.train_set.examples:
            return

        def analyze_labels(job: Job) -> LoadedAnalysis | None:
            train_set = self._load_train_set()
            analysis = self.workspace.labels.analyze_labels(self.workflow_id, job)
            # An edit in the meantime invalidates the indices, and starts another analysis.
            return LoadedAnalysis(analysis, train_set.examples) if self._load_train_set() == train_set else None

        self.context.start_query(self, "analysis", analyze_labels, self._set_analysis, self._set_analysis_error)

    def start_topic_search(self) -> None:
        if self.has_labels:
            suggest_topics = partial(self.workspace.labels.suggest_topics, self.workflow_id)
            self.context.start_query(self, "topics", suggest_topics, self._set_topics, self._set_topics_error)

    def _start_query[T](self, name: str, work: Callable[[Job], T], on_success: Callable[[T], None]) -> None:
        def allow_retry(error: BaseException) -> None:
            self._is_requested = False
            self.context.show_status(format_user_message(error))

        self.context.start_query(self, name, work, on_success, allow_retry)

    def _load_train_set(self) -> TrainSet:
        record = self.workspace.workflow_service.get_workflow(self.workflow_id)
        return self.workspace.example_service.get_train_set(record)

    def _set_examples(self, examples: LoadedExamples) -> None:
        self.examples = examples
        self.is_loaded = True
        self.examples_changed.emit()
        if self.analysis is None:
            self.start_analysis()
        else:
            self.context.cancel_query(self, "analysis")
            self._analysis_timer.start()

    def _set_analysis(self, analysis: LoadedAnalysis | None) -> None:
        if analysis is not None:
            self.analysis = analysis
            self.analysis_error = ""
            self.analysis_changed.emit()

    def _set_analysis_error(self, error: BaseException) -> None:
        self.analysis_error = format_user_message(error)
        self.analysis_changed.emit()

    def _set_topics(self, topics: Sequence[Topic]) -> None:
        if topics != self.topics or self.topics_error:
            self.topics = topics
            self.topics_error = ""
            self.topics_changed.emit()

    def _set_topics_error(self, error: BaseException) -> None:
        self.topics_error = format_user_message(error)
        self.topics_changed.emit()
