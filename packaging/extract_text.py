"""Writes the window's text to resources/translations/tunewell.ts, the source catalog for Qt Linguist.

Qt's `lupdate` cannot do this: it finds neither `translate_text` calls with their context, nor the error messages.
"""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import tunewell
from tunewell.core.resources import get_bundled_path
from tunewell.gui.error_messages import load_message_catalog
from tunewell.gui.text import ERROR_TRANSLATION_CONTEXT, TRANSLATION_CONTEXT, translate_text


class Message(NamedTuple):
    source_text: str
    disambiguation: str = ""


def iterate_source_texts(path: Path) -> Iterator[str]:
    """Yield the argument of each `translate_text` call in `path`. Raise `ValueError` if one is not a literal."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == translate_text.__name__:
            match node.args:
                case [ast.Constant(value=str(text))]:
                    yield text
                case _:
                    raise ValueError(f"The argument of translate_text at {path}:{node.lineno} is not a string literal.")


def build_catalog() -> str:
    """Return the catalog as XML. Messages are sorted and have no location, so that moving code changes nothing."""
    paths = Path(tunewell.__file__).with_name("gui").rglob("*.py")
    messages_by_context = {
        TRANSLATION_CONTEXT: {Message(text) for path in paths for text in iterate_source_texts(path)},
        ERROR_TRANSLATION_CONTEXT: {Message(template, code) for code, template in load_message_catalog().items()},
    }
    root = ElementTree.Element("TS", version="2.1", sourcelanguage="en_GB")
    for context_name, messages in messages_by_context.items():
        context = ElementTree.SubElement(root, "context")
        ElementTree.SubElement(context, "name").text = context_name
        for message in sorted(messages):
            element = ElementTree.SubElement(context, "message")
            ElementTree.SubElement(element, "source").text = message.source_text
            if message.disambiguation:
                ElementTree.SubElement(element, "comment").text = message.disambiguation
            ElementTree.SubElement(element, "translation", type="unfinished")
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE TS>\n{ElementTree.tostring(root, "unicode")}\n'


if __name__ == "__main__":
    catalog_path = get_bundled_path("resources", "translations", "tunewell.ts")
    catalog_path.write_text(build_catalog(), encoding="utf-8", newline="\n")
    print(f"Wrote {catalog_path}.")
