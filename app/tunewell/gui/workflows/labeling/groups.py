"""The groups of a pool of unlabeled rows: naming them, and labeling them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QShowEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QApplication, QHeaderView

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import truncate_text
from tunewell.core.jobs import Job
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.job_keys import build_workflow_key
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import (
    create_button,
    create_label,
    create_text_edit,
    format_plain_tool_tip,
    set_optional_text,
)
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_frame, create_row
from tunewell.gui.widgets.table_view import TableView
from tunewell.gui.workflows.examples.group_browser import GroupBrowser
from tunewell.gui.workflows.examples.section import Section
from tunewell.gui.workflows.examples.state import ExamplesState
from tunewell.learning.groups import Topic

_COLUMN_WIDTHS = (220, 64)
_SAMPLE_ROW_COUNT = 5
_MAX_SAMPLE_CHARACTERS = 200
_LABEL_LIST_LINE_COUNT = 12


class PoolGroups(QObject):
    """The discovered groups, which are None until they are loaded, and the name that the user gave to each."""

    groups_changed = Signal()

    def __init__(self, state: ExamplesState, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self.groups: Sequence[Topic] | None = None
        self.names: list[str] = []
        self.reserved_count = 0
        """The number of unlabeled rows that are reserved for the held-out set, and so are in no group."""
        self.error_message = ""

    def ensure_loaded(self) -> None:
        context = self._state.context
        if self.groups is None and not context.is_query_running(self, "groups"):
            context.start_query(self, "groups", self._load_groups, self._set_groups, self._set_error)

    def format_reserved_note(self) -> str:
        if not self.reserved_count:
            return ""
        return translate_text(
            "Rows in no group: {count:,}. They were set aside at random to test Tunewell, and come up when you label "
            "one at a time."
        ).format(count=self.reserved_count)

    def discard_groups(self) -> None:
        self._state.context.cancel_query(self, "groups")
        self.groups = None
        self.error_message = ""
        self.groups_changed.emit()

    def set_names(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self.groups_changed.emit()

    def _load_groups(self, job: Job) -> tuple[Sequence[Topic], int]:
        """Return the groups, and the number of reserved rows."""
        labeling = self._state.workspace.labeling
        unlabeled_count = labeling.get_progress(self._state.workflow_id).unlabeled_count
        groups = labeling.discover_pool_groups(self._state.workflow_id, job)
        return groups, max(unlabeled_count - sum(len(group.rows) for group in groups), 0)

    def _set_groups(self, result: tuple[Sequence[Topic], int]) -> None:
        groups, self.reserved_count = result
        self.groups = groups
        self.set_names([group.name for group in groups])

    def _set_error(self, error: BaseException) -> None:
        self.error_message = format_user_message(error)
        self.groups_changed.emit()


class _GroupsSection(Section):
    def __init__(self, state: ExamplesState, pool_groups: PoolGroups) -> None:
        super().__init__(state)
        self.pool_groups = pool_groups
        self.reserved_label = create_label(role="small")
        pool_groups.groups_changed.connect(self._refresh_groups)

    def show_groups(self, groups: Sequence[Topic]) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._refresh_groups()

    def _refresh_groups(self) -> None:
        if not self.isVisible():
            return
        groups = self.pool_groups.groups
        if self.pool_groups.error_message:
            title = translate_text("The rows could not be grouped")
            retry_button = create_button(translate_text("Try again"), self.pool_groups.discard_groups)
            self.show_placeholder(title, self.pool_groups.error_message, retry_button, icon="triangle-alert")
        elif groups is None:
            self.pool_groups.ensure_loaded()
            text = translate_text("For a few thousand rows, this can take a minute.")
            self.show_placeholder(translate_text("Grouping similar rows…"), text, icon="clock")
        elif not groups:
            text = translate_text("Label any remaining rows one at a time.")
            self.show_placeholder(translate_text("No rows to group"), text, icon="inbox")
        else:
            self.show_content()
            set_optional_text(self.reserved_label, self.pool_groups.format_reserved_note())
            self.show_groups(groups)


class GroupNamingSection(_GroupsSection):
    """`labels_declared` is emitted when the user has submitted a list of labels."""

    labels_declared = Signal()

    def __init__(self, state: ExamplesState, pool_groups: PoolGroups) -> None:
        super().__init__(state, pool_groups)
        self._hint_label = create_label()
        self._model = QStandardItemModel(self)
        self._model.setHorizontalHeaderLabels(
            [translate_text("Label (type to change)"), translate_text("Rows"), translate_text("Typical rows")]
        )
        self._model.itemChanged.connect(self._store_name)
        self._table = TableView(translate_text("Groups found"))
        self._table.setModel(self._model)
        for index, width in enumerate(_COLUMN_WIDTHS):
            self._table.setColumnWidth(index, width)
        self._table.horizontalHeader().setSectionResizeMode(len(_COLUMN_WIDTHS), QHeaderView.ResizeMode.Stretch)
        buttons = create_row(
            create_button(translate_text("Paste my own list…"), self._open_list_dialog, icon="clipboard-paste"),
            create_button(translate_text("Suggest better names"), self._start_naming, icon="sparkles"),
            STRETCH,
            create_button(translate_text("Use these labels"), self.guard_action(self._declare_group_names), "primary"),
        )
        self.set_content(create_frame(create_column(self._hint_label, self._table, self.reserved_label, buttons)))

    def show_groups(self, groups: Sequence[Topic]) -> None:
        hint = translate_text(
            "Tunewell sorted {row_count:,} rows into groups, and listed the typical words of each. Type a name over "
            "them. Give two groups the same name to join them, or clear a name to drop it."
        )
        self._hint_label.setText(hint.format(row_count=sum(len(group.rows) for group in groups)))
        self._model.setRowCount(0)
        for group, name in zip(groups, self.pool_groups.names, strict=True):
            samples = [truncate_text(row.input, _MAX_SAMPLE_CHARACTERS) for row in group.rows[:_SAMPLE_ROW_COUNT]]
            details = [QStandardItem(f"{len(group.rows):,}"), QStandardItem("  ·  ".join(samples))]
            for item in details:
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                item.setToolTip(format_plain_tool_tip("\n".join(samples)))
            self._model.appendRow([QStandardItem(name), *details])

    def paste_clipboard(self) -> None:
        self._open_list_dialog(QApplication.clipboard().text())

    def _store_name(self, item: QStandardItem) -> None:
        self.pool_groups.names[item.row()] = item.text().strip()

    def _start_naming(self) -> None:
        groups = self.pool_groups.groups or ()

        def apply_names(names: Sequence[str]) -> None:
            if groups is not self.pool_groups.groups:
                return
            if list(names) == [group.name for group in groups]:
                text = translate_text("Better names need a chat model. You can download one under Models.")
                self.context.show_notification(translate_text("The names are unchanged"), text)
            current_names = self.pool_groups.names
            self.pool_groups.set_names(
                [
                    new if old == group.name else old
                    for group, old, new in zip(groups, current_names, names, strict=True)
                ]
            )

        name_groups = partial(self.workspace.labeling.name_groups, groups)
        title = translate_text("Naming the groups")
        self.context.start_job(build_workflow_key(self.state.workflow_id), title, name_groups, apply_names)

    def _open_list_dialog(self, text: str = "") -> None:
        list_edit = create_text_edit(translate_text("Your labels"), text, line_count=_LABEL_LIST_LINE_COUNT)

        def declare_labels() -> None:
            lines = (line.partition("\t") for line in list_edit.toPlainText().splitlines())
            self._declare_labels({name.strip(): description.strip() for name, _, description in lines})

        hint = translate_text("One label on each line. If you paste two columns, the second is the description.")
        dialog = Dialog(self.context.window, translate_text("Use my own labels"), create_label(hint), list_edit)
        dialog.add_action_button(translate_text("Use these labels"), declare_labels)
        list_edit.setFocus()
        dialog.open()

    def _declare_group_names(self) -> None:
        self._declare_labels(dict.fromkeys(self.pool_groups.names, ""))

    def _declare_labels(self, descriptions: dict[str, str]) -> None:
        if not any(descriptions):
            raise InvalidInputError("The list of labels is empty.", code="label_not_entered")
        known_labels = self.state.list_label_names()
        describe_label = partial(self.workspace.labels.describe_label, self.state.workflow_id)

        def describe_labels() -> None:
            for label, description in descriptions.items():
                if label and (description or label not in known_labels):
                    describe_label(label, description)

        self.state.editor.submit_dataset_edit(translate_text("add the labels"), describe_labels)
        self.labels_declared.emit()


class GroupLabelingSection(_GroupsSection):
    def __init__(self, state: ExamplesState, pool_groups: PoolGroups) -> None:
        super().__init__(state, pool_groups)
        self._browser = GroupBrowser(state, translate_text("Group"))
        hint = translate_text("Untick the rows that do not belong, then label the rest together.")
        layout = create_column(create_label(hint), self._browser, self.reserved_label)
        layout.setStretchFactor(self._browser, 1)
        self.set_content(create_frame(layout))

    def show_groups(self, groups: Sequence[Topic]) -> None:
        # After the user pasted their own list, the name of a group must not become a label by default.
        known_labels = set(self.state.list_label_names())
        labels = [name if not known_labels or name in known_labels else "" for name in self.pool_groups.names]
        self._browser.set_groups(groups, labels)
