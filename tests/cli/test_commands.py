import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from tests.cli.conftest import CONSENT
from tests.fake_model import MODEL, generate_tickets
from tests.random_qwen3 import write_random_qwen3
from tunewell.cli.app import app
from tunewell.llm.installer import ModelInstaller

REFERENCE_PATH = Path(__file__).parents[2] / "docs" / "commands.md"


def test_examples_shows_loaded_and_skipped_rows(cli):
    Path("gaps.csv").write_text("text,team\nmy invoice is wrong,None\nmy parcel is late,\n")
    result = cli.run_json("examples gaps.csv")
    assert result["examples"] == [{"input": "my invoice is wrong", "expected": "None"}]
    (skipped_row,) = result["skipped"]
    assert skipped_row["row"] == 3
    assert skipped_row["why"]


def test_models_are_installed_added_listed_and_removed(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(ModelInstaller, "validate_model_file", lambda *_: None)
    write_random_qwen3(Path("own.gguf"))
    assert cli.run_json(f"model get {MODEL}") == {"name": MODEL, "path": str(tmp_path / "models" / f"{MODEL}.gguf")}
    assert cli.run_json("model add own.gguf --name own") == {"name": "own", "path": str(tmp_path / "own.gguf")}
    assert {MODEL, "own"} <= {model["name"] for model in cli.run_json("model list") if model["installed"]}

    cli.run_json("model remove own")
    assert "own" not in cli.run_json("status")["models"]
    assert Path("own.gguf").exists()


def test_hazard_check_exits_with_0_whether_or_not_it_is_safe(cli):
    command_line = "safety verify llm_call external_api"
    decision = cli.run_json(command_line)
    assert (decision["is_safe"], decision["bound_value"], decision["details"]["margin"]) == (True, 0.13, 0.07)
    assert cli.run_json(f"{command_line} --epsilon 0.13")["is_safe"]
    assert not cli.run_json(f"{command_line} --epsilon 0")["is_safe"]
    assert cli.run_json(f"{command_line} --strategy worst_case")["bound_value"] == 0.08


def test_status_shows_the_safety_settings_and_the_data_directory(cli, workspace, data_directory):
    status = cli.run_json("status")
    assert status["priors"]["code_execute"] == 0.1
    assert status["epsilon"] == 0.2
    assert status["modes"]["run_code"] == "enforcing"
    assert status["signature"] == workspace.authorizer.policy.signature
    assert status["data_folder"] == str(data_directory)


def test_backup_is_written(cli):
    assert Path(cli.run_json("backup copy.db")["path"]).is_file()


def test_request_is_listed_and_resolved_once(cli, workspace, create_workflow, job):
    create_workflow("T")
    workspace.tuning.run_round("T", job, 1)
    for verb, active_version in [("reject", 0), ("approve", 1)]:
        request = workspace.versions.request_activation("T", job)
        (listed_request,) = cli.run_json("approvals list")
        assert (listed_request["id"], listed_request["summary"]) == (request.id, request.summary)

        cli.run_json(f"approvals {verb} {request.id} {CONSENT}")

        assert cli.run_json(f"approvals approve {request.id} {CONSENT}", 1)["code"] == "request_already_resolved"
        assert cli.run_json("approvals list") == []
        assert workspace.workflow_service.get_workflow("T").active_version == active_version


def test_modified_audit_log_exits_with_1(cli, workspace, create_workflow):
    create_workflow()
    workspace.database.connection.executescript("DROP TRIGGER ledger_is_not_edited; UPDATE ledger SET by = 'Ben';")
    assert cli.run_json("history verify", 1)["code"] == "audit_entry_modified"


@pytest.mark.parametrize(
    ("command_line", "code", "named_value"),
    [
        ("examples none.csv", "file_not_found", "none.csv"),
        ("model get nothing", "unknown_model", "nothing"),
        ("model add note.txt --name own", "model_file_not_gguf", "note.txt"),
        ("workflow show Tikets", "workflow_not_found", "Tickets"),
        ("workflow create Tickets --task Sort --examples few.csv", "workflow_name_taken", "Tickets"),
        ("workflow create T --task Sort --examples few.csv --kind numbr", "unknown_name", "number"),
        ("workflow tune Tickets --minutes 0", "minutes_out_of_range", "minutes"),
        ("workflow tune Tickets --minutes nan", "minutes_out_of_range", "minutes"),
        ("workflow run Tickets few.csv --out few.csv", "output_is_source", "few.csv"),
        ("workflow run Tickets few.csv --out missing/out.csv", "output_directory_not_found", "missing"),
        ("workflow import note.txt", "invalid_json", "note.txt"),
        ("workflow import none.json", "os_error", "none.json"),
        (f"workflow rollback Tickets --to 7 {CONSENT}", "version_not_found", "7"),
        ("goal run few.csv", "invalid_json", "few.csv"),
        ("goal resume nothing", "goal_run_not_found", "nothing"),
        (f"approvals approve nothing {CONSENT}", "request_not_found", "nothing"),
        ("safety verify llm", "unknown_name", "llm_call"),
        ("safety verify llm_call --epsilon nan", "invalid_value", "epsilon"),
        ("safety verify llm_call --strategy best", "invalid_value", "union_bound"),
        ("backup missing/copy.db", "file_save_failed", "copy.db"),
    ],
)
def test_error_has_a_code_and_names_the_cause(cli, create_workflow, command_line, code, named_value):
    create_workflow(examples=generate_tickets(6))
    result = cli.run_json(command_line, 1)
    assert result["code"] == code
    assert named_value in result["error"]
    assert cli.stderr.splitlines()[-1] == result["error"]


def test_failure_is_logged_with_its_code_and_without_its_message(cli, data_directory):
    cli.run_json("workflow show Confidential", 1)
    log_text = (data_directory / "tunewell.log").read_text(encoding="utf-8")
    assert "workflow_not_found" in log_text
    assert "Confidential" not in log_text


@pytest.mark.parametrize(
    "command_line",
    ["dance", "workflow run T", "workflow tune T --minutes soon", "workflow confirm T", "workflow confirm T --yes"],
)
def test_usage_error_exits_with_2(cli, create_workflow, command_line):
    create_workflow("T", examples=generate_tickets(6))
    assert cli.run_text(f"{command_line} --json", 2) == ""


def test_help_imports_nothing_below_the_command_line():
    program = (
        "import atexit, sys\n"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
        "from tunewell.cli import main\n"
        "main(['workflow', 'create', '--help'])"
    )
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    module_names = process.stderr.split()
    assert {name.split(".")[1] for name in module_names if name.startswith("tunewell.")} == {"cli"}


def collect_options(command, path=()):
    """Map the name of each leaf command to its long options."""
    if not hasattr(command, "commands"):
        options = {option for parameter in command.params for option in parameter.opts if option.startswith("--")}
        return {" ".join(path): options}
    options_by_command = {}
    for name, subcommand in command.commands.items():
        options_by_command |= collect_options(subcommand, (*path, name))
    return options_by_command


def test_reference_lists_every_command_with_its_options():
    rows = re.findall(r"^\| `([a-z]+(?: [a-z]+)?)([^`]*)`", REFERENCE_PATH.read_text("utf-8"), re.MULTILINE)
    documented_options = {name: set(re.findall(r"--[a-z-]+", usage)) for name, usage in rows}
    assert documented_options == collect_options(get_command(app))
