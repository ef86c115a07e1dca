"""Axis formatting that several charts share."""

lazy from matplotlib.artist import Artist
lazy from matplotlib.axes import Axes

BAND_OPACITY = 0.18
"""For the band that shows a confidence interval."""
PERCENT_FORMAT = "{x:.0%}"
"""A matplotlib tick formatter for fractions."""

_HEADROOM = 0.08
"""The fraction of the axis above 100% that is left for labels."""
_MAX_LEGEND_COLUMN_COUNT = 4
_MAX_TICK = 1.0001


def format_percent_axis(axes: Axes, label: str, minimum: float = 0) -> None:
    """Make the y-axis run from the fraction `minimum` to 100%, with ticks at whole percentages only."""
    axes.set_ylim(minimum, 1 + _HEADROOM - _HEADROOM * minimum)
    axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    # A tick at 92.5% would be labeled 92%.
    ticks = [tick for tick in axes.get_yticks() if minimum <= tick <= _MAX_TICK and _is_whole_percentage(tick)]
    axes.set_yticks(ticks)
    axes.yaxis.set_major_formatter(PERCENT_FORMAT)
    axes.set_ylabel(label)
    axes.grid(axis="y")


def _is_whole_percentage(fraction: float) -> bool:
    return round(100 * fraction, 6) % 1 == 0


def add_legend(axes: Axes) -> None:
    """Add a legend above the plot, with one entry for each distinct label, in as many columns as fit."""
    handles, labels = axes.get_legend_handles_labels()
    handles_by_label: dict[str, Artist] = {}
    for label, handle in zip(labels, handles, strict=True):
        handles_by_label.setdefault(label, handle)
    for column_count in range(min(len(handles_by_label), _MAX_LEGEND_COLUMN_COUNT), 0, -1):
        legend = axes.figure.legend(
            handles_by_label.values(),
            handles_by_label.keys(),
            loc="outside upper left",
            ncols=column_count,
            borderaxespad=0,
            handlelength=1.2,
            handletextpad=0.4,
            columnspacing=1.1,
        )
        if column_count == 1 or legend.get_window_extent().width <= axes.figure.bbox.width:
            return
        legend.remove()
