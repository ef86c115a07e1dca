"""The values that a field has in the train set, and how often each occurs outside a fold."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

lazy from rapidfuzz import fuzz, process

from tunewell.metrics.text import normalize_span

_MIN_FUZZY_LETTER_COUNT = 8
"""A value with fewer letters, such as an amount, a code or a first name, is never replaced by a similar one."""
_MIN_SIMILARITY = 70
_MAX_SIMILAR_COUNT = 4
_REPEATED_CLASS = re.compile(r"(\D)\1+")


def get_value_shape(value: str) -> str:
    """Return `value` with each digit as 0, and each run of letters as a."""
    return _REPEATED_CLASS.sub(r"\1", re.sub(r"[^\W\d]", "a", re.sub(r"\d", "0", value)))


class _FoldCounter[K: Hashable]:
    def __init__(self, keys: Sequence[K], folds: Sequence[int]) -> None:
        self._totals = Counter(keys)
        self._fold_counts: Counter[tuple[K, int | None]] = Counter(zip(keys, folds, strict=True))

    def count_key(self, key: K, excluded_fold: int | None) -> int:
        return self._totals[key] - self._fold_counts[key, excluded_fold]


class KnownValues:
    """Every query takes the fold of a train example, whose values it ignores, or None for a new text."""

    def __init__(self, values: Sequence[str], folds: Sequence[int]) -> None:
        keys = list(map(normalize_span, values))
        self._value_counts = _FoldCounter(keys, folds)
        self._shape_counts = _FoldCounter(list(map(get_value_shape, keys)), folds)
        # The most frequent spelling is assigned last.
        self._spellings = {normalize_span(value): value for value, _ in reversed(Counter(values).most_common())}
        self._fuzzy_keys = sorted(key for key in self._spellings if _is_fuzzy(key))

    def count_value(self, key: str, excluded_fold: int | None) -> int:
        """Return the number of examples whose value has the `normalize_span` form `key`."""
        return self._value_counts.count_key(key, excluded_fold)

    def count_shape(self, key: str, excluded_fold: int | None) -> int:
        return self._shape_counts.count_key(get_value_shape(key), excluded_fold)

    def find_similar_values(self, key: str, excluded_fold: int | None) -> list[tuple[str, float]]:
        """Return the known values that resemble `key` without equaling it, each with a similarity from 0 to 1."""
        if not _is_fuzzy(key):
            return []
        matches = process.extract(key, self._fuzzy_keys, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY, limit=None)
        return [
            (self._spellings[known_key], (score - _MIN_SIMILARITY) / (100 - _MIN_SIMILARITY))
            for known_key, score, _ in matches
            if known_key != key and self.count_value(known_key, excluded_fold)
        ][:_MAX_SIMILAR_COUNT]


def _is_fuzzy(key: str) -> bool:
    return sum(map(str.isalpha, key)) >= _MIN_FUZZY_LETTER_COUNT
