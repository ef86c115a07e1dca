from PySide6.QtCore import QDate

from tunewell.formats.tables.reader import read_table
from tunewell.gui.pages.history_events import EventLog, load_events


def list_lines(driver):
    driver.wait_until_idle()
    return [cells[1] for cells in driver.get_table_rows("History")]


def test_events_are_filtered_found_and_exported(tuned_workflow, create_workflow, driver, tmp_path):
    create_workflow("Letters")
    driver.window.show_page("History")
    lines = list_lines(driver)
    assert "Round 1 of “Tickets” found a better version." in lines
    assert not any(line.startswith(("Asked", "Allowed", "Needed no approval")) for line in lines)
    driver.save_screenshot("history")

    driver.select_option("Kind", "Safety checks")
    assert any(line.startswith("Needed no approval: Tune") for line in list_lines(driver))
    driver.select_option("Kind", "Workflows")
    driver.select_option("Workflow", "Letters")
    assert {"“Letters”" in line for line in list_lines(driver)} == {True}
    driver.select_option("Workflow", "Any")
    driver.select_option("Dates", "Between")
    driver.find_field("To").setDate(QDate.currentDate().addDays(-2))
    driver.wait_for_text("Nothing to show")
    driver.save_screenshot("history-dates")
    driver.select_option("Dates", "Last 7")
    driver.set_text("Find", "PUT tester")
    assert list_lines(driver) == ["Put version 1 of “Tickets” to use."]

    driver.stub_file_dialog(tmp_path / "history.csv")
    driver.click_button("Save")
    driver.wait_until_idle()
    assert len(read_table(tmp_path / "history.csv").rows) == 1


def test_stored_record_and_chain_check_are_one_click_down(create_workflow, driver, workspace):
    create_workflow()
    driver.window.show_page("History")
    driver.wait_until_idle()
    driver.activate_table_row("History", 0)
    driver.wait_for_text(next(workspace.audit_log.search_entries()).hash)
    driver.save_screenshot("history-entry")
    driver.click_button("Close")
    driver.trigger_menu_entry("More", "Check that nothing was altered")
    driver.wait_for_text("The history is intact")


def test_events_are_loaded_incrementally_and_released_terms_are_reworded(workspace, job):
    audit_log = workspace.audit_log
    audit_log.append_entry("safety", "a", "Warning, run unasked: Read \\1.txt.")
    first_log = load_events(audit_log, EventLog(), job)
    audit_log.append_entry("workflow", "a", "Spent look 2 on 30 held-out examples.")
    events = load_events(audit_log, first_log, job).events
    assert [event.text for event in events] == [
        "Tested a candidate on 30 held-out examples.",
        "Needed no approval: Read \\1.txt.",
    ]
    assert events[1] is first_log.events[0]
    replaced_log = first_log._replace(newest_hash="the hash of a log that a backup replaced")
    assert load_events(audit_log, replaced_log, job).events == events
