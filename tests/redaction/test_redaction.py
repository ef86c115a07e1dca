"""Redaction of files and texts, with a fake recognizer."""

import re
import stat
import zipfile
from datetime import date

import pytest
import xlsxwriter

from tunewell.core.errors import TunewellError
from tunewell.datasets.loading import TableReadOptions
from tunewell.formats.tables.reader import read_table
from tunewell.redaction.detection import Category


@pytest.fixture
def redaction(workspace, fake_recognizer):
    return workspace.redaction


@pytest.fixture
def redact_csv(redaction, tmp_path, job):
    """A function that redacts the CSV text `content`, and returns the text of the saved file."""

    def redact_csv(content, **options):
        (tmp_path / "source.csv").write_text(content, encoding="utf-8")
        scan = redaction.scan_file(tmp_path / "source.csv", TableReadOptions(header=True, **options), job)
        redaction.save_plan(redaction.build_plan(scan, job), tmp_path / "output.csv")
        return (tmp_path / "output.csv").read_text(encoding="utf-8-sig")

    return redact_csv


def test_placeholders_are_consistent_across_rows_and_spellings(redaction, job):
    texts = ["Ada Byron: call +44 20 7946 0958", "Bo Lind met ADA BYRON in Leeds, tel 020 7946 0958"]
    result = redaction.redact_texts(texts, job)
    assert result.texts == ["[PERSON_1]: call [PHONE_1]", "[PERSON_2] met [PERSON_1] in [PLACE_1], tel [PHONE_1]"]
    assert result.counts == {"person": 3, "place": 1, "phone": 2}
    assert result.key is None


def test_detected_name_is_replaced_where_the_recognizer_misses_it(redaction, job):
    result = redaction.redact_texts(["Ada Byron wrote", "see ada_byron.pdf, said Byrón", "By\u200bron again"], job)
    assert result.texts[1:] == ["see [PERSON_1].pdf, said [PERSON_2]", "[PERSON_2] again"]


def test_text_in_a_script_that_the_recognizers_cannot_read_is_replaced(redaction, job):
    result = redaction.redact_texts(["Ask 王伟, Иван Петров or प्रिया at the café"], job)
    assert result.texts == ["Ask [PRIVATE_1], [PRIVATE_2] or [PRIVATE_3] at the café"]


def test_placeholder_of_the_source_is_not_reused(redaction, job):
    assert redaction.redact_texts(["[PERSON_1] met Bo Lind"], job).texts == ["[PERSON_1] met [PERSON_2]"]


def test_doubtful_terms_are_listed_whether_replaced_or_not(redaction, job):
    result = redaction.redact_texts(["Ask Jasmine about Basil and Leeds"], job)
    assert [(term.text, term.placeholder) for term in result.doubtful] == [("Basil", ""), ("Jasmine", "[PERSON_1]")]


def test_corrections_apply_to_later_files_until_they_are_cleared(redaction, workspace, job):
    redaction.record_corrections({"Jasmine": None, "Project Wren": Category.OTHER})
    texts = ["Jasmine is for project wren"]
    assert redaction.redact_texts(texts, job).texts == ["Jasmine is for [PRIVATE_1]"]
    assert not list(workspace.audit_log.search_entries("wren"))
    redaction.clear_corrections()
    assert redaction.redact_texts(texts, job).texts == ["[PERSON_1] is for project wren"]


def test_kept_term_does_not_reveal_a_longer_name(redaction, job):
    redaction.record_corrections({"Ada": None})
    assert redaction.redact_texts(["Ada Byron"], job).texts == ["[PERSON_1]"]


def test_personal_columns_are_replaced_whole_and_their_values_are_found_in_the_text(redact_csv):
    content = "Surname,DOB,Product name,Message\nQuirk,1990-04-01,Fern,Mr quirk wants a fern\n"
    expected = "Surname,DOB,Product name,Message\n[PERSON_1],[PRIVATE_1],Fern,Mr [PERSON_1] wants a fern\n"
    assert redact_csv(content, inputs=("Message",)) == expected


def test_column_of_names_is_recognized_by_its_cells(redact_csv):
    assert redact_csv("Who\nAda Byron\nBo Lind\nJasmine\nxq\n").split()[1:] == [f"[PERSON_{n}]" for n in (1, 2, 3, 4)]


def test_text_column_is_never_replaced_whole(redact_csv):
    assert redact_csv("Customer\nHello from Leeds\n", inputs=("Customer",)) == "Customer\nHello from [PLACE_1]\n"


def test_header_is_redacted(redact_csv):
    assert redact_csv("Ada Byron,ada@example.org\n1,2\n") == "[PERSON_1],[EMAIL_1]\n1,2\n"


def write_workbook_with_secrets(path):
    """Every string that contains "secret" is outside the visible text of the sheet."""
    with xlsxwriter.Workbook(path) as workbook:
        workbook.set_properties({"author": "secret author", "title": "secret title"})
        workbook.set_custom_property("owner", "secret property")
        sheet = workbook.add_worksheet("secret sheet name")
        workbook.define_name("secret_range", "='secret sheet name'!$A$1")
        sheet.set_header("secret page header")
        sheet.write_row(0, 0, ["Message", "Internal", "Amount", "Day", "Reference"])
        for row_index in (1, 2, 3):
            sheet.write_row(row_index, 0, [f"Ada Byron asked {row_index} times about it", "secret column"])
            sheet.write(row_index, 2, 12.5, workbook.add_format({"num_format": '0.00;"secret format"'}))
            sheet.write(row_index, 3, date(2026, 3, 1), workbook.add_format({"num_format": "yyyy-mm-dd"}))
        sheet.write(1, 4, 447700900123, workbook.add_format({"num_format": '"x"'}))
        sheet.write_url(2, 4, "https://example.org/secret-link", string="profile")
        sheet.write_formula(3, 4, '=LEN("secret formula")', value=14)
        sheet.write_comment(1, 0, "secret comment")
        sheet.write(4, 0, "secret row")
        sheet.set_row(4, options={"hidden": True})
        sheet.set_column(1, 1, options={"hidden": True})
        workbook.add_worksheet("secret visible sheet").write(0, 0, "secret cell")
        hidden_sheet = workbook.add_worksheet("secret hidden sheet")
        hidden_sheet.write(0, 0, "secret cell")
        hidden_sheet.hide()


@pytest.mark.parametrize("file_name", ["output.xlsx", "output.csv"])
def test_nothing_of_a_workbook_stays_but_its_redacted_visible_cells(redaction, workspace, tmp_path, job, file_name):
    write_workbook_with_secrets(tmp_path / "source.xlsx")
    output_path = tmp_path / file_name
    scan = redaction.scan_file(tmp_path / "source.xlsx", TableReadOptions(inputs=("Message",)), job)
    result = redaction.save_plan(redaction.build_plan(scan, job), output_path)
    content = output_path.read_bytes()
    if zipfile.is_zipfile(output_path):
        with zipfile.ZipFile(output_path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    assert not re.search(rb"(?i)secret|byron|447700900123", content)
    assert read_table(output_path).rows[1] == ["[PERSON_1] asked 2 times about it", "12.50", "2026-03-01", "profile"]
    assert result.row_count == 3
    assert "hidden column" in result.notes[0]
    stored_paths = filter(lambda path: path.is_file(), workspace.data_directory.rglob("*"))
    assert not any(b"Byron" in path.read_bytes() for path in stored_paths)


def test_key_is_saved_only_on_request_and_apart(redaction, tmp_path, job):
    directory = tmp_path / "files"
    directory.mkdir()
    (directory / "source.csv").write_text("Message\nHello from Ada Byron\n")
    plan = redaction.build_plan(redaction.scan_file(directory / "source.csv", TableReadOptions(), job), job)
    redaction.save_plan(plan, directory / "output.csv")
    assert {path.name for path in directory.iterdir()} == {"source.csv", "output.csv"}
    for key_name, code in (("OUTPUT.csv", "key_is_output"), ("source.csv", "output_is_source")):
        with pytest.raises(TunewellError) as error:
            redaction.save_plan(plan, directory / "output.csv", directory / key_name)
        assert error.value.code == code
    redaction.save_plan(plan, directory / "output.csv", directory / "key.csv")
    assert read_table(directory / "key.csv", header=True).rows == [["[PERSON_1]", "Ada Byron"]]
    assert stat.S_IMODE((directory / "key.csv").stat().st_mode) == 0o600
