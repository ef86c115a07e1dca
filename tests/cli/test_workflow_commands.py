import sys
from pathlib import Path

import pytest
import typer

from tests.catalogs import COLUMNS, PRODUCTS, generate_lines, write_lines, write_rows
from tests.cli.conftest import CONSENT
from tests.fake_model import LARGER_MODEL, MODEL, generate_tickets
from tunewell.formats.tables.reader import read_table
from tunewell.llm.catalog import load_catalog
from tunewell.llm.installer import ModelUnavailableError
from tunewell.llm.model_manager import ModelManager


@pytest.fixture
def simulate_terminal(monkeypatch):
    """A function that makes standard input a terminal, at which Ana agrees or declines."""

    def simulate_terminal(*, agrees):
        monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
        monkeypatch.setattr(typer, "prompt", lambda *_, **__: "Ana")
        monkeypatch.setattr(typer, "confirm", lambda *_, **__: agrees)

    return simulate_terminal


def test_workflow_is_created_tuned_approved_run_and_rolled_back(cli):
    created = cli.run_json(f"workflow create T --task Sort --examples past.csv --held-out held.csv --model {MODEL}")
    assert (created["practice"], created["held_out"]) == (90, 45)
    assert cli.run_json("workflow tune T", 1)["code"] == "workflow_not_confirmed"
    cli.run_json(f"workflow confirm T {CONSENT}")
    assert "Task: Sort" in cli.stderr
    assert cli.run_json(f"workflow approve T {CONSENT}", 1)["code"] == "recommendation_not_found"

    round_result = cli.run_json("workflow tune T --minutes 1")
    counts = {"held_out": 45, "baseline_right": 0, "candidate_right": 45, "wins": 45, "losses": 0}
    assert round_result.items() >= {"outcome": "recommend", "recovery": None, **counts}.items()
    assert round_result["p_value"] < 0.001
    assert cli.run_json("workflow show T")["active_version"] == 0

    cli.run_json(f"workflow approve T {CONSENT}")
    assert cli.run_json("workflow aim T --right 90")["expected"]["share"] == 1
    cli.run_json("workflow run T few.csv --out out.csv")
    saved_table = read_table(Path("out.csv"))
    assert saved_table.columns == ["text", "team", "answer", "confidence", "status", "reason"]
    expected_rows = [[example.input, example.expected, example.expected] for example in generate_tickets(6)]
    assert [row[:3] for row in saved_table.rows] == expected_rows

    assert cli.run_json(f"workflow rollback T {CONSENT}")["active_version"] == 0
    cli.run_json(f"workflow rollback T --to 1 {CONSENT}")
    details = cli.run_json("workflow show T")
    assert (details["active_version"], details["confirmed"]) == (1, True)
    assert (len(details["versions"]), len(details["rounds"])) == (2, 1)
    assert "Version 1 (active)" in cli.run_text("workflow show T")
    assert cli.run_json("history verify")["intact"]


def test_refused_round_is_a_result_with_a_recovery_plan(cli):
    cli.run_json("workflow create T --task Sort --examples few.csv")
    cli.run_json(f"workflow confirm T {CONSENT}")
    round_result = cli.run_json("workflow tune T")
    assert round_result["outcome"] == "refuse"
    assert round_result["recovery"]["next"]
    assert {round_result[key] for key in ("held_out", "baseline_right", "candidate_right", "wins", "losses")} == {None}


def test_workflow_is_changed_exported_imported_and_deleted(cli, create_workflow):
    create_workflow("T")
    assert cli.run_json("workflow change T --task Route --add few.csv")["confirmed"] is False
    cli.run_json("workflow export T --out t.json")
    cli.run_json("workflow import t.json --name U")
    cli.run_json(f"workflow delete T {CONSENT}")

    assert cli.run_json("workflow list") == [{"name": "U", "active_version": None, "confirmed": False}]
    report_path = Path(cli.run_json("workflow report U --out u.html")["path"])
    assert "Task</th><td>Route" in report_path.read_text("utf-8")
    assert [entry["by"] for entry in cli.run_json("history list Deleted “T”")] == ["Ana"]


def test_high_stakes_prompt_blocks_a_run_until_it_is_accepted(cli, create_workflow, monkeypatch):
    create_workflow("T", task_prompt="Which accounts do we delete?")
    monkeypatch.setenv("HITL_TIMEOUT_SEC", "0.01")
    assert cli.run_json("workflow run T few.csv --out out.csv", 1)["code"] == "approval_timed_out"
    assert not Path("out.csv").exists()

    cli.run_json(f"workflow confirm T {CONSENT} --accept-risky")
    assert cli.run_json("workflow run T few.csv --out out.csv")["rows"] == 6


def test_run_counts_answers_and_reports_the_copy_of_a_replaced_file(cli, tuned_workflow, tmp_path):
    Path("inbox.csv").write_text("text\ninvoice charge receipt\nprice invoice statement\nparcel courier postman\n")
    Path("out.csv").write_text("my notes")

    result = cli.run_json("workflow run Tickets inbox.csv --out out.csv")

    (copy_path,) = tmp_path.glob("out.before-*.csv")
    assert copy_path.read_text() == "my notes"
    assert str(copy_path) in cli.stderr
    assert result["counts"] == {"Billing": 2, "Delivery": 1}
    assert result["notice"] == ""


def test_marked_labels_are_set_exported_and_cleared(cli, tuned_workflow, workspace):
    result = cli.run_json("workflow aim Tickets --mark billing --right 80")
    assert (result["target"], result["marked_labels"]) == (0.8, ["Billing"])

    cli.run_json("workflow export Tickets --out export.json")
    assert workspace.workflows.import_workflow(Path("export.json")).review_policy.marked_labels == ("Billing",)

    assert cli.run_json("workflow aim Tickets")["marked_labels"] == ["Billing"]
    result = cli.run_json("workflow aim Tickets --unmark")
    assert (result["target"], result["marked_labels"]) == (0.8, [])


@pytest.mark.parametrize(("agrees", "exit_status"), [(True, 0), (False, 1)])
def test_confirmation_is_prompted_at_a_terminal(cli, workspace, simulate_terminal, agrees, exit_status):
    cli.run_json("workflow create T --task Sort --examples few.csv")
    simulate_terminal(agrees=agrees)
    cli.run_json("workflow confirm T", exit_status)
    assert workspace.workflow_service.get_workflow("T").is_confirmed == agrees


def test_fallback_model_is_offered_only_at_a_terminal(cli, workspace, create_workflow, simulate_terminal, monkeypatch):
    ensure_installed = ModelManager.ensure_installed

    def fail_larger_download(model_manager, name, job):
        if name == LARGER_MODEL:
            raise ModelUnavailableError(load_catalog()[name], "The download failed.")
        return ensure_installed(model_manager, name, job)

    create_workflow("T", models=(LARGER_MODEL,), examples=generate_tickets(6))
    monkeypatch.setattr(ModelManager, "ensure_installed", fail_larger_download)
    assert MODEL in cli.run_json("workflow tune T", 1)["error"]

    simulate_terminal(agrees=True)
    assert cli.run_json("workflow tune T")["state"] == "finished"
    record = workspace.workflow_service.get_workflow("T")
    assert record.confirmed.task.models == (MODEL,)
    assert record.confirmed_by == "Ana"


def test_catalog_is_given_at_creation_and_replaced_by_learn(cli, tmp_path):
    write_lines(tmp_path / "lines.csv", generate_lines(12))
    write_rows(tmp_path / "products.csv", COLUMNS, PRODUCTS)
    result = cli.run_json("workflow create Lines --task Match --examples lines.csv --catalogue products.csv")
    assert (result["kind"], result["practice"]) == ("match", 12)
    write_rows(tmp_path / "products.csv", COLUMNS, [*PRODUCTS, ("P900", "Oak desk", "Bo")])
    assert "201 entries: 1 new" in cli.run_text("workflow learn Lines --catalogue products.csv --by Ana --yes")
