"""The labels found in the examples of a new workflow, with the suggested merges."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import batched

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from tunewell.core.formatting import format_count, truncate_text
from tunewell.datasets.similar_labels import LabelMerge
from tunewell.gui.design import Spacing
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_button, create_caption, create_label
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.indicators import ElidedLabel
from tunewell.gui.widgets.layouts import (
    create_banner,
    create_card,
    create_column,
    create_frame,
    create_grid,
    create_row,
    replace_items,
)
from tunewell.gui.widgets.table_view import STRETCH_WIDTH, LazyTableView
from tunewell.gui.workflows.forms.question import update_tab_order

_COLUMN_COUNT = 4
_MAX_GRID_LABEL_COUNT = 12
_MAX_VISIBLE_MERGE_COUNT = 3
_MAX_LABEL_CHARACTERS = 40
_COUNT_COLUMN_WIDTH = 100
_TABLE_HEIGHT = 220


class LabelsPanel(QWidget):
    """`merges_changed` is emitted when `accepted_merges` changes. The owner then calls `show_labels` again."""

    merges_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.accepted_merges: tuple[LabelMerge, ...] = ()
        self._dismissed_merges: set[LabelMerge] = set()
        self._label_counts = Counter[str]()
        self._suggested_merges: Sequence[LabelMerge] = ()
        self._layout = create_column()
        self.setLayout(self._layout)

    def show_labels(self, label_counts: Counter[str], suggested_merges: Sequence[LabelMerge]) -> None:
        self._label_counts = label_counts
        self._suggested_merges = suggested_merges
        self._rebuild_card()

    def _rebuild_card(self) -> None:
        self.setHidden(not self._label_counts)
        counts = self._label_counts.most_common()
        title = translate_text("{labels} found").format(labels=format_count(len(counts), "label"))
        header = create_row(create_label(title, "strong"))
        if self.accepted_merges:
            undo_merge = partial(self._set_accepted_merges, self.accepted_merges[:-1])
            header.addWidget(create_button(translate_text("Undo the last merge"), undo_merge, "link"))
        widgets: list[QWidget] = []
        if len(counts) > _MAX_GRID_LABEL_COUNT:
            widgets.append(DetailsSection(translate_text("All labels"), _create_label_table(counts)))
        pending_merges = [merge for merge in self._suggested_merges if merge not in self._dismissed_merges]
        widgets += map(self._create_merge_banner, pending_merges[:_MAX_VISIBLE_MERGE_COUNT])
        replace_items(self._layout, create_card(header, _create_label_grid(counts[:_MAX_GRID_LABEL_COUNT]), *widgets))
        update_tab_order(self.window())

    def _create_merge_banner(self, merge: LabelMerge) -> QWidget:
        text = translate_text("“{source}” ({count:,}) may be another spelling of “{target}”.").format(
            source=truncate_text(merge.source, _MAX_LABEL_CHARACTERS),
            count=self._label_counts[merge.source],
            target=truncate_text(merge.target, _MAX_LABEL_CHARACTERS),
        )
        return create_banner(
            text,
            create_button(translate_text("Merge"), lambda: self._set_accepted_merges((*self.accepted_merges, merge))),
            create_button(translate_text("Keep both"), partial(self._dismiss_merge, merge), "flat"),
            role="notice",
        )

    def _set_accepted_merges(self, merges: tuple[LabelMerge, ...]) -> None:
        self.accepted_merges = tuple(dict.fromkeys(merges))
        self.merges_changed.emit()

    def _dismiss_merge(self, merge: LabelMerge) -> None:
        self._dismissed_merges.add(merge)
        self._rebuild_card()


def _create_label_grid(counts: Sequence[tuple[str, int]]) -> QGridLayout:
    count_labels = [create_caption(f"{count:,}") for _, count in counts]
    count_width = max((label.sizeHint().width() for label in count_labels), default=0)
    cells = []
    for (label, _), count_label in zip(counts, count_labels, strict=True):
        count_label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        count_label.setMinimumWidth(count_width)
        row = create_row(count_label, ElidedLabel(truncate_text(label, _MAX_LABEL_CHARACTERS)))
        row.setStretch(1, 1)
        cells.append(create_frame(row))
    grid = create_grid(batched(cells, _COLUMN_COUNT, strict=False), row_spacing=Spacing.XS)
    for column_index in range(_COLUMN_COUNT):
        grid.setColumnStretch(column_index, 1)
    return grid


def _create_label_table(counts: Sequence[tuple[str, int]]) -> QWidget:
    columns = {translate_text("Label"): STRETCH_WIDTH, translate_text("Examples"): _COUNT_COLUMN_WIDTH}
    table = LazyTableView(translate_text("Labels"), columns)
    table.set_rows([[label, f"{count:,}"] for label, count in counts])
    table.setFixedHeight(_TABLE_HEIGHT)
    return table
