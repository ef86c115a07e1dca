"""Native dialogs for selecting files and directories. Each returns None if the user cancels."""

from collections.abc import Collection, Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from tunewell.gui.text import translate_text

TABLE_FILE_TYPES = {".xlsx": "Excel workbook", ".csv": "CSV"}
BACKUP_FILE_TYPES = {".db": "Tunewell backup"}

# The working directory of an application started from a desktop menu means nothing to the user.
_last_directory = Path.home()


def select_input_file(parent: QWidget | None, title: str, suffixes: Collection[str] = ()) -> Path | None:
    """Ask for an existing file, starting in the directory of the last file that was selected."""
    global _last_directory
    file_name, _ = QFileDialog.getOpenFileName(parent, title, str(_last_directory), _build_name_filter(suffixes))
    if not file_name:
        return None
    path = Path(file_name)
    _last_directory = path.parent
    return path


def select_directory(parent: QWidget, title: str) -> Path | None:
    directory_name = QFileDialog.getExistingDirectory(parent, title)
    return Path(directory_name) if directory_name else None


def select_output_file(
    parent: QWidget, title: str, default_path: Path | str, file_types: Mapping[str, str]
) -> Path | None:
    """Ask for a path to write to.

    A relative `default_path` is resolved against the home directory. `file_types` maps each suffix to its display
    name. A file name without one of those suffixes gets the suffix of the selected file type.
    """
    suffix_by_filter = {f"{name} (*{suffix})": suffix for suffix, name in file_types.items()}
    file_name, selected_filter = QFileDialog.getSaveFileName(
        parent, title, str(Path.home() / default_path), ";;".join(suffix_by_filter)
    )
    if not file_name:
        return None
    path = Path(file_name)
    if not file_types or path.suffix.lower() in file_types:
        return path
    default_suffix = next(iter(file_types))
    return _find_unused_path(path, suffix_by_filter.get(selected_filter, default_suffix))


def _build_name_filter(suffixes: Collection[str]) -> str:
    if not suffixes:
        return ""
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    return f"{translate_text('Files')} ({patterns});;{translate_text('All files')} (*)"


def _find_unused_path(path: Path, suffix: str) -> Path:
    """Append `suffix`, with a number if that file exists: the dialog confirmed overwriting only `path` itself."""
    candidate = path.with_name(f"{path.name}{suffix}")
    number = 1
    while candidate.exists():
        number += 1
        candidate = path.with_name(f"{path.name} {number}{suffix}")
    return candidate
