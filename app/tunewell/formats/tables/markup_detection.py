"""Detection of HTML, XML, RTF, PDF and MIME documents, which exporters often give a table's extension."""

import re

_DOCUMENT_START = re.compile(r"\s*(<(\?xml|!doctype|html|table)|\{\\rtf|%PDF|MIME-Version:)", re.IGNORECASE)
_LEADING_TAG = re.compile(r"\s*<(?:!--|(?P<name>[a-z][\w:.-]*)[^<>]*>)", re.IGNORECASE)
_HTML_TABLE_CELL = re.compile(r"<tr\b[^<>]*>\s*<t[dh]\b", re.IGNORECASE)
_HTML_TABLE_LINE = re.compile(r"^[ \t]*<(table|tr)\b", re.IGNORECASE | re.MULTILINE)


def is_markup_document(text: str, *, has_text_extension: bool) -> bool:
    """Return whether `text` is one formatted document, as opposed to rows whose cells contain tags.

    An HTML table that follows other text counts only if `has_text_extension` is false.
    """
    if _DOCUMENT_START.match(text):
        return True
    if leading_tag := _LEADING_TAG.match(text):
        return _has_root_element(text, leading_tag["name"]) or bool(_HTML_TABLE_CELL.search(text))
    if has_text_extension:
        return False
    return bool(_HTML_TABLE_LINE.search(text) and _HTML_TABLE_CELL.search(text))


def _has_root_element(text: str, tag_name: str | None) -> bool:
    """Return whether `text` spans several lines and closes `tag_name` only at its end."""
    closing_tag = f"</{tag_name}>"
    return text.rstrip().endswith(closing_tag) and text.count(closing_tag) == 1 and "\n" in text.strip()
