"""User-facing text for review targets and tier eligibility."""

from tunewell.core.formatting import format_count
from tunewell.evaluation.review_policy import TIER_TITLES, ReviewPolicy
from tunewell.serving.tiers import TierEligibility


def format_review_target(policy: ReviewPolicy) -> str:
    """Return a phrase such as "90% right" or "20% reviewed"."""
    if policy.review_budget is None:
        return f"{policy.required_accuracy * 100:g}% right"
    return f"{policy.review_budget * 100:g}% reviewed"


def format_tier_eligibility(eligibility: TierEligibility) -> str:
    """Return sentences on the evidence for the next tier, and on what is still needed."""
    if eligibility.next_tier is None:
        return "This is the least checking there is. Spot checks still guard it."
    tier = f"“{TIER_TITLES[eligibility.next_tier]}”"
    floor = f"{eligibility.floor:.0%}"
    if eligibility.has_held_out_evidence:
        return f"This version proved itself on held-out examples and has raised no alarm. That earns {tier}."
    if eligibility.check_count == 0 and eligibility.remaining_count:
        return f"About {eligibility.remaining_count:,} spot checks can earn {tier}, by showing at least {floor} right."
    checks = format_count(eligibility.check_count, "spot check")
    verb = "was" if eligibility.check_count == 1 else "were"
    sentences = [f"{eligibility.correct_count} of {checks} {verb} right, among rows that {tier} would not show you."]
    if eligibility.pending_count:
        sentences.append(f"That counts as wrong the {eligibility.pending_count:,} that you have not done.")
    lower_bound = eligibility.accuracy_lower_bound
    if round(lower_bound, 2) > 0:
        sentences.append(f"So at least {lower_bound:.0%} of such rows are right; it takes {floor}.")
    else:
        sentences.append(f"It takes at least {floor} right.")
    sentences.append(_format_remaining_checks(eligibility.remaining_count))
    return " ".join(sentences)


def _format_remaining_checks(remaining_count: int | None) -> str:
    if remaining_count is None:
        return "At this rate it will not get there."
    if remaining_count == 0:
        return "That is enough."
    return f"About {remaining_count:,} more such checks are needed."
