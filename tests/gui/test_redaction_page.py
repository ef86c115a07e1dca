"""The Redact page."""

from PySide6.QtCore import Qt

from tests.gui.scenarios import write_csv


def test_sheet_is_reviewed_corrected_and_saved(driver, fake_recognizer, tmp_path):
    source_path = write_csv(tmp_path / "notes.csv", ["Message"], [["Ada Byron bought Jasmine for project Wren"]])
    driver.drop_file(driver.window.show_page("Redact"), source_path)
    driver.wait_for_text("Hidden: 2. To check: 1.")
    assert driver.get_table_rows("What was found")[0][:3] == ["Jasmine", "[PERSON_2]", "Check"]
    driver.find_field("What was found").selectRow(0)
    driver.click_button("Keep")
    driver.wait_for_text("Hidden: 1. To check: 0.")
    driver.set_text("Another word to hide", "wren")
    driver.press_key("Another word to hide", Qt.Key.Key_Return)
    driver.stub_file_dialog(tmp_path / "safe.csv")
    driver.click_button("Save a copy")
    driver.wait_until_idle()
    assert "[PERSON_1] bought Jasmine for project [PRIVATE_1]" in (tmp_path / "safe.csv").read_text()
    driver.stub_file_dialog(tmp_path / "key.csv")
    driver.trigger_menu_entry("More", "Save the key")
    driver.wait_until_idle()
    assert "[PERSON_1],Ada Byron" in (tmp_path / "key.csv").read_text()
