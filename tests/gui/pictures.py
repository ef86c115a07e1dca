"""Retakes docs/pictures from the real window, with the bundled sample and its real models.

    uv run pytest tests/gui/pictures.py

The file's name keeps it out of the test suite. The sample's weekly sheets have no labels, so a spot check is
answered with the workflow's own prediction, or with a new label if it is about the topic that the examples lack.
"""

import re
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QAbstractButton

from tunewell.gui.widgets.chart_canvas import ChartCanvas
from tunewell.serving.batch_run import RowFilter

OUTPUT_DIRECTORY = Path(__file__).parents[2] / "docs" / "pictures"
WINDOW_SIZE = QSize(1180, 800)
WORKFLOW_NAME = "Support messages"
NEW_LABEL = "Workshops"
NEW_TOPIC_PATTERN = re.compile("workshop|class|course")
MODEL_TIMEOUT_SECONDS = 600
DEBOUNCE_MILLISECONDS = 300


def save_picture(driver, name):
    for _ in range(2):
        driver.qtbot.wait(DEBOUNCE_MILLISECONDS)
        driver.wait_until(
            lambda: driver.active_widget is not driver.window or driver.window.context.job_bridge.is_idle(),
            MODEL_TIMEOUT_SECONDS,
        )
    assert not any(canvas.pixmap.isNull() for canvas in driver.find_visible(ChartCanvas))
    for button in driver.find_visible(QAbstractButton):
        if button.accessibleName() == "Dismiss the notification":
            button.click()
    driver.window.statusBar().clearMessage()
    assert driver.active_widget.grab().save(str(OUTPUT_DIRECTORY / f"{name}.png"))


def predict_sample_sheet(driver, workspace, title):
    """Predict the sample's sheet `title`, and label its spot checks. This ends on the Review tab."""
    driver.select_tab("Results")
    driver.click_button(f"Answer the sample's {title}")
    driver.wait_until_idle(MODEL_TIMEOUT_SECONDS)
    driver.wait_for_text("76 of 76 rows answered", MODEL_TIMEOUT_SECONDS)
    run = workspace.results.list_runs(WORKFLOW_NAME)[0]
    driver.select_tab("Review")
    for _ in range(workspace.batch_repository.count_rows(run, RowFilter.HIDDEN_SPOT_CHECKS)):
        driver.wait_until_idle(MODEL_TIMEOUT_SECONDS)
        (row,) = workspace.review_service.list_review_queue(run, 1)
        driver.set_text("Your answer", NEW_LABEL if NEW_TOPIC_PATTERN.search(row.input) else row.answer)
        driver.press_key("Your answer", Qt.Key.Key_Return)
        if workspace.batch_repository.get_rows(run, [row.position])[0].human_label is None:
            driver.press_key("Your answer", Qt.Key.Key_Return)  # A new label needs confirmation.


def test_take_pictures(real_workspace, open_window, monkeypatch):
    monkeypatch.delenv("HITL_TIMEOUT_SEC")
    real_workspace.system.update_preferences(name="Sam", theme="light")
    driver = open_window(real_workspace)
    driver.window.resize(WINDOW_SIZE)

    driver.click_button("Try a sample")
    save_picture(driver, "creation")
    driver.click_button("Confirm and start")
    driver.find_button("Approve", MODEL_TIMEOUT_SECONDS)
    save_picture(driver, "approval")
    driver.click_button("Approve")
    driver.wait_for_text("Version 1 is in use", MODEL_TIMEOUT_SECONDS)
    driver.select_tab("Scoreboard")
    save_picture(driver, "scoreboard")

    for title in ("week 1", "week 2"):
        predict_sample_sheet(driver, real_workspace, title)
    save_picture(driver, "review")
    driver.select_tab("Results")
    save_picture(driver, "results")
    driver.select_tab("Examples")
    driver.click_button("Labels")
    save_picture(driver, "labels")

    driver.window.show_page("Goals")
    driver.click_button("Answer this week's new rows with my workflow and save the sheet")
    save_picture(driver, "goal")
