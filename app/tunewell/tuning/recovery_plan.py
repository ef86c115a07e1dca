"""The recovery plan: what to do after a round that did not end in a recommendation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from tunewell.core.formatting import format_count, format_list
from tunewell.core.model import FrozenModel
from tunewell.evaluation.time_budget import estimate_round_minutes
from tunewell.stats.paired_tests import MIN_CASE_COUNT
from tunewell.tuning.error_analysis import CAUSE_DESCRIPTIONS, Diagnosis, RemedyActor
from tunewell.versioning.splitting import MAX_HELD_OUT_COUNT, MIN_EXAMPLES_TO_SPLIT
from tunewell.workflows.config import Candidate

_MAX_LISTED_LABELS = 5
_MAX_LISTED_CANDIDATES = 3
HELD_OUT_INSTRUCTIONS = (
    "Use Examples > Add > “A sheet of held-out examples…”, or the command “workflow change NAME --held-out FILE”."
)


class Remedy(FrozenModel):
    """One step of a recovery plan."""

    text: str
    assignee: RemedyActor = Field(alias="who")
    candidates: tuple[Candidate, ...] = ()
    """The candidates to race in another round."""
    minutes: int | None = None
    """The suggested length of that round."""
    indices: tuple[int, ...] = Field(alias="places", default=())
    """The indices of the train examples to inspect."""
    where: Literal["examples", "workflow"] | None = None
    """What the user has to extend or change."""


class RecoveryPlan(FrozenModel):
    """The reason for a refusal or a block, and the remedies in the order in which to try them."""

    reason: str = Field(alias="why")
    remedies: tuple[Remedy, ...]
    more_examples: int | None = None
    """The number of additional examples that would decide the test. None if more examples would not help."""

    def format_steps(self) -> list[str]:
        """Return one line for each remedy, prefixed with its assignee."""
        lines = []
        for remedy in self.remedies:
            assignee = "You" if remedy.assignee == "person" else "Tunewell"
            lines.append(f"{assignee}: {remedy.text}")
        if not self.more_examples:
            lines.append("More held-out examples would not settle it.")
        return lines

    def __str__(self) -> str:
        return "\n".join([self.reason, *self.format_steps()])


@dataclass(frozen=True, kw_only=True)
class CaseCounts:
    """The data that a workflow has, and the data that a held-out test would need."""

    train: int
    held_out: int
    """Independent held-out cases."""
    unseen: int
    """Held-out cases that were added since the last test."""
    required: int | None
    """Unseen cases that would prove the observed gain. None if no number would."""


@dataclass(frozen=True)
class NextRound:
    """What another round could add to this one."""

    candidates: Sequence[Candidate] = ()
    minutes: float | None = None
    """A longer duration, if time was the limit."""
    seconds_per_case: float = 0
    """The time of one held-out case for the finalist and the baseline together."""
    previous_minutes: float = math.inf
    """The time limit of the round that was refused."""


def build_blocked_plan(reason: str, next_step: str) -> RecoveryPlan:
    """Return a plan whose only remedy is `next_step`, for the user."""
    return RecoveryPlan(reason=reason, remedies=(Remedy(text=next_step, assignee="person"),))


def plan_recovery(
    reason: str,
    *,
    counts: CaseCounts,
    diagnosis: Diagnosis,
    next_round: NextRound,
    missed_labels: Sequence[str] = (),
) -> RecoveryPlan:
    """Return the plan for a refusal. `missed_labels` are the labels whose recall prevents a recommendation."""
    remedies = []
    additional_count = count_additional_examples(counts)
    if additional_count is not None:
        remedies.append(_build_held_out_remedy(additional_count, counts, next_round))
    if missed_labels:
        remedies.append(_build_recall_remedy(missed_labels))
    if next_round.minutes or next_round.candidates:
        # Another round is no work for the user, so it comes first, unless it could not end in a recommendation.
        index = len(remedies) if counts.held_out < MIN_CASE_COUNT else 0
        remedies.insert(index, _build_next_round_remedy(next_round))
    remedies += _build_data_remedies(diagnosis)

    # If proof would take more than twice the held-out cases, a larger gain may be easier to obtain.
    needs_larger_gain = additional_count is None or additional_count > counts.held_out >= MIN_CASE_COUNT
    if diagnosis.error_count and needs_larger_gain:
        remedies.append(_build_accuracy_remedy(diagnosis))
    if not remedies:
        text = "It got every practice example right that was tried. Keep it, and add examples that it gets wrong."
        remedies.append(Remedy(text=text, assignee="person", where="examples"))
    return RecoveryPlan(reason=reason, remedies=tuple(remedies), more_examples=additional_count)


def count_additional_examples(counts: CaseCounts) -> int | None:
    """Count the held-out examples to add. Cases that were tested before get a lower alpha, so they do not count."""
    has_enough_unseen = counts.required is None or counts.required <= counts.unseen
    if counts.held_out >= MIN_CASE_COUNT and has_enough_unseen:
        return None
    # Beyond the cap the oldest cases move to the train set, and only a single addition may exceed the cap.
    if counts.required and counts.required > max(MAX_HELD_OUT_COUNT, counts.held_out):
        return counts.required
    test_shortfall = (counts.required or MIN_CASE_COUNT) - counts.unseen
    split_shortfall = MIN_EXAMPLES_TO_SPLIT - counts.train - counts.held_out
    return max(test_shortfall, split_shortfall)


def _build_held_out_remedy(additional_count: int, counts: CaseCounts, next_round: NextRound) -> Remedy:
    minutes = estimate_round_minutes(next_round.seconds_per_case, counts.required or MIN_CASE_COUNT)
    duration = f"for {format_count(minutes, 'minute')}" if minutes > next_round.previous_minutes else "again"
    sentences = [
        f"Add {format_count(additional_count, 'new example')} in one sheet, all held out.",
        f"Then confirm, and tune {duration}.",
    ]
    if counts.required:
        sentences.append("That would probably prove a gain of this size.")
    sentences.append(HELD_OUT_INSTRUCTIONS)
    return Remedy(text=" ".join(sentences), assignee="person", where="examples")


def _build_recall_remedy(missed_labels: Sequence[str]) -> Remedy:
    labels = format_list([f"“{label}”" for label in missed_labels[:_MAX_LISTED_LABELS]])
    text = (
        f"Add practice examples of {labels}, or teach a rule that says how to recognise such rows, and tune again. "
        "If nothing in their text sets them apart, keep the version in use."
    )
    return Remedy(text=text, assignee="person", where="examples")


def _build_next_round_remedy(next_round: NextRound) -> Remedy:
    minutes = math.ceil(next_round.minutes) if next_round.minutes else None
    description = f"a round of {format_count(minutes, 'minute')}" if minutes else "another round"
    text = f"Run {description}. It goes on from what this one measured"
    # Several findings can propose one config, and different configs can have one summary.
    candidates = {candidate.config: candidate for candidate in next_round.candidates}
    if summaries := list(dict.fromkeys(config.format_summary() for config in candidates)):
        text += ", and tries: " + "; ".join(summaries[:_MAX_LISTED_CANDIDATES])
    return Remedy(text=f"{text}.", assignee="candidate", candidates=tuple(candidates.values()), minutes=minutes)


def _build_data_remedies(diagnosis: Diagnosis) -> list[Remedy]:
    """Return a remedy for each finding that only the user can address, and one for suspect examples."""
    remedies = []
    for finding in diagnosis.findings:
        description = CAUSE_DESCRIPTIONS[finding.cause]
        if description.who == "person":
            text = f"{description.title} ({format_count(finding.count, 'row')}). {description.remedy}"
            remedies.append(Remedy(text=text, assignee="person", indices=finding.indices))
    if diagnosis.suspect_indices:
        text = f"Check {format_count(len(diagnosis.suspect_indices), 'example')} that may be mislabelled."
        remedies.append(Remedy(text=text, assignee="person", indices=diagnosis.suspect_indices))
    return remedies


def _build_accuracy_remedy(diagnosis: Diagnosis) -> Remedy:
    # Failed calls have a finding but are not in `error_count`, so that finding can exceed it.
    finding = next(finding for finding in diagnosis.findings if finding.count <= diagnosis.error_count)
    title = CAUSE_DESCRIPTIONS[finding.cause].title.lower()
    summary = f"{finding.count} of {format_count(diagnosis.error_count, 'practice mistake')} are of the kind “{title}”."
    if diagnosis.confusions:
        confusion = diagnosis.confusions[0]
        advice = f"Add examples that tell “{confusion.expected}” from “{confusion.given}”, or add a larger model."
        return Remedy(text=f"{summary} {advice}", assignee="person", where="examples")
    advice = "Add a larger model, add reference notes, or teach the rule in words."
    return Remedy(text=f"{summary} {advice}", assignee="person", where="workflow")
