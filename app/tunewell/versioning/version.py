"""An approved pipeline config."""

from datetime import datetime

from pydantic import Field

from tunewell.core.formatting import format_count, format_list
from tunewell.core.model import FrozenModel
from tunewell.evaluation.held_out_measurement import HeldOutChange
from tunewell.workflows.config import PipelineConfig


class DataUpdateSummary(FrozenModel):
    """How the examples of a data update differ from those of the version that it replaced."""

    added_count: int
    corrected_count: int
    removed_count: int
    held_out: HeldOutChange | None = None
    """None if nothing was refitted, or if there are no held-out examples."""

    def format_counts(self) -> str:
        """Return a sentence with the non-zero counts. A corrected row of a sheet is an added example."""
        phrases = [
            f"{format_count(count, noun)} {verb}"
            for count, noun, verb in (
                (self.added_count, "example", "added"),
                (self.corrected_count, "earlier example", "given another answer"),
                (self.removed_count, "example", "removed"),
            )
            if count
        ]
        return f"{format_list(phrases)}." if phrases else "No example changes."


class WorkflowVersion(FrozenModel):
    """An approved config. Version 0 is the untuned baseline."""

    number: int
    config: PipelineConfig = Field(alias="recipe")
    approved_by: str
    approved_at: datetime
    workflow_digest: str = Field(alias="workflow")
    """The digest of the definition under which it was approved."""
    round_number: int | None = Field(alias="round", default=None)
    """The tuning round that proved its method. None for a baseline version, which a confirmation approves."""
    replaced_version: int | None = Field(alias="replaced", default=None)
    """The version that was active before this one."""
    data_update: DataUpdateSummary | None = Field(default=None, exclude_if=lambda summary: summary is None)
    """Set if it is the replaced version's method on other examples."""

    @property
    def is_baseline(self) -> bool:
        return self.round_number is None
