from tunewell.datasets.example import Example


def test_workflow_is_edited_reported_exported_deleted_and_imported(tuned_driver, workspace, tmp_path):
    tuned_driver.select_tab("Versions")
    tuned_driver.wait_for_text("It answers with what it learned from your examples")
    tuned_driver.save_screenshot("versions")
    tuned_driver.trigger_menu_entry("More", "Edit")
    tuned_driver.click_button("Change: What is the task?")
    tuned_driver.set_text("Task", "Pick the team.")
    tuned_driver.save_screenshot("edit")
    tuned_driver.click_button("Save")
    tuned_driver.click_button("Confirm")
    for entry, name in (("Save a report", "report.html"), ("Export", "tickets.json")):
        tuned_driver.stub_file_dialog(tmp_path / name)
        tuned_driver.trigger_menu_entry("More", entry)
        tuned_driver.wait_until_idle()
    assert "Pick the team." in (tmp_path / "report.html").read_text(encoding="utf-8")
    tuned_driver.trigger_menu_entry("More", "Delete")
    tuned_driver.click_button("Delete")
    tuned_driver.click_button("Import a workflow")
    tuned_driver.wait_for_text("Check it and confirm it before it learns.")
    assert workspace.workflow_service.get_workflow("Tickets").draft.task.prompt == "Pick the team."


def test_numeric_workflow_offers_suitable_steps_and_an_editable_tolerance(create_workflow, workspace, open_window):
    create_workflow("Sums", examples=[Example(input=f"{n} times 7", expected=str(7 * n)) for n in range(20)])
    driver = open_window(workspace)
    driver.trigger_menu_entry("More", "Edit")
    driver.click_button("Change: What does a right answer look like?")
    driver.find_field("May be off by").setValue(0.5)
    driver.save_screenshot("edit-number")
    driver.click_button("Change: What may it do?")
    driver.wait_for_text("Calculator")
    assert "Learn from your examples" not in driver.get_visible_text()
    driver.save_screenshot("edit-steps")
    driver.click_button("Save")
    driver.wait_for_text("which may be off by 0.5")
    driver.save_screenshot("confirm-number")
    driver.click_button("Confirm")
    task_type = workspace.workflow_service.get_workflow("Sums").confirmed.task.task_type
    assert (task_type.score_answer("7.5", "7"), task_type.score_answer("7.6", "7")) == (1, 0)
