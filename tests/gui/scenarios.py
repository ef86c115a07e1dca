"""Sequences of steps that several test modules share."""

import csv

from PySide6.QtWidgets import QApplication


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def open_creation_page(driver, path):
    """Choose the table at `path` in the welcome view, or on the New workflow page."""
    driver.stub_file_dialog(path)
    driver.click_button("Choose a file")
    driver.wait_until_idle()


def predict_pasted_rows(driver, examples):
    """Start a batch run on the inputs of `examples` by pasting them into the Results tab."""
    driver.select_tab("Results")
    QApplication.clipboard().setText("\n".join(["Message", *(example.input for example in examples)]))
    driver.click_button("Paste rows")
    driver.click_button("Answer it")
