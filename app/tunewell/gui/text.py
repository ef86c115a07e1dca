"""Translation of the window's text. packaging/extract_text.py writes the catalog to resources/translations."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, QLocale, QTranslator
from PySide6.QtGui import QGuiApplication

from tunewell.core.resources import get_bundled_path

TRANSLATION_CONTEXT = "Tunewell"
ERROR_TRANSLATION_CONTEXT = "Errors"


def translate_text(source_text: str) -> str:
    """Return the translation of `source_text`, which must be a string literal so that it can be extracted."""
    return QCoreApplication.translate(TRANSLATION_CONTEXT, source_text)


def translate_error_template(code: str, template: str) -> str:
    """Return the translation of the message `template` of the error `code`."""
    return QCoreApplication.translate(ERROR_TRANSLATION_CONTEXT, template, code)


def install_translator(locale: QLocale, directory: Path | None = None) -> QTranslator | None:
    """Install the `tunewell_<language>.qm` in `directory` that suits `locale`. Return None if there is none.

    `directory` defaults to the bundled translations. Widgets that exist already keep their text.
    """
    directory = directory or get_bundled_path("resources", "translations")
    translator = QTranslator()
    if not translator.load(locale, "tunewell", "_", str(directory)):
        return None
    translator.setParent(QCoreApplication.instance())
    QCoreApplication.installTranslator(translator)
    QGuiApplication.setLayoutDirection(QLocale(translator.language()).textDirection())
    return translator
