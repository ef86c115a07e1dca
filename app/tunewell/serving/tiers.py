"""The spot check evidence for the next review tier, at which fewer rows are reviewed."""

from collections.abc import Sequence

from tunewell.core.model import FrozenModel
from tunewell.evaluation.review_policy import ReviewPolicy, Tier, get_adjacent_tier
from tunewell.serving.spot_checks import SpotCheck
from tunewell.stats.sequential import compute_anytime_lower_bound, estimate_remaining_trials

DEFAULT_UNREVIEWED_FLOOR = 0.85
"""The default target accuracy of 90%, less 5 points."""
_PRIOR_CHECK_COUNT = 20
"""The weight, in checks, of the prior that the accuracy meets the target. It affects `remaining_count` only."""


class TierEligibility(FrozenModel):
    """The evidence for `next_tier`, from the spot checks of rows that it would leave unreviewed."""

    tier: Tier
    next_tier: Tier | None
    """None at the highest tier."""
    floor: float
    check_count: int
    """Includes `pending_count`."""
    correct_count: int
    pending_count: int
    accuracy_lower_bound: float
    remaining_count: int | None
    """The estimated number of further checks until the bound reaches `floor`. None if it is not expected to."""
    has_held_out_evidence: bool = False
    """Whether the held-out result qualifies for the next tier, so that no spot check is needed."""

    @property
    def is_eligible(self) -> bool:
        return self.next_tier is not None and (self.has_held_out_evidence or self.remaining_count == 0)


def assess_next_tier(
    policy: ReviewPolicy, checks: Sequence[SpotCheck], *, has_held_out_result: bool
) -> TierEligibility:
    """Compute the eligibility from the active version's spot `checks`.

    Which checks are skipped or revealed may depend on their outcome, so neither may raise the bound: a pending check
    counts as incorrect, and a revealed one counts only if it is incorrect.
    """
    next_tier = get_adjacent_tier(policy.tier, 1)
    floor = policy.user_floor or DEFAULT_UNREVIEWED_FLOOR
    # An alarm sets `policy.since` to the last check that it used.
    has_alarmed = any(not check.is_pending and not check.is_after(policy.since) for check in checks)

    relevant_checks = [check for check in checks if check.is_unreviewed_at(next_tier)]
    labeled_checks = [check for check in relevant_checks if check.is_after(policy.since)]
    pending_count = sum(check.is_pending for check in relevant_checks)
    correct_count = sum(check.is_correct and not check.is_revealed for check in labeled_checks)
    labeled_count = correct_count + sum(not check.is_correct for check in labeled_checks)
    check_count = labeled_count + pending_count

    prior_correct_count = _PRIOR_CHECK_COUNT * (policy.target or 1)
    expected_accuracy = (correct_count + prior_correct_count) / (labeled_count + _PRIOR_CHECK_COUNT)
    return TierEligibility(
        tier=policy.tier,
        next_tier=None if next_tier == policy.tier else next_tier,
        floor=floor,
        check_count=check_count,
        correct_count=correct_count,
        pending_count=pending_count,
        accuracy_lower_bound=compute_anytime_lower_bound(correct_count, check_count),
        remaining_count=estimate_remaining_trials(correct_count, check_count, floor, expected_accuracy),
        has_held_out_evidence=policy.tier == "check-all" and has_held_out_result and not has_alarmed,
    )
