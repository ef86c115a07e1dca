import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QLineEdit

from tests.goals.steps import ASK_STEP, READ_STEP, WRITE_STEP, build_control, build_step
from tunewell.goals.definition import Goal, read_goal
from tunewell.goals.planner import load_goal_templates

SORTER_GOAL = {
    "goal": "Train a sorter for my tickets and put it to use",
    "resource_bounds": {"max_execution_seconds": 7200, "max_tokens_per_hour": 200000},
    "guardrails": [{"predicate": "csf_hazard", "params": {"action": "code_execute", "max_prob": 0.1}}],
    "checkpoints": [{"name": "good", "predicate": "metric_above", "params": {"metric": "f1", "threshold": 0.85}}],
    "breakpoints": [{"active": True}],
}


@pytest.fixture
def open_goal(driver, workspace, tmp_path):
    def open_goal(*steps, **fields):
        workspace.goals.save_goal(Goal.model_validate({"goal": "A goal", "subtasks": steps, **fields}), tmp_path)
        driver.window.show_page("Goals")

    return open_goal


def build_sorter_goal(driver):
    driver.window.show_page("Goals")
    driver.click_button("Build a goal")
    driver.trigger_menu_entry("Ideas", "Train a sorter")
    driver.click_button("Limit the time")
    driver.select_option("Unit of time", "hours")
    driver.find_field("Most time").setValue(2)
    driver.click_button("Limit the tokens")
    driver.trigger_menu_entry("Add a guardrail", "Stop if it involves")
    driver.select_option("Kind of action", "running code")
    driver.trigger_menu_entry("Add a checkpoint", "Warn if a figure is under")
    driver.select_option("Figure", "the average score")
    driver.find_field("At least").setValue(85)
    driver.click_button("Note and name")
    driver.set_text("Name", "good")
    driver.click_button("Add a breakpoint")


def save_and_read_goal(driver, workspace):
    driver.click_button("Save")
    return workspace.goal_repository.list_goals()[-1].goal


def get_outline(steps):
    return [(step.id, get_outline(step.subtasks)) if step.subtasks else step.id for step in steps]


def test_goal_tunes_logs_its_checkpoint_and_activates_only_after_approval(driver, workspace, model):
    steps = [{"action": "tune_workflow", "wording": "Sort it."}, {"action": "activate_version", "wording": ""}]
    model.script = lambda request: json.dumps({"steps": steps}) if getattr(request, "json_schema", None) else "No idea."
    build_sorter_goal(driver)
    assert save_and_read_goal(driver, workspace) == Goal.model_validate(SORTER_GOAL)
    driver.save_screenshot("goal-controls")
    driver.click_button("Draft a plan")
    driver.wait_for_text("Step 1 still lacks: sheet of examples")
    driver.trigger_menu_entry("Choose: Sheet of examples", "Sample: Support messages")
    driver.save_screenshot("goal-plan")
    driver.click_button("Run")
    driver.wait_for_text("A person confirms each workflow")
    driver.save_screenshot("approval-workflow")
    driver.click_button("Approve")
    driver.wait_for_text("You set a breakpoint here.", timeout_seconds=60)
    assert workspace.workflow_service.get_workflow("Ticket sorter").active_version == 0
    driver.click_button("Approve")
    driver.wait_for_text("All its steps have run.")
    driver.wait_for_text("Checkpoint “good”")
    assert workspace.workflow_service.get_workflow("Ticket sorter").active_version == 1
    driver.save_screenshot("goal-run")


def test_goal_file_is_exported_unchanged_also_after_an_undone_edit(driver, tmp_path):
    goal = SORTER_GOAL | {
        "resource_bounds": {"max_execution_seconds": 90.123, "max_cost": 0},
        "checkpoints": [build_control("metric_between", metric="F1", low=0.123456, high=1)],
        "subtasks": [build_step("write_file", path="a.txt", text="a\r\n«b»\u00a0{{step:gone}}") | {"priority": 3}],
    }
    (tmp_path / "typed.json").write_text(json.dumps(goal))
    driver.window.show_page("Goals")
    driver.stub_file_dialog(tmp_path / "typed.json")
    driver.click_button("Import a goal file")
    driver.click_button("1. Write a file")
    driver.set_text("File", "b.txt")
    driver.window.context.undo_stack.undo()
    assert driver.find_field("File").text() == "a.txt"
    driver.stub_file_dialog(tmp_path / "exported.json")
    driver.trigger_menu_entry("More", "Export")
    assert read_goal(tmp_path / "exported.json") == Goal.model_validate(goal)


def test_templates_show_no_json_names(driver):
    driver.window.show_page("Goals")
    driver.save_screenshot("goals-empty")
    driver.click_button(load_goal_templates()[0].goal)
    for index, template in enumerate(load_goal_templates()):
        driver.trigger_menu_entry("New", template.goal)
        driver.find_field("The goal")
        text = driver.get_visible_text() + "".join(edit.text() for edit in driver.find_visible(QLineEdit))
        assert "{{" not in text
        assert "_" not in text
        driver.save_screenshot(f"goal-template-{index}")


def test_step_uses_an_earlier_result_and_its_file_is_opened(driver, workspace, tmp_path, monkeypatch):
    opened_paths = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened_paths.append(url.toLocalFile()) or True)
    output_path = tmp_path / "out.txt"
    output_path.write_text("old words")
    (tmp_path / "in.txt").write_text("the words")
    driver.window.show_page("Goals")
    driver.click_button("Build a goal")
    driver.set_text("The goal", "Copy a note")
    driver.trigger_menu_entry("Add a step", "Read a file")
    driver.set_text("File", str(tmp_path / "in.txt"))
    driver.trigger_menu_entry("Add a step", "Write a file")
    driver.set_text("File", str(output_path))
    for _ in range(2):
        driver.trigger_menu_entry("Choose: Text", "Result of step 1")
    driver.press_key("Text", Qt.Key.Key_Backspace)
    assert driver.find_field("Text").toPlainText() == "«Result of step 1. Read a file»"
    driver.save_screenshot("goal-reference")
    driver.click_button("Run")
    driver.wait_for_text("-old words\n+the words")
    driver.save_screenshot("approval-file")
    driver.set_text("Reason", "Not today")
    driver.click_button("Reject")
    driver.wait_for_text("Reason: Not today")
    assert output_path.read_text() == "old words"

    driver.click_button("Run again")
    driver.click_button("Approve")
    driver.click_button("Open the file")
    driver.save_screenshot("goal-run-file")
    assert opened_paths == [output_path.as_posix()]
    assert output_path.read_text() == "the words"
    assert len(workspace.goal_repository.list_runs(workspace.goal_repository.list_goals()[0])) == 2


def test_steps_are_moved_nested_and_restored_by_undo(driver, workspace, open_goal):
    open_goal(READ_STEP, build_step("ask_model", "ask", prompt="Shorten {{step:read}}"), WRITE_STEP)
    driver.click_button("Move step 1 down")
    driver.wait_for_text("Shorten «Result of step 2. Read a file»")
    driver.wait_for_text("The steps will run in this order: 2 → 1 → 3")
    driver.trigger_menu_entry("More for step 2", "Put inside the step above")
    assert get_outline(save_and_read_goal(driver, workspace).subtasks) == [("ask", ["read"]), "save"]
    driver.save_screenshot("goal-nested")
    driver.trigger_menu_entry("More for step 1.1", "Take out")
    assert get_outline(save_and_read_goal(driver, workspace).subtasks) == ["read", "ask", "save"]
    driver.trigger_menu_entry("More for step 1", "Remove")
    driver.wait_for_text("Step 1 uses the result of a step that was removed.")
    for _ in range(2):
        driver.window.context.undo_stack.undo()
    assert get_outline(save_and_read_goal(driver, workspace).subtasks) == [("ask", ["read"]), "save"]


def test_keyboard_reaches_a_new_step_and_typing_is_undone_at_once(driver, workspace, open_goal):
    open_goal(READ_STEP)
    driver.trigger_menu_entry("Add a step", "Read a file")
    driver.wait_until(driver.find_button("2. Read a file").hasFocus)
    for _ in range(3):
        driver.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
    driver.qtbot.keyClicks(QApplication.focusWidget(), "other.txt")
    assert save_and_read_goal(driver, workspace).subtasks[1].params == {"path": "other.txt"}
    driver.window.context.undo_stack.undo()
    assert save_and_read_goal(driver, workspace).subtasks[1].params == {}


def test_plan_over_the_budget_asks_first_and_shows_its_steps(driver, open_goal):
    code_step = build_step("run_code", code="{{step:ask}}")
    open_goal(ASK_STEP, build_step("call_web", url="https://example.invalid"), code_step, WRITE_STEP)
    driver.wait_for_text("it will ask before it starts")
    driver.click_button("Run")
    driver.wait_for_text("Python code: [Result of step 1]")
    assert "0.24" not in driver.get_visible_text()
    driver.save_screenshot("approval-plan")
    driver.click_button("Details")
    driver.wait_for_text("The modelled hazard is 0.24, over the budget of 0.20.")
    driver.click_button("Reject")


def test_editor_reports_controls_that_cannot_be_checked(driver, open_goal):
    open_goal(READ_STEP, guardrails=[build_control("metric_above", metric="f1", threshold=0.9)])
    driver.wait_for_text("No step of the plan reports the average score per label (F1)")
    driver.trigger_menu_entry("Add a checkpoint", "Warn if a step uses a file outside")
    driver.wait_for_text("A checkpoint has a blank that is empty")


def test_drafting_requests_approval_before_a_download(driver, workspace):
    for model in workspace.model_manager.list_models():
        model.path.unlink(missing_ok=True)
    driver.window.show_page("Goals")
    driver.click_button("Build a goal")
    driver.set_text("The goal", "A limerick")
    driver.click_button("Draft a plan")
    driver.wait_for_text("it is not on this computer yet")
    driver.click_button("Reject")
    driver.wait_for_text("rejected this: Download the model")


def test_removing_a_step_drops_dependencies_on_it_and_the_goal_is_deleted(driver, workspace, open_goal):
    open_goal(READ_STEP, ASK_STEP)
    driver.click_button("2. Ask the model")
    driver.click_button("When it runs")
    driver.trigger_menu_entry("Waits for", "1. Read a file")
    assert save_and_read_goal(driver, workspace).subtasks[1].needs == ("read",)
    driver.trigger_menu_entry("More for step 1", "Remove")
    driver.window.show_page("History")  # Hiding the page saves the goal.
    (saved_goal,) = workspace.goal_repository.list_goals()
    assert [(step.id, step.needs) for step in saved_goal.goal.subtasks] == [("ask", ())]

    driver.window.show_page("Goals")
    driver.trigger_menu_entry("More", "Delete")
    driver.click_button("Delete")
    assert workspace.goal_repository.list_goals() == []


def test_failed_run_leads_with_a_new_run_after_the_goal_is_edited(driver, open_goal, tmp_path):
    (tmp_path / "right.txt").write_text("words")
    open_goal(build_step("read_file", path="wrong.txt"))
    driver.wait_for_text("Step 1 cannot find")
    driver.click_button("Run")
    driver.find_button("Resume")
    driver.select_tab("Plan")
    driver.click_button("1. Read a file")
    driver.set_text("File", "right.txt")
    driver.wait_for_text("Ready to run.")
    driver.select_tab("Runs")
    assert driver.find_button("Resume without them").property("role") != "primary"
    driver.save_screenshot("goal-modified")
    driver.click_button("Run with your changes")
    driver.wait_for_text("All its steps have run.")


def test_paused_run_is_abandoned(driver, workspace, tmp_path):
    saved_goal = workspace.goals.save_goal(Goal.model_validate({"goal": "Read", "subtasks": [READ_STEP]}), tmp_path)
    run = workspace.goals.create_run(saved_goal)
    driver.window.show_page("Goals").show_runs(saved_goal.id)
    driver.click_button("Stop for good")
    assert workspace.goal_repository.get_run(run.id).status == "stopped"
