"""The changes to a config that address each cause of errors."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.tasks.validators import infer_validators
from tunewell.tuning.error_analysis import Confusion, Finding
from tunewell.workflows.components import (
    ArithmeticCorrection,
    ChainOfThought,
    Component,
    ConstrainedDecoding,
    ExtraValidators,
    LowConfidenceFallback,
    NearestNeighborFewShot,
    OptionLikelihoodScoring,
    PassageRetrieval,
    Retry,
    SelfConsistency,
    StaticFewShot,
    TopKReranking,
)
from tunewell.workflows.config import PipelineConfig

DEFAULT_DEFERRAL_RATE = 0.25
_ALTERNATIVE_DEFERRAL_RATES = (0.1, 0.5)
_ALTERNATIVE_PREDICTOR_WEIGHTS = (0.25, 0.75)
_CASCADE_FEW_SHOT_COUNT = 8
_MULTIPLE_CHOICE_FEW_SHOT_COUNT = 5
_FEW_SHOT_DOUBLING_LIMIT = 12
_WORKED_EXAMPLE_COUNT = 3
_HINT_LIMIT = 3
"""No contrast hint is proposed for a config that has this many hints."""
_CONTRASTED_PAIR_COUNT = 3
_KEYWORD_PATTERN = re.compile(r"\w{4,}")
_MAX_KEYWORD_COUNT = 5
_MIN_KEYWORD_FREQUENCY = 2
_KEYWORD_FREQUENCY_RATIO = 3


class RemedyGenerator:
    """Derives configs from a config and one of its findings. The caller removes steps that are not allowed."""

    def __init__(
        self, evaluator: TrainEvaluator, cascades: Sequence[Component], optional_steps: Sequence[Component]
    ) -> None:
        """`cascades` are the available predictor steps, the default first. `optional_steps` are the other ones."""
        self._evaluator = evaluator
        self._task = evaluator.task
        self._task_type = evaluator.task.task_type
        self._examples = evaluator.training_context.examples
        self._default_cascade = cascades[0] if cascades else None
        self._extension_steps = [step for step in optional_steps if not step.is_builtin()]

    def generate_configs(
        self, config: PipelineConfig, finding: Finding, confusions: Sequence[Confusion]
    ) -> Iterator[PipelineConfig]:
        """Yield changes to `config`, in the order in which to race them. There are none if only the user can act."""
        match finding.cause:
            case "form":
                yield from self._constrain_output(config)
            case "confusion" | "sparse":
                yield from self._separate_labels(config, confusions)
            case "working":
                yield from self._improve_reasoning(config)
            case "check":
                yield from self._add_retry(config)
            case "masking":
                yield from _remove_or_move_steps(config, finding.steps)
            case "rule":
                yield from self._separate_labels(config, confusions)
                yield from self._add_user_resources(config)

    def _constrain_output(self, config: PipelineConfig) -> Iterator[PipelineConfig]:
        constrained = config.add_steps(ConstrainedDecoding())
        yield constrained
        if self._task_type.benefits_from_reasoning:
            yield from self._improve_reasoning(config)
        else:
            yield from self._add_examples(constrained)

    def _add_examples(self, config: PipelineConfig) -> Iterator[PipelineConfig]:
        cascade = config.cascade
        few_shot = config.find_step(NearestNeighborFewShot)
        config = config.add_steps(ConstrainedDecoding())
        if self._default_cascade and not (cascade and cascade.deferral_rate):
            deferring = _set_deferral_rate(config.add_steps(cascade or self._default_cascade), DEFAULT_DEFERRAL_RATE)
            yield deferring.add_steps(
                TopKReranking(), few_shot or NearestNeighborFewShot(count=_CASCADE_FEW_SHOT_COUNT)
            )
        if not config.uses_llm:
            return
        if few_shot is None:
            yield config.add_steps(NearestNeighborFewShot())
        elif few_shot.count < _FEW_SHOT_DOUBLING_LIMIT:
            yield config.add_steps(NearestNeighborFewShot(count=2 * few_shot.count))
        if not config.find_step(StaticFewShot) and not config.find_step(TopKReranking):
            yield config.add_steps(StaticFewShot())

    def _separate_labels(self, config: PipelineConfig, confusions: Sequence[Confusion]) -> Iterator[PipelineConfig]:
        yield from self._add_examples(config)
        if config.find_step(TopKReranking):
            # A different weight reuses the cached model calls, so these come first.
            for weight in _ALTERNATIVE_PREDICTOR_WEIGHTS:
                yield config.add_steps(TopKReranking(predictor_weight=weight))
            for deferral_rate in _ALTERNATIVE_DEFERRAL_RATES:
                yield _set_deferral_rate(config, deferral_rate)
        if config.uses_llm and confusions and len(config.hints) < _HINT_LIMIT:
            hints = dict.fromkeys(config.hints)
            for confusion in confusions[:_CONTRASTED_PAIR_COUNT]:
                first_label, second_label = sorted([confusion.expected, confusion.given])
                if hint := _build_contrast_hint(self._examples, first_label, second_label):
                    hints[hint] = None
            yield config.copy_with(hints=tuple(hints))

    def _improve_reasoning(self, config: PipelineConfig) -> Iterator[PipelineConfig]:
        if reasoning := config.find_step(ChainOfThought):
            yield config.add_steps(ArithmeticCorrection())
            if not reasoning.worked_examples and (worked_examples := self._select_worked_examples(config)):
                yield config.add_steps(reasoning.copy_with(worked_examples=worked_examples))
            yield config.add_steps(SelfConsistency())
        elif self._task_type.has_options_in_input:
            yield config.add_steps(OptionLikelihoodScoring())
            yield config.add_steps(ConstrainedDecoding())
            yield config.add_steps(ConstrainedDecoding(), StaticFewShot(count=_MULTIPLE_CHOICE_FEW_SHOT_COUNT))
            yield config.add_steps(ChainOfThought(), ConstrainedDecoding())
        else:
            # Arithmetic correction affects only reasoning with a wrong calculation, so it is always included.
            yield config.add_steps(ChainOfThought(is_brief=True), ArithmeticCorrection())
            yield config.add_steps(ChainOfThought(), ArithmeticCorrection())
        yield from self._add_user_resources(config)

    def _select_worked_examples(self, config: PipelineConfig) -> tuple[Example, ...]:
        """Select correct completions of `config` of about median length, since the shortest tend to skip steps."""
        results = self._evaluator.get_results(config)
        correct = [result for result in results if result.is_correct and not result.prediction.describe_problems()]
        correct.sort(key=lambda result: len(result.prediction.completion_text))
        start = max(len(correct) // 2 - _WORKED_EXAMPLE_COUNT + 1, 0)
        return tuple(
            Example(input=result.example.input, expected=result.prediction.completion_text)
            for result in correct[start : start + _WORKED_EXAMPLE_COUNT]
        )

    def _add_retry(self, config: PipelineConfig) -> Iterator[PipelineConfig]:
        retrying = config.add_steps(Retry())
        if validators := infer_validators(self._examples, self._task_type):
            retrying = retrying.add_steps(ExtraValidators(checks=validators))
        yield retrying
        if not self._task_type.benefits_from_reasoning:
            yield from self._add_examples(config)

    def _add_user_resources(self, config: PipelineConfig) -> Iterator[PipelineConfig]:
        """Add what the user has supplied besides examples: models, reference documents, steps and extensions."""
        if not config.uses_llm:
            return
        for model in self._task.models:
            if model != config.model:
                yield config.copy_with(model=model)
                yield config.add_steps(LowConfidenceFallback(model=model))
        for step in (PassageRetrieval(), *self._task.user_steps, *self._extension_steps):
            yield config.add_steps(step)


def _set_deferral_rate(config: PipelineConfig, deferral_rate: float) -> PipelineConfig:
    """Return `config` with this `deferral_rate`, or unchanged if it has no cascade."""
    if config.cascade is None:
        return config
    return config.add_steps(config.cascade.copy_with(deferral_rate=deferral_rate))


def _remove_or_move_steps(config: PipelineConfig, step_keys: Sequence[str]) -> Iterator[PipelineConfig]:
    """For each key, yield `config` without that step, and with it before the other post-processing steps."""
    last_prompt_rank = ConstrainedDecoding.rank
    for key in step_keys:
        reduced = config.remove_steps(key)
        yield reduced
        moved_steps = [step for step in config.steps if step.key == key and step.rank > last_prompt_rank]
        prompt_steps = [step for step in reduced.steps if step.rank <= last_prompt_rank]
        later_steps = [step for step in reduced.steps if step.rank > last_prompt_rank]
        yield reduced.copy_with(steps=(*prompt_steps, *moved_steps, *later_steps))


def _build_contrast_hint(examples: Sequence[Example], first_label: str, second_label: str) -> str | None:
    """Describe two confused labels by the words that distinguish their examples. None if either has no such word."""
    first_frequencies = _count_document_frequencies(examples, first_label)
    second_frequencies = _count_document_frequencies(examples, second_label)
    keywords_by_label = {
        first_label: _select_keywords(first_frequencies, second_frequencies),
        second_label: _select_keywords(second_frequencies, first_frequencies),
    }
    if not all(keywords_by_label.values()):
        return None
    return " ".join(f"“{label}” is about: {', '.join(keywords)}." for label, keywords in keywords_by_label.items())


def _count_document_frequencies(examples: Sequence[Example], label: str) -> Counter[str]:
    frequencies: Counter[str] = Counter()
    for example in examples:
        if example.expected == label:
            # Sorting makes the order of equally frequent words deterministic.
            frequencies.update(sorted(set(_KEYWORD_PATTERN.findall(normalize_text(example.input)))))
    return frequencies


def _select_keywords(frequencies: Counter[str], other_frequencies: Counter[str]) -> list[str]:
    keywords = [
        word
        for word, frequency in frequencies.most_common()
        if frequency >= _MIN_KEYWORD_FREQUENCY and frequency > _KEYWORD_FREQUENCY_RATIO * other_frequencies[word]
    ]
    return keywords[:_MAX_KEYWORD_COUNT]
