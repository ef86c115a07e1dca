"""The menu bar, which also holds the window's keyboard shortcuts."""

from functools import partial
from pathlib import Path
lazy from importlib.metadata import version

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMenu, QMenuBar

from tunewell.gui.context import AppContext
from tunewell.gui.edit_menu import EditMenu
from tunewell.gui.sidebar import get_page_texts
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import Handler, add_menu_action, escape_mnemonics
lazy from tunewell.gui.glossary import show_glossary
lazy from tunewell.gui.widgets.dialogs import show_message
lazy from tunewell.gui.workflows.management import import_workflow


def add_menus(menu_bar: QMenuBar, context: AppContext, on_open_file: Handler) -> None:
    _add_file_menu(menu_bar, context, on_open_file)
    menu_bar.addMenu(EditMenu(context))
    navigation_menu = menu_bar.addMenu(translate_text("&Go"))
    for number, (title, text) in enumerate(get_page_texts().items(), start=1):
        add_menu_action(navigation_menu, text, partial(context.page_requested.emit, title)).setShortcut(
            f"Ctrl+{number}"
        )
    _add_help_menu(menu_bar, context)


def _add_file_menu(menu_bar: QMenuBar, context: AppContext, on_open_file: Handler) -> None:
    menu = menu_bar.addMenu(translate_text("&File"))
    open_creation = partial(context.creation_requested.emit, None)
    add_menu_action(menu, translate_text("&New workflow…"), open_creation).setShortcut("Ctrl+N")
    add_menu_action(menu, translate_text("&Open a sheet…"), on_open_file).setShortcut("Ctrl+O")
    recent_menu = menu.addMenu(translate_text("&Recent files"))
    recent_menu.aboutToShow.connect(partial(_populate_recent_menu, recent_menu, context))
    add_menu_action(menu, translate_text("&Import a workflow…"), lambda: import_workflow(context))
    menu.addSeparator()
    add_menu_action(menu, translate_text("&Quit"), context.window.close).setShortcut("Ctrl+Q")


def _populate_recent_menu(menu: QMenu, context: AppContext) -> None:
    """Add a submenu for each recent file that still exists, with what can be done with it."""
    for submenu in menu.findChildren(QMenu):
        submenu.deleteLater()
    menu.clear()
    paths = [path for name in context.workspace.preferences.get_value().recent_files if (path := Path(name)).is_file()]
    summaries = context.workspace.workflow_service.list_summaries()
    for path in paths:
        submenu = menu.addMenu(escape_mnemonics(f"{path.name}  ({path.parent.name})"))
        for summary in summaries:
            text = escape_mnemonics(translate_text("Answer it with “{name}”").format(name=summary.name))
            add_menu_action(submenu, text, partial(context.prediction_requested.emit, summary.id, path))
        open_creation = partial(context.creation_requested.emit, path)
        add_menu_action(submenu, translate_text("Start a new workflow from it"), open_creation)
        add_menu_action(submenu, translate_text("Open the file"), partial(_open_path, path))
    if paths:
        menu.addSeparator()
        clear_list = partial(context.workspace.system.update_preferences, recent_files=())
        add_menu_action(menu, translate_text("Clear this list"), clear_list)
    else:
        menu.addAction(translate_text("No recent files")).setEnabled(False)


def _add_help_menu(menu_bar: QMenuBar, context: AppContext) -> None:
    menu = menu_bar.addMenu(translate_text("&Help"))
    open_log_directory = partial(_open_path, context.workspace.data_directory)
    glossary_text = translate_text("What the &figures mean")
    add_menu_action(menu, glossary_text, lambda: show_glossary(context.window)).setShortcut("F1")
    add_menu_action(menu, translate_text("Open the folder with the &log"), open_log_directory)
    add_menu_action(menu, translate_text("&About Tunewell"), partial(_show_about_dialog, context))


def _open_path(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def _show_about_dialog(context: AppContext) -> None:
    text = translate_text("It finds, proves and applies better ways to run a language model on your own computer.")
    show_message(context.window, f"Tunewell {version('tunewell')}", text)
