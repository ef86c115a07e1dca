"""Lays a figure out so that no two labels overlap, and none extends beyond the figure."""

from collections.abc import Sequence
from itertools import pairwise

lazy from matplotlib.axes import Axes
lazy from matplotlib.axis import Axis
lazy from matplotlib.figure import Figure
lazy from matplotlib.path import Path
lazy from matplotlib.text import Annotation, Text
lazy from matplotlib.transforms import Bbox

_MOVABLE_GROUP_ID = "movable-label"
_POINT_LABEL_OFFSETS = ((0, 12), (0, -13), (0, 24), (0, -25))
"""In points, in order of preference."""
_MAX_TICK_LABEL_FRACTION = 0.36
"""Of the figure's size, across the label's axis."""
_MIN_ELIDED_WIDTH_INCHES = 0.75
"""Tick labels of the x-axis are thinned out rather than elided to less than this."""
_HORIZONTAL_GAP_INCHES = 0.04
_MAX_LINE_FRACTION = 0.85
"""Of the available width."""
_VERTICAL_ROTATION = 90


def add_point_label(axes: Axes, text: str, x: float, y: float, color: str | None = None) -> None:
    """Label the point (`x`, `y`). `lay_out_labels` moves or hides the label if an earlier one has its position."""
    annotation = axes.annotate(
        text, (x, y), xytext=_POINT_LABEL_OFFSETS[0], textcoords="offset points", ha="center", va="center", color=color
    )
    annotation.set_gid(_MOVABLE_GROUP_ID)
    annotation.set_in_layout(False)


def lay_out_labels(figure: Figure, axes: Axes) -> None:
    """Elide long labels, fix the layout of `figure`, and then hide each label that still overlaps another."""
    _elide_labels(figure, axes)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for axis in (axes.xaxis, axes.yaxis):
        _thin_tick_labels(_list_tick_labels(axis), _HORIZONTAL_GAP_INCHES * figure.dpi)
    occupied_boxes = [text.get_window_extent() for text in list_visible_texts(figure, axes) if text not in axes.texts]
    line_paths = [
        line.get_transform().transform_path(line.get_path()) for line in axes.lines if line.get_linestyle() != "None"
    ]
    for text in axes.texts:
        if text.get_text() and _place_text(text, occupied_boxes, line_paths, figure):
            occupied_boxes.append(text.get_window_extent())
        else:
            text.set_visible(False)


def list_visible_texts(figure: Figure, axes: Axes) -> list[Text]:
    """Return every text that is drawn."""
    texts = [*_list_tick_labels(axes.xaxis), *_list_tick_labels(axes.yaxis), axes.xaxis.label, axes.yaxis.label]
    texts += [*axes.texts, *figure.texts, *_list_legend_texts(figure, axes)]
    return [text for text in texts if text.get_visible() and text.get_text()]


def _list_legend_texts(figure: Figure, axes: Axes) -> list[Text]:
    return [text for legend in (axes.get_legend(), *figure.legends) if legend for text in legend.get_texts()]


def _list_tick_labels(axis: Axis) -> list[Text]:
    """Return the labels of the major ticks that are within the limits of `axis`."""
    axis.get_majorticklabels()  # Updates the text and the position of each label.
    low, high = sorted(axis.get_view_interval())
    tolerance = 1e-9 * (high - low)
    locations = axis.get_majorticklocs()
    ticks = zip(axis.get_major_ticks(len(locations)), locations, strict=True)
    labels = [
        label
        for tick, location in ticks
        if low - tolerance <= location <= high + tolerance
        for label in (tick.label1, tick.label2)
    ]
    return [label for label in labels if label.get_visible() and label.get_text()]


def _elide_labels(figure: Figure, axes: Axes) -> None:
    width, height = figure.bbox.size
    _elide_tick_labels(axes.yaxis, _MAX_TICK_LABEL_FRACTION * width)
    if x_labels := _list_tick_labels(axes.xaxis):
        slot_width = max(_MAX_LINE_FRACTION * axes.bbox.width / len(x_labels), _MIN_ELIDED_WIDTH_INCHES * figure.dpi)
        _elide_tick_labels(axes.xaxis, _MAX_TICK_LABEL_FRACTION * height if x_labels[0].get_rotation() else slot_width)

    for text in [*figure.texts, *_list_legend_texts(figure, axes)]:
        _elide_text(text, _MAX_LINE_FRACTION * width)


def _elide_tick_labels(axis: Axis, max_length: float) -> None:
    labels = axis.get_majorticklabels()
    original_texts = [label.get_text() for label in labels]
    texts = [_elide_text(label, max_length) for label in labels]
    if texts != original_texts:
        axis.set_ticks(axis.get_majorticklocs().tolist(), texts)


def _elide_text(text: Text, max_length: float) -> str:
    """Shorten `text` to at most `max_length` pixels. Its end is kept, because labels often differ only there."""
    full_text = text.get_text()
    kept_count = len(full_text)
    while kept_count > 1 and (length := _measure_length(text)) > max_length:
        kept_count = max(min(int(kept_count * max_length / length), kept_count - 1), 1)
        tail_count = kept_count // 3
        text.set_text(f"{full_text[: kept_count - tail_count].rstrip()}…{full_text[len(full_text) - tail_count :]}")
    return text.get_text()


def _measure_length(text: Text) -> float:
    box = text.get_window_extent()
    return float(box.height if text.get_rotation() == _VERTICAL_ROTATION else box.width)


def _thin_tick_labels(labels: Sequence[Text], gap: float) -> None:
    """Keep every n-th label, counted from the last, with the smallest n for which none overlap."""
    boxes = [label.get_window_extent().padded(gap / 2, 0) for label in reversed(labels)]
    stride = 1
    while any(first.overlaps(second) for first, second in pairwise(boxes[::stride])):
        stride += 1
    for index, label in enumerate(reversed(labels)):
        label.set_visible(index % stride == 0)


def _place_text(text: Text, occupied_boxes: Sequence[Bbox], line_paths: Sequence[Path], figure: Figure) -> bool:
    """Return whether `text` has a free position, to which it has then been moved.

    A position that none of `line_paths` crosses is preferred.
    """

    def is_position_free() -> bool:
        box = text.get_window_extent()
        is_inside = figure.bbox.contains(box.x0, box.y0) and figure.bbox.contains(box.x1, box.y1)
        return is_inside and not any(map(box.overlaps, occupied_boxes))

    if not isinstance(text, Annotation) or text.get_gid() != _MOVABLE_GROUP_ID:
        return is_position_free()

    def is_crossed(offset: tuple[int, int]) -> bool:
        text.xyann = offset
        return any(path.intersects_bbox(text.get_window_extent(), filled=False) for path in line_paths)

    for offset in sorted(_POINT_LABEL_OFFSETS, key=is_crossed):
        text.xyann = offset
        if is_position_free():
            return True
    return False
