"""The chart and the figures that present a run's label counts."""

import re
from collections.abc import Sequence
from pathlib import PurePath

lazy from matplotlib.axes import Axes

from tunewell.core.formatting import format_short_date
from tunewell.reports.axes import PERCENT_FORMAT, add_legend
from tunewell.reports.marks import ChartMark
from tunewell.reports.rendering import Chart, ChartTheme
from tunewell.serving.batch_run import BatchRun
from tunewell.serving.counts import RunTotals
from tunewell.serving.share_intervals import ShareInterval

MAX_TREND_LABEL_COUNT = 3
_MARKERS = "os^"
_MIN_AXIS_SHARE = 0.04
_HEADROOM = 1.15
_SMALL_SHARE = 0.01


def format_share(share: float) -> str:
    """Return a whole percentage. A share under 1% gets one significant digit, so that it does not read as 0%."""
    return f"{100 * share:.1g}%" if 0 < share < _SMALL_SHARE else f"{share:.0%}"


def format_share_interval(interval: ShareInterval) -> str:
    """Return text such as "18–24%", or one percentage if the share is known exactly."""
    low, high = map(format_share, interval)
    return high if low == high else f"{low.removesuffix('%')}–{high}"


def format_share_change(change: float) -> str:
    """Return a change in percentage points, such as "▲ 3"."""
    points = round(100 * change)
    return f"{'▲' if points > 0 else '▼'} {abs(points)}" if points else "0"


def build_trend_chart(title: str, trend: Sequence[RunTotals], labels: Sequence[str]) -> Chart | None:
    """Chart the shares of the first of `labels` across runs. A mark's key is `(run_id, label)`. None for one run.

    A single label gets no legend if there is a `title`, which must then name it.
    """
    labels = labels[:MAX_TREND_LABEL_COUNT]
    if len(trend) <= 1 or not labels:
        return None

    def draw_chart(axes: Axes, theme: ChartTheme) -> list[ChartMark]:
        marks = []
        colors = (theme.candidate, theme.warning, theme.baseline)
        for label, color, marker in zip(labels, colors, _MARKERS, strict=False):
            shares = [totals.compute_share(label) for totals in trend]
            # A legend omits a label that starts with an underscore.
            axes.plot(shares, color=color, marker=marker, markersize=4, label=f"\N{ZERO WIDTH SPACE}{label}")
            for index, (totals, share) in enumerate(zip(trend, shares, strict=True)):
                text = f"{totals.run.title}\n{label}: {totals.get_count(label):,} ({format_share(share)})"
                marks.append(ChartMark(index, share, text, (totals.run.id, label)))
        axes.set_xticks(range(len(trend)), list_run_labels([totals.run for totals in trend]))
        axes.set_xlim(-0.4, len(trend) - 0.6)
        axes.set_ylim(0, max(_MIN_AXIS_SHARE, *(mark.y for mark in marks)) * _HEADROOM)
        axes.locator_params(axis="y", nbins=3, steps=[1, 2, 5, 10])
        axes.yaxis.set_major_formatter(PERCENT_FORMAT)
        axes.grid(axis="y")
        if len(labels) > 1 or not title:
            add_legend(axes)
        return marks

    return Chart(title, "", draw_chart)


def list_run_labels(runs: Sequence[BatchRun]) -> list[str]:
    """Return a short, distinct label for each of `runs`: its date, part of its title, its time, or its ordinal."""
    dates = [format_short_date(run.created) for run in runs]
    times = [f"{run.created.astimezone():%H:%M}" for run in runs]
    if len(set(dates)) > 1:
        times = [f"{date}\n{time}" for date, time in zip(dates, times, strict=True)]
    for labels in (dates, _shorten_titles([run.title for run in runs]), times):
        if len(set(labels)) == len(runs):
            return labels
    return [f"Sheet {index + 1}" for index in range(len(runs))]


def _shorten_titles(titles: Sequence[str]) -> list[str]:
    """Remove the extension, and the leading and trailing words that all `titles` share."""
    word_lists = [re.split(r"[\s_-]+", PurePath(title).stem) for title in titles]
    while min(map(len, word_lists)) > 1 and len({words[-1] for words in word_lists}) == 1:
        word_lists = [words[:-1] for words in word_lists]
    while min(map(len, word_lists)) > 1 and len({words[0] for words in word_lists}) == 1:
        if all(words[1:] == words[-1:] and words[-1].isdigit() for words in word_lists):
            break  # Keep "week 2", because "2" alone is ambiguous.
        word_lists = [words[1:] for words in word_lists]
    return [" ".join(words) for words in word_lists]
