"""A batch run, its rows, and the filters and orders by which rows are queried."""

from datetime import datetime
from enum import Enum, auto
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import Field

from tunewell.core.clock import get_utc_now
from tunewell.core.ids import generate_id
from tunewell.core.model import FrozenModel
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.prediction import ReviewStatus
lazy from tunewell.datasets.input_table import UnlabeledTable

BatchRunPurpose = Literal["use", "trial", "labelling"]
BatchRunState = Literal["running", "paused", "interrupted", "finished"]


class BatchRun(FrozenModel):
    """A stored table, and the progress of its prediction. `BatchRepository` stores the rows separately."""

    id: str
    workflow_id: str = Field(alias="workflow")
    title: str
    source: Path | None
    content_digest: str = Field(alias="content")
    """The digest of the cells and the choice of input columns."""
    created: datetime
    purpose: BatchRunPurpose
    """Its rows are predicted by the active version ("use") or an unapproved finalist ("trial"), or only labeled."""
    columns: tuple[str, ...]
    has_header: bool = True
    separator: str | None = None
    sheet_name: str | None = Field(alias="sheet", default=None)
    first_row_number: int = 1
    """The number that the source file gives to the row at position 0."""
    hidden_columns: frozenset[int] = frozenset()
    hidden_rows: frozenset[int] = frozenset()
    config: PipelineConfig | None = Field(alias="recipe", default=None)
    """None until prediction starts."""
    version: int | None = None
    """The number of the version that has `config`. None for a trial."""
    model_digests: dict[str, str] | None = None
    threshold: float = 0
    """The calibrated confidence threshold, before the review tier is applied."""
    row_count: int = Field(alias="total")
    completed_count: int = Field(alias="done", default=0)
    state: BatchRunState = "paused"
    output_path: Path | None = Field(default=None, exclude_if=lambda path: path is None)
    """Where it was last saved with its answers."""
    output_digest: str | None = Field(default=None, exclude_if=lambda digest: digest is None)
    """The result of `BatchRepository.compute_answers_digest` at the time of that save."""

    @classmethod
    def from_table(
        cls, workflow_id: str, unlabeled_table: UnlabeledTable, purpose: BatchRunPurpose, content_digest: str = ""
    ) -> Self:
        table = unlabeled_table.table
        source = unlabeled_table.source
        return cls(
            id=generate_id(),
            workflow_id=workflow_id,
            title=source.name if source else "Pasted rows",
            source=source.absolute() if source else None,
            content_digest=content_digest,
            created=get_utc_now(),
            purpose=purpose,
            columns=tuple(table.columns),
            has_header=table.has_header,
            separator=table.separator,
            sheet_name=table.sheet,
            first_row_number=table.row_numbers[0],
            hidden_columns=table.hidden_columns,
            hidden_rows=table.hidden_rows,
            row_count=len(table.rows),
        )


class BatchRow(NamedTuple):
    """One row of a batch run. Its flags are SQLite integers, 0 or 1."""

    run_id: str
    position: int
    input: str
    answer: str | None
    confidence: float | None
    status: ReviewStatus | None
    """None until the row has a prediction or a human label."""
    is_outlier: bool
    is_spot_check: bool
    human_label: str | None
    review_sequence: int | None
    """The number of `human_label` among the workflow's human labels, in the order of entry."""
    is_revealed: bool
    """Whether the prediction was displayed or exported before the row's first human label."""
    reason: str
    """Why the row needs review. Empty for any other status."""

    @property
    def is_prediction_hidden(self) -> bool:
        """A spot check displays no prediction until it has a human label."""
        return bool(self.is_spot_check) and self.human_label is None

    @property
    def is_blind_pending(self) -> bool:
        """Whether it is an unlabeled spot check whose prediction has never been displayed or exported."""
        return self.is_prediction_hidden and not self.is_revealed


class RowFilter(Enum):
    """A subset of the rows of a batch run."""

    ALL = auto()
    PREDICTED = auto()
    ASSESSABLE = auto()
    """Predicted by the pipeline from a non-empty input, and not taken from an earlier human label."""
    NEEDS_REVIEW = auto()
    SPOT_CHECKS = auto()
    NOT_SPOT_CHECKS = auto()
    HIDDEN_SPOT_CHECKS = auto()
    """Unlabeled spot checks whose prediction has not been revealed."""
    UNLABELED = auto()
    REVIEW_QUEUE = auto()
    """Predicted, unlabeled rows that need review or are spot checks."""
    PENDING_ADOPTION = auto()
    """Rows whose human label has not become an example."""


class RowOrder(Enum):
    """A sort order of the rows of a batch run."""

    POSITION = auto()
    REVIEW_PRIORITY = auto()
    """Spot checks in pseudorandom order, then outliers, then the other rows, each by ascending confidence."""
    SHUFFLED = auto()
    """A fixed pseudorandom order."""
