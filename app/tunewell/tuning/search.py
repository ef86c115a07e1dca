"""The stages of a round that run on the train set: error analysis, candidate generation and racing."""

from collections.abc import Iterable, Sequence

from tunewell.core.jobs import MessageEvent, ProgressEvent
from tunewell.evaluation.calibration import MIN_CALIBRATION_SAMPLES
from tunewell.evaluation.time_budget import TimeBudget
from tunewell.evaluation.train_evaluator import TrainEvaluator
from tunewell.tuning.candidate_generation import CandidateGenerator
from tunewell.tuning.candidate_pool import EliminationReason
from tunewell.tuning.error_analysis import Diagnosis, diagnose_config
from tunewell.tuning.instruction_generation import generate_instruction
from tunewell.tuning.predictor_search import PredictorSearch
from tunewell.tuning.racing import CandidateRace
from tunewell.workflows.components import SelfConsistency
from tunewell.workflows.config import Candidate, PipelineConfig

_STAGE_TIME_FRACTION = 0.35
_LAST_STAGE_TIME_FRACTION = 0.8
_INSTRUCTION_TIME_FRACTION = 1 / 3
_MAX_INSTRUCTION_ATTEMPTS = 2
_MIN_DIAGNOSIS_ROW_COUNT = 24
_CALIBRATION_LLM_ROW_COUNT = 2 * MIN_CALIBRATION_SAMPLES


class CandidateSearch:
    """Searches for a config that beats the baseline of `race` on the train set.

    The stages, in their usual order, are `evaluate_predictors`, `search_thresholds`, `explore_candidates` and
    `finalize_leader`. The pool has a leader after each of them. A quick round ends after the first two, if
    `has_clear_winner`.
    """

    def __init__(
        self, evaluator: TrainEvaluator, generator: CandidateGenerator, race: CandidateRace, time_budget: TimeBudget
    ) -> None:
        self.pool = race.pool
        self._evaluator = evaluator
        self._generator = generator
        self._race = race
        self._time_budget = time_budget
        self._baseline = race.pool.baseline
        self._predictors = PredictorSearch(evaluator, race, time_budget, generator.propose_predictors())
        self._instruction_attempt_count = 0

    def evaluate_predictors(self, *, is_full_search: bool) -> None:
        """Evaluate the fastest predictor, the baseline, and the other predictors for which time remains.

        The baseline comes second, because its latency determines how much time the held-out test needs.
        """
        self._predictors.evaluate_cheapest()
        if predictor := self._get_best_predictor():
            report_predictor_accuracy(self._evaluator, predictor)

        self._race.rank_baseline()
        _report_accuracy(self._evaluator, self._baseline, "The starting version")

        if not self._evaluator.find_call_failure(self._baseline):
            self._predictors.evaluate_remaining(is_full_search=is_full_search)

    def search_thresholds(self) -> None:
        """Tune the best predictor's decision threshold to match the baseline's recall, if the labels are imbalanced."""
        self._race.evaluate_baseline_recall()
        if predictor := self._get_best_predictor():
            self.pool.add_candidates(self._generator.search_thresholds(predictor, self._baseline))
        self._race.enforce_recall()

    def has_clear_winner(self, test_options: Sequence[tuple[int, float]]) -> bool:
        """Return whether a predictor leads, and would pass one of the `(case_count, alpha)` tests with 95% power.

        The baseline is evaluated only as far as this decision needs.
        """
        leader = self.pool.get_leader()
        if leader == self._baseline:
            return False
        self._race.settle_lead(leader)
        return leader == self.pool.get_leader() and any(
            self._race.is_clear_winner(leader, case_count, alpha) for case_count, alpha in test_options
        )

    def explore_candidates(self, candidates: Sequence[Candidate], user_rules: Sequence[str]) -> None:
        """Race `candidates` and generated ones, deriving more from each leader until time or proposals run out."""
        race = self._race
        race.resolve_baseline(is_final=False)
        self._add_candidates(candidates)
        self._add_candidates(self._propose_remedies(self._baseline))
        self._add_candidates(self._generator.propose_user_rules(self._baseline, user_rules))
        self._add_candidates(self._generator.propose_defaults(self._baseline))

        previous_leader = self._baseline
        while True:
            race.run_stage(_STAGE_TIME_FRACTION)
            leader = self.pool.get_leader()
            if leader != previous_leader:
                _report_accuracy(self._evaluator, leader, f"Now in the lead: {leader.format_summary().lower()}. It")
                previous_leader = leader
            race.extend_evaluation(leader, _MIN_DIAGNOSIS_ROW_COUNT)
            if race.get_remaining_seconds() <= 0:
                return

            added_count = self._add_candidates(self._generator.propose_user_rules(leader, user_rules))
            if not added_count and race.try_early_stop():
                return
            added_count += self._add_candidates(self._propose_remedies(leader))
            if not added_count and not self._add_generated_instruction(leader):
                race.run_stage(_LAST_STAGE_TIME_FRACTION)
                if self.pool.get_leader() == leader and not race.reconsider_eliminated():
                    return

    def finalize_leader(self) -> None:
        """Resolve the comparison with the baseline, and evaluate the leader on enough rows to calibrate it."""
        self._race.resolve_baseline(is_final=True)
        self._race.enforce_recall()
        leader = self.pool.get_leader()
        llm_fraction = 1.0
        if leader.cascade and leader.cascade.deferral_rate:
            llm_fraction = leader.cascade.deferral_rate
        self._race.extend_evaluation(leader, round(_CALIBRATION_LLM_ROW_COUNT / llm_fraction))

    def diagnose_config(self, config: PipelineConfig) -> Diagnosis:
        """Analyze the errors of `config`, using the best predictor to find examples that may be mislabeled."""
        return diagnose_config(self._evaluator, config, self._get_best_predictor())

    def list_untried_candidates(self, config: PipelineConfig) -> list[Candidate]:
        """Return the remedies for `config` that this round had too little time to evaluate."""
        return [candidate for candidate in self._propose_remedies(config) if self._is_untried(candidate.config)]

    def _is_untried(self, config: PipelineConfig) -> bool:
        elimination = self.pool.get_elimination(config)
        if elimination and elimination.reason is not EliminationReason.EXCEEDS_TIME_BUDGET:
            return False
        return len(self._evaluator.get_results(config)) < _MIN_DIAGNOSIS_ROW_COUNT

    def _get_best_predictor(self) -> PipelineConfig | None:
        return self._predictors.get_best_config()

    def _propose_remedies(self, config: PipelineConfig) -> list[Candidate]:
        return self._generator.propose_remedies(config, self.diagnose_config(config))

    def _add_generated_instruction(self, leader: PipelineConfig) -> bool:
        """Have the model write an instruction for `leader`, and return whether that added a candidate."""
        while leader.uses_llm and self._instruction_attempt_count < _MAX_INSTRUCTION_ATTEMPTS:
            attempt = self._instruction_attempt_count
            self._instruction_attempt_count += 1
            event = ProgressEvent(message="The model is reading its failures, to write an instruction")
            self._evaluator.job.report_event(event)
            with self._time_budget.limit_duration(_INSTRUCTION_TIME_FRACTION * self._race.get_remaining_seconds()):
                candidate = generate_instruction(self._evaluator, leader, attempt)
                if candidate and self._add_candidates([candidate]):
                    return True
        return False

    def _add_candidates(self, candidates: Iterable[Candidate]) -> int:
        # The baseline with more sampling cannot beat the compute-matched baseline, so it is not raced.
        sampling_key = SelfConsistency().key
        baseline = self._baseline.remove_steps(sampling_key)
        return self.pool.add_candidates(
            candidate for candidate in candidates if candidate.config.remove_steps(sampling_key) != baseline
        )


def report_predictor_accuracy(evaluator: TrainEvaluator, config: PipelineConfig) -> None:
    """Tell the user the train accuracy of `config`, which is a predictor with no LLM."""
    _report_accuracy(evaluator, config, "The first try, with no chat model,")


def _report_accuracy(evaluator: TrainEvaluator, config: PipelineConfig, subject: str) -> None:
    if row_count := len(evaluator.get_results(config)):
        text = f"{subject} got {evaluator.compute_accuracy(config):.0%} of {row_count:,} practice examples right."
        evaluator.job.report_event(MessageEvent(text=text))
