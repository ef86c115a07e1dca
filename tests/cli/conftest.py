import json
from pathlib import Path

import pytest

from tests.fake_model import generate_tickets
from tests.table_files import write_examples
from tunewell.cli import main

CONSENT = "--by Ana --yes"


class CommandRunner:
    """Runs command lines in this process, and asserts their exit status. `stderr` is that of the latest one."""

    def __init__(self, capsys):
        self._capsys = capsys
        self.stderr = ""

    def run_text(self, command_line, exit_status=0):
        with pytest.raises(SystemExit) as exit_info:
            main(command_line.split())
        stdout, self.stderr = self._capsys.readouterr()
        assert exit_info.value.code == exit_status, self.stderr
        return stdout

    def run_json(self, command_line, exit_status=0):
        return json.loads(self.run_text(f"{command_line} --json", exit_status))


@pytest.fixture
def cli(workspace, capsys, tmp_path, monkeypatch):
    """A `CommandRunner` whose working directory has three tables of examples and a text file."""
    monkeypatch.chdir(tmp_path)
    write_examples(Path("past.csv"), generate_tickets(90))
    write_examples(Path("held.csv"), generate_tickets(45, seed=1))
    write_examples(Path("few.csv"), generate_tickets(6))
    Path("note.txt").write_text("A note.")
    return CommandRunner(capsys)
