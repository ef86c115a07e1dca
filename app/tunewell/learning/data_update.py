"""A prepared data update, and its description for the user."""

from collections.abc import Sequence
from dataclasses import dataclass

from tunewell.core.errors import InvalidStateError
from tunewell.core.formatting import format_list, truncate_text
from tunewell.evaluation.calibration import Calibration
from tunewell.evaluation.held_out_measurement import HeldOutChange
from tunewell.learning.label_noise import Suspect
from tunewell.learning.update_advice import (
    format_held_out_change,
    format_label_changes,
    format_remeasurement,
    format_update_advice,
)
from tunewell.learning.update_sources import Additions
from tunewell.safety.approvals import Evidence
from tunewell.safety.authorization import AuthorizationRequest
from tunewell.stats.score import Score
from tunewell.versioning.catalog_revision import CatalogChange
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.example_service import DatasetRevision
from tunewell.versioning.version import DataUpdateSummary
from tunewell.workflows.config import PipelineConfig

_MAX_LISTED_SUSPECTS = 10
_MAX_LISTED_LABELS = 10


@dataclass(frozen=True, kw_only=True)
class DataUpdate:
    """Everything that an approval stores. It exists only in memory, so an interrupted update changes nothing."""

    additions: Additions
    revision: DatasetRevision
    added_count: int
    corrected_count: int
    removed_count: int
    new_labels: Sequence[str]
    label_changes: Sequence[str] = ()
    """A sentence for each rename and merge since the active version was approved."""
    catalog_change: CatalogChange | None = None
    config: PipelineConfig | None = None
    """The active config on the new train set. None if no tuned version is active, or if its train set is unchanged."""
    calibration: Calibration | None = None
    held_out: HeldOutChange | None = None
    stored_score: Score | None = None
    """The held-out score that is displayed for the active version."""
    harm_reason: str = ""
    """Why the update is not routine. Empty if it is."""
    suspects: Sequence[Suspect] = ()
    """The new examples that the active version contradicts, the most doubtful first."""

    @property
    def record(self) -> WorkflowRecord:
        """The workflow as it was when the update was prepared."""
        return self.revision.record

    @property
    def creates_version(self) -> bool:
        return self.config is not None

    @property
    def notes(self) -> list[str]:
        return [*self.additions.notes, *self.revision.notes]

    def raise_if_harmful(self) -> None:
        if self.harm_reason:
            raise InvalidStateError(
                f"This update may do harm, so nothing was changed. {self.harm_reason}",
                code="data_update_harmful",
                reason=self.harm_reason,
            )

    def build_summary(self) -> DataUpdateSummary:
        return DataUpdateSummary(
            added_count=self.added_count,
            corrected_count=self.corrected_count,
            removed_count=self.removed_count,
            held_out=self.held_out,
        )

    def format_changes(self) -> str:
        """Return sentences on the examples and labels that change."""
        text = self.build_summary().format_counts()
        if self.catalog_change:
            text = f"{self.catalog_change.format_summary()} {text}"
        if self.new_labels:
            labels = [f"“{label}”" for label in self.new_labels[:_MAX_LISTED_LABELS]]
            if omitted_count := len(self.new_labels) - len(labels):
                labels.append(f"{omitted_count:,} more")
            text += f" New: {format_list(labels)}."
        return text

    def list_evidence(self) -> list[Evidence]:
        version_number = self.record.active_version or 0
        advice = format_update_advice(self.held_out, version_number, is_harmful=bool(self.harm_reason))
        remeasurement = ""
        if self.held_out:
            remeasurement = format_remeasurement(
                self.held_out, self.stored_score, version_number, has_label_changes=bool(self.label_changes)
            )
        texts_by_title = {
            "This may do harm": self.harm_reason,
            "Scores": format_held_out_change(self.held_out) if self.held_out else "",
            "Advice": advice if self.creates_version else "",
            "Why the earlier score moved": remeasurement,
            "What changes": "\n".join([self.format_changes(), *self.notes]),
            "Already in effect": format_label_changes(self.label_changes),
            "Most likely to be wrong": format_suspects(self.suspects[:_MAX_LISTED_SUSPECTS])
            if self.harm_reason
            else "",
        }
        return [Evidence(title=title, text=text) for title, text in texts_by_title.items() if text]

    def build_authorization_request(self) -> AuthorizationRequest:
        """Describe the activation of `config`."""
        assert self.config is not None
        record = self.record
        return AuthorizationRequest(
            kind="data-update",
            subject=record.id,
            summary=f"Let “{record.name}” learn from your examples, in place of version {record.active_version}.",
            operations=("activate",),
            evidence=tuple(self.list_evidence()),
            effect={"workflow": record.id, "candidate": self.config.digest, "epoch": str(record.baseline_revision)},
        )


def format_suspects(suspects: Sequence[Suspect]) -> str:
    """Return one line for each of `suspects`."""
    return "\n".join(
        f"“{truncate_text(suspect.input)}” is labelled “{suspect.expected}”, and looks like “{suspect.suggested}”."
        for suspect in suspects
    )
