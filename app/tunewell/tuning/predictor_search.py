"""The first stage of a round: out-of-fold evaluation of the predictors, from the cheapest features to the dearest."""

import logging
from collections.abc import Sequence

from tunewell.evaluation.time_budget import TimeBudget
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.tuning.racing import CandidateRace
from tunewell.workflows.config import Candidate, PipelineConfig

_QUICK_FEATURE_TIME_FRACTION = 1 / 3
_FULL_FEATURE_TIME_FRACTION = 1 / 2
"""The fraction of the round, less the test's reserve, that a config's features of all labeled rows may take."""
_SATURATED_ACCURACY = 0.98
_MAX_LLM_FEATURE_ACCURACY = 0.9
_MAX_LLM_FEATURE_LABEL_COUNT = 12

_logger = logging.getLogger(__name__)


class PredictorSearch:
    """Evaluates `candidates`, which are predictors with no model call, in order of increasing cost."""

    def __init__(
        self, evaluator: TrainEvaluator, race: CandidateRace, time_budget: TimeBudget, candidates: Sequence[Candidate]
    ) -> None:
        self._evaluator = evaluator
        self._race = race
        self._time_budget = time_budget
        self._candidates = candidates
        self._evaluated_configs: list[PipelineConfig] = []

    def get_best_config(self) -> PipelineConfig | None:
        """Return the most accurate predictor so far, or None if there is none. A tie goes to the cheaper one."""
        return max(self._evaluated_configs, key=self._evaluator.compute_accuracy, default=None)

    def evaluate_cheapest(self) -> None:
        """Evaluate the first candidate, whatever its estimated cost."""
        if self._candidates:
            self._evaluate_candidate(self._candidates[0])

    def evaluate_remaining(self, *, is_full_search: bool) -> None:
        """Evaluate the other candidates, and then the best with LLM features, while they can gain and time allows."""
        time_fraction = _FULL_FEATURE_TIME_FRACTION if is_full_search else _QUICK_FEATURE_TIME_FRACTION
        for candidate in self._candidates[1:]:
            if self._get_best_accuracy() <= _SATURATED_ACCURACY:
                self._evaluate_if_affordable(candidate, time_fraction)
        if llm_candidate := self._propose_llm_features():
            self._evaluate_if_affordable(llm_candidate, time_fraction)

    def _get_best_accuracy(self) -> float:
        return max(map(self._evaluator.compute_accuracy, self._evaluated_configs), default=0)

    def _propose_llm_features(self) -> Candidate | None:
        config = self.get_best_config()
        if config is None or config.cascade is None or self._get_best_accuracy() >= _MAX_LLM_FEATURE_ACCURACY:
            return None
        evaluator = self._evaluator
        predictor = config.cascade.resolve_predictor(evaluator.task.task_type).enable_llm_features()
        if predictor is None or len(evaluator.training_context.output_schema.labels) > _MAX_LLM_FEATURE_LABEL_COUNT:
            return None
        cascade = config.cascade.copy_with(predictor=predictor)
        if not evaluator.task.allows_step(cascade) or not evaluator.pipeline.supports_llm_features(config.model):
            return None
        hypothesis = "The model's reading of each row may help it to learn from your examples."
        return Candidate(config=config.add_steps(cascade), hypothesis=hypothesis)

    def _evaluate_if_affordable(self, candidate: Candidate, time_fraction: float) -> None:
        budget = self._time_budget
        reserved_seconds = self._race.estimate_reserved_seconds(self.get_best_config())
        available_seconds = budget.get_remaining_seconds() - reserved_seconds
        if candidate.config in self._evaluated_configs or available_seconds <= 0:
            return
        max_seconds = min(time_fraction * (budget.total_seconds - reserved_seconds), available_seconds)
        row_count = len(self._evaluator.examples) + budget.held_out_count
        max_seconds_per_row = min(max_seconds / row_count, self._race.max_seconds_per_row)
        latency = self._evaluator.feature_latency
        latency.measure_config(candidate.config, max_seconds_per_row)
        seconds_per_row = latency.get_seconds_per_row(candidate.config)
        if seconds_per_row > max_seconds_per_row:
            _logger.info(
                "Skipped a predictor: %.3f s per row, and %.3f s allowed.", seconds_per_row, max_seconds_per_row
            )
            return
        self._evaluate_candidate(candidate, min_seconds=available_seconds)

    def _evaluate_candidate(self, candidate: Candidate, min_seconds: float = 0) -> None:
        self._race.pool.add_candidates([candidate])
        self._race.extend_evaluation(candidate.config, len(self._evaluator.examples), min_seconds)
        self._evaluated_configs.append(candidate.config)
