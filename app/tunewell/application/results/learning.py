"""Results of data updates, and of operations on labels and unlabeled rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import Field

from tunewell.application.results.base import ResultModel
lazy from tunewell.learning.curve import LearningCurve
lazy from tunewell.learning.data_update import DataUpdate
lazy from tunewell.learning.groups import Group
lazy from tunewell.learning.label_service import LabelAnalysis


class HeldOutChangeResult(ResultModel):
    case_count: int = Field(serialization_alias="cases")
    correct_before: float = Field(serialization_alias="before")
    correct_after: float = Field(serialization_alias="after")


class DataUpdateResult(ResultModel):
    """An applied data update. `held_out` is None if no version was refitted."""

    added_count: int = Field(serialization_alias="added")
    corrected_count: int = Field(serialization_alias="corrected")
    removed_count: int = Field(serialization_alias="removed")
    new_labels: list[str]
    active_version: int | None
    held_out: HeldOutChangeResult | None
    notes: list[str]

    @classmethod
    def from_update(cls, update: DataUpdate, active_version: int | None) -> Self:
        return cls(
            added_count=update.added_count,
            corrected_count=update.corrected_count,
            removed_count=update.removed_count,
            new_labels=list(update.new_labels),
            active_version=active_version,
            held_out=HeldOutChangeResult.from_attributes(update.held_out) if update.held_out else None,
            notes=update.notes,
        )


class LabelResult(ResultModel):
    label: str
    count: int
    precision: float | None
    recall: float | None
    description: str


class LabelListResult(ResultModel):
    labels: list[LabelResult]

    @classmethod
    def from_analysis(cls, analysis: LabelAnalysis) -> Self:
        return cls(labels=list(map(LabelResult.from_attributes, analysis.labels)))


class SuspectResult(ResultModel):
    input: str
    expected: str
    suggested: str
    is_conflict: bool = Field(serialization_alias="conflict")


class SuspectListResult(ResultModel):
    suspects: list[SuspectResult]

    @classmethod
    def from_analysis(cls, analysis: LabelAnalysis) -> Self:
        return cls(suspects=[SuspectResult(**suspect._asdict()) for suspect in analysis.suspects])


class GroupResult(ResultModel):
    name: str
    keywords: list[str]
    indices: list[int] = Field(serialization_alias="rows")


class DiscoveryResult(ResultModel):
    """Each index of the grouped rows is in exactly one group."""

    groups: list[GroupResult]

    @classmethod
    def from_groups(cls, groups: Sequence[Group]) -> Self:
        results = [
            GroupResult(name=group.name, keywords=list(group.keywords), indices=sorted(group.indices))
            for group in groups
        ]
        return cls(groups=results)


class TopicResult(ResultModel):
    """A suggested label, with its inputs."""

    name: str
    keywords: list[str]
    inputs: list[str]


class SelectionResult(ResultModel):
    row_count: int = Field(serialization_alias="rows")
    output_path: Path = Field(serialization_alias="out")


class SelectedIndicesResult(ResultModel):
    indices: list[int] = Field(serialization_alias="rows")


class CurvePointResult(ResultModel):
    example_count: int = Field(serialization_alias="examples")
    accuracy: float
    low: float
    high: float


class LearningCurveResult(ResultModel):
    points: list[CurvePointResult]
    expected_gain: float | None
    is_flat: bool = Field(serialization_alias="flat")

    @classmethod
    def from_curve(cls, curve: LearningCurve) -> Self:
        points = [CurvePointResult(**point._asdict()) for point in curve.points]
        return cls(points=points, expected_gain=curve.expected_gain, is_flat=curve.is_flat)
