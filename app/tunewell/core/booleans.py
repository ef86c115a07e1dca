"""The spellings of true and false in a spreadsheet cell."""

from tunewell.core.text import normalize_text

_TRUE_SPELLINGS = "yes y true 1 1.0 x ✓ ✔ ☑ ✅ ja wahr waar oui vrai sí si sì sim verdadero vero"
_FALSE_SPELLINGS = "no n false 0 0.0 - ☐ nein falsch nee onwaar non faux não falso"
_VALUES_BY_SPELLING = dict.fromkeys(_TRUE_SPELLINGS.split(), True) | dict.fromkeys(
    ["", *_FALSE_SPELLINGS.split()], False
)


def parse_boolean(cell: str) -> bool | None:
    """Return the value of `cell`, or None if it is not a boolean. An empty cell is False."""
    return _VALUES_BY_SPELLING.get(normalize_text(cell).removesuffix("\N{VARIATION SELECTOR-16}"))
