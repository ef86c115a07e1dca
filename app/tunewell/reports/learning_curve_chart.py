"""The chart of accuracy against the number of examples."""

lazy from matplotlib.axes import Axes

from tunewell.reports.axes import BAND_OPACITY, format_percent_axis
from tunewell.reports.label_layout import add_point_label
from tunewell.reports.marks import ChartMark
from tunewell.reports.rendering import Chart, ChartTheme
lazy from tunewell.learning.curve import LearningCurve

_AXIS_MARGIN = 0.05


def format_curve_advice(curve: LearningCurve) -> str:
    """Say whether more examples are worth labeling."""
    if curve.expected_gain is None:
        return "There are too few examples to tell yet."
    if curve.is_flat:
        return "More examples of the same kind have stopped helping."
    accuracy = curve.points[-1].accuracy
    expected_accuracy = min(accuracy + curve.expected_gain, 1)
    return f"Twice as many examples would probably take it from {accuracy:.0%} to about {expected_accuracy:.0%}."


def build_learning_curve_chart(curve: LearningCurve) -> Chart | None:
    """Return None if `curve` has no points."""
    points = curve.points
    if not points:
        return None

    def draw_chart(axes: Axes, theme: ChartTheme) -> list[ChartMark]:
        counts = [point.example_count for point in points]
        lower_bounds = [point.low for point in points]
        upper_bounds = [point.high for point in points]
        axes.fill_between(counts, lower_bounds, upper_bounds, color=theme.candidate, alpha=BAND_OPACITY, linewidth=0)
        axes.plot(counts, [point.accuracy for point in points], color=theme.candidate, marker="o", markersize=4)
        for point in (points[-1], points[0]):
            add_point_label(axes, f"{point.accuracy:.0%}", point.example_count, point.accuracy)
        axes.set_xlim(0, counts[-1] * (1 + _AXIS_MARGIN))
        axes.locator_params(axis="x", integer=True, nbins=6)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_xlabel("Examples learned from")
        format_percent_axis(axes, "Right", minimum=max(min(lower_bounds) - _AXIS_MARGIN, 0))
        text = "{0.example_count:,} examples: {0.accuracy:.0%} right ({0.low:.0%} to {0.high:.0%})"
        return [ChartMark(point.example_count, point.accuracy, text.format(point)) for point in points]

    description = f"{format_curve_advice(curve)} Measured on rows that it had not learned from."
    return Chart("Would more examples help?", description, draw_chart)
