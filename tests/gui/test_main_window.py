import threading

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from tests.gui.scenarios import write_csv
from tunewell.core.jobs import ProgressEvent
from tunewell.gui import notifications
from tunewell.gui.main_window import MainWindow


def run_until_cancelled(job):
    job.report_event(ProgressEvent(message="Working", fraction=0.25, remaining_seconds=180))
    while True:
        job.sleep_interruptibly()


def test_closing_during_a_job_asks_for_confirmation(driver):
    driver.window.context.start_job("long", "Tuning Tickets", run_until_cancelled)
    driver.window.close()
    driver.wait_for_text("Still going: Tuning Tickets.")
    assert driver.window.isVisible()
    driver.click_button("Stop and quit")
    assert not driver.window.isVisible()


def test_sidebar_shows_the_remaining_time_of_a_job_and_stops_it(driver, monkeypatch):
    monkeypatch.setattr(notifications, "MIN_NOTIFIED_JOB_SECONDS", 0)
    driver.window.context.start_job("long", "Tuning Tickets", run_until_cancelled)
    driver.wait_for_text("About 3 minutes left")
    driver.click_button("Stop: Tuning Tickets")
    driver.wait_until_idle()
    assert "Did not finish" not in driver.get_visible_text()


def test_job_that_ends_out_of_sight_leaves_a_notification(driver, monkeypatch):
    monkeypatch.setattr(notifications, "MIN_NOTIFIED_JOB_SECONDS", 0)
    may_finish = threading.Event()
    driver.window.context.start_job("long", "Tuning <b>Tickets</b>", lambda _: may_finish.wait(10))
    may_finish.set()
    driver.wait_for_text("Finished\nTuning <b>Tickets</b>")
    driver.save_screenshot("notification")
    driver.click_button("Dismiss the notification")
    assert "Finished" not in driver.get_visible_text()


def test_shortcuts_switch_the_page_and_open_the_glossary(driver):
    driver.press_shortcut("Ctrl+N")
    assert driver.window.navigator.get_location() == ("New workflow",)
    driver.press_shortcut("Ctrl+5")
    assert driver.window.navigator.get_location() == ("History",)
    driver.press_shortcut("F1")
    driver.wait_for_text("How often luck alone")
    driver.save_screenshot("meanings")


def test_edit_menu_undoes_finds_and_pastes(tuned_driver, workspace):
    driver = tuned_driver

    def rename_workflow(old_name, new_name):
        return lambda: workspace.workflows.rename_workflow(old_name, new_name)

    def list_names():
        return [summary.name for summary in workspace.workflow_service.list_summaries()]

    rename_workflow("Tickets", "Mail")()
    driver.window.context.record_edit("Rename", rename_workflow("Mail", "Tickets"), rename_workflow("Tickets", "Mail"))
    driver.press_shortcut("Ctrl+Z")
    assert list_names() == ["Tickets"]
    driver.press_shortcut("Ctrl+Y")
    assert list_names() == ["Mail"]

    driver.window.show_page("History")
    driver.wait_until_idle()
    driver.press_shortcut("Ctrl+F")
    search_edit = driver.window.focusWidget()
    assert isinstance(search_edit, QLineEdit)
    QApplication.clipboard().setText("approved")
    driver.trigger_menu_bar_entry("Edit", "Paste")
    assert search_edit.text() == "approved"
    driver.trigger_menu_bar_entry("Edit", "Undo")
    assert (search_edit.text(), list_names()) == ("", ["Mail"])


def test_recent_files_omit_a_deleted_file_and_start_a_workflow(driver, tmp_path):
    path = write_csv(tmp_path / "R&D.csv", ["Message", "Team"], [["Where is it?", "delivery"]])
    for recent_path in (path, tmp_path / "deleted.csv", path):
        driver.window.context.remember_file(recent_path)
    (recent_menu,) = [menu for menu in driver.window.findChildren(QMenu) if menu.title() == "&Recent files"]
    recent_menu.aboutToShow.emit()
    assert [menu.title() for menu in recent_menu.findChildren(QMenu)] == [f"R&&D.csv  ({tmp_path.name})"]
    driver.trigger_menu_bar_entry("File", "Recent files", "RD.csv", "Start a new workflow")
    assert driver.window.navigator.get_location() == ("New workflow",)


def test_window_reopens_where_it_was_left_unless_that_is_gone(create_workflow, workspace, open_window):
    record = create_workflow()
    driver = open_window(workspace, tab_title=None)
    driver.press_key("Pages and workflows", Qt.Key.Key_End)
    driver.select_tab("Versions")
    driver.wait_until_idle()
    driver.window.close()
    driver = open_window(workspace, tab_title=None)
    assert driver.window.navigator.get_location() == (record.id, "Versions")
    driver.wait_until_idle()
    driver.window.close()
    workspace.workflows.delete_workflow(record.id, "tester")
    assert open_window(workspace, tab_title=None).window.navigator.get_location() == ("Home",)


def test_first_window_is_maximized_on_a_small_screen(workspace, qtbot):
    window = MainWindow(workspace)
    qtbot.addWidget(window)
    window.show()
    assert window.isMaximized() == (window.screen().availableSize().width() <= 1280)
