"""Opening the workspace, with a dialog that offers recovery if its database is corrupt."""

from enum import IntEnum
from functools import partial

from tunewell.application.backup import get_default_database_path, replace_corrupt_database
from tunewell.application.workspace import Workspace
from tunewell.core.errors import TunewellError
from tunewell.gui.error_messages import format_user_message
from tunewell.gui.text import translate_text
from tunewell.gui.theme import apply_style_sheet, apply_theme
from tunewell.gui.widgets.controls import create_button, create_label
from tunewell.gui.widgets.dialogs import Dialog
from tunewell.gui.widgets.file_dialogs import BACKUP_FILE_TYPES, select_input_file
from tunewell.storage import DatabaseCorruptError


class _RecoveryChoice(IntEnum):
    """The result codes of the dialog. Qt uses 0 for a rejected dialog and 1 for an accepted one."""

    QUIT = 0
    RESTORE_BACKUP = 2
    START_EMPTY = 3


def open_workspace() -> Workspace | None:
    """Open the default workspace. Return None if that fails and the user quits."""
    while True:
        try:
            return Workspace()
        except DatabaseCorruptError:
            if not _recover_database():
                return None
        except TunewellError as error:
            _ask_recovery_choice(format_user_message(error), can_recover=False)
            return None


def _recover_database() -> bool:
    """Ask until the corrupt database has been replaced or the user quits. Return whether it was replaced."""
    database_path = get_default_database_path()
    message = translate_text(
        "The data file {path} is damaged. Whichever you choose, it is kept beside the new one."
    ).format(path=database_path)
    while True:
        choice = _ask_recovery_choice(message, can_recover=True)
        if choice is _RecoveryChoice.QUIT:
            return False
        backup_path = None
        if choice is _RecoveryChoice.RESTORE_BACKUP:
            backup_path = select_input_file(None, translate_text("Choose a backup"), BACKUP_FILE_TYPES)
            if backup_path is None:
                continue
        try:
            replace_corrupt_database(backup_path)
        except TunewellError as error:
            message = format_user_message(error)
        else:
            return True


def _ask_recovery_choice(message: str, *, can_recover: bool) -> _RecoveryChoice:
    """Block until the user chooses. The main window and its event loop do not exist yet."""
    apply_theme("system")
    dialog = Dialog(
        None, translate_text("Tunewell cannot open its data"), create_label(message), close_text=translate_text("Quit")
    )
    apply_style_sheet(dialog)
    if can_recover:
        choices = {
            translate_text("Restore a backup…"): _RecoveryChoice.RESTORE_BACKUP,
            translate_text("Start afresh"): _RecoveryChoice.START_EMPTY,
        }
        for title, choice in choices.items():
            dialog.button_row.addWidget(create_button(title, partial(dialog.done, choice)))
    return _RecoveryChoice(dialog.exec())
