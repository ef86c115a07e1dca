import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tunewell.formats.documents.reader import read_document


def format_run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def format_paragraph(text):
    return f"<w:p>{format_run(text)}</w:p>"


def read_body(directory, body_xml, footnote_xml=""):
    document = docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {nsdecls('w')}>{body_xml}</w:body>"))
    notes = f"<w:footnotes {nsdecls('w')}><w:footnote>{footnote_xml}</w:footnote></w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(directory / "terms.docx")
    return read_document(directory / "terms.docx")


@pytest.mark.parametrize(
    "template",
    [
        "<w:del><w:r><w:delText>7 days</w:delText></w:r></w:del><w:ins>{0}</w:ins>",
        "<w:moveFrom>{0}</w:moveFrom><w:moveTo>{0}</w:moveTo>",
        "<w:sdt><w:sdtContent>{0}</w:sdtContent></w:sdt>",
        "<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{0}</w:sdtContent></w:sdt>{0}",
        "<w:smartTag>{0}</w:smartTag>",
        '<w:fldSimple w:instr="REF term">{0}</w:fldSimple>',
        "<w:r><w:instrText>REF term</w:instrText></w:r><w:hyperlink>{0}</w:hyperlink>",
    ],
)
def test_wrapped_text_is_read_once(tmp_path, template):
    body_xml = f"<w:p>{format_run('Returns take ')}{template.format(format_run('30 days'))}</w:p>"
    assert read_body(tmp_path, body_xml) == "Returns take 30 days"


def test_blocks_are_read_in_document_order(tmp_path):
    nested_table = f"<w:tbl><w:tr><w:tc>{format_paragraph('£9')}</w:tc></w:tr></w:tbl>"
    deleted_row = f"<w:tr><w:trPr><w:del/></w:trPr><w:tc>{format_paragraph('Old')}</w:tc></w:tr>"
    row = f"<w:tr><w:tc>{format_paragraph('Mug')}</w:tc><w:tc>{nested_table}<w:p/></w:tc></w:tr>"
    control = f"<w:sdt><w:sdtContent>{format_paragraph('Prices')}</w:sdtContent></w:sdt>"
    body_xml = f"{control}<w:tbl>{deleted_row}{row}</w:tbl>{format_paragraph('End')}"
    assert read_body(tmp_path, body_xml, format_paragraph("With tax")) == "Prices\n\nMug | £9\n\nEnd\n\nWith tax"
