import pytest

from tests.fake_model import MODEL
from tunewell.application.workspace import Workspace
from tunewell.formats.tables.reader import read_table
from tunewell.gui.widgets.chart_view import ChartView
from tunewell.llm.download import DownloadError


def start_sample(driver, model_title):
    driver.click_button("Try a sample")
    driver.click_button("Change: Which model, and how much time?")
    driver.select_option("Model", model_title)
    driver.set_text("Your name", "Lead")
    driver.save_screenshot("creation-models")
    driver.click_button("Confirm and start")


def wait_for_active_version(driver, expected_number):
    workflow_service = driver.window.context.workspace.workflow_service
    driver.wait_until(lambda: workflow_service.get_workflow("Support messages").active_version == expected_number)


def test_sample_is_tuned_approved_used_and_rolled_back_with_a_real_model(real_workspace, open_window, tmp_path):
    driver = open_window(real_workspace)
    start_sample(driver, "SmolLM2 135M")
    assert driver.find_button("Stop")
    driver.find_button("Approve", timeout_seconds=240)
    record = real_workspace.workflow_service.get_workflow("Support messages")
    assert (record.active_version, record.draft.task.models) == (0, (MODEL,))

    driver.click_button("Approve")
    wait_for_active_version(driver, 1)
    driver.wait_until(lambda: {view.canvas.pixmap.isNull() for view in driver.find_visible(ChartView)} == {False})

    driver.select_tab("Results")
    driver.click_button("Answer the sample's week 1")
    driver.wait_for_text("76 of 76 rows answered", timeout_seconds=120)
    driver.stub_file_dialog(tmp_path / "answered.xlsx")
    driver.click_button("Save the answers")
    driver.click_button("Save now")  # Its spot checks are still pending.
    driver.wait_until_idle()
    saved_table = read_table(tmp_path / "answered.xlsx")
    assert saved_table.columns == ["Ticket", "Received", "Message", "answer", "confidence", "status", "reason"]
    assert len(saved_table.rows) == 76
    assert len({cells[3] for cells in saved_table.rows}) >= 8

    driver.select_tab("Versions")
    driver.click_button("Go back to the untuned version")
    driver.click_button("Go back")
    wait_for_active_version(driver, 0)


def test_request_stays_pending_after_the_dialog_closes_and_the_window_restarts(driver, workspace, open_window):
    driver.save_screenshot("welcome")
    start_sample(driver, "SmolLM2 135M")
    approve_button = driver.find_button("Approve", timeout_seconds=60)
    assert not approve_button.isDefault()
    assert not approve_button.hasFocus()
    driver.save_screenshot("approval")
    driver.click_button("Decide later")
    driver.save_screenshot("scoreboard-waiting")
    driver.wait_until_idle()
    driver.window.force_close()

    with Workspace() as reopened_workspace:
        second_driver = open_window(reopened_workspace)
        assert len(reopened_workspace.approval_queue.list_pending()) == 1
        second_driver.click_button("Approve")
        wait_for_active_version(second_driver, 1)
        record = reopened_workspace.workflow_service.get_workflow("Support messages")
        assert reopened_workspace.version_service.get_version(record).approved_by == "Lead"
        second_driver.window.force_close()


@pytest.fixture
def failing_downloads(monkeypatch):
    def fail_download(url):
        raise DownloadError("The server refused the download (status 403).")

    monkeypatch.setattr("tunewell.llm.download.fetch_file_metadata", fail_download)


def test_failed_download_in_a_round_offers_a_fallback_model(driver, workspace, failing_downloads):
    start_sample(driver, "SmolLM2 1.7B")
    driver.wait_for_text(
        "SmolLM2 1.7B could not be downloaded. The server refused the download (status 403).", timeout_seconds=60
    )
    driver.save_screenshot("download-failed")
    driver.click_button("Use this one instead")
    driver.click_button("Approve", timeout_seconds=60)
    wait_for_active_version(driver, 2)  # Version 1 is the other model alone.
    assert workspace.workflow_service.get_workflow("Support messages").confirmed.task.models == ("smollm2-360m",)
