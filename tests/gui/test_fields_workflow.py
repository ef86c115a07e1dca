"""A `fields` workflow, from its first round to a reviewed, saved and edited file."""

import json
from datetime import date

import pytest
from PySide6.QtCore import Qt

from tests.batch_runs import predict_texts
from tests.gui.scenarios import write_csv
from tests.invoices import SUPPLIERS, create_invoice, generate_invoices
from tunewell.application.results.predictions import PredictionResult
from tunewell.formats.tables.reader import read_table

CLEAR_INVOICE = create_invoice(SUPPLIERS[0], "14/03/2026", "310.25")
AMBIGUOUS_INVOICE = create_invoice(SUPPLIERS[1], "03/04/2026", "88.00")
DOUBTFUL_TEXT = f"Invoice from {SUPPLIERS[2]}\nShipping 4.50\nTotal £ to follow\nBalance twelve pounds"


@pytest.fixture(autouse=True)
def _tune_workflow(workspace, create_workflow, job):
    record = create_workflow(examples=generate_invoices(45), held_out=generate_invoices(32, seed=1))
    workspace.tuning_service.run_round(record.id, job, 1)
    workspace.promotion_service.approve_recommendation(record.id, "tester", job)


def test_review_starts_at_the_doubtful_field_and_takes_selected_text(workspace, job, open_window):
    results = workspace.predictions.predict_many("Tickets", [CLEAR_INVOICE.input, DOUBTFUL_TEXT], job)
    clear, doubtful = (PredictionResult.from_prediction(result).to_dict() for result in results)
    assert (clear["answer"], clear["status"], clear["reason"]) == (CLEAR_INVOICE.expected, "draft", "")
    assert doubtful["field_confidences"]["total"] < 0.9 < doubtful["field_confidences"]["supplier"]
    assert "not sure enough. Check “total”" in doubtful["reason"]

    run = predict_texts(workspace, job, [DOUBTFUL_TEXT])
    (row,) = workspace.batch_repository.list_rows(run)
    assert (row.reason, workspace.results.get_field_confidences(row)) == (doubtful["reason"], {})
    workspace.database.connection.execute("UPDATE sheet_rows SET spot = 0")
    driver = open_window(workspace, "Review")
    driver.wait_for_text("Select text above to fill in “total”")
    view = driver.find_field("Text")
    assert view.extraSelections()[0].cursor.selectedText() == SUPPLIERS[2]
    driver.save_screenshot("review-fields")
    view.select_range(DOUBTFUL_TEXT.index("twelve"), len(DOUBTFUL_TEXT))
    driver.press_key("Text", Qt.Key.Key_Return)
    driver.press_key("total", Qt.Key.Key_Return)
    driver.wait_until_idle()
    human_label = workspace.batch_repository.list_rows(run)[0].human_label
    assert json.loads(human_label) == {"supplier": SUPPLIERS[2], "due": "", "total": "twelve pounds"}
    driver.click_button("Learn from 1 reviewed row")
    driver.click_button("Approve")
    driver.wait_until(lambda: workspace.workflow_service.get_workflow("Tickets").active_version == 2)


def test_saved_workbook_has_typed_cells_and_only_its_edits_are_learned(workspace, job, tmp_path):
    run = predict_texts(workspace, job, [CLEAR_INVOICE.input, AMBIGUOUS_INVOICE.input])
    workspace.predictions.save_batch_run(run.id, tmp_path / "out.xlsx")
    assert {count.label: count.row_count for count in workspace.results.count_labels(run).labels}["due"] == 2
    table = read_table(tmp_path / "out.xlsx")
    clear, ambiguous = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    assert (clear["due"].value, clear["total"].value) == (date(2026, 3, 14), 310.25)
    assert (type(ambiguous["due"]), ambiguous["due"]) == (str, "03/04/2026")
    assert clear["total confidence"].value > 0.9

    clear["total"] = "4.50"
    path = write_csv(tmp_path / "edited.csv", table.columns, [clear.values(), ambiguous.values()])
    update = workspace.learning.prepare_update("Tickets", job, path=path)
    assert workspace.learning.approve_update(update, "tester").added_count == 1
    (result,) = workspace.predictions.predict_many("Tickets", [CLEAR_INVOICE.input], job)
    assert json.loads(result.answer) == {"supplier": SUPPLIERS[0], "due": "14/03/2026", "total": "4.50"}
