"""Text extraction from Word documents, in reading order and with tracked changes accepted."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

lazy import docx
lazy from docx.oxml import parse_xml

_NOTE_RELATIONSHIP_TYPES = ("/footnotes", "/endnotes")
# `Fallback` duplicates its sibling `Choice`, and `pPr` defines tab stops with the same tag as a tab character.
_SKIPPED_TAGS = ("del", "moveFrom", "Fallback", "pPr", "rPr", "rt")
_CHARACTERS_BY_TAG = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read_docx_text(path: Path) -> str:
    """Return the paragraphs and table rows, then the footnotes and endnotes, separated by empty lines."""
    document = docx.Document(str(path))
    roots = [document.element.body]
    for relationship in document.part.rels.values():
        if relationship.reltype.endswith(_NOTE_RELATIONSHIP_TYPES):
            roots.append(parse_xml(relationship.target_part.blob))
    blocks = (block for root in roots for block in _iterate_blocks(root))
    return "\n\n".join(filter(str.strip, blocks))


def _get_local_tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _iterate_children(element: Any) -> Iterator[Any]:
    """Yield the children of `element`, except deletions and the placeholders of unfilled content controls."""
    for child in element:
        tag = _get_local_tag(child)
        is_deleted_row = tag == "tr" and child.find("{*}trPr/{*}del") is not None
        is_placeholder = tag == "sdt" and child.find("{*}sdtPr/{*}showingPlcHdr") is not None
        if tag not in _SKIPPED_TAGS and not is_deleted_row and not is_placeholder:
            yield child


def _iterate_blocks(element: Any) -> Iterator[str]:
    """Yield the text of each paragraph, table row or table cell under `element`."""
    for child in _iterate_children(element):
        match _get_local_tag(child):
            case "p":
                yield _get_inline_text(child)
            case "tr":
                yield " | ".join(_iterate_blocks(child))
            case "tc":
                yield "\n".join(filter(None, _iterate_blocks(child)))
            case _:
                yield from _iterate_blocks(child)


def _get_inline_text(element: Any) -> str:
    tag = _get_local_tag(element)
    if tag == "t":
        return str(element.text or "")
    if tag == "txbxContent":
        return "\n".join(["", *_iterate_blocks(element), ""])
    if tag in _CHARACTERS_BY_TAG:
        return _CHARACTERS_BY_TAG[tag]
    return "".join(map(_get_inline_text, _iterate_children(element)))
