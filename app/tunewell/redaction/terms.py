"""Search for the other occurrences of terms that were detected, or that the user marked, somewhere in a file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tunewell.redaction.detection import (
    CONFIDENT_SCORE,
    TERM_WORD,
    Category,
    Detection,
    compute_term_key,
    normalize_word,
)

_MIN_NAME_PART_LENGTH = 3
_COMMON_WORD = re.compile(
    "the|and|for|you|not|but|are|was|all|one|new|van|von|der|den|del|mrs|miss|sir|lord|lady|will|may|mark|bill|rose"
    "|hope|grace|faith|joy|june|april|august|art|frank|grant|long|young|white|black|brown|green|gray|king|day|price"
    "|page|wood|hill|park|bell|cook|hall|love|best|good|little|man|chase|rich|pat|sue|rob|jack|don|can|case"
)
"""Also names, or parts of names. A detected name does not extend to these words in lower case."""


class _Term(NamedTuple):
    category: Category
    score: float
    matches_lowercase: bool


class TermIndex:
    """Matches terms as whole words, ignoring accents and the punctuation between words."""

    def __init__(self) -> None:
        self._terms: dict[str, _Term] = {}
        self._prefixes: set[str] = set()

    def add_term(self, text: str, category: Category, score: float, *, is_user_defined: bool = False) -> None:
        """Add `text`, and each of its words if it is a person's name. A doubtful name matches only capitalized."""
        key = compute_term_key(text)
        words = key.split()
        is_person = category is Category.PERSON
        if score < CONFIDENT_SCORE:
            if len(key) >= _MIN_NAME_PART_LENGTH and not text.islower() and not _COMMON_WORD.fullmatch(key):
                self._add_key(key, _Term(category, score, matches_lowercase=False))
            return
        if is_user_defined or len(words) > 1:
            self._add_key(key, _Term(category, score, matches_lowercase=True))
        elif len(key) >= _MIN_NAME_PART_LENGTH or (len(key) > 1 and not key.isascii()):
            matches_lowercase = (is_person or text.islower()) and not _COMMON_WORD.fullmatch(key)
            self._add_key(key, _Term(category, score, matches_lowercase))
        if is_person and len(words) > 1:
            for word in words:
                if len(word) >= _MIN_NAME_PART_LENGTH and word.isalpha() and not _COMMON_WORD.fullmatch(word):
                    self._add_key(word, _Term(category, score, matches_lowercase=True))

    def _add_key(self, key: str, term: _Term) -> None:
        if previous := self._terms.get(key):
            best = max(previous, term, key=lambda item: item.score)
            term = best._replace(matches_lowercase=previous.matches_lowercase or term.matches_lowercase)
        self._terms[key] = term
        words = key.split()
        self._prefixes.update(" ".join(words[:length]) for length in range(1, len(words)))

    def find_terms(self, text: str) -> Iterator[Detection]:
        """Yield every occurrence in `text`. Occurrences may overlap."""
        matches = list(TERM_WORD.finditer(text.replace("_", " ")))
        words = [normalize_word(match[0]) for match in matches]
        for first in range(len(words)):
            for last in range(first, len(words)):
                key = " ".join(words[first : last + 1])
                start, end = matches[first].start(), matches[last].end()
                term = self._terms.get(key)
                if term and (term.matches_lowercase or not text[start:end].islower()):
                    yield Detection(start, end, term.category, term.score)
                if key not in self._prefixes:
                    break
