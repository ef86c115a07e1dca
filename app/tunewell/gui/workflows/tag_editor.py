"""The answer editor for a set of tags."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QSizePolicy

from tunewell.core.formatting import truncate_text
from tunewell.core.text import normalize_text
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label, create_line_edit, format_plain_tool_tip
from tunewell.gui.widgets.layouts import create_column
from tunewell.gui.workflows.answer_editors import AnswerEditor
from tunewell.tasks.base import TaskType

_TOGGLE_KEYS = "123456789"
_TAG_ROLE = Qt.ItemDataRole.UserRole
_ITEM_HEIGHT = 28
_MIN_ITEM_WIDTH = 150
_LIST_PADDING = 8
_MIN_VISIBLE_ROW_COUNT = 3
_MAX_VISIBLE_ROW_COUNT = 6
_MAX_SUMMARY_CHARACTERS = 160
_RETURN_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class TagEditor(AnswerEditor):
    """A check list of tags with a search field. A digit toggles one of the first nine that are listed.

    With at most nine tags, each keeps its digit. With more, the prediction and the likeliest others come first.
    """

    displays_prediction = True

    def __init__(self, task_type: TaskType) -> None:
        super().__init__(task_type)
        self._known_tags: list[str] = []
        self._leading_tags: list[str] = []
        self._selected_tags: dict[str, str] = {}
        """Keyed by normalized tag."""
        self._unconfirmed_tag = ""
        self._is_modified = False

        self._summary_label = create_label(role="lead")
        self._search_edit = create_line_edit(
            translate_text("Find or add a tag"),
            placeholder=translate_text("Press a number to tick a tag, or type to find or add one"),
        )
        self._search_edit.textChanged.connect(self._rebuild_list)
        self._search_edit.installEventFilter(self)
        self._list = QListWidget()
        self._list.setFlow(QListView.Flow.LeftToRight)
        self._list.setWrapping(True)
        self._list.setAccessibleName(translate_text("Tags"))
        self._list.setResizeMode(QListView.ResizeMode.Adjust)
        self._list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._list.setMinimumHeight(_MIN_VISIBLE_ROW_COUNT * _ITEM_HEIGHT + _LIST_PADDING)
        self._list.setMaximumHeight(_MAX_VISIBLE_ROW_COUNT * _ITEM_HEIGHT + _LIST_PADDING)
        self._list.itemClicked.connect(self._toggle_item)
        self._list.installEventFilter(self)
        self.setLayout(create_column(self._summary_label, self._list, self._search_edit))

    def reset_answer(self, prediction: str | None) -> None:
        self._is_modified = False
        self.set_answer(prediction or "")
        self._search_edit.setFocus()

    def set_answer(self, answer: str) -> None:
        self._leading_tags = list(self._task_type.decode_target(answer) or ())
        self._selected_tags = {normalize_text(tag): tag for tag in self._leading_tags}
        self._clear_search()

    def set_known_answers(self, answers: list[str]) -> None:
        if answers != self._known_tags:
            self._known_tags = answers
            self._rebuild_list()

    def set_suggestions(self, labels: Sequence[str]) -> None:
        """Once the user has toggled a tag of the row, no digit changes its meaning."""
        new_tags = [label for label in labels if label in self._known_tags and label not in self._leading_tags]
        if new_tags and not self._is_modified:
            self._leading_tags += new_tags
            self._rebuild_list()

    def read_answer(self) -> str | None:
        if self._search_edit.text().strip() and not self._apply_search(is_toggle=False):
            return None
        return self._task_type.encode_target(self._selected_tags.values())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and watched is self._list:
            self._resize_items()
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            # An empty search field leaves shortcuts such as Ctrl+Z to the window.
            return watched is self._search_edit and not self._search_edit.text()
        return event.type() == QEvent.Type.KeyPress and self._handle_key(event, is_in_list=watched is self._list)

    def _handle_key(self, event: QKeyEvent, *, is_in_list: bool) -> bool:
        """Return whether the key was consumed."""
        is_searching = bool(self._search_edit.text())
        if event.key() in _RETURN_KEYS:
            if self._search_edit.text().strip() and not is_in_list:
                self._apply_search(is_toggle=True)
            elif not event.isAutoRepeat():
                self._clear_search()
                self.submitted.emit()
        elif event.text() and event.text() in _TOGGLE_KEYS and not is_searching:
            self._toggle_item(self._list.item(_TOGGLE_KEYS.index(event.text())))
        elif is_in_list and event.key() == Qt.Key.Key_Space:
            self._toggle_item(self._list.currentItem())
        elif not is_in_list and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._list.setCurrentRow(0)
            self._list.setFocus()
        elif is_in_list and event.text().isalpha():
            self._search_edit.setFocus()
            self._search_edit.insert(event.text())
        else:
            return False
        return True

    def _apply_search(self, *, is_toggle: bool) -> bool:
        """Select or toggle the best match. Return False if the text is a new tag, which must be submitted twice."""
        text = self._search_edit.text().strip()
        matches = self._list_matching_tags()
        if not matches and self._known_tags and text != self._unconfirmed_tag:
            self._unconfirmed_tag = text
            message = translate_text("“{text}” is a new tag. Press Enter again to add it.")
            self.confirmation_needed.emit(message.format(text=text))
            return False
        for tag in matches[:1] or self._task_type.decode_target(text) or ():
            if is_toggle or normalize_text(tag) not in self._selected_tags:
                self._toggle_tag(tag)
            if tag not in self._leading_tags and not matches:
                self._leading_tags.append(tag)
        self._clear_search()
        return True

    def _toggle_item(self, item: QListWidgetItem | None) -> None:
        if item is None:
            return
        self._toggle_tag(item.data(_TAG_ROLE))
        self._update_check_states()
        if self._search_edit.text():
            self._clear_search()
            self._search_edit.setFocus()

    def _toggle_tag(self, tag: str) -> None:
        self._is_modified = True
        if self._selected_tags.pop(normalize_text(tag), None) is None:
            self._selected_tags[normalize_text(tag)] = tag

    def _clear_search(self) -> None:
        self._unconfirmed_tag = ""
        self._search_edit.setText("")
        self._rebuild_list()

    def _list_matching_tags(self) -> list[str]:
        """Return the tags that contain the search text: an equal one first, and then those that start with it."""
        has_fixed_keys = len(self._known_tags) <= len(_TOGGLE_KEYS)
        tags = [*self._known_tags, *self._leading_tags] if has_fixed_keys else [*self._leading_tags, *self._known_tags]
        tags_by_key = {normalize_text(tag): tag for tag in tags}
        query = normalize_text(self._search_edit.text())
        keys = [key for key in tags_by_key if query in key or query in key.replace("_", " ")]
        return [tags_by_key[key] for key in sorted(keys, key=lambda key: (key != query, not key.startswith(query)))]

    def _rebuild_list(self) -> None:
        toggle_keys = "" if self._search_edit.text() else _TOGGLE_KEYS
        self._list.clear()
        for index, tag in enumerate(self._list_matching_tags()):
            item = QListWidgetItem(f"{toggle_keys[index]}  {tag}" if index < len(toggle_keys) else tag, self._list)
            # Without ItemIsUserCheckable, a click on the check box toggles once, like a click on the text.
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
            item.setData(_TAG_ROLE, tag)
            item.setToolTip(format_plain_tool_tip(tag))
        if self._search_edit.text():
            self._list.setCurrentRow(0)
        self._resize_items()
        self._update_check_states()

    def _resize_items(self) -> None:
        width = self._list.width() - self._list.verticalScrollBar().sizeHint().width() - _LIST_PADDING
        size = QSize(max(width // max(width // _MIN_ITEM_WIDTH, 1), 1), _ITEM_HEIGHT)
        for index in range(self._list.count()):
            self._list.item(index).setSizeHint(size)

    def _update_check_states(self) -> None:
        for index in range(self._list.count()):
            item = self._list.item(index)
            is_selected = normalize_text(item.data(_TAG_ROLE)) in self._selected_tags
            item.setCheckState(Qt.CheckState.Checked if is_selected else Qt.CheckState.Unchecked)
        summary = self._task_type.encode_target(self._selected_tags.values()) if self._selected_tags else ""
        self._summary_label.setText(truncate_text(summary, _MAX_SUMMARY_CHARACTERS) or translate_text("No tags ticked"))
