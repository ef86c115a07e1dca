"""The action that writes a file, and the protection of any file that an action overwrites."""

import difflib
import hashlib
import shutil
from pathlib import Path

from pydantic import Field

from tunewell.core.errors import FileAccessError
from tunewell.core.files import check_replaceable, generate_backup_path, write_atomically
from tunewell.core.formatting import format_count, format_file_size
from tunewell.goals.actions.base import Action, ActionContext, Preview, Result, given
from tunewell.safety.approvals import Evidence

SHORT_DIGEST_LENGTH = 16
"""The number of hexadecimal digits of a digest that an approval request shows."""

_MAX_DIFF_BYTES = 1_000_000
_MAX_EXACT_SIZE_BYTES = 1_000_000
"""The size of a larger file is shown rounded."""


class WriteFile(Action):
    """Writes `text` to `path`. An existing file is backed up first."""

    name = "write_file"
    title = "Write a file"
    operation = "change_files"
    metrics = ()
    input_field = "text"
    path: str = given("File", "new-file")
    text: str = Field(title="Text", json_schema_extra={"pick": "text"})

    def preview(self, context: ActionContext) -> Preview:
        path = context.path(self.path)
        return Preview(summary=f"Write {path}.", evidence=(*describe_destination(path), self._describe_change(path)))

    def perform(self, context: ActionContext) -> Result:
        path = context.path(self.path)
        backup_note = create_backup_copy(path)
        write_atomically(path, self.text.encode())
        return Result(text=str(path), note=backup_note)

    def _describe_change(self, path: Path) -> Evidence:
        """Return a diff against the existing file, or the whole text if there is none or either is too large."""
        if not path.exists() or max(path.stat().st_size, len(self.text)) > _MAX_DIFF_BYTES:
            return Evidence(title="The new text", text=self.text, exact=True)
        old_lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
        diff_lines = difflib.unified_diff(old_lines, self.text.splitlines(), "now", "after", lineterm="")
        return Evidence(title="The difference", text="\n".join(diff_lines) or "No line changes.", exact=True)


def describe_destination(path: Path) -> list[Evidence]:
    """Return evidence that binds an approval to the current content of `path`. Raises if it may not be written."""
    check_replaceable(path)
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise FileAccessError(
            f"{path} cannot be written: its folder is missing, or it is not a file.",
            code="step_destination_invalid",
            path=path,
        )
    if not path.exists():
        return [Evidence(title="The file", text="It does not exist yet.")]
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()[:SHORT_DIGEST_LENGTH]
    byte_count = path.stat().st_size
    size = format_file_size(byte_count) if byte_count > _MAX_EXACT_SIZE_BYTES else format_count(byte_count, "byte")
    return [
        Evidence(title="The file", text=f"It exists ({size}). A copy will be kept beside it."),
        Evidence(title="Checksum", text=f"The file as it is now: {checksum}"),
    ]


def create_backup_copy(path: Path) -> str:
    """Copy `path` to a timestamped name beside it. Return a note that names the copy, or "" if there is no file."""
    if not path.exists():
        return ""
    backup_path = generate_backup_path(path)
    try:
        shutil.copy2(path, backup_path)
    except OSError:
        backup_path.unlink(missing_ok=True)  # A partial copy could be mistaken for the original.
        raise
    return f"What it replaced is kept as {backup_path.name}."
