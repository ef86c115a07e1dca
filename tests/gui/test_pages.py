from types import SimpleNamespace

from PySide6.QtWidgets import QFileDialog

from tunewell.llm.protocol import Completion
from tunewell.safety.grants import DirectoryGrants


def test_policy_change_is_logged_and_changes_the_signature(driver, workspace):
    old_signature = workspace.authorizer.policy.signature
    driver.window.show_page("Settings")
    driver.save_screenshot("settings")
    driver.click_button("Changing files")
    driver.click_button("Advanced")
    driver.find_field("Always ask me above").setValue(15)
    driver.select_option("Safety check for code", "Stress test")
    policy = workspace.authorizer.policy
    assert (policy.modes["change_files"], str(policy.epsilon)) == ("advisory", "0.15")
    assert policy.code_evaluator == "stress-test"
    assert policy.signature != old_signature
    driver.wait_for_text(policy.signature)
    assert len(list(workspace.audit_log.search_entries("Changed the safety settings"))) == 3


def test_directory_grant_is_listed_revoked_and_logged(driver, workspace, tmp_path, monkeypatch):
    grants = DirectoryGrants(workspace.database, workspace.audit_log)
    directory = tmp_path / "inbox"
    directory.mkdir()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(directory))
    workspace.preferences.update_value(name="Ada")
    driver.window.show_page("Settings")
    driver.click_button("Advanced")

    driver.click_button("Allow a folder")
    driver.wait_for_text(str(directory))
    assert grants.list_directories() == (directory,)
    driver.find_button("Allow a folder")
    driver.save_screenshot("settings-grants")

    driver.click_button(f"Remove {directory}")
    driver.wait_for_text("No folder is allowed here.")
    assert grants.list_directories() == ()
    entries = [
        (entry.actor, entry.details["directories"]) for entry in workspace.audit_log.search_entries(subject="grants")
    ]
    assert entries == [("Ada", []), ("Ada", [str(directory)])]


def test_backup_is_restored_from_settings(tuned_workflow, driver, workspace, tmp_path):
    driver.window.show_page("Settings")
    driver.stub_file_dialog(tmp_path / "backup.db")
    driver.click_button("Back up")
    driver.wait_until_idle()
    workspace.workflow_service.delete_workflow(tuned_workflow.id)
    driver.click_button("Restore")
    driver.click_button("Restore")
    driver.wait_until_idle()
    assert workspace.workflow_service.get_workflow("Tickets").active_version == 1


def test_invalid_model_file_is_rejected_by_name(driver, tmp_path):
    (tmp_path / "notes.gguf").write_text("not a model")
    driver.window.show_page("Models")
    driver.save_screenshot("models")
    driver.stub_file_dialog(tmp_path / "notes.gguf")
    driver.trigger_menu_entry("Add a model", "A model file")
    driver.click_button("Add")
    driver.wait_for_text("notes.gguf is not a GGUF model file.")


def test_model_server_is_added_after_an_invalid_address_is_corrected(driver, workspace, monkeypatch):
    def generate_completions(requests, job):
        yield 0, Completion(text="Hello")

    monkeypatch.setattr(
        "tunewell.llm.installer.ServerModel", lambda *_: SimpleNamespace(generate_completions=generate_completions)
    )
    driver.window.show_page("Models")
    driver.trigger_menu_entry("Add a model", "A model server")
    for name, text in {"Name": "team", "Model on the server": "m", "Addresses": "localhost:1"}.items():
        driver.set_text(name, text)
    driver.click_button("Add")
    driver.wait_for_text("each must look like http://host:port")
    driver.set_text("Addresses", "http://localhost:1/v1, http://localhost:2")
    driver.click_button("Add")
    driver.wait_for_text("http://localhost:1, http://localhost:2")
    assert workspace.model_manager.get_model("team").server.model == "m"


def test_model_price_is_saved_and_displayed(driver):
    driver.window.show_page("Models")
    driver.trigger_menu_entry("More for SmolLM2 135M", "Set a price")
    driver.find_field("Price").setValue(1.5)
    driver.click_button("Save")
    driver.wait_for_text("Priced at 1.5 for a million tokens.")


def test_default_model_is_stored_until_it_is_removed_and_the_gpu_is_reported(driver, workspace):
    automatic_default = workspace.model_manager.get_default_model()
    driver.window.show_page("Models")
    driver.click_button("Make SmolLM2 135M the default")
    assert workspace.model_manager.get_default_model().name == "smollm2-135m" != automatic_default.name
    driver.wait_for_text("(GPU) is in use")
    driver.trigger_menu_entry("More for SmolLM2 135M", "Remove")
    driver.click_button("Remove")
    assert workspace.model_manager.get_default_model() == automatic_default
