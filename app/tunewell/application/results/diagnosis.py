"""Results of evaluating the active version on the train set."""

from typing import Self

from pydantic import Field

from tunewell.application.results.base import ResultModel
from tunewell.tuning.error_analysis import CAUSE_DESCRIPTIONS, Diagnosis, Finding


class PowerResult(ResultModel):
    """The minimum detectable effect of a first test on the held-out set."""

    held_out_count: int = Field(serialization_alias="held_out")
    minimum_detectable_effect: float | None = Field(serialization_alias="smallest_provable_gain")


class BaselineResult(ResultModel):
    """The train set score of the active version, with its 95% confidence interval."""

    score: float
    case_count: int = Field(serialization_alias="cases")
    interval: tuple[float, float]
    power: PowerResult


class FailureSampleResult(ResultModel):
    input: str
    expected: str
    answer: str | None
    note: str


class ConfusionResult(ResultModel):
    expected: str
    predicted: str = Field(serialization_alias="given")
    count: int


class FindingResult(ResultModel):
    """The failures that share one cause, with the remedy and who applies it."""

    cause: str
    count: int
    samples: list[FailureSampleResult]
    indices: tuple[int, ...] = Field(serialization_alias="places")
    steps: tuple[str, ...]
    title: str
    remedy: str
    assignee: str = Field(serialization_alias="who")

    @classmethod
    def from_finding(cls, finding: Finding) -> Self:
        title, remedy, assignee = CAUSE_DESCRIPTIONS[finding.cause]
        return cls(
            cause=finding.cause,
            count=finding.count,
            samples=[FailureSampleResult.from_attributes(sample) for sample in finding.samples],
            indices=finding.indices,
            steps=finding.steps,
            title=title,
            remedy=remedy,
            assignee=assignee,
        )


class DiagnosisResult(ResultModel):
    """The train set failures of the active version, grouped by cause."""

    row_count: int = Field(serialization_alias="rows")
    error_count: int = Field(serialization_alias="wrong")
    findings: list[FindingResult]
    confusions: list[ConfusionResult]
    suspects: list[FailureSampleResult]
    suspect_indices: tuple[int, ...] = Field(serialization_alias="suspect_places")

    @classmethod
    def from_diagnosis(cls, diagnosis: Diagnosis) -> Self:
        return cls(
            row_count=diagnosis.rows,
            error_count=diagnosis.error_count,
            findings=[FindingResult.from_finding(finding) for finding in diagnosis.findings],
            confusions=[
                ConfusionResult(expected=confusion.expected, predicted=confusion.given, count=confusion.count)
                for confusion in diagnosis.confusions
            ],
            suspects=[FailureSampleResult.from_attributes(sample) for sample in diagnosis.suspects],
            suspect_indices=diagnosis.suspect_indices,
        )


class ClientDiagnosisResult(DiagnosisResult):
    """A diagnosis for an external client, which may not be allowed to read the examples."""

    is_redacted: bool = Field(default=False, serialization_alias="rows_withheld")

    def redact_rows(self) -> Self:
        """Remove the text of every example. The causes and their counts remain."""
        findings = [finding.copy_with(samples=[]) for finding in self.findings]
        return self.copy_with(findings=findings, suspects=[], is_redacted=True)
