import json
from datetime import date

import pytest
import xlsxwriter

from tunewell.core.errors import TunewellError
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.formats.tables.reader import read_table
from tunewell.formats.tables.table import FormattedCell
from tunewell.llm.protocol import Completion
from tunewell.serving.batch_run import RowFilter
from tunewell.tasks.field_extraction import FieldExtraction
from tunewell.tasks.numeric import NumericAnswer


@pytest.fixture
def numeric_workflow(create_workflow):
    examples = [Example(input=f"{count} boxes of two", expected=str(2 * count)) for count in range(9)]
    return create_workflow(examples=examples, task_type=NumericAnswer())


@pytest.fixture
def source_path(tmp_path):
    return tmp_path / "in.csv"


def predict_file(workspace, source_path, output_name):
    """Predict the first column of `source_path`, export the run beside it, and return the exported table."""
    run = workspace.batch_service.create_batch_run("Tickets", read_table(source_path), source_path, [0])
    workspace.batch_service.execute_batch_run(run.id, Job())
    output_path = source_path.with_name(output_name)
    workspace.predictions.save_batch_run(run.id, output_path)
    return read_table(output_path)


def get_cell_value(cell):
    return cell.value if isinstance(cell, FormattedCell) else cell


def test_original_cells_are_intact_and_an_answer_column_is_not_overwritten(workspace, tuned_workflow, source_path):
    content = 'text,code,answer\n"invoice, ""late""\ncharge",007,None\nparcel für Zoë, =1+1 ,NA\n,x,\n'
    source_path.write_text(content, "utf-8")
    original = read_table(source_path)

    exported = predict_file(workspace, source_path, "out.xlsx")

    assert [row[:3] for row in exported.rows] == original.rows
    assert exported.columns[:3] == original.columns
    assert exported.columns[4:] == ["confidence", "status", "reason"]
    assert [row[3] for row in exported.rows] == ["Billing", "Delivery", ""]


def test_the_source_file_cannot_be_the_destination(workspace, create_workflow, source_path):
    create_workflow()
    source_path.write_text("text,id\nan invoice,1\n")
    with pytest.raises(TunewellError, match=source_path.name):
        predict_file(workspace, source_path, source_path.name)
    assert source_path.read_text() == "text,id\nan invoice,1\n"


def test_numbers_and_dates_of_a_workbook_keep_their_types(workspace, numeric_workflow, model, tmp_path):
    model.script = lambda request: "The total is 14."
    workbook_path = tmp_path / "in.xlsx"
    with xlsxwriter.Workbook(workbook_path) as workbook:
        worksheet = workbook.add_worksheet()
        worksheet.write_row(0, 0, ["text", "price", "code", "due"])
        worksheet.write_row(1, 0, ["seven boxes", 1234.5678, "007"])
        worksheet.write_datetime(1, 3, date(2026, 2, 1), workbook.add_format({"num_format": "dd/mm/yyyy"}))

    (row,) = predict_file(workspace, workbook_path, "out.xlsx").rows

    assert [get_cell_value(cell) for cell in row[:5]] == ["seven boxes", 1234.5678, "007", date(2026, 2, 1), 14]
    assert row[3] == "01/02/2026"


@pytest.mark.parametrize(
    ("field_name", "expected_columns"),
    [("status", ["city", "status (field)", "reason"]), ("reason", ["city", "reason", "reason (review)"])],
)
def test_each_field_gets_a_column_with_a_unique_name(
    workspace, create_workflow, model, source_path, field_name, expected_columns
):
    target = json.dumps({"city": "Oslo", field_name: "late"})
    task_type = FieldExtraction(fields=("city", field_name))
    create_workflow(examples=[Example(input="Oslo is late", expected=target)], task_type=task_type)
    model.script = lambda request: target
    source_path.write_text("text,id\nlate again in Oslo,1\n")

    exported = predict_file(workspace, source_path, "out.csv")

    assert exported.columns[5:] == expected_columns
    assert exported.rows[0][5:7] == ["Oslo", "late"]


@pytest.mark.parametrize(
    ("human_labels", "expected_cells"),
    [
        (["1.9", "1.10", "2.1"], [1.9, "1.10", 2.1]),
        (["00123", "124", "125"], ["00123", 124, 125]),
        (["1.9", "1.10", "2.05"], [1.9, 1.1, 2.05]),
    ],
    ids=["section numbers", "leading zeros", "amounts"],
)
def test_an_identifier_is_exported_as_text(
    workspace, numeric_workflow, run_batch, tmp_path, human_labels, expected_cells
):
    run = run_batch(["first", "second", "third"])
    for row, human_label in zip(workspace.batch_repository.list_rows(run), human_labels, strict=True):
        workspace.review_service.record_human_label(row, human_label)
    workspace.predictions.save_batch_run(run.id, tmp_path / "out.xlsx")
    assert [get_cell_value(row[1]) for row in read_table(tmp_path / "out.xlsx").rows] == expected_cells


def test_a_cell_too_long_for_excel_is_reported_with_its_source_row_number(workspace, tuned_workflow, source_path):
    source_path.write_text(f"text,id\nlate parcel,1\n{'lost parcel ' * 3000},2\nan invoice,3\n")
    with pytest.raises(TunewellError, match=r"[Rr]ow 3\b"):
        predict_file(workspace, source_path, "out.xlsx")


def test_a_model_error_is_exported_as_the_reason_of_its_row(workspace, create_workflow, model, source_path):
    create_workflow()
    failure = Completion(error="The text is too long for the model.")
    model.script = lambda request: failure if "filler" in request.prompt[-1].text else "Billing"
    source_path.write_text("text,id\nan invoice,1\nfiller words,2\n")
    exported = predict_file(workspace, source_path, "out.csv")
    assert ["too long" in row[-1] for row in exported.rows] == [False, True]


def test_an_export_keeps_its_spot_checks_and_marks_them_as_revealed(workspace, tuned_workflow, run_batch, tmp_path):
    run = run_batch(60)
    assert workspace.batch_repository.count_rows(run, RowFilter.HIDDEN_SPOT_CHECKS) == 3
    workspace.predictions.save_batch_run(run.id, tmp_path / "out.csv")
    spot_checks = workspace.batch_repository.list_rows(run, RowFilter.SPOT_CHECKS)
    assert [bool(row.is_revealed) for row in spot_checks] == [True] * 3
    assert workspace.batch_repository.count_rows(run, RowFilter.HIDDEN_SPOT_CHECKS) == 0
