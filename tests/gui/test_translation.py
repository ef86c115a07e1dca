import runpy
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import PySide6
import pytest
from PySide6.QtCore import QCoreApplication, QLocale

from tunewell.core.errors import InvalidInputError
from tunewell.gui.error_messages import format_user_message, load_message_catalog
from tunewell.gui.text import install_translator

EXTRACTOR = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "extract_text.py"))


def test_compiled_translation_of_the_catalog_takes_effect(tuned_workflow, workspace, open_window, qapp, tmp_path):
    translations = {
        "Answer a sheet…": "Tabelle beantworten…",
        "Version {number}": "Fassung {number}",
        load_message_catalog()["actor_required"]: "Bitte einen Namen angeben.",
    }
    catalog = ElementTree.fromstring(EXTRACTOR["build_catalog"]())
    catalog.set("language", "de")
    for message in catalog.iter("message"):
        message.find("translation").text = translations.pop(message.findtext("source"), None)
    assert translations == {}
    ElementTree.ElementTree(catalog).write(tmp_path / "tunewell_de.ts", encoding="utf-8")
    lrelease_path = Path(PySide6.__file__).with_name("lrelease")
    subprocess.run([lrelease_path, "-silent", tmp_path / "tunewell_de.ts"], check=True)

    assert install_translator(QLocale("fr_FR"), tmp_path) is None
    translator = install_translator(QLocale("de_AT"), tmp_path)
    try:
        driver = open_window(workspace, tab_title=None)
        driver.wait_for_text("Tabelle beantworten…")
        driver.wait_for_text("Fassung 1")
        driver.wait_for_text("Gets right")
        assert format_user_message(InvalidInputError("", code="actor_required")) == "Bitte einen Namen angeben."
    finally:
        QCoreApplication.removeTranslator(translator)


def test_extraction_rejects_text_that_is_not_a_literal(tmp_path):
    (tmp_path / "page.py").write_text('translate_text(f"{count} rows")')
    with pytest.raises(ValueError, match=r"page\.py:1 is not a string literal"):
        list(EXTRACTOR["iterate_source_texts"](tmp_path / "page.py"))
