"""Charts of tuning rounds. A builder returns None if the round has no data for its chart."""

from collections.abc import Sequence
from typing import NamedTuple

lazy from matplotlib.axes import Axes

from tunewell.core.formatting import format_count, format_duration, truncate_text
from tunewell.reports.axes import PERCENT_FORMAT, add_legend, format_percent_axis
from tunewell.reports.label_layout import add_point_label
from tunewell.reports.marks import ChartMark
from tunewell.reports.rendering import Chart, ChartTheme
from tunewell.stats.score import Score
from tunewell.tuning.candidate_result import CandidateResult
from tunewell.tuning.group_scores import GroupScore
from tunewell.tuning.round import Round
from tunewell.tuning.round_summary import format_round_verdict, format_version_name
from tunewell.tuning.version_accuracy import get_baseline_score, get_finalist_accuracy
from tunewell.workflows.config import PipelineConfig

TIMED_ROW_COUNT = 1000
"""Latency is displayed as the duration of this many rows."""

_BASELINE_LABEL = "Starting version"
_FINALIST_LABEL = "Best new version"
_MAX_TITLED_ROUND_COUNT = 6
"""With more rounds, a tick label is only a number and a symbol, and only the finalist has a value label."""
_VERDICT_SYMBOLS = {"recommend": "✓", "refuse": "✗"}
_ROUND_BAR_WIDTH = 0.34
_ROUND_BAR_OFFSET = 0.185
_MIN_ROUND_AXIS_LENGTH = 2.0
_TRAIN_BAR_OPACITY = 0.4
_DURATION_TICKS = {1: "1 s", 10: "10 s", 60: "1 min", 600: "10 min", 3600: "1 h", 36_000: "10 h"}
_DURATION_AXIS_MARGIN = 2.5
_MAX_GROUP_COUNT = 8
_MAX_GROUP_NAME_LENGTH = 120
_GROUP_ROW_HEIGHT = 23
_GROUP_CHART_BASE_HEIGHT = 56
_GROUP_VALUE_POSITION = 1.03
_GROUP_AXIS_LIMIT = 1.22


class _RoundScores(NamedTuple):
    """Held-out scores, or train scores if the round has no report."""

    baseline: Score | None
    finalist: Score | None


def build_round_charts(rounds: Sequence[Round], selected_round: Round) -> list[Chart]:
    """Build the chart of all `rounds`, followed by the charts that `selected_round` has data for."""
    charts = [build_rounds_chart(rounds), build_groups_chart(selected_round), build_latency_chart(selected_round)]
    return [chart for chart in charts if chart is not None]


def build_rounds_chart(rounds: Sequence[Round]) -> Chart:
    """Build a bar chart of the accuracy of each round's baseline and finalist. A mark's key is a round number."""

    def draw_chart(axes: Axes, theme: ChartTheme) -> list[ChartMark]:
        scores = [_get_round_scores(round_record) for round_record in rounds]
        # Of two overlapping value labels the one that is drawn first stays, so the latest finalist comes first.
        is_titled = len(rounds) <= _MAX_TITLED_ROUND_COUNT
        for index in reversed(range(len(rounds))):
            baseline, finalist = scores[index]
            is_held_out = rounds[index].report is not None
            if finalist:
                _draw_round_bar(axes, theme, finalist, index + _ROUND_BAR_OFFSET, theme.candidate, is_held_out)
                _label_round_bar(axes, finalist, index + _ROUND_BAR_OFFSET)
            if baseline:
                _draw_round_bar(axes, theme, baseline, index - _ROUND_BAR_OFFSET, theme.baseline, is_held_out)
                if is_titled:
                    _label_round_bar(axes, baseline, index - _ROUND_BAR_OFFSET)
        axes.set_xticks(range(len(rounds)), [_format_round_tick(item, is_titled=is_titled) for item in rounds])
        margin = max(0.6, (_MIN_ROUND_AXIS_LENGTH - len(rounds) + 1) / 2)
        axes.set_xlim(-margin, len(rounds) - 1 + margin)
        if not is_titled:
            axes.set_xlabel("Round (✓ proven better, ✗ not proven)")
        format_percent_axis(axes, "Right")
        axes.bar(0, 0, 0, color=theme.baseline, label=_BASELINE_LABEL)
        axes.bar(0, 0, 0, color=theme.candidate, label=_FINALIST_LABEL)
        add_legend(axes)
        return [
            ChartMark(index, 0.5, _describe_round(round_record, scores[index]), round_record.number, 0.9, 1)
            for index, round_record in enumerate(rounds)
        ]

    description = "The final test, on held-out examples. The thin line is the likely range."
    if any(round_record.report is None and round_record.candidate_results for round_record in rounds):
        description += " Pale, striped bars are from practice examples, in rounds with no final test."
    return Chart("Every round", description, draw_chart)


def _get_round_scores(round_record: Round) -> _RoundScores:
    if report := round_record.report:
        return _RoundScores(get_baseline_score(report), get_finalist_accuracy(report).score)

    def find_train_score(config: PipelineConfig | None) -> Score | None:
        result = round_record.find_result(config)
        return _get_train_score(result) if result else None

    return _RoundScores(find_train_score(round_record.baseline), find_train_score(round_record.finalist))


def _get_train_score(result: CandidateResult) -> Score:
    return Score(score_sum=result.score_sum, row_count=result.rows)


def _draw_round_bar(axes: Axes, theme: ChartTheme, score: Score, x: float, color: str, is_held_out: bool) -> None:
    (bar,) = axes.bar(x, score.accuracy, _ROUND_BAR_WIDTH, color=color)
    if not is_held_out:
        bar.set(alpha=_TRAIN_BAR_OPACITY, hatch="///", hatchcolor=theme.background)
    axes.vlines(x, *score.interval, color=theme.foreground, linewidth=1)


def _label_round_bar(axes: Axes, score: Score, x: float) -> None:
    _, high = score.interval
    axes.annotate(f"{score.accuracy:.0%}", (x, high), xytext=(0, 3), textcoords="offset points", ha="center")


def _format_round_tick(round_record: Round, *, is_titled: bool) -> str:
    if is_titled:
        return f"Round {round_record.number}\n{format_round_verdict(round_record)}"
    return f"{round_record.number}\n{_VERDICT_SYMBOLS.get(round_record.outcome or '', '·')}"


def _describe_round(round_record: Round, scores: _RoundScores) -> str:
    noun = "held-out example" if round_record.report else "practice example"
    baseline_name = format_version_name(round_record.baseline_version).capitalize()
    lines = [f"Round {round_record.number}: {format_round_verdict(round_record).lower()}"]
    for name, score in ((_FINALIST_LABEL, scores.finalist), (baseline_name, scores.baseline)):
        if score:
            lines.append(f"{name}: {score.format_estimate()}, of {format_count(score.row_count, noun)}")
    return "\n".join(lines)


def build_groups_chart(round_record: Round, *, is_by_field: bool = False, has_links: bool = False) -> Chart | None:
    """Build a bar chart of the finalist's lowest train accuracies by label or field.

    With `has_links`, the key of a mark is the train indices of the errors.
    """
    groups = round_record.group_scores[:_MAX_GROUP_COUNT]
    if not groups:
        return None

    def draw_chart(axes: Axes, theme: ChartTheme) -> list[ChartMark]:
        marks = []
        for index, group in enumerate(groups):
            if group.baseline:
                axes.barh(index + 0.25, group.baseline.accuracy, 0.18, color=theme.baseline)
            axes.barh(index - 0.1, group.finalist.accuracy, 0.44, color=theme.candidate)
            axes.hlines(index - 0.1, *group.finalist.interval, color=theme.foreground, linewidth=1)
            axes.text(_GROUP_VALUE_POSITION, index, f"{group.finalist.accuracy:.0%}", va="center")
            key = group.error_indices if has_links and group.error_indices else None
            marks.append(ChartMark(0.5, index, _describe_group(group), key, 1, 0.9))
        axes.set_yticks(range(len(groups)), [truncate_text(group.name, _MAX_GROUP_NAME_LENGTH) for group in groups])
        axes.set_xticks([0, 0.5, 1])
        axes.xaxis.set_major_formatter(PERCENT_FORMAT)
        axes.grid(axis="x")
        axes.barh(0, 0, 0, color=theme.baseline, label=_BASELINE_LABEL)
        axes.barh(0, 0, 0, color=theme.candidate, label=_FINALIST_LABEL)
        axes.set(xlim=(0, _GROUP_AXIS_LIMIT), ylim=(len(groups) - 0.4, -0.6))
        add_legend(axes)
        return marks

    description = "On practice examples, the weakest first."
    if len(groups) < len(round_record.group_scores):
        description = f"The weakest {len(groups)} of {len(round_record.group_scores):,}, on practice examples."
    if has_links and groups[0].error_indices:
        description += " Click one to see the rows that it got wrong."
    min_height = _GROUP_CHART_BASE_HEIGHT + _GROUP_ROW_HEIGHT * len(groups)
    return Chart("Right, by field" if is_by_field else "Right, by label", description, draw_chart, min_height)


def _describe_group(group: GroupScore) -> str:
    lines = [truncate_text(group.name, _MAX_GROUP_NAME_LENGTH)]
    for name, score in ((_FINALIST_LABEL, group.finalist), (_BASELINE_LABEL, group.baseline)):
        if score:
            lines.append(f"{name}: {score.format_estimate()}, of {format_count(score.row_count, 'row')}")
    return "\n".join(lines)


def build_latency_chart(round_record: Round) -> Chart | None:
    """Build a scatter plot of train accuracy against latency. A mark's key is an index into `candidate_results`."""
    results = {
        index: result
        for index, result in enumerate(round_record.candidate_results)
        if result.rows and result.seconds_per_row is not None
    }
    if not results:
        return None

    def get_rank(index: int) -> int:
        """Return 0 for the finalist, 1 for the baseline and 2 for any other candidate."""
        return 0 if results[index].config == round_record.finalist else 1 if results[index].is_baseline else 2

    def draw_chart(axes: Axes, theme: ChartTheme) -> list[ChartMark]:
        styles = [
            {"label": _FINALIST_LABEL, "color": theme.candidate, "marker": "D", "zorder": 5},
            {"label": _BASELINE_LABEL, "color": theme.baseline, "marker": "s", "zorder": 4},
            {"label": "Others", "color": theme.baseline, "marker": "o", "markerfacecolor": "none", "zorder": 3},
        ]
        marks = []
        for index in sorted(results, key=get_rank):
            result = results[index]
            # The axis is logarithmic, so a faster candidate is plotted at the first tick.
            seconds = max(TIMED_ROW_COUNT * (result.seconds_per_row or 0), min(_DURATION_TICKS))
            (line,) = axes.plot(seconds, result.accuracy, linestyle="none", markersize=7, clip_on=False)
            line.update(styles[get_rank(index)])
            if result.is_baseline or result.config == round_record.finalist:
                add_point_label(axes, f"{result.accuracy:.0%} of {result.rows:,}", seconds, result.accuracy)
            marks.append(ChartMark(seconds, result.accuracy, _describe_candidate(result), index))
        axes.set_xscale("log")
        axes.set_xticks(list(_DURATION_TICKS), list(_DURATION_TICKS.values()))
        axes.minorticks_off()
        durations = [mark.x for mark in marks]
        axes.set_xlim(min(*durations, 10) / _DURATION_AXIS_MARGIN, max(*durations, 60) * _DURATION_AXIS_MARGIN)
        axes.set_xlabel(f"Time to answer {TIMED_ROW_COUNT:,} rows")
        format_percent_axis(axes, "Right, on practice")
        add_legend(axes)
        return marks

    description = "Each way that the round tried. The top left is best. These scores are on practice examples."
    if report := round_record.report:
        baseline, finalist = get_baseline_score(report), get_finalist_accuracy(report).score
        description += (
            f" The final test used other rows: there the starting version got {baseline.accuracy:.0%}, "
            f"and the new one {finalist.accuracy:.0%}."
        )
    return Chart("How right, and how fast", description, draw_chart)


def _describe_candidate(result: CandidateResult) -> str:
    duration = format_duration(TIMED_ROW_COUNT * (result.seconds_per_row or 0))
    return (
        f"{result.config.format_summary()}\n"
        f"{_get_train_score(result).format_estimate()}, of {format_count(result.rows, 'practice example')}\n"
        f"{TIMED_ROW_COUNT:,} rows take {duration}"
    )
