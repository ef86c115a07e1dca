"""Charts of a workflow's calibration, monitoring and evolved programs. A builder returns None if it has no data."""

from collections.abc import Sequence
from itertools import accumulate

lazy from matplotlib.axes import Axes

from tunewell.evaluation.calibration import Calibration, OperatingPoint
from tunewell.reports.axes import BAND_OPACITY, PERCENT_FORMAT, add_legend, format_percent_axis
from tunewell.reports.label_layout import add_point_label
from tunewell.reports.marks import ChartMark
from tunewell.reports.rendering import Chart, ChartTheme
from tunewell.stats.intervals import compute_binomial_interval
from tunewell.tuning.pareto_front import Program

_WINDOW_SIZE = 50
"""The number of spot checks in the monitor chart's moving average."""
_MIN_UNMARKED_POINT_COUNT = 30
"""A line with fewer points than this has a marker on each."""


def build_coverage_chart(
    calibration: Calibration, selected_point: OperatingPoint | None, target: float | None = None
) -> Chart | None:
    """Chart the accuracy of unreviewed rows against the reviewed fraction, with `selected_point` and `target`."""
    points = calibration.points
    if len(points) <= 1:
        return None

    def draw_chart(axes: Axes, theme: ChartTheme) -> list[ChartMark]:
        fractions = [1 - point.share for point in points]
        lower_bounds = [point.low for point in points]
        upper_bounds = [point.high for point in points]
        axes.fill_between(fractions, lower_bounds, upper_bounds, color=theme.candidate, alpha=BAND_OPACITY, linewidth=0)
        axes.plot(fractions, [point.accuracy for point in points], color=theme.candidate)
        if selected_point is not None:
            coordinates = (1 - selected_point.share, selected_point.accuracy)
            axes.scatter(*coordinates, color=theme.candidate, zorder=3, clip_on=False, label="You are here")
        if target is not None:
            axes.axhline(target, color=theme.warning, linewidth=1, linestyle="--", label="Your aim")
        axes.set_xlim(0, 1)
        axes.xaxis.set_major_formatter(PERCENT_FORMAT)
        axes.set_xlabel("Rows that you review")
        format_percent_axis(axes, "Right", minimum=max(min(*lower_bounds, target or 1) - 0.03, 0))
        add_legend(axes)
        return [ChartMark(1 - point.share, point.accuracy, _describe_operating_point(point)) for point in points]

    description = "How many of the rows that you do not review are right. The true figure is likely in the band."
    return Chart("Review more, miss less", description, draw_chart)


def _describe_operating_point(point: OperatingPoint) -> str:
    return (
        f"Review {1 - point.share:.0%} of rows, and {point.accuracy:.0%} of the others are right "
        f"({100 * point.low:.0f} to {100 * point.high:.0f})."
    )


def build_monitor_chart(scores: Sequence[float], floor: float | None) -> Chart | None:
    """Build a line chart of the moving average of spot check `scores`, oldest first, with the accuracy `floor`."""
    if not scores:
        return None

    def draw_chart(axes: Axes, theme: ChartTheme) -> list[ChartMark]:
        positions = range(1, len(scores) + 1)
        cumulative_sums = list(accumulate(scores, initial=0))
        accuracies = []
        intervals = []
        for position in positions:
            window_size = min(position, _WINDOW_SIZE)
            score_sum = cumulative_sums[position] - cumulative_sums[position - window_size]
            accuracies.append(score_sum / window_size)
            intervals.append(compute_binomial_interval(score_sum, window_size))
        lower_bounds, upper_bounds = zip(*intervals, strict=True)
        axes.fill_between(positions, lower_bounds, upper_bounds, color=theme.candidate, alpha=BAND_OPACITY, linewidth=0)
        marker = "." if len(scores) < _MIN_UNMARKED_POINT_COUNT else ""
        axes.plot(positions, accuracies, color=theme.candidate, marker=marker, label=f"Last {_WINDOW_SIZE}")
        if floor:
            axes.axhline(floor, color=theme.warning, linestyle="--", linewidth=1, label="Lowest acceptable")
        axes.set_xlim(0, max(len(scores), 5) + 0.5)
        axes.locator_params(axis="x", integer=True)
        axes.set_xlabel("Spot checks, in the order that you did them")
        format_percent_axis(axes, "Right")
        add_legend(axes)
        return [
            ChartMark(position, accuracy, f"At spot check {position:,}: {accuracy:.0%} right")
            for position, accuracy in zip(positions, accuracies, strict=True)
        ]

    description = f"Its accuracy on the last {_WINDOW_SIZE} spot checks, with the likely range."
    return Chart("Accuracy over time", description, draw_chart)


def build_frontier_chart(programs: Sequence[Program], pareto_front: Sequence[Program]) -> Chart | None:
    """Build a scatter plot of accuracy against tokens. A mark's key is an index into `programs`.

    `pareto_front` is ordered from the most accurate down.
    """
    if not programs:
        return None

    def draw_chart(axes: Axes, theme: ChartTheme) -> list[ChartMark]:
        pending = [program for program in programs if program.state == "waiting"]
        dominated_programs = [program for program in programs if program not in pending and program not in pareto_front]
        series = [
            ("Left behind", dominated_programs, theme.baseline, "x"),
            ("To review", pending, theme.warning, "^"),
            ("Best so far", pareto_front, theme.candidate, "o"),
        ]
        for label, members, color, marker in series:
            if members:
                axes.scatter(*_get_coordinates(members), color=color, marker=marker, label=label)
        axes.step(*_get_coordinates(pareto_front[::-1]), where="post", color=theme.candidate)
        for program in [*pareto_front, *pending]:
            add_point_label(axes, str(program.number), program.tokens, program.accuracy)
        axes.set_xlabel("Text read and written for each row (tokens)")
        format_percent_axis(axes, "Right, on practice")
        add_legend(axes)
        return [
            ChartMark(program.tokens, program.accuracy, f"{program.hypothesis}\n{program.accuracy:.0%} right", index)
            for index, program in enumerate(programs)
        ]

    description = "The line joins the sets of skills that no other beats on both accuracy and cost."
    return Chart("Accuracy against cost", description, draw_chart)


def _get_coordinates(programs: Sequence[Program]) -> tuple[list[float], list[float]]:
    """Return the token counts and the accuracies of `programs`."""
    return [program.tokens for program in programs], [program.accuracy for program in programs]
