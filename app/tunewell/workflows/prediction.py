"""The result of a pipeline for one input."""

from typing import Literal

from pydantic import Field

from tunewell.core.model import FrozenModel
from tunewell.llm.protocol import CompletionErrorCode

PredictionSource = Literal["vote", "model", "code", "person"]
"""What gave an answer: a predictor, a language model, a code version or the user's correction. These are stored."""
ReviewStatus = Literal["needs-review", "draft", "qualified-draft", "reviewed"]

DOUBTFUL_FIELD_CONFIDENCE = 0.9


class Prediction(FrozenModel):
    text: str | None = None
    """The answer as a stored string. None if the call failed or its completion could not be parsed."""
    source: PredictionSource = "model"
    raw_confidence: float | None = Field(alias="certainty", default=None)
    """The predictor's or the model's probability, before calibration."""
    field_confidences: dict[str, float] = Field(default={}, exclude_if=lambda confidences: not confidences)
    """The probability that each field is correct, if a predictor gave a record."""
    completion_text: str = Field(alias="reply", default="")
    error: str | None = None
    error_code: CompletionErrorCode | None = Field(default=None, exclude_if=lambda code: code is None)
    has_failed_call: bool = False
    """Whether a model call failed for a reason outside the row. Such a prediction is excluded from evaluation."""
    is_truncated: bool = Field(alias="cut_off", default=False)
    failed_checks: tuple[str, ...] = ()
    """The requirement of each validator that failed."""
    passed_checks: tuple[str, ...] = ()
    """The requirement of each required validator that passed and could have failed."""
    trace: tuple[tuple[str, str | None], ...] = Field(alias="trail", default=())
    """The key of each step that gave an answer, with that answer."""
    skills: tuple[str, ...] = ()
    """The titles of the skills that the prompt included."""
    call_count: int = Field(alias="calls", default=0)
    token_count: int = Field(alias="tokens", default=0)
    seconds: float = 0

    def list_doubtful_fields(self) -> list[str]:
        """Return the fields whose confidence is under `DOUBTFUL_FIELD_CONFIDENCE`, the least confident first."""
        confidences = self.field_confidences
        doubtful_names = (name for name, value in confidences.items() if value < DOUBTFUL_FIELD_CONFIDENCE)
        return sorted(doubtful_names, key=confidences.__getitem__)

    def describe_problems(self) -> list[str]:
        """Return a sentence for each failure. `Retry` puts them in a prompt, so rewording them changes results."""
        problems = [f"The answer must {requirement}." for requirement in self.failed_checks]
        if self.is_truncated:
            problems.append("The reply was cut off.")
        if self.text is None:
            problems.append(self.error or "No answer could be read from the reply.")
        return problems
