"""The label counts of a batch run, with their intervals and their trend."""

from datetime import datetime
from typing import Self

from pydantic import Field

from tunewell.application.results.base import ResultModel
lazy from tunewell.serving.counts import LabelCount, RunCounts


class LabelCountResult(ResultModel):
    """`low` and `high` are None for a label that only the previous run has. `change` is a difference of shares."""

    label: str
    count: int
    share: float
    low: float | None
    high: float | None
    previous_count: int | None
    change: float | None

    @classmethod
    def from_count(cls, count: LabelCount) -> Self:
        low, high = count.interval or (None, None)
        return cls(
            label=count.label,
            count=count.row_count,
            share=count.share,
            low=low,
            high=high,
            previous_count=count.previous_row_count,
            change=count.share_change,
        )


class RunTotalsResult(ResultModel):
    run_id: str = Field(serialization_alias="run")
    title: str
    created: datetime
    version: int | None
    row_count: int = Field(serialization_alias="rows")
    counts: dict[str, int]


class RunCountsResult(ResultModel):
    """`trend` is ordered oldest first, and ends with the counted run."""

    run_id: str = Field(serialization_alias="run")
    row_count: int = Field(serialization_alias="rows")
    hidden_count: int = Field(serialization_alias="hidden")
    unanswered_count: int = Field(serialization_alias="unanswered")
    labels: list[LabelCountResult]
    trend: list[RunTotalsResult]

    @classmethod
    def from_counts(cls, counts: RunCounts) -> Self:
        trend = [
            RunTotalsResult(
                run_id=run.id,
                title=run.title,
                created=run.created,
                version=run.version,
                row_count=row_count,
                counts={counts.spellings[key]: count for key, count in counts_by_key.most_common()},
            )
            for run, counts_by_key, row_count in counts.trend
        ]
        return cls(
            run_id=trend[-1].run_id,
            row_count=trend[-1].row_count,
            hidden_count=counts.hidden_count,
            unanswered_count=counts.unanswered_count,
            labels=list(map(LabelCountResult.from_count, counts.labels)),
            trend=trend,
        )
