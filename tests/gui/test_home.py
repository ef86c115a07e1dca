from PySide6.QtCore import Qt

from tests.batch_runs import predict_texts
from tests.fake_model import generate_tickets
from tests.gui.scenarios import write_csv
from tunewell.formats.tables.table import Table
from tunewell.gui.home.workflow_card import WorkflowCard
from tunewell.serving.batch_run import RowFilter


def test_card_leads_from_a_new_workflow_to_an_approved_version(create_workflow, workspace, open_window):
    create_workflow()
    driver = open_window(workspace, tab_title=None)
    driver.wait_for_text("Not tested yet")
    driver.click_button("Learn from examples")
    driver.click_button("Decide later", timeout_seconds=60)
    driver.window.show_page("Home")
    driver.wait_for_text("Waiting for your approval")
    driver.save_screenshot("home-approval")
    driver.click_button("Decide")
    driver.click_button("Approve")
    driver.wait_for_text("of 45 tested")
    driver.find_button("Answer a sheet")
    assert workspace.workflow_service.get_workflow("Tickets").active_version == 1


def test_file_dropped_on_a_card_is_predicted_and_remembered(tuned_workflow, workspace, open_window, tmp_path):
    path = write_csv(tmp_path / "week.csv", ["Message"], [[ticket.input] for ticket in generate_tickets(40, seed=2)])
    driver = open_window(workspace, tab_title=None)
    driver.drop_file(driver.find_field("Tickets", WorkflowCard), path)
    driver.click_button("Answer it")
    driver.wait_until(lambda: workspace.batch_repository.list_runs(tuned_workflow))
    driver.wait_until_idle()
    (run,) = workspace.batch_repository.list_runs(tuned_workflow)
    assert (run.source, run.state, run.completed_count) == (path, "finished", 40)
    assert driver.window.navigator.get_location() == (tuned_workflow.id, "Results")
    assert workspace.preferences.get_value().recent_files == (str(path),)


def test_card_counts_the_review_queue_and_home_lists_paused_work(tuned_workflow, workspace, open_window, job):
    workspace.batch_service.create_batch_run("Tickets", Table(["text"], [["My parcel is late"]], [1]), None)
    run = predict_texts(workspace, job, [ticket.input for ticket in generate_tickets(60, seed=2)])
    review_count = workspace.batch_repository.count_rows(run, RowFilter.REVIEW_QUEUE)
    driver = open_window(workspace, tab_title=None)
    driver.wait_for_text("“Pasted rows” is only partly answered.")
    driver.wait_for_text("Today\n60 rows")
    driver.save_screenshot("home")
    driver.qtbot.keyClick(driver.find_button(f"Review {review_count} rows"), Qt.Key.Key_Space)
    assert driver.window.navigator.get_location() == (tuned_workflow.id, "Review")


def test_file_dropped_beside_the_cards_starts_a_workflow(create_workflow, workspace, open_window, tmp_path):
    create_workflow()
    rows = [(ticket.input, ticket.expected) for ticket in generate_tickets(30)]
    path = write_csv(tmp_path / "other.csv", ["Message", "Team"], rows)
    driver = open_window(workspace, tab_title=None)
    driver.drop_file(driver.find_button("New workflow"), path)
    assert driver.window.navigator.get_location() == ("New workflow",)
    driver.wait_for_text("other.csv")
    driver.window.close()
    driver.wait_for_text("The new workflow that you started has not been created yet.")
    driver.click_button("Cancel")
    assert driver.window.isVisible()
