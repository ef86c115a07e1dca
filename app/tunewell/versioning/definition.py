"""The definition that a user confirms, and the stored record of a workflow."""

from datetime import datetime

from pydantic import Field

from tunewell.core.digest import compute_digest
from tunewell.core.errors import InvalidStateError
from tunewell.core.model import FrozenModel
from tunewell.evaluation.review_policy import ReviewPolicy
from tunewell.evaluation.time_budget import MAX_MINUTES
from tunewell.safety.risk_keywords import describe_high_stakes
from tunewell.workflows.config import Candidate, PipelineConfig
from tunewell.workflows.task_spec import TaskSpec


class WorkflowBudget(FrozenModel):
    """The time limits of tuning and of prediction."""

    minutes: float = Field(default=10, gt=0, le=MAX_MINUTES)
    """The maximum duration of one tuning round."""
    rows: int = Field(default=200, ge=1)
    """The row count of a typical batch."""
    wait_minutes: float = Field(default=120, gt=0)
    """The maximum duration of a batch of `rows` rows."""

    @property
    def max_seconds_per_row(self) -> float:
        return self.wait_minutes * 60 / self.rows


class DatasetRef(FrozenModel):
    """A reference to a stored train set or held-out set."""

    digest: str
    count: int
    source: str
    """The origins of the examples, such as file names, joined by `SOURCE_SEPARATOR`."""


SOURCE_SEPARATOR = "; "


class WorkflowDefinition(FrozenModel):
    """Everything that a confirmation covers. Any change gives a new `digest`."""

    task: TaskSpec
    train: DatasetRef = Field(alias="practice")
    held_out: DatasetRef
    budget: WorkflowBudget = WorkflowBudget()
    input_columns: tuple[str, ...] = ()
    prompt_examples_digest: str | None = Field(alias="prompt_examples", default=None)
    """The train set that prompts and predictors use, if that is not `train`."""
    python_digest: str | None = Field(alias="python", default=None)
    """The digest of the callables' code, if the workflow is defined through the Python API."""
    risk_accepted_by: str | None = None

    @property
    def digest(self) -> str:
        return compute_digest(self)

    @property
    def approval_reason(self) -> str | None:
        """The reason why each run on real inputs requires approval, or None."""
        if self.risk_accepted_by:
            return None
        return describe_high_stakes(self.task.prompt)

    def build_baseline_config(self) -> PipelineConfig:
        """Build the untuned config: the first model, with no steps."""
        return PipelineConfig(
            model=self.task.models[0],
            encoders=self.task.encoders,
            train_set_digest=self.prompt_examples_digest or self.train.digest,
        )


class WorkflowRecord(FrozenModel):
    """A workflow's definitions and its mutable state."""

    id: str
    name: str
    created: datetime
    draft: WorkflowDefinition
    """The definition as last edited."""
    confirmed: WorkflowDefinition | None = None
    confirmed_by: str = ""
    active_version: int | None = Field(alias="active", default=None)
    baseline_revision: int = Field(alias="epoch", default=0)
    """Incremented whenever the baseline changes. An approval requested at another revision is invalid."""
    min_compatible_version: int = 0
    """Versions with a lower number were approved for another task type, and cannot be activated."""
    user_rules: tuple[str, ...] = Field(alias="ideas", default=())
    """Natural-language rules from the user, which each round tries."""
    proposals: tuple[Candidate, ...] = ()
    """Submitted or imported candidates for the next round."""
    used_train_hashes: tuple[str, ...] = Field(alias="once_practice", default=())
    """Hashes of removed train inputs, which can never be held out."""
    non_random_hashes: tuple[str, ...] = ()
    """Hashes of train inputs that were selected for being uncertain or diverse. Calibration excludes them."""
    corrected_hashes: tuple[str, ...] = ()
    """Hashes of train inputs whose target the user corrected. Such an input gets that target, without a prediction."""
    verified_hashes: tuple[str, ...] = ()
    """Hashes of train examples, with their targets, that the user has checked. They are not listed as suspects."""
    retired_labels: tuple[str, ...] = ()
    """Normalized labels that earlier corrections no longer give."""
    distrusted_versions: tuple[int, ...] = ()
    """Inactive versions that were rolled back, or replaced at the tier `check-all`. All their rows need review."""
    review_policy: ReviewPolicy = Field(alias="oversight", default=ReviewPolicy())

    @property
    def dataset_revision_key(self) -> tuple[WorkflowDefinition, int]:
        """A cache key for the examples. Renaming a label keeps their digests, and increments `baseline_revision`."""
        return self.draft, self.baseline_revision

    @property
    def is_confirmed(self) -> bool:
        return self.draft == self.confirmed

    @property
    def has_only_example_changes(self) -> bool:
        """Whether the draft differs from the confirmed definition in its datasets, and in nothing else."""
        if self.confirmed is None or self.is_confirmed:
            return False
        draft = self.draft
        return draft == self.confirmed.copy_with(
            train=draft.train, held_out=draft.held_out, prompt_examples_digest=draft.prompt_examples_digest
        )

    def get_confirmed_definition(self, *, require_current: bool = False) -> WorkflowDefinition:
        """Return the definition as last confirmed.

        Raises `InvalidStateError` if there is none, or if `require_current` is set and the draft differs from it.
        """
        if self.confirmed is None:
            raise InvalidStateError(
                f"“{self.name}” has not been confirmed yet. Confirm it first.",
                code="workflow_not_confirmed",
                workflow_name=self.name,
            )
        if require_current and not self.is_confirmed:
            raise InvalidStateError(
                f"“{self.name}” has changed since it was confirmed. Confirm it first.",
                code="workflow_changed_since_confirmation",
                workflow_name=self.name,
            )
        return self.confirmed
