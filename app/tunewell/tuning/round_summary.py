"""The text that describes a round to the user."""

from tunewell.core.formatting import format_count, format_duration
from tunewell.evaluation.constant_baseline import ConstantComparison
from tunewell.evaluation.significance import EvaluationTotals, HeldOutReport
from tunewell.metrics.recall import RecallComparison
from tunewell.tuning.round import Round
from tunewell.tuning.version_accuracy import VersionAccuracy, get_finalist_accuracy

QUICK_ROUND_NOTE = "Learning from your examples won clearly, so other ways of asking the model were not tried."
_HIGHLY_SIGNIFICANT_P_VALUE = 0.001
_VERDICT_TITLES = {
    "recommend": "Proven better",
    "refuse": "Not proven",
    "block": "Blocked",
    "running": "Running",
    "finished": "Finished",
    "stopped": "Stopped",
    "interrupted": "Interrupted",
    "failed": "Failed",
}
_INCOMPLETE_STATE_PHRASES = {"stopped": "was stopped", "interrupted": "was interrupted", "failed": "failed"}


def format_version_name(number: int) -> str:
    """Return a phrase for use within a sentence. Version 0 is named by what it is."""
    return f"version {number}" if number else "the untuned version"


def format_round_verdict(round_record: Round) -> str:
    """Return the outcome of a round, or its state if it has none, in at most two words."""
    return _VERDICT_TITLES[round_record.outcome or round_record.state]


def format_round_summary(round_record: Round) -> str:
    """Describe the state of a round, or its scores and outcome, in one paragraph."""
    description = format_round_description(round_record)
    return f"{format_round_headline(round_record)} {description}" if round_record.is_recommendation else description


def format_round_headline(round_record: Round) -> str:
    """Return the headline of the finalist's held-out accuracy, or the verdict if the round has no report."""
    if round_record.report is None:
        return f"{format_round_verdict(round_record)}."
    return format_accuracy_headline(get_finalist_accuracy(round_record.report))


def format_accuracy_headline(accuracy: VersionAccuracy) -> str:
    """Return text such as "Gets 92% right (88 to 95), up from 10%."."""
    score = accuracy.score
    text = f"Gets {score.format_estimate()}"
    # A data update measures its predecessor again, which can give a percentage that was never displayed.
    if accuracy.previous_score is None or (accuracy.is_data_update and not accuracy.is_regression):
        return f"{text}."
    previous = accuracy.previous_score.accuracy
    if round(100 * score.accuracy) == round(100 * previous):
        return f"{text}, as before."
    return f"{text}, {'up' if score.accuracy > previous else 'down'} from {previous:.0%}."


def format_round_description(round_record: Round) -> str:
    """Return the summary without its headline."""
    if round_record.state == "running":
        return f"Round {round_record.number} is under way."
    if round_record.state != "finished":
        return _format_incomplete_round(round_record)

    reason = round_record.recovery.reason if round_record.recovery else ""
    baseline_name = format_version_name(round_record.baseline_version)
    if report := round_record.report:
        subject = "The new version"
        if not round_record.is_recommendation:
            subject = f"The best new version got {get_finalist_accuracy(report).score.format_estimate()}. It"
        sentences = [f"{subject} {_format_held_out_scores(report, baseline_name)}"]
        sentences.append(reason or _format_significance(report))
        if round_record.overrun_seconds:
            duration = format_duration(round_record.overrun_seconds)
            sentences.append(f"The round ran {duration} over its minutes, to finish the test.")
        return " ".join(sentences)

    finalist = round_record.find_result(round_record.finalist)
    baseline = round_record.find_result(round_record.baseline)
    if round_record.outcome == "refuse" and finalist and baseline:
        return (
            f"On practice examples the best new version got {finalist.accuracy:.0%} of {finalist.rows:,} right, and "
            f"{baseline_name} got {baseline.accuracy:.0%} of {baseline.rows:,}. {reason}"
        )
    return reason


def format_round_statistics(round_record: Round) -> list[str]:
    """Describe each statistical test of a round, one per line."""
    report = round_record.report
    if report is None:
        return ["The held-out examples were not used."] if round_record.look is None else []

    lines = _format_baseline_comparison(report)
    if report.compute_matched_baseline and (comparison := report.compute_matched_comparison):
        score = _format_score(report.compute_matched_baseline.score_sum)
        lines.append(
            f"Given as many model calls, the starting version got {score}. Against that, the new one fixed "
            f"{comparison.wins} and broke {comparison.losses}: p = {comparison.joint_p_value:.2g}."
        )
    if report.constant:
        lines.append(_format_constant_comparison(report.constant))
    if report.recall:
        lines += _format_recall_comparison(report.recall)
    return lines


def format_round_costs(round_record: Round) -> list[str]:
    """Describe the cost per held-out row of the finalist and of the baseline. Empty without a held-out report."""
    report = round_record.report
    if report is None:
        return []
    case_count = report.comparison.cases
    return [
        f"New: {_format_cost(report.candidate, case_count)}",
        f"Before: {_format_cost(report.baseline, case_count)}",
    ]


def _format_incomplete_round(round_record: Round) -> str:
    sentences = [f"Round {round_record.number} {_INCOMPLETE_STATE_PHRASES[round_record.state]}."]
    if round_record.failure:
        sentences.append(round_record.failure)
    sentences.append("What it measured is kept, and the next round goes on from there.")
    if round_record.look:
        sentences.append("It had started its test on the held-out examples, which still counts.")
    return " ".join(sentences)


def _format_held_out_scores(report: HeldOutReport, baseline_name: str) -> str:
    correct_count, row_count = report.held_out_accuracy
    result = f"got {_format_score(correct_count)} of {row_count:,} held-out examples right"
    baseline_result = f"{baseline_name} got {_format_score(report.baseline.score_sum)}"
    if row_count == report.comparison.cases:
        return f"{result}, and {baseline_result}."
    return (
        f"{result}. On a random {report.comparison.cases:,} of them it got "
        f"{_format_score(report.candidate.score_sum)}, and {baseline_result}."
    )


def _format_significance(report: HeldOutReport) -> str:
    if report.deciding_comparison.joint_p_value < _HIGHLY_SIGNIFICANT_P_VALUE:
        return "The gain is very unlikely to be luck."
    return "The gain is unlikely to be luck."


def _format_baseline_comparison(report: HeldOutReport) -> list[str]:
    comparison = report.comparison
    tie_count = comparison.cases - comparison.wins - comparison.losses
    low, high = comparison.estimate_gain_interval()
    lines = [
        f"Fixed {comparison.wins}, broke {comparison.losses}, unchanged {tie_count}.",
        f"Gain on those {comparison.cases:,}: {100 * comparison.mean_gain:+.1f} points "
        f"(paired 95% interval: {100 * low:+.1f} to {100 * high:+.1f}).",
        f"Exact one-sided sign test: p = {comparison.p_value:.2g}. This was test {report.look} on these examples, "
        f"so p had to be at most {report.level:.2g}.",
    ]
    if report.failed_count:
        failed = format_count(report.failed_count, "example")
        lines.append(f"The starting version's calls kept failing on {failed}, where it is scored as the new one.")
    if comparison.partial_gaps:
        lines.append(
            f"Exact paired sign-flip test of the mean score: p = {comparison.mean_p_value:.2g}. Allowing for a few "
            f"large losses (Gaffke's test): p = {comparison.skew_p_value:.2g}."
        )
    return lines


def _format_constant_comparison(constant: ConstantComparison) -> str:
    comparison = constant.comparison
    test_name = ", by Fisher's exact test against guessing" if constant.is_majority else ""
    return (
        f"Giving every row the commonest answer gets {_format_score(constant.score_sum)} of {comparison.cases:,}. "
        f"Against that, the new one fixed {comparison.wins} and broke {comparison.losses}: "
        f"p = {constant.p_value:.2g}{test_name}."
    )


def _format_recall_comparison(recall: RecallComparison) -> list[str]:
    lines = [
        f"Mean recall over the answers: {recall.candidate_mean:.1%} for the new version, and "
        f"{recall.baseline_mean:.1%} for the starting one."
    ]
    for label_recall in recall.marked:
        examples = format_count(label_recall.case_count, "example")
        lines.append(
            f"Of {examples} of “{label_recall.label}”, the new version found {label_recall.candidate_hits} "
            f"and the starting one {label_recall.baseline_hits}."
        )
    return lines


def _format_cost(totals: EvaluationTotals, case_count: int) -> str:
    duration = format_duration(totals.seconds / case_count)
    if not totals.tokens:
        return f"{duration} a row."
    tokens = format_count(round(totals.tokens / case_count), "token")
    return f"{duration} and {tokens} a row; the model answered {totals.llm_row_count / case_count:.0%} of rows."


def _format_score(score_sum: float) -> str:
    return f"{round(score_sum, 1):g}"
