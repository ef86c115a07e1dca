"""The smallest gain that a held-out set can prove, which the user is told before a round."""

from tunewell.core.formatting import format_count
from tunewell.core.model import FrozenModel
from tunewell.evaluation.significance import FIRST_TEST_ALPHA
from tunewell.stats.paired_tests import MIN_CASE_COUNT
from tunewell.stats.power import compute_minimum_detectable_effect, find_case_count_for_gain
from tunewell.tuning.recovery_plan import CaseCounts, count_additional_examples
lazy from tunewell.evaluation.held_out_sampling import HeldOutSampler

_DEFAULT_TARGET_GAIN = 0.2
"""The target if the held-out set can prove no gain."""


class ProvableGain(FrozenModel):
    """Gains are differences in accuracy, from 0 to 1, that the next test proves with 80% power."""

    case_count: int
    gain: float | None
    """None if no gain can be proven."""
    smaller_gain: float
    more_examples: int | None
    """The number of new held-out examples that would prove `smaller_gain`. None if it is impractically large."""

    def __str__(self) -> str:
        cases = format_count(self.case_count, "held-out example")
        if self.gain is not None:
            text = (
                f"With {cases}, a new version needs about {round(100 * self.gain)} more right answers in every 100 "
                "to be told apart from luck."
            )
        elif self.case_count < MIN_CASE_COUNT:
            text = f"{cases} cannot prove a gain: that takes at least {MIN_CASE_COUNT}."
        else:
            text = f"{cases} cannot prove another gain."
        if self.more_examples:
            points = round(100 * self.smaller_gain)
            text += f" With {self.more_examples:,} more examples, a gain of {points} in 100 would do."
        return text


def estimate_provable_gain(sampler: HeldOutSampler, train_count: int) -> ProvableGain:
    """Estimate the gain that the next test proves if it has time for every case, and the cases for half that gain."""
    gains = [compute_minimum_detectable_effect(size, alpha) for size, alpha in sampler.list_test_options()]
    gain = min(filter(None, gains), default=None)
    smaller_gain = _DEFAULT_TARGET_GAIN if gain is None else max(round(100 * gain) // 2, 1) / 100
    counts = CaseCounts(
        train=train_count,
        held_out=sampler.case_count,
        unseen=sampler.count_unseen_cases(),
        required=find_case_count_for_gain(smaller_gain, FIRST_TEST_ALPHA),
    )
    more_examples = count_additional_examples(counts) if counts.required else None
    return ProvableGain(
        case_count=sampler.case_count, gain=gain, smaller_gain=smaller_gain, more_examples=more_examples
    )
