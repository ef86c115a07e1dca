"""Splitting of a document's text into passages for retrieval."""

import re
import textwrap

_MAX_CHUNK_LENGTH = 500
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def split_passages(text: str) -> list[str]:
    """Split `text` into paragraphs with collapsed whitespace, and split those again at 500 characters."""
    chunks = []
    for paragraph in _PARAGRAPH_BREAK.split(text):
        single_line = " ".join(paragraph.split())
        chunks += textwrap.wrap(single_line, _MAX_CHUNK_LENGTH)
    return chunks
