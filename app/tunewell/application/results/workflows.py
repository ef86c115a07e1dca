"""Results of operations on workflows and their examples."""

from pydantic import Field

from tunewell.application.results.base import NameResult, ResultModel
from tunewell.application.results.configs import VersionResult
from tunewell.application.results.rounds import RoundResult


class WorkflowListingResult(NameResult):
    active_version: int | None
    is_confirmed: bool = Field(serialization_alias="confirmed")


class WorkflowNoticeResult(WorkflowListingResult):
    """A workflow with the monitor's unread notice."""

    notice: str


class WorkflowDetailsResult(WorkflowListingResult):
    versions: list[VersionResult]
    rounds: list[RoundResult]


class DatasetSizesResult(ResultModel):
    train_count: int = Field(serialization_alias="practice")
    held_out_count: int = Field(serialization_alias="held_out")


class WorkflowCreationResult(DatasetSizesResult):
    task_type: str = Field(serialization_alias="kind")
    notes: list[str]


class WorkflowStartResult(WorkflowCreationResult):
    """A workflow that an MCP client created or loaded."""

    name: str = Field(serialization_alias="workflow")
    digest: str
    is_confirmed: bool = Field(serialization_alias="confirmed")
    active_version: int | None


class WorkflowChangeResult(DatasetSizesResult):
    is_confirmed: bool = Field(serialization_alias="confirmed")
    notes: list[str]


class ActiveVersionResult(ResultModel):
    active_version: int | None


class ConfirmationResult(ActiveVersionResult):
    is_confirmed: bool = Field(default=True, serialization_alias="confirmed")
    digest: str


class ClientConfirmationResult(ConfirmationResult):
    """A confirmation with the name of the user who gave it, which an MCP client does not otherwise know."""

    actor: str = Field(serialization_alias="by")


class SuiteConfirmationResult(ResultModel):
    """A confirmation as the Python API returns it."""

    digest: str
    train_count: int = Field(serialization_alias="dev")
    held_out_count: int = Field(serialization_alias="held_out")


class ExampleResult(ResultModel):
    input: str
    expected: str


class SkippedRowResult(ResultModel):
    row: int
    reason: str = Field(serialization_alias="why")


class ExampleTableResult(ResultModel):
    """A table as it is read into examples."""

    examples: list[ExampleResult]
    skipped: list[SkippedRowResult]
    notes: list[str]
