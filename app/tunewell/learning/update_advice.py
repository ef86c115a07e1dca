"""The text that explains the held-out scores of a data update, and advises on its approval."""

from collections.abc import Sequence

from tunewell.core.formatting import format_count
from tunewell.evaluation.held_out_measurement import HeldOutChange
from tunewell.stats.score import Score
from tunewell.tuning.round_summary import format_accuracy_headline
from tunewell.tuning.version_accuracy import get_update_accuracy


def format_held_out_change(change: HeldOutChange) -> str:
    """Return the headline that the new version will have, and the p-value on a second line."""
    return (
        f"{format_accuracy_headline(get_update_accuracy(change))}\n"
        f"One-sided sign test that the new version is worse: p = {change.p_value:.2g}."
    )


def format_update_advice(change: HeldOutChange | None, version_number: int, *, is_harmful: bool) -> str:
    """Advise on the approval. `version_number` is that of the active version."""
    rollback_hint = f"You can go back to version {version_number} at any time."
    sentences = ["Reject, unless you have checked the new examples." if is_harmful else "Approve."]
    if change is None:
        return f"{sentences[0]} No held-out example could test it. {rollback_hint}"
    before, after = (f"{round(count, 1):,.10g}" for count in (change.correct_before, change.correct_after))
    sentences.append(
        f"Of the same {format_count(change.case_count, 'held-out example')}, the new version gets {after} right, "
        f"and version {version_number} gets {before}."
    )
    if change.correct_after < change.correct_before and not change.is_regression:
        sentences.append("Chance alone could explain that drop.")
    elif change.correct_after > change.correct_before:
        sentences.append("That shows no harm. It is not a test of a gain.")
    return " ".join([*sentences, rollback_hint])


def format_label_changes(summaries: Sequence[str]) -> str:
    """List renames and merges. They rewrite both versions' examples, so the update's counts omit them."""
    if not summaries:
        return ""
    return "\n".join([*summaries, "The counts above leave these out, and any move between labels that are now one."])


def format_remeasurement(
    change: HeldOutChange, stored_score: Score | None, version_number: int, *, has_label_changes: bool
) -> str:
    """Explain why the active version's score in `change` is not `stored_score`. Empty if the percentages are equal."""
    accuracy = change.correct_before / change.case_count
    if stored_score is None or f"{stored_score.accuracy:.0%}" == f"{accuracy:.0%}":
        return ""
    cases = "today's held-out examples"
    if stored_score.row_count != change.case_count:
        cases = f"{change.case_count:,} held-out examples instead of {stored_score.row_count:,}"
    text = (
        f"Version {version_number} showed {stored_score.accuracy:.0%}. Tested again on {cases}, it gets {accuracy:.0%}."
    )
    if has_label_changes:
        text += " Labels have changed too: a mix-up between two merged labels now counts as right."
    return text
