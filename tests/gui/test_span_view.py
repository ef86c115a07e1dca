"""The view that highlights spans and reports selections."""

import pytest
from PySide6.QtCore import Qt

from tunewell.gui.widgets.span_view import SpanView

TEXT = "🎉🎉 Party\r\nfor Ada on Friday"
NAME_SPAN = (TEXT.index("Ada"), TEXT.index("Ada") + 3, "name")


@pytest.fixture
def view(qtbot):
    view = SpanView("Text")
    qtbot.addWidget(view)
    view.set_text(TEXT)
    view.set_spans([(0, 1, "emoji"), NAME_SPAN])
    view.show()
    return view


def test_highlights_follow_python_offsets_after_emoji_and_crlf(view):
    selections = view.extraSelections()
    assert [selection.cursor.selectedText() for selection in selections] == ["🎉", "Ada"]
    assert selections[0].format.background() != selections[1].format.background()


def test_enter_reports_the_selection_without_outer_whitespace(view, qtbot):
    start, end, _ = NAME_SPAN
    view.select_range(start - 1, end + 1)
    with qtbot.waitSignal(view.range_selected) as signal:
        qtbot.keyClick(view, Qt.Key.Key_Return)
    assert signal.args == [start, end]


def test_click_reports_the_index_of_the_span(view, qtbot):
    view.scroll_to_offset(NAME_SPAN[0] + 1)
    with qtbot.waitSignal(view.span_clicked) as signal:
        qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.cursorRect().center())
    assert signal.args == [1]
