import pytest
import xlsxwriter

from tests.catalogs import COLUMNS, PRODUCTS, write_rows
from tunewell.core.errors import InvalidInputError
from tunewell.datasets.catalog_loading import has_catalog_sheet, load_catalog_file
from tunewell.formats.tables.reader import read_table


@pytest.mark.parametrize(
    ("entry_id", "code", "message"),
    [
        ("p1", "catalog_id_duplicate", "Row 7 of products.csv repeats the id “p1” of row 3"),
        ("", "catalog_id_missing", "Row 7 of products.csv has no usable id"),
        ("None", "catalog_id_missing", "Row 7 of products.csv has no usable id"),
    ],
)
def test_invalid_id_is_reported_with_its_row(tmp_path, entry_id, code, message):
    path = write_rows(tmp_path / "products.csv", COLUMNS, [*PRODUCTS[:4], ("", "", ""), (entry_id, "lamp", "Bo")])
    with pytest.raises(InvalidInputError, match=message) as error_info:
        load_catalog_file(path)
    assert error_info.value.code == code


@pytest.mark.parametrize(
    ("answers", "id_column"), [((), "sku"), (["p2", "none"], "sku"), ([PRODUCTS[0][1]], "name"), (["7"], "line")]
)
def test_id_column_is_the_one_that_contains_the_answers(tmp_path, answers, id_column):
    rows = [(str(number), brand, name, sku) for number, (sku, name, brand) in enumerate(PRODUCTS[:20])]
    header = load_catalog_file(write_rows(tmp_path / "c.csv", ("line", "brand", "name", "sku"), rows), answers).header
    assert (header.columns[header.id_index], header.columns[header.title_index]) == (id_column, "name")


def test_catalog_is_found_in_another_sheet_of_the_workbook(tmp_path):
    path = tmp_path / "orders.xlsx"
    lines = [("line", "answer"), *((f"one {name}", sku) for sku, name, _ in PRODUCTS[:5])]
    with xlsxwriter.Workbook(path) as workbook:
        for name, rows in {"Lines": lines, "Empty": [], "Products": [COLUMNS, *PRODUCTS[:9]]}.items():
            sheet = workbook.add_worksheet(name)
            for index, cells in enumerate(rows):
                sheet.write_row(index, 0, cells)
    table = read_table(path, "Lines")
    assert has_catalog_sheet(path, table, ["P1", "P2"])
    assert not has_catalog_sheet(path, table, ["Q1", "Q2"])
    assert len(load_catalog_file(path, ["P1", "P2"])) == 9
