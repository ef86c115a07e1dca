"""The prediction stage of a held-out test. It receives the inputs only, so it cannot score or stop on a result."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from tunewell.core.jobs import Job, ProgressTracker
from tunewell.evaluation.compute_matching import run_compute_matched_baseline
from tunewell.evaluation.time_budget import TimeBudget
from tunewell.evaluation.train_evaluator import MAX_FAILED_FRACTION
from tunewell.stats.paired_tests import MIN_CASE_COUNT
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.pipeline import Pipeline
from tunewell.workflows.prediction import Prediction

_MIN_BATCH_SIZE = MIN_CASE_COUNT // 2
_MAX_BATCH_COUNT = 8
"""Each batch repeats the prefill of the prefix that its prompts share."""


class FailedCallError(Exception):
    """Model calls that failed on every retry invalidate the test. It has no message, which could quote a case."""


@dataclass
class HeldOutPredictions:
    """The predictions of each config for a prefix of `cases`. The candidate's prefix is the longest."""

    cases: Sequence[int]
    """Indices into the held-out set, in the order of prediction."""
    candidate: list[Prediction] = field(default_factory=list)
    baseline: list[Prediction] = field(default_factory=list)
    compute_matched: list[Prediction] = field(default_factory=list)
    """The compute-matched baseline. Empty unless the candidate made more model calls than the baseline."""

    @property
    def tested_cases(self) -> Sequence[int]:
        """The cases that both the candidate and the baseline predicted."""
        return self.cases[: len(self.baseline)]

    def count_failed_cases(self) -> int:
        """Count the tested cases on which a call of either baseline failed on every retry."""
        return sum(prediction.has_failed_call for prediction in self.compute_matched or self.baseline)

    def get_answers(self, predictions: Sequence[Prediction]) -> list[str | None]:
        """Return the text of each of `predictions`. A failed call takes the candidate's text, which makes a tie."""
        return [
            candidate.text if prediction.has_failed_call else prediction.text
            for prediction, candidate in zip(predictions, self.candidate, strict=False)
        ]


@dataclass(frozen=True)
class HeldOutRunner:
    """Runs a baseline and a candidate on held-out inputs, within an optional time budget."""

    pipeline: Pipeline
    baseline: PipelineConfig
    candidate: PipelineConfig
    job: Job
    time_budget: TimeBudget | None = None

    def predict_cases(self, cases: Sequence[int], inputs: Sequence[str], test_size: int) -> HeldOutPredictions:
        """Run both configs on the first `test_size` cases, and then the candidate alone on the others.

        Args:
            cases: Indices into the held-out set, in the order of prediction.
            inputs: The input of each of `cases`.

        Returns:
            The predictions of the first `MIN_CASE_COUNT` cases, and of the others that finish before the deadline.

        Raises:
            FailedCallError: Model calls failed on every retry, on too many cases or for the candidate alone.
        """
        predictions = HeldOutPredictions(cases)
        required_count = min(MIN_CASE_COUNT, test_size)
        progress = ProgressTracker(self.job, f"Testing both versions on {test_size} held-out examples", 2 * test_size)
        # Alpha is already spent, so the smallest valid test runs to its end whatever the time.
        self._predict_interleaved(inputs[:required_count], predictions, progress)
        with self._limit_duration():
            self._predict_interleaved(inputs[:test_size], predictions, progress)
        with nullcontext() if self.candidate.is_inexpensive else self._limit_duration():
            self._predict_remaining(inputs, predictions)
        return predictions

    def _limit_duration(self) -> AbstractContextManager[None]:
        budget = self.time_budget
        if budget is None:
            return nullcontext()
        return budget.limit_duration(budget.get_usable_seconds())

    def _predict_interleaved(
        self, inputs: Sequence[str], predictions: HeldOutPredictions, progress: ProgressTracker
    ) -> None:
        """Extend `predictions` to all `inputs`. The config that runs first alternates between batches."""
        for batch_index, batch in enumerate(_split_batches(inputs, len(predictions.baseline))):
            if batch_index % 2 == 0:
                candidate_batch = self._predict_batch(self.candidate, batch, progress)
                baseline_batch = self._predict_batch(self.baseline, batch, progress)
            else:
                baseline_batch = self._predict_batch(self.baseline, batch, progress)
                candidate_batch = self._predict_batch(self.candidate, batch, progress)
            candidate = predictions.candidate + candidate_batch
            baseline = predictions.baseline + baseline_batch
            compute_matched = self._match_compute(inputs[: len(candidate)], candidate, baseline)

            # A deadline can abort any call above, so a batch is stored only when all three configs have finished it.
            predictions.candidate = candidate
            predictions.baseline = baseline
            predictions.compute_matched = compute_matched
            _raise_if_calls_failed(predictions, len(inputs))

    def _match_compute(
        self, inputs: Sequence[str], candidate: Sequence[Prediction], baseline: Sequence[Prediction]
    ) -> list[Prediction]:
        call_budgets = [prediction.call_count for prediction in candidate]
        if sum(call_budgets) <= sum(prediction.call_count for prediction in baseline):
            return []
        # The samples of earlier batches come from the cache.
        return run_compute_matched_baseline(self.pipeline, self.baseline, inputs, baseline, call_budgets, self.job)

    def _predict_remaining(self, inputs: Sequence[str], predictions: HeldOutPredictions) -> None:
        batches = _split_batches(inputs, len(predictions.candidate))
        if not batches:
            return
        message = f"Measuring the finalist on all {len(inputs)} held-out examples"
        progress = ProgressTracker(self.job, message, len(inputs), len(predictions.candidate))
        for batch in batches:
            candidate_batch = self._predict_batch(self.candidate, batch, progress)
            # The tested cases are complete, so a failed call only ends the measurement, as the deadline does.
            if any(prediction.has_failed_call for prediction in candidate_batch):
                return
            predictions.candidate += candidate_batch

    def _predict_batch(
        self, config: PipelineConfig, inputs: Sequence[str], progress: ProgressTracker
    ) -> list[Prediction]:
        return self.pipeline.predict_batch(
            config, inputs, self.job, is_evaluation=True, on_completion=progress.advance_progress
        )


def _raise_if_calls_failed(predictions: HeldOutPredictions, planned_count: int) -> None:
    for candidate, baseline in zip(predictions.candidate, predictions.baseline, strict=True):
        # The candidate's prompt may be the cause, so counting this case as a tie could hide a loss.
        if candidate.has_failed_call and not baseline.has_failed_call:
            raise FailedCallError
    if predictions.count_failed_cases() > MAX_FAILED_FRACTION * planned_count:
        raise FailedCallError


def _split_batches(inputs: Sequence[str], start: int) -> list[Sequence[str]]:
    batch_size = max(_MIN_BATCH_SIZE, (len(inputs) - start) // _MAX_BATCH_COUNT + 1)
    return [inputs[index : index + batch_size] for index in range(start, len(inputs), batch_size)]
