from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QLabel,
    QTableView,
)
from xlsxwriter import Workbook

from tests.gui.scenarios import open_creation_page, write_csv
from tunewell.gui.workflows.panels.table_import import TableImportPanel


def test_preview_marks_hidden_columns_and_reports_an_uncalculated_formula(driver, qtbot, tmp_path):
    with Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row("A1", ["Message", "Category", "Salary"])
        sheet.write_row("A2", ["Lid is cracked", "Faults", 100])
        sheet.write_row("A4", ["Charged twice", '=PROPER("money")', 200])
        sheet.set_column("C:C", None, None, {"hidden": True})
    panel = TableImportPanel(driver.window.context)
    qtbot.addWidget(panel)
    with qtbot.waitSignal(panel.table_changed):
        panel.load_source(tmp_path / "a.xlsx")
    model = panel.findChild(QTableView).model()
    assert model.headerData(2, Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole) == "Salary  (hidden)"
    texts = [label.text() for label in panel.findChildren(QLabel)]
    assert "a.xlsx: 2 rows" in texts
    assert any("Cell B4 holds a formula" in text for text in texts)


def test_toggling_a_column_moves_it_between_inputs_and_answers(driver, tmp_path):
    rows = [("My parcel is late", "Delivery", "high"), ("Refund me", "Billing", "low")]
    open_creation_page(driver, write_csv(tmp_path / "tickets.csv", ["Message", "Answer", "Priority"], rows))
    driver.wait_for_text("Answer: Answer")
    driver.trigger_menu_entry("Answer columns", "Priority")
    driver.wait_for_text("Answer: Answer, Priority")
    driver.trigger_menu_entry("Input columns", "Answer")
    driver.wait_for_text("Input: Message, Answer")
    driver.wait_for_text("Answer: Priority")
