"""Lookup of the parts of an xlsx archive. Exporters choose their own paths, so relationships are followed."""

import posixpath
from xml.etree import ElementTree
from zipfile import ZipFile

_PACKAGE_ROOT = ""
_DEFAULT_WORKBOOK_PART = "xl/workbook.xml"


def find_workbook_part(archive: ZipFile) -> str | None:
    """Return the name of the workbook's XML part, or None if `archive` is not an xlsx file."""
    part_name = _find_related_part(archive, _PACKAGE_ROOT, "Type", "/officeDocument")
    if not part_name:
        part_name = _find_part_by_path(archive, _DEFAULT_WORKBOOK_PART)
    # The part of an xlsb file is binary.
    return part_name if part_name and part_name.lower().endswith(".xml") else None


def parse_workbook(archive: ZipFile) -> ElementTree.Element:
    """Return the root element of the workbook part. Raises `KeyError` if the part is missing."""
    return ElementTree.fromstring(archive.read(find_workbook_part(archive) or ""))


def find_part_by_type(archive: ZipFile, relationship_type: str) -> str | None:
    """Return the name of a part of the workbook. `relationship_type` is the end of its type URI, such as "styles"."""
    return _find_related_part(archive, find_workbook_part(archive) or "", "Type", f"/{relationship_type}")


def find_sheet_part(archive: ZipFile, sheet_name: str) -> str:
    """Return the name of a worksheet's part. Raises `KeyError` if it is missing."""
    sheets = {sheet.get("name"): sheet for sheet in parse_workbook(archive).iterfind("{*}sheets/{*}sheet")}
    attributes = {name.rpartition("}")[2]: value for name, value in sheets[sheet_name].items()}
    part_name = _find_related_part(archive, find_workbook_part(archive) or "", "Id", attributes["id"])
    if part_name is None:
        raise KeyError(sheet_name)
    return part_name


def _find_related_part(archive: ZipFile, source_part: str, attribute: str, expected: str) -> str | None:
    """Return the target of the relationship of `source_part` whose `attribute` equals `expected`.

    If `expected` starts with "/", it matches as the suffix of a URI.
    """
    directory, file_name = posixpath.split(source_part.replace("\\", "/"))
    relationships_part = _find_part_by_path(archive, posixpath.join(directory, "_rels", f"{file_name}.rels"))
    if relationships_part is None:
        return None
    for relationship in ElementTree.fromstring(archive.read(relationships_part)):
        actual = relationship.get(attribute, "")
        if actual == expected or (expected.startswith("/") and actual.endswith(expected)):
            target = relationship.get("Target", "")
            return _find_part_by_path(archive, posixpath.join(directory, target)) or _find_part_by_path(archive, target)
    return None


def _find_part_by_path(archive: ZipFile, path: str) -> str | None:
    """Return the archive's own name for `path`, ignoring case and the style of slashes."""
    normalized_path = _normalize_path(path)
    return next((name for name in archive.namelist() if _normalize_path(name) == normalized_path), None)


def _normalize_path(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/").lstrip("/")).lower()
