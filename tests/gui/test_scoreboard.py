from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QToolTip

from tests.fake_model import generate_tickets
from tests.table_files import write_examples
from tunewell.datasets.example import Example
from tunewell.gui.widgets.chart_canvas import ChartCanvas
from tunewell.gui.workflows.tabs.scoreboard import ScoreboardTab


def find_canvas(driver, title):
    canvas = driver.find_field(title, ChartCanvas)
    driver.wait_until(lambda: canvas.regions)
    return canvas


def test_first_round_is_started_approved_and_leads_to_a_prediction(create_workflow, workspace, open_window, tmp_path):
    record = create_workflow()
    driver = open_window(workspace)
    driver.wait_for_text("With 45 held-out examples, a new version needs about")
    driver.save_screenshot("scoreboard-empty")
    driver.click_button("Tune")
    driver.click_button("Decide later", timeout_seconds=60)
    driver.wait_for_text("Gets 100% right (92 to 100), up from 0%.")
    driver.save_screenshot("scoreboard-waiting")
    driver.click_button("Review and approve")
    driver.click_button("Approve")
    driver.wait_for_text("Version 1 is in use: learned from your examples.")
    driver.wait_for_text("Became version 1")
    assert workspace.workflow_service.get_workflow(record.id).active_version == 1
    assert "sign test" not in driver.get_visible_text()
    driver.click_button("Details")
    driver.wait_for_text("sign test")
    driver.save_screenshot("scoreboard")
    assert "examples: 100% right" in find_canvas(driver, "Would more examples help?").regions[-1].mark.text
    write_examples(tmp_path / "week.csv", generate_tickets(6, seed=3))
    driver.stub_file_dialog(tmp_path / "week.csv")
    driver.click_button("Answer a sheet")
    driver.wait_for_text("week.csv")


def test_chart_shows_values_opens_rows_and_is_copied_and_saved(create_workflow, workspace, job, open_window, tmp_path):
    examples = generate_tickets(90)
    examples[0] = examples[0].copy_with(expected="<b>Other")
    record = create_workflow(examples=examples, held_out=generate_tickets(45, seed=1))
    workspace.tuning_service.run_round(record.id, job, 1)
    driver = open_window(workspace)
    driver.click_button("Copy the chart Every round")
    driver.wait_until(lambda: not QApplication.clipboard().image().isNull())
    driver.stub_file_dialog(tmp_path / "chart.svg")
    driver.click_button("Save the chart Every round")
    driver.wait_until_idle()
    assert "Every round" in (tmp_path / "chart.svg").read_text(encoding="utf-8")

    canvas = find_canvas(driver, "How right, and how fast")
    driver.qtbot.keyClick(canvas, Qt.Key.Key_Right)
    driver.qtbot.keyClick(canvas, Qt.Key.Key_Return)
    (index,) = driver.find_field("Candidates").get_selected_indices()
    assert driver.get_table_rows("Candidates")[index][-1] == "The best new version"

    requests = []
    driver.find_visible(ScoreboardTab)[0].examples_requested.connect(requests.append)
    canvas = find_canvas(driver, "Right, by label")
    position = canvas.get_region_rect(canvas.regions[0]).center().toPoint()
    driver.qtbot.keyClick(canvas, Qt.Key.Key_Down)
    assert "&lt;b&gt;Other\nBest new version: 0% right" in QToolTip.text()
    driver.qtbot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=position)
    train_examples = workspace.example_service.get_train_set(record).examples
    assert [[train_examples[index] for index in indices] for indices in requests] == [[examples[0]]]


def test_user_rule_is_tried_by_a_full_search_and_rounds_are_compared(tuned_driver, tuned_workflow, workspace):
    tuned_driver.wait_for_text("other ways of asking the model were not tried")
    tuned_driver.click_button("Teach it a rule")
    tuned_driver.set_text("Rules", "Anything about a chargeback is Billing")
    tuned_driver.click_button("Save")
    tuned_driver.click_button("Search further")
    tuned_driver.wait_for_text("Round 2 proved nothing better.", timeout_seconds=60)
    tuned_driver.wait_for_text("Gets 100% right")
    tuned_driver.save_screenshot("scoreboard-not-proven")
    assert [round_record.is_quick for round_record in workspace.tuning.list_rounds(tuned_workflow)] == [True, False]
    tuned_driver.wait_until_idle()
    tuned_driver.click_button("Everything that was tried")
    assert any("hints" in cells[0].lower() for cells in tuned_driver.get_table_rows("Candidates"))
    tuned_driver.click_button("Compare two rounds")
    tuned_driver.wait_for_text("very unlikely to be luck")
    tuned_driver.wait_for_text("no final test was run")
    tuned_driver.save_screenshot("compare")


def test_recovery_plan_opens_the_edit_dialog(create_workflow, workspace, model, job, open_window):
    examples = [Example(input=f"What is {n} and {n * n}?", expected=str(n + n * n)) for n in range(2, 56)]
    model.script = lambda request: "1"
    workspace.tuning_service.run_round(create_workflow(examples=examples[:24], held_out=examples[24:]).id, job, 1)
    driver = open_window(workspace)
    driver.wait_for_text("No gain is proven yet.")
    driver.wait_for_text("Add a larger model")
    driver.save_screenshot("recovery")
    driver.click_button("Edit the workflow")
    assert driver.active_widget is not driver.window
    assert driver.find_button("Save")
