"""The main window: its menus, status bar, theme and saved layout."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow

from tunewell.application.workspace import Workspace
from tunewell.core.formatting import format_list
from tunewell.core.resources import get_bundled_path
from tunewell.gui.approval_notifier import ApprovalNotifier
from tunewell.gui.context import AppContext
from tunewell.gui.garbage_collection import GuiThreadCollector
from tunewell.gui.menus import add_menus
from tunewell.gui.navigator import Navigator
from tunewell.gui.notifications import NotificationToast
from tunewell.gui.page import Page
from tunewell.gui.text import translate_text
from tunewell.gui.theme import apply_style_sheet, apply_theme
from tunewell.gui.widgets.dialogs import ask_confirmation, show_error
from tunewell.gui.widgets.drag_drop import accept_dropped_files
from tunewell.gui.widgets.file_dialogs import select_input_file
lazy from tunewell.formats.tables.reader import READABLE_EXTENSIONS

_DEFAULT_SIZE = QSize(1280, 720)
_WINDOW_FRAME_SIZE = QSize(8, 40)
_STATUS_TIMEOUT_MILLISECONDS = 15_000


class MainWindow(QMainWindow):
    """It has no page until `navigator.restore_location` is called."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._is_close_forced = False
        self._collector = GuiThreadCollector(self)
        self.context = AppContext(workspace, self)

        self._apply_saved_theme()
        apply_style_sheet(self)
        self.setWindowTitle("Tunewell")
        self.setWindowIcon(QIcon(str(get_bundled_path("resources", "icons", "tunewell.svg"))))
        self.navigator = Navigator(self.context)
        self.setCentralWidget(self.navigator)
        self._toast = NotificationToast(self.context)
        self._approval_notifier = ApprovalNotifier(self.context, self._toast, self.navigator.get_workflow_id)
        add_menus(self.menuBar(), self.context, on_open_file=self._select_file)
        self.statusBar().setSizeGripEnabled(False)
        accept_dropped_files(self.navigator, lambda paths: self.navigator.open_file(paths[0]))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_saved_theme)
        self.context.status_message_posted.connect(self._show_status_message)
        self.context.error_reported.connect(self._show_error_dialog)
        self._restore_geometry()
        self.navigator.setFocus()

    def show_page(self, title: str) -> Page:
        return self.navigator.show_page(title)

    def force_close(self) -> None:
        """Close without asking, and cancel any running jobs."""
        self._is_close_forced = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._is_close_forced and self._ask_before_closing():
            event.ignore()
            return
        self._workspace.system.update_preferences(
            window=bytes(self.saveGeometry().toBase64().data()).decode(), last_location=self.navigator.get_location()
        )
        self.navigator.hide()  # A page saves its unsaved edits when it is hidden.
        self.context.shut_down()
        self._collector.shut_down()

    def _ask_before_closing(self) -> bool:
        """Open a confirmation dialog if work is under way. Return whether one was opened."""
        job_titles = self.context.job_bridge.list_titles()
        sentences = []
        if job_titles:
            text = translate_text(
                "Still going: {jobs}. What has finished is kept, and you can go on from there next time."
            )
            sentences.append(text.format(jobs=format_list(job_titles)))
        if self.navigator.has_unfinished_workflow:
            sentences.append(translate_text("The new workflow that you started has not been created yet."))
        if not sentences:
            return False
        title = translate_text("Stop and quit?") if job_titles else translate_text("Quit without it?")
        action_text = translate_text("Stop and quit") if job_titles else translate_text("Quit")
        ask_confirmation(self, title, " ".join(sentences), action_text, self.force_close, "destructive")
        return True

    def _restore_geometry(self) -> None:
        """Restore the saved geometry. With none, maximize on a small screen, so that no button is off its edge."""
        available_size = self.screen().availableSize() - _WINDOW_FRAME_SIZE
        size = _DEFAULT_SIZE.boundedTo(available_size)
        self.resize(size)
        saved_geometry = QByteArray.fromBase64(self._workspace.preferences.get_value().window.encode())
        if not self.restoreGeometry(saved_geometry) and size != _DEFAULT_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _select_file(self) -> None:
        if path := select_input_file(self, translate_text("Choose a sheet"), READABLE_EXTENSIONS):
            self.navigator.open_file(path)

    def _show_status_message(self, message: str) -> None:
        self.statusBar().showMessage(message, _STATUS_TIMEOUT_MILLISECONDS)

    def _show_error_dialog(self, error: BaseException) -> None:
        show_error(QApplication.activeModalWidget() or self, error)

    def _apply_saved_theme(self) -> None:
        apply_theme(self._workspace.preferences.get_value().theme)
