"""The mutable state of one input while a pipeline's steps run."""

from dataclasses import dataclass, field

from tunewell.datasets.example import Example
from tunewell.llm.protocol import Completion
from tunewell.predictors.base import ClassProbabilities
from tunewell.workflows.prediction import PredictionSource

MODEL_STEP_KEY = "model"
"""The trace key of the first model call."""


@dataclass
class PromptSettings:
    """What the model is shown for a row, and how it must respond."""

    few_shot_examples: list[Example] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    shortlist: tuple[str, ...] = ()
    """If not empty, the only answers that are offered."""
    is_constrained: bool = False
    uses_option_scoring: bool = False
    """Whether the input's options are hidden from the model, and scored as continuations of the question."""
    reasoning_prompt: str | None = None
    has_brief_reasoning: bool = False
    """Whether `few_shot_examples` demonstrate short reasoning, so that no prefill is needed."""


@dataclass
class RowUsage:
    call_count: int = 0
    token_count: int = 0
    seconds: float = 0
    has_failed_call: bool = False

    def record_completion(self, completion: Completion) -> None:
        self.call_count += 1
        self.token_count += completion.tokens
        self.seconds += completion.seconds
        self.has_failed_call |= completion.is_retryable


@dataclass(eq=False)
class RowState:
    """`input`, `answer`, `certainty` and `give` are part of the extension API."""

    input: str
    train_index: int | None
    """Set while a train example is evaluated, so that its near-duplicate group is hidden from it."""
    prompt: PromptSettings = field(default_factory=PromptSettings)
    usage: RowUsage = field(default_factory=RowUsage)
    skill_titles: list[str] = field(default_factory=list)
    probabilities: ClassProbabilities = field(default_factory=dict)
    """The predictor's likeliest answers, if one has run."""

    answer: str | None = None
    certainty: float | None = None
    source: PredictionSource = "model"
    is_resolved: bool = False
    """Whether the row was answered without a model. Later steps skip it."""
    completion: Completion = field(default_factory=Completion)
    trace: list[tuple[str, str | None]] = field(default_factory=list)

    def give(self, step: str, answer: str | None, certainty: float | None) -> None:
        """Set the answer and its raw confidence, and record in the trace that the step with key `step` did so."""
        self.answer = answer
        self.certainty = certainty
        self.trace.append((step, answer))

    def amend_answer(self, answer: str, certainty: float) -> None:
        """Replace the first model call's answer. Error analysis does not count this as a step overriding it."""
        self.trace.pop()
        self.completion = self.completion.copy_with(text=answer)
        self.give(MODEL_STEP_KEY, answer, certainty)
