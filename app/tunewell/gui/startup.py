"""Starting the Qt application, or reporting why it cannot start."""

import builtins
import gc
import importlib
import logging
import os
import signal
import sys
from types import TracebackType

lazy from PySide6.QtCore import QLocale, QtMsgType, qInstallMessageHandler
lazy from PySide6.QtWidgets import QApplication

from tunewell.core.errors import InvalidStateError
lazy from tunewell.gui.database_recovery import open_workspace
lazy from tunewell.gui.main_window import MainWindow
lazy from tunewell.gui.preloading import Preloader
lazy from tunewell.gui.text import install_translator

logger = logging.getLogger(__name__)

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_LAZY_IMPORTS_BY_IMPORTER = {
    "lucide": {"lucide.search"},
    "sqlite_utils.hookspecs": {"click"},
    "sqlite_utils.utils": {"click", "sqlite_utils"},  # The latter is `from . import recipes`.
}
_INSTALL_HINT = (
    "On Debian or Ubuntu, run: sudo apt install libegl1 libgl1 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_COMMAND_LINE_HINT = "“tunewell --help” lists what works without one."


def open_window() -> int:
    """Run the window until it closes, and return the exit code.

    Raise `InvalidStateError` if there is no display or Qt cannot be imported.
    """
    if sys.platform == "linux" and not any(os.environ.get(name) for name in _DISPLAY_VARIABLES):
        raise InvalidStateError(
            f"There is no display to open the window on. Start Tunewell from a desktop. {_COMMAND_LINE_HINT}",
            code="display_missing",
        )
    gc.disable()  # Imports create almost no garbage. The main window's `GuiThreadCollector` takes over.
    try:
        application = _create_application()
    except ImportError as error:
        raise InvalidStateError(
            f"The window needs a system library that is missing ({error}). {_INSTALL_HINT}",
            code="system_library_missing",
        ) from error
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler cannot run during Qt's event loop.
    _remove_pyside_import_hook()
    _import_libraries_partially()

    install_translator(QLocale.system())
    workspace = open_workspace()
    if workspace is None:
        return 1
    with workspace:
        window = MainWindow(workspace)

        def report_uncaught_error(
            _error_class: type[BaseException], error: BaseException, _traceback: TracebackType | None
        ) -> None:
            logger.error("Uncaught error on the GUI thread.", exc_info=error)
            window.context.report_error(error)

        sys.excepthook = report_uncaught_error
        Preloader(window.context, window.navigator.list_initial_modules(), window.navigator.restore_location)
        window.show()
        return application.exec()


def _create_application() -> QApplication:
    """Create the application. This is the first use of Qt, so it raises `ImportError` if Qt cannot be loaded."""
    messages: list[str] = []

    def handle_qt_message(message_type: QtMsgType, _context: object, message: str) -> None:
        # Qt raises nothing if it cannot load its platform plugin: it logs a fatal message and aborts the process.
        messages.append(message)
        if message_type == QtMsgType.QtFatalMsg:
            _exit_with_platform_error(messages)

    qInstallMessageHandler(handle_qt_message)
    application = QApplication(["tunewell"])
    qInstallMessageHandler(None)
    application.setApplicationName("Tunewell")
    return application


def _remove_pyside_import_hook() -> None:
    """PySide reads the source of every imported module to support `from __feature__ import`, which is unused here."""
    vars(builtins)["__import__"] = getattr(builtins, "__orig_import__", builtins.__import__)


def _import_libraries_partially() -> None:
    """Import two libraries, and defer their imports of what the window never uses, such as click, dateutil and ssl."""
    previous_mode, previous_filter = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(lambda importer, name, _: name in _LAZY_IMPORTS_BY_IMPORTER.get(importer or "", ()))
    sys.set_lazy_imports("all")
    try:
        importlib.import_module("lucide")
        importlib.import_module("sqlite_utils")
    finally:
        sys.set_lazy_imports(previous_mode)
        sys.set_lazy_imports_filter(previous_filter)


def _exit_with_platform_error(qt_messages: list[str]) -> None:
    # Qt reports the cause only as text.
    if any("connect to display" in message for message in qt_messages):
        cause = "The display does not answer. Start Tunewell from a desktop."
    else:
        cause = f"A system library is missing. {_INSTALL_HINT}."
    print(f"The window could not open. {cause} {_COMMAND_LINE_HINT}", file=sys.stderr, flush=True)
    os._exit(1)
