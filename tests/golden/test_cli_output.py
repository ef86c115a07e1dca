"""The names of commands and flags, and the JSON that each command prints."""

import csv
import json
from pathlib import Path

import pytest
from typer.main import get_command

from tests.fake_model import ENCODER, MODEL, generate_tickets
from tests.golden.snapshots import assert_matches_snapshot, mask_document
from tunewell.cli import main
from tunewell.cli.app import app

CONSENT = "--by Ana --yes"
GOAL = {"goal": "Read a note", "subtasks": [{"id": "read", "action": "read_file", "params": {"path": "note.txt"}}]}
COMMAND_LINES = [
    "examples few.csv",
    f"workflow create T --task Sort --examples past.csv --held-out held.csv --model {MODEL}",
    "workflow tune T",
    f"workflow confirm T {CONSENT}",
    "workflow tune T --minutes 1",
    "approvals list",
    f"workflow approve T {CONSENT}",
    "workflow aim T --right 90 --mark Billing",
    "workflow run T few.csv --out out.csv",
    "workflow show T",
    f"workflow rollback T {CONSENT}",
    "workflow report T --out report.html",
    "workflow export T --out export.json",
    "workflow import export.json --name U",
    "workflow change T --task Route --add few.csv",
    "workflow list",
    f"workflow delete U {CONSENT}",
    "workflow show Missing",
    f"workflow create Small --task Sort --examples few.csv --model {MODEL}",
    f"workflow confirm Small {CONSENT}",
    "workflow tune Small",
    "goal run goal.json",
    "safety verify llm_call external_api",
    "history list --limit 1",
    f"model get {ENCODER}",
    "status",
    "backup backup.db",
    "restore backup.db",
]


def describe_commands(command, name):
    """Return the flags and positional arguments of `command` and of all its subcommands."""
    parameters = []
    for parameter in command.params:
        is_option = parameter.param_type_name == "option"
        label = "/".join([*parameter.opts, *parameter.secondary_opts]) if is_option else parameter.metavar
        parameters.append(f"{label} (required)" if parameter.required else label)
    commands = {name: parameters}
    for subcommand_name, subcommand in getattr(command, "commands", {}).items():
        commands |= describe_commands(subcommand, f"{name} {subcommand_name}")
    return commands


@pytest.fixture
def run_command(model, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tables = {
        "past.csv": generate_tickets(90),
        "held.csv": generate_tickets(45, seed=1),
        "few.csv": generate_tickets(6, seed=2),
    }
    for file_name, examples in tables.items():
        with Path(file_name).open("w", newline="") as file:
            csv.writer(file).writerows([["text", "team"], *([row.input, row.expected] for row in examples)])
    Path("note.txt").write_text("A note.")
    Path("goal.json").write_text(json.dumps(GOAL))

    def run_command(command_line):
        with pytest.raises(SystemExit) as exit_info:
            main([*command_line.split(), "--json"])
        return {"exit_status": exit_info.value.code, "output": json.loads(capsys.readouterr().out)}

    return run_command


def test_command_and_flag_names():
    assert_matches_snapshot("cli_commands", describe_commands(get_command(app), "tunewell"))


def test_json_output(run_command):
    outputs = {command_line: run_command(command_line) for command_line in COMMAND_LINES}
    # These depend on the model catalog, or on the number of audit log entries.
    outputs["model list"] = sorted(run_command("model list")["output"][0])
    outputs["history verify"] = sorted(run_command("history verify")["output"])
    outputs["history list --limit 1"]["output"][0]["id"] = "<number>"
    outputs["status"]["output"]["models"] = "<models>"
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    confidence_index = header.index("confidence")
    for row in rows:
        row[confidence_index] = float(row[confidence_index])
    outputs["out.csv"] = {"header": header, "rows": rows}
    assert_matches_snapshot("cli_output", mask_document(outputs))
