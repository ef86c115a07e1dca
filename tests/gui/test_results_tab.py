import threading
from collections import Counter

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QLineEdit, QTabBar

from tests.batch_runs import predict_texts
from tests.fake_model import TOPICS, classify_ticket, generate_tickets
from tests.gui.scenarios import predict_pasted_rows, write_csv
from tunewell.formats.tables.reader import read_table
from tunewell.gui.widgets.chart_view import ChartView
from tunewell.gui.workflows.results.table_model import ANSWER_COLUMN, STATUS_COLUMN

OUTLIER_TEXTS = ["zebras migrate in spring", "giraffes sleep standing", "otters hold hands", "owls hunt at night"]
REFUND_TOPIC = {"Refunds": ["refund", "reimburse", "moneyback", "repay"]}
AMOUNT_COLUMN = 3
MESSAGE_COLUMN = 4


@pytest.fixture
def results_driver(tuned_driver, tmp_path):
    """A driver on the Results tab of a run of 60 rows, the last four of which are outliers."""
    texts = [*(example.input for example in generate_tickets(56, seed=5)), *OUTLIER_TEXTS]
    rows = [(str(index * 7 % 60), text) for index, text in enumerate(texts)]
    tuned_driver.select_tab("Results")
    tuned_driver.drop_file(
        tuned_driver.find_button("Paste rows"), write_csv(tmp_path / "week.csv", ["Amount", "input"], rows)
    )
    tuned_driver.click_button("Answer it")
    tuned_driver.wait_for_text("60 of 60 rows answered.")
    tuned_driver.wait_until_idle()
    return tuned_driver


def load_human_labels(workspace):
    rows = workspace.batch_repository.list_rows(workspace.results.list_runs("Tickets")[0])
    return {row.position: row.human_label for row in rows if row.human_label}


def click_header(driver, column):
    header = driver.find_field("Answers").horizontalHeader()
    position = header.rect().center()
    position.setX(header.sectionViewportPosition(column) + header.sectionSize(column) // 2)
    driver.qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=position)
    driver.wait_until_idle()


def test_single_prediction_is_explained(tuned_driver):
    tuned_driver.select_tab("Results")
    tuned_driver.save_screenshot("results-empty")
    tuned_driver.click_button("Try one text")
    tuned_driver.set_text("Text to try", "the courier lost my parcel, no tracking")
    tuned_driver.click_button("Answer")
    for text in ("Delivery", "Deciding words", "Similar examples"):
        tuned_driver.wait_for_text(text)
    tuned_driver.save_screenshot("why")


def test_rows_are_sorted_filtered_and_searched_without_revealing_spot_checks(results_driver):
    driver = results_driver
    rows = driver.get_table_rows("Answers")
    assert [cells[ANSWER_COLUMN] for cells in rows if cells[STATUS_COLUMN] == "Spot check"] == [""] * 3
    assert all(cells[ANSWER_COLUMN] in ("", classify_ticket(cells[MESSAGE_COLUMN])) for cells in rows[:56])
    counts = {cells[0]: int(cells[1]) for cells in driver.get_table_rows("Rows for each label")}
    assert counts == Counter(cells[ANSWER_COLUMN] or "(spot checks)" for cells in rows)
    driver.save_screenshot("results")

    click_header(driver, AMOUNT_COLUMN)
    assert [int(cells[AMOUNT_COLUMN]) for cells in driver.get_table_rows("Answers")] == list(range(60))
    click_header(driver, 0)
    driver.press_shortcut("Ctrl+F")
    driver.qtbot.keyClicks(QApplication.focusWidget(), "PARCEL")
    expected_rows = [cells for cells in rows if "parcel" in cells[MESSAGE_COLUMN]]
    driver.wait_until(lambda: driver.get_table_rows("Answers") == expected_rows)

    driver.activate_table_row("Rows for each label", list(counts).index("Billing"))
    driver.wait_until_idle()
    assert driver.get_table_rows("Answers") == [cells for cells in rows if cells[ANSWER_COLUMN] == "Billing"]
    driver.select_option("Show", "Needs review")
    driver.wait_until_idle()
    doubtful_rows = driver.get_table_rows("Answers")
    assert doubtful_rows == [cells for cells in rows if cells[STATUS_COLUMN] == "Needs review"] != []
    assert driver.find_field("Answers").model().index(0, 0).data(Qt.ItemDataRole.BackgroundRole) is not None


def test_corrections_in_place_and_in_bulk_change_the_counts_and_are_undone(results_driver, workspace):
    driver = results_driver
    table = driver.find_field("Answers")
    rows = driver.get_table_rows("Answers")
    position = next(index for index, cells in enumerate(rows) if cells[ANSWER_COLUMN] == "Billing")
    table.setCurrentIndex(table.model().index(position, ANSWER_COLUMN))
    driver.press_key("Answers", Qt.Key.Key_F2)
    driver.set_text("Your answer", "delivery")
    driver.qtbot.keyClick(table.findChild(QLineEdit), Qt.Key.Key_Return)
    driver.wait_until(lambda: load_human_labels(workspace) == {position: "Delivery"})
    driver.wait_until_idle()
    assert driver.get_table_rows("Answers")[position][ANSWER_COLUMN : STATUS_COLUMN + 1] == ["Delivery", "Corrected"]

    table.selectAll()
    driver.click_button("Change answer")
    driver.set_text("Your answer", "Billing")
    driver.click_button("Change")
    driver.wait_until(lambda: driver.get_table_rows("Rows for each label")[0][:3] == ["Billing", "57", "100%"])
    assert list(load_human_labels(workspace).values()) == ["Billing"] * 57
    for entry, expected_count in (("Undo", 1), ("Undo", 0), ("Redo", 1)):
        driver.trigger_menu_bar_entry("Edit", entry)
        driver.wait_until_idle()
        assert list(load_human_labels(workspace).values()) == ["Delivery"] * expected_count


def type_answer(driver, row_index, text):
    """Type `text` into a cell, and press Enter once in the completion popup."""
    table = driver.find_field("Answers")
    table.setCurrentIndex(table.model().index(row_index, ANSWER_COLUMN))
    driver.press_key("Answers", Qt.Key.Key_F2)
    editor = driver.find_field("Your answer")
    driver.qtbot.keyClicks(editor, text)
    assert editor.completer().popup().isVisible()
    driver.qtbot.keyClick(editor.completer().popup(), Qt.Key.Key_Return)
    driver.qtbot.wait(20)
    driver.wait_until_idle()


def test_cell_edit_confirms_an_unknown_label_and_moves_neither_row_nor_tabs(results_driver, workspace):
    driver = results_driver
    click_header(driver, ANSWER_COLUMN)
    table, tab_bar = driver.find_field("Answers"), driver.find_visible(QTabBar)[0]
    positions = table.model().positions
    origins = [widget.mapToGlobal(QPoint()) for widget in (table, tab_bar)]
    index = [cells[ANSWER_COLUMN] for cells in driver.get_table_rows("Answers")].index("Billing")
    type_answer(driver, index, "Tech")
    driver.wait_for_text("“Tech” is not one of your labels.")
    assert not load_human_labels(workspace)
    driver.save_screenshot("results-new-label")
    driver.click_button("Use this label")
    driver.wait_until_idle()
    assert load_human_labels(workspace) == {positions[index]: "Technical"}
    type_answer(driver, index, "delivery")
    assert load_human_labels(workspace) == {positions[index]: "Delivery"}
    type_answer(driver, index, "Bill")
    driver.click_button("Add as a new label")
    driver.wait_until_idle()
    assert load_human_labels(workspace) == {positions[index]: "Bill"}
    driver.find_button("Learn from 1 reviewed row")
    assert table.model().positions == positions
    assert [widget.mapToGlobal(QPoint()) for widget in (table, tab_bar)] == origins
    assert driver.find_field("Rows for each label").model().headerData(2, Qt.Orientation.Horizontal) == "% of 57"


def test_results_link_to_new_topics_and_announce_a_stale_file(tuned_workflow, workspace, job, open_window, tmp_path):
    predict_texts(workspace, job, [ticket.input for ticket in generate_tickets(20, seed=4)])
    tickets = generate_tickets(30, seed=5) + generate_tickets(25, seed=6, topics=REFUND_TOPIC)
    run = predict_texts(workspace, job, [ticket.input for ticket in tickets])
    workspace.predictions.save_batch_run(run.id, tmp_path / "out.csv")
    driver = open_window(workspace, "Results")
    driver.find_button("Open the file")
    workspace.results.correct_rows(run, [0], "Other", includes_hidden_rows=True)
    driver.window.context.workspace_changed.emit()
    driver.find_button("The saved file is out of date. Save again")
    driver.save_screenshot("results-stale")
    driver.stub_file_dialog(tmp_path / "out.csv")
    driver.click_button("The saved file is out of date. Save again")
    driver.find_button("Open the file")
    assert read_table(tmp_path / "out.csv").rows[0][1] == "Other"
    driver.wait_for_text("See 1 new topic")
    driver.click_button(next(line for line in driver.get_visible_text().splitlines() if "new topic" in line))
    assert driver.find_field("Rows of the group").count() > 10


def test_saved_table_is_opened_and_the_report_is_saved_in_both_formats(results_driver, tmp_path, monkeypatch):
    driver = results_driver
    opened_urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened_urls.append(url))
    driver.stub_file_dialog(tmp_path / "out.xlsx")
    driver.click_button("Save the answers")
    driver.click_button("Save now")
    driver.click_button("Open the file")
    assert opened_urls == [QUrl.fromLocalFile(tmp_path / "out.xlsx")]
    assert read_table(tmp_path / "out.xlsx").columns[:3] == ["Amount", "input", "answer"]

    for name in ("report.html", "report.pdf"):
        driver.stub_file_dialog(tmp_path / name)
        driver.click_button("Report")
        driver.wait_until_idle()
    assert all(text in (tmp_path / "report.html").read_text() for text in ("week.csv", "Billing", "tester"))
    assert (tmp_path / "report.pdf").read_bytes().count(b"/Type /Page\n") == 1


def test_second_run_shows_the_change_and_the_trend(tuned_workflow, workspace, job, open_window):
    for topic in ("Billing", "Delivery"):
        predict_texts(workspace, job, [row.input for row in generate_tickets(20, 5, {topic: TOPICS[topic]})])
    driver = open_window(workspace, "Results")
    driver.wait_until_idle()
    changes = {cells[0]: cells[4] for cells in driver.get_table_rows("Rows for each label")}
    assert (changes["Delivery"], changes["Billing"]) == ("▲ 100", "▼ 100")
    driver.wait_until(lambda: driver.find_visible(ChartView)[0].canvas.regions)


def test_resumed_batch_run_predicts_only_the_remaining_rows(create_workflow, workspace, model, open_window):
    create_workflow()
    driver = open_window(workspace)
    model_blocked = threading.Event()
    model_released = threading.Event()

    def generate_text(request):
        if len(model.requests) == 40:
            model_blocked.set()
            model_released.wait(20)
        return "Billing"

    model.script = generate_text
    predict_pasted_rows(driver, generate_tickets(100, seed=5))
    driver.wait_until(model_blocked.is_set)
    driver.click_button("Pause")
    model_released.set()
    driver.wait_for_text("Paused. 32 of 100 rows answered")
    driver.click_button("Resume")
    driver.wait_for_text("100 of 100 rows answered")
    assert len(model.requests) == 100
