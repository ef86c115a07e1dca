"""The action, the predicate and the component of docs/extensions.md, installed as a package for each test."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

from tests.goals.steps import build_control, build_step
from tests.gui.conftest import driver, open_window  # noqa: F401
from tests.safety.fake_approver import FakeApprover
from tunewell.datasets.example import Example
from tunewell.goals.actions import ACTIONS
from tunewell.goals.definition import Goal
from tunewell.safety.predicates import PREDICATES
from tunewell.workflows.components import COMPONENTS

DOCUMENT = (Path(__file__).parents[2] / "docs" / "extensions.md").read_text(encoding="utf-8")
MODULE_NAME = "tunewell_diary"


def get_first_code_block(language):
    return re.search(rf"```{language}\n(.*?)```", DOCUMENT, re.DOTALL)[1]


def format_entry_points():
    """Convert the example's pyproject.toml to the content of entry_points.txt."""
    lines = []
    for group, entry_points in tomllib.loads(get_first_code_block("toml"))["project"]["entry-points"].items():
        lines.append(f"[{group}]")
        lines += [f"{name} = {target}" for name, target in entry_points.items()]
    return "\n".join(lines)


def reload_registries():
    for registry in (ACTIONS, PREDICATES, COMPONENTS):
        registry.reload_extensions()


@pytest.fixture(autouse=True)
def installed_extension(tmp_path, monkeypatch):
    site_directory = tmp_path / "site"
    metadata_directory = site_directory / f"{MODULE_NAME}-1.0.dist-info"
    metadata_directory.mkdir(parents=True)
    (metadata_directory / "METADATA").write_text("Metadata-Version: 2.1\nName: tunewell-diary\nVersion: 1.0\n")
    (metadata_directory / "entry_points.txt").write_text(format_entry_points())
    (site_directory / f"{MODULE_NAME}.py").write_text(get_first_code_block("python"))
    monkeypatch.syspath_prepend(site_directory)
    reload_registries()
    yield
    reload_registries()
    sys.modules.pop(MODULE_NAME, None)


@pytest.fixture
def run_diary_goal(workspace, tmp_path):
    """A function that executes a goal with the example's action. Every request is approved."""

    def run_diary_goal(**controls):
        step = build_step("add_line", path="diary.txt", line="It rained.")
        goal = Goal.model_validate({"goal": "Keep a diary", "subtasks": [step], **controls})
        job = FakeApprover(workspace).job
        return workspace.goals.execute_run(workspace.goals.prepare_run(goal, tmp_path, job).id, job)

    return run_diary_goal


def test_action_and_predicate_appear_in_goal_editor_and_action_needs_approval(driver, tmp_path):  # noqa: F811
    diary_path = tmp_path / "diary.txt"
    driver.window.show_page("Goals")
    driver.click_button("Build a goal")
    driver.set_text("The goal", "Keep a diary")
    driver.trigger_menu_entry("Add a step", "Add a line to a diary")
    driver.set_text("Diary", str(diary_path))
    driver.set_text("Line", "It rained.")
    driver.trigger_menu_entry("Add a guardrail", "Stop unless: Every text is short")
    assert driver.find_field("Most characters").value() == 200
    driver.wait_for_text("Asks you first")

    driver.click_button("Run")
    driver.wait_for_text("Changing files needs a person's approval.")
    assert not diary_path.exists()

    driver.click_button("Approve")
    driver.wait_for_text("All its steps have run.")
    assert diary_path.read_text() == "It rained.\n"


@pytest.mark.parametrize(
    "guardrail",
    [
        build_control("forbidden_action", action="file_write"),
        build_control("path_within", folder="other"),
        build_control("text_short", most=9),
    ],
    ids=lambda guardrail: guardrail["predicate"],
)
def test_guardrail_halts_action_before_approval_request(run_diary_goal, workspace, tmp_path, guardrail):
    assert run_diary_goal(guardrails=[guardrail]).status == "halted"
    assert not workspace.approval_queue.list_resolved()
    assert not (tmp_path / "diary.txt").exists()


def test_guarded_function_is_refused_over_epsilon_despite_approval(run_diary_goal, workspace, tmp_path):
    workspace.authorizer.update_policy("Ada", epsilon=0)
    assert "append was not run" in run_diary_goal().message
    assert not (tmp_path / "diary.txt").exists()


def test_component_is_offered_to_new_workflow_and_changes_predictions(workspace, create_workflow, model, job):
    examples = [Example(input=f"Say word {number}", expected=f"word{number}") for number in range(20)]
    record = create_workflow(examples=examples)
    assert "no-full-stop" in record.draft.task.optional_steps

    model.script = lambda request: "word1."
    config = record.draft.build_baseline_config().add_steps(COMPONENTS["no-full-stop"]())
    (prediction,) = workspace.pipeline_factory.get_pipeline(record).predict_batch(config, ["Say word 1"], job)
    assert prediction.text == "word1"
    last_step_key, _ = prediction.trace[-1]
    assert last_step_key == "no-full-stop"
