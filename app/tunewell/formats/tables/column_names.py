"""Heuristics on column names."""

import re
from enum import Enum, auto

from tunewell.core.text import normalize_text


class ColumnRole(Enum):
    """The content that a column's name suggests."""

    INPUT = auto()
    ANSWER = auto()
    INPUT_OR_ANSWER = auto()
    """Depends on the other columns: "Reply" is the input next to "Sentiment", and the answer next to "Question"."""
    METADATA = auto()


TASK_ROLES = (ColumnRole.INPUT, ColumnRole.ANSWER)

_WORDS_BY_ROLE = {
    ColumnRole.INPUT: """
        input text message question prompt query sentence utterance body content description review comment
        feedback request enquiry inquiry complaint problem claim document passage
        nachricht frage eingabe beschreibung anfrage texte demande mensaje pregunta texto entrada
        mensagem pergunta messaggio domanda testo bericht vraag tekst
    """,
    ColumnRole.ANSWER: """
        expected answer label category categories output target class classification intent result truth
        gold solution tag topic sentiment completion verdict correct corrected standard cleaned translation
        antwort kategorie ergebnis réponse catégorie résultat respuesta categoría etiqueta resultado
        resposta categoria risposta antwoord categorie
    """,
    ColumnRole.INPUT_OR_ANSWER: "reply response summary subject title note email type team department priority",
    ColumnRole.METADATA: """
        id no nr number ref reference index row ticket date time timestamp received created updated
        name author customer status confidence split source url datum fecha
    """,
}
_ROLES_BY_WORD = {word: role for role, words in _WORDS_BY_ROLE.items() for word in words.split()}
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DIGIT = re.compile(r"\d")
_NON_NAME_CHARACTER = re.compile(r"[0-9,;|\t!]")
_MAX_NAME_LENGTH = 40
_MAX_NAME_WORD_COUNT = 3


def get_column_role(name: str) -> ColumnRole | None:
    """Return the role that `name` suggests, or None if it has no known word.

    The last known word decides, as in "Message ID", except that an answer word outranks any later input word.
    """
    known_roles = [role for role in _get_word_roles(name) if role]
    if not known_roles:
        return None
    if ColumnRole.ANSWER in known_roles and known_roles[-1] is not ColumnRole.METADATA:
        return ColumnRole.ANSWER
    return known_roles[-1]


def is_common_name(cell: str) -> bool:
    """Return whether `cell` consists only of words that are common in column names, and so is unlikely to be data."""
    roles = _get_word_roles(cell)
    return 0 < len(roles) <= _MAX_NAME_WORD_COUNT and all(roles) and not _NON_NAME_CHARACTER.search(cell)


def is_name_like(cell: str) -> bool:
    """Return whether `cell` could be a column name: a few words, with no digit and no final "?" or "!"."""
    return len(cell.split()) <= _MAX_NAME_WORD_COUNT and not cell.endswith(("?", "!")) and not contains_digit(cell)


def contains_digit(cell: str) -> bool:
    """Return whether `cell` contains a decimal digit of any script."""
    return _DIGIT.search(cell) is not None


def get_unique_name(name: str, used_names: set[str]) -> str:
    """Return `name`, with a suffix such as " (2)" if it is in use.

    `used_names` holds names after `normalize_text`. The result is added to it.
    """
    unique_name = name
    suffix_number = 1
    while normalize_text(unique_name) in used_names:
        suffix_number += 1
        unique_name = f"{name} ({suffix_number})"
    used_names.add(normalize_text(unique_name))
    return unique_name


def _get_word_roles(name: str) -> list[ColumnRole | None]:
    """Return the role of each word of `name`, or an empty list if it is too long for a name."""
    if len(name.strip()) > _MAX_NAME_LENGTH:
        return []
    words = _WORD.findall(normalize_text(_CAMEL_CASE_BOUNDARY.sub(" ", name)))
    return [_ROLES_BY_WORD.get(word) or _ROLES_BY_WORD.get(word.removesuffix("s")) for word in words]
