"""The candidates of a race: which are still active, what they cost, and which one leads."""

import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.tuning.candidate_result import CandidateResult, build_baseline_candidate
from tunewell.workflows.config import Candidate, PipelineConfig

MIN_RANKED_ROW_COUNT = 12
"""A candidate is compared with others only after this many rows."""
CLEAR_LEAD_ALPHA = 0.2
"""The p-value at which a lead justifies a higher cost, or an early stop. Only the gate claims a gain."""
_MORE_EXPENSIVE_RATIO = 1.5
_MIN_COST_SECONDS = 0.05
"""Lower latencies per row count as equal."""
_NEW_INSTRUCTION_COST_FACTOR = 2
"""Any change to a prompt changes a few predictions, and the user has to review it, so it needs a clear lead."""
_DEFERRED_ROW_COST_FACTOR = 2
"""The assumed latency of a row that a cascade defers to the LLM, relative to a row without a cascade."""

_logger = logging.getLogger(__name__)


class EliminationReason(Enum):
    CALLS_FAILED = auto()
    EXCEEDS_LATENCY_LIMIT = auto()
    EXCEEDS_TIME_BUDGET = auto()
    """Its held-out test would not fit in the rest of this round. A longer round could test it."""
    LOWER_RECALL = auto()
    OUTPERFORMED = auto()
    NO_IMPROVEMENT = auto()


@dataclass(frozen=True)
class Elimination:
    """Why a candidate left the race. Control flow reads `reason`; `message` is for display."""

    reason: EliminationReason
    message: str

    @property
    def is_for_latency(self) -> bool:
        return self.reason in (EliminationReason.EXCEEDS_LATENCY_LIMIT, EliminationReason.EXCEEDS_TIME_BUDGET)


class CandidatePool:
    """Ranks candidates by their results so far. It evaluates nothing. A candidate is identified by its config."""

    def __init__(self, evaluator: TrainEvaluator, baseline: PipelineConfig) -> None:
        self.baseline = baseline
        self._evaluator = evaluator
        self._candidates = {baseline: build_baseline_candidate(baseline)}
        self._eliminations: dict[PipelineConfig, Elimination] = {}

    @property
    def challenger_count(self) -> int:
        """The number of candidates other than the baseline, including eliminated ones."""
        return len(self._candidates) - 1

    def add_candidates(self, candidates: Iterable[Candidate]) -> int:
        """Add the candidates whose config is new, and return their number."""
        previous_count = len(self._candidates)
        for candidate in candidates:
            self._candidates.setdefault(candidate.config, candidate)
        return len(self._candidates) - previous_count

    def eliminate_candidate(self, config: PipelineConfig, elimination: Elimination) -> None:
        _logger.info("Eliminated a candidate after %d rows: %s.", self.count_rows(config), elimination.reason.name)
        self._eliminations[config] = elimination

    def reinstate_candidate(self, config: PipelineConfig) -> None:
        del self._eliminations[config]

    def list_outscored_configs(self) -> list[PipelineConfig]:
        """Return the challengers that were eliminated for their score, and not for their cost, calls or recall."""
        reasons = (EliminationReason.OUTPERFORMED, EliminationReason.NO_IMPROVEMENT)
        configs = [config for config, elimination in self._eliminations.items() if elimination.reason in reasons]
        return [config for config in configs if config != self.baseline]

    def get_elimination(self, config: PipelineConfig) -> Elimination | None:
        return self._eliminations.get(config)

    def list_active_configs(self) -> list[PipelineConfig]:
        """Return the configs that are not eliminated, in order of entry, or the baseline if all are."""
        return [config for config in self._candidates if config not in self._eliminations] or [self.baseline]

    def count_rows(self, config: PipelineConfig) -> int:
        """Count the rows on which `config` was run, including those whose calls failed."""
        return len(self._evaluator.get_attempts(config))

    def is_ranked(self, config: PipelineConfig) -> bool:
        """Return whether `config` has enough rows to be compared with others."""
        return self.count_rows(config) >= min(MIN_RANKED_ROW_COUNT, len(self._evaluator.examples))

    def get_leader(self) -> PipelineConfig:
        """Return the best active config, which may be the baseline."""
        return self._select_best(self.list_active_configs())

    def get_best_challenger(self) -> PipelineConfig | None:
        """Return the best ranked config other than the baseline, or None if there is none.

        If no active one is ahead of the baseline, prefer one that is ahead and was eliminated for its latency.
        """
        challengers = [config for config in self._candidates if config != self.baseline and self.is_ranked(config)]
        if not challengers:
            return None
        active = [config for config in challengers if config not in self._eliminations]
        ahead = [config for config in challengers if self._evaluator.compare_configs(config, self.baseline).is_ahead]
        too_slow = []
        if set(active).isdisjoint(ahead):
            too_slow = [config for config in ahead if self._eliminations[config].is_for_latency]
        return self._select_best(too_slow or active or challengers)

    def get_results(self) -> tuple[CandidateResult, ...]:
        """Return the result of every candidate in order of entry, the baseline first."""
        results = []
        for config, candidate in self._candidates.items():
            elimination = self.get_elimination(config)
            result = CandidateResult.from_evaluator(
                candidate,
                self._evaluator,
                is_baseline=config == self.baseline,
                elimination_message=elimination.message if elimination else "",
            )
            results.append(result)
        return tuple(results)

    def is_more_expensive(self, config: PipelineConfig, other: PipelineConfig) -> bool:
        """Return whether `config` costs substantially more than `other`."""
        return self._compute_cost(config) > _MORE_EXPENSIVE_RATIO * self._compute_cost(other)

    def extrapolate_seconds_per_row(self, config: PipelineConfig) -> float:
        """Estimate the latency of `config` from the measured LLM configs. Return 0 if there are none."""
        base_seconds = 0.0
        for other in self._candidates:
            if other.uses_llm and (seconds := self._evaluator.get_seconds_per_row(other)):
                base_seconds = max(base_seconds, seconds / _compute_latency_factor(other))
        return base_seconds * _compute_latency_factor(config)

    def estimate_seconds_per_case(self, config: PipelineConfig) -> float:
        """Estimate the time of one held-out case: `config`, the baseline, and the samples of compute matching."""
        evaluator = self._evaluator
        baseline_sample_count = 1.0
        if baseline_calls := evaluator.get_calls_per_row(self.baseline):
            baseline_sample_count = max(evaluator.get_calls_per_row(config) / baseline_calls, 1)
        baseline_seconds = baseline_sample_count * (evaluator.get_seconds_per_row(self.baseline) or 0)
        if config == self.baseline:
            return baseline_seconds
        return (evaluator.get_seconds_per_row(config) or 0) + baseline_seconds

    def _select_best(self, configs: Iterable[PipelineConfig]) -> PipelineConfig:
        """Return the best ranked config, or else the baseline. Without a clear difference, the cheaper one wins."""
        ranked = sorted(filter(self.is_ranked, configs), key=self._compute_cost)
        best, *others = ranked or [self.baseline]
        for config in others:
            comparison = self._evaluator.compare_configs(config, best)
            # Predictors are compared on every train row, and their cost was checked before they entered.
            if self.is_more_expensive(config, best) and (config.uses_llm or best.uses_llm):
                is_better = comparison.joint_p_value <= CLEAR_LEAD_ALPHA
            else:
                # A tie keeps the earlier config, and the baseline is the earliest among equal costs.
                is_better = comparison.is_ahead
            if is_better:
                best = config
        return best

    def _compute_cost(self, config: PipelineConfig) -> float:
        seconds = self._evaluator.get_seconds_per_row(config)
        if seconds is None:
            seconds = self.extrapolate_seconds_per_row(config)
        cost = max(seconds, _MIN_COST_SECONDS)
        has_new_instruction = config.instruction not in ("", self.baseline.instruction)
        return _NEW_INSTRUCTION_COST_FACTOR * cost if has_new_instruction else cost


def _compute_latency_factor(config: PipelineConfig) -> float:
    """Estimate the latency of `config` relative to a config with no steps."""
    factor = math.prod(step.latency_factor for step in config.steps)
    if cascade := config.cascade:
        factor *= min(_DEFERRED_ROW_COST_FACTOR * cascade.deferral_rate, 1)
    return factor
