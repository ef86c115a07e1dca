"""The compute-matched baseline: majority voting over as many model calls as a candidate makes."""

from collections.abc import Sequence

from tunewell.core.jobs import Job
from tunewell.workflows.components import derive_sample_seed, find_majority
from tunewell.workflows.config import PipelineConfig
from tunewell.workflows.pipeline import Pipeline
from tunewell.workflows.prediction import Prediction


def run_compute_matched_baseline(
    pipeline: Pipeline,
    config: PipelineConfig,
    inputs: Sequence[str],
    first_predictions: Sequence[Prediction],
    call_budgets: Sequence[int],
    job: Job,
) -> list[Prediction]:
    """Resample each input until it has used its call budget, and return the majority prediction for each.

    An input whose samples have no clear majority is sampled further, up to the largest budget. The candidate spent
    its calls where its own samples disagreed, so copying only that allocation would let it win by sampling alone.

    Args:
        first_predictions: The prediction of `config` for each input. It is the first sample, and wins ties.
        call_budgets: The number of model calls that the candidate made for each input.
    """
    samples_by_input = [[prediction] for prediction in first_predictions]
    max_budget = max(call_budgets, default=0)
    for sample_index in range(1, max_budget):
        pending_indices = [
            index
            for index, samples in enumerate(samples_by_input)
            if _needs_sample(samples, call_budgets[index], max_budget)
        ]
        if not pending_indices:
            break
        pending_inputs = [inputs[index] for index in pending_indices]
        seed = derive_sample_seed(None, sample_index)
        predictions = pipeline.predict_batch(config, pending_inputs, job, is_evaluation=True, seed=seed)
        for index, prediction in zip(pending_indices, predictions, strict=True):
            samples_by_input[index].append(prediction)
    return [_merge_samples(samples) for samples in samples_by_input]


def _needs_sample(samples: Sequence[Prediction], call_budget: int, max_budget: int) -> bool:
    calls_per_sample = samples[0].call_count
    if not 0 < calls_per_sample < call_budget:
        return False
    call_count = sum(sample.call_count for sample in samples)
    if call_count < call_budget:
        return True
    _, vote_count = find_majority([sample.text for sample in samples])
    is_decided = 2 * vote_count * calls_per_sample > max_budget
    return call_count < max_budget and not is_decided


def _merge_samples(samples: Sequence[Prediction]) -> Prediction:
    """Return the majority sample, with the total cost of all `samples`."""
    majority_index, _ = find_majority([sample.text for sample in samples])
    return samples[majority_index].copy_with(
        has_failed_call=any(sample.has_failed_call for sample in samples),
        call_count=sum(sample.call_count for sample in samples),
        token_count=sum(sample.token_count for sample in samples),
        seconds=sum(sample.seconds for sample in samples),
    )
