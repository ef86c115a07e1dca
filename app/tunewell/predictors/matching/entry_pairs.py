"""Features of a pair of an input and a catalog entry: shared words, codes and numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from string import ascii_lowercase
from typing import NamedTuple

lazy from rapidfuzz.distance import LCSseq

from tunewell.datasets.catalog import Catalog
lazy from tunewell.predictors.matching.catalog_index import (
    fold_text,
    get_catalog_index,
    get_entry_text,
    split_compounds,
)

_CODE_FEATURE_NAMES = (
    "{}_code_equal",
    "{}_code_contained",
    "{}_stem_contained",
    "{}_digits_contained",
    "{}_code_missing",
)
PAIR_FEATURE_NAMES = (
    "id_in_input",
    "unmatched_entry_words",
    "rarest_unmatched_entry_word",
    "unmatched_input_words",
    "abbreviated_words",
    "shared_words",
    "rarest_shared_word",
    "entry_first_word_found",
    "input_first_word_found",
    *(name.format(source) for source in ("entry", "input") for name in _CODE_FEATURE_NAMES),
    "code_extended",
    "code_resuffixed",
    "code_respelled",
    "code_renumbered",
    "quantity_conflict",
    "quantity_agreement",
    "unmatched_entry_numbers",
    "shared_numbers",
    "input_code_in_details",
    "input_has_no_code",
    "input_brevity",
)

_MIN_CODE_LENGTH = 3
_FULL_CODE_LENGTH = 7
"""A shorter code is weaker evidence, in proportion to its length."""
_MIN_VARIANT_OVERLAP = 0.55
_MAX_CODE_COUNT = 8
_FULL_DIGIT_COUNT = 4
_MIN_STRONG_CODE_STRENGTH = 0.5
_MIN_ABBREVIATION_LENGTH = 3
_MIN_SUBSTRING_LENGTH = 4
_MAX_CACHED_ENTRY_COUNT = 4000
_MIN_TOTAL_WEIGHT = 1e-6

_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"(?<![\w.,-])\d+(?:[.,]\d+)?")
_QUANTITY = re.compile(r"(?<![\w.,-])(\d+(?:[.,]\d+)?)[ -]?([^\W\d]+|['\"%])")


class _Code(NamedTuple):
    """A word with a digit, such as a model number."""

    text: str
    stem: str
    """`text` without its final letters, which often stand for a variant."""
    digit_runs: list[str]
    strength: float
    """From 0 to 1. It grows with the code's length, and with its rarity in the catalog."""


@dataclass(frozen=True, slots=True)
class _Terms:
    weights: dict[str, float]
    """The relative inverse document frequency of each word."""
    total_weight: float
    first_word: str
    words_by_initial: dict[str, list[str]]
    """The words that consist of letters."""
    joined: str
    """The words with nothing between them, so that a code is found however it is punctuated."""
    codes: list[_Code]
    """The strongest first."""
    digit_runs: frozenset[str]
    numbers: frozenset[str]
    values_by_unit: dict[str, set[str]]


class EntryComparer:
    """Compares inputs with the entries of `catalog`. No feature depends on a target, or on the other inputs."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._index = get_catalog_index(catalog)
        self._get_entry_terms = lru_cache(_MAX_CACHED_ENTRY_COUNT)(self._parse_entry)

    def compare_entries(self, text: str, indices: Sequence[int]) -> list[list[float]]:
        """Return the values of `PAIR_FEATURE_NAMES` for each of the entries at `indices`."""
        query = self._parse_text(text)
        has_no_code = all(code.strength < _MIN_STRONG_CODE_STRENGTH for code in query.codes)
        rows: list[list[float]] = []
        for index in indices:
            entry_id, heading, body = self._get_entry_terms(index)
            rows.append(
                [
                    entry_id in query.weights,
                    *_compare_words(query, heading, body),
                    *_find_codes(heading, query),
                    *_find_codes(query, heading),
                    *_compare_codes(query, heading),
                    *_compare_numbers(query, heading, body),
                    max((code.strength for code in query.codes if code.text in body.joined), default=0),
                    has_no_code,
                    max(len(query.weights), 1) ** -0.5,
                ]
            )
        return rows

    def _parse_entry(self, index: int) -> tuple[str, _Terms, _Terms]:
        catalog = self._catalog
        heading, details = get_entry_text(catalog, index)
        heading_terms = self._parse_text(heading)
        body_terms = self._parse_text(f"{heading} {details}") if details else heading_terms
        return "".join(split_compounds(fold_text(catalog.get_id(index)))), heading_terms, body_terms

    def _parse_text(self, text: str) -> _Terms:
        folded_text = fold_text(text)
        compounds = split_compounds(folded_text)
        words = list(dict.fromkeys(compounds))
        weights = dict(zip(words, self._index.compute_word_weights(words), strict=True))
        codes = [
            _Code(word, word.rstrip(ascii_lowercase), digit_runs, weight * min(len(word) / _FULL_CODE_LENGTH, 1))
            for word, weight in weights.items()
            if len(word) >= _MIN_CODE_LENGTH and not word.isalpha() and (digit_runs := _DIGITS.findall(word))
        ]
        words_by_initial: dict[str, list[str]] = {}
        for word in words:
            if len(word) >= _MIN_ABBREVIATION_LENGTH and word.isalpha():
                words_by_initial.setdefault(word[0], []).append(word)
        values_by_unit: dict[str, set[str]] = {}
        for value, unit in _QUANTITY.findall(folded_text):
            values_by_unit.setdefault(unit, set()).add(value.replace(",", "."))
        return _Terms(
            weights=weights,
            total_weight=max(sum(weights.values()), _MIN_TOTAL_WEIGHT),
            first_word=words[0] if words else "",
            words_by_initial=words_by_initial,
            joined="".join(compounds),
            codes=sorted(codes, key=lambda code: code.strength, reverse=True)[:_MAX_CODE_COUNT],
            digit_runs=frozenset(_DIGITS.findall(" ".join(compounds))),
            numbers=frozenset(number.replace(",", ".") for number in _NUMBER.findall(folded_text)),
            values_by_unit=values_by_unit,
        )


def _compare_words(query: _Terms, heading: _Terms, body: _Terms) -> list[float]:
    unmatched_entry_weights, abbreviated_weight = _find_unmatched_words(heading, query)
    unmatched_input_weights, _ = _find_unmatched_words(query, body)
    shared_weights = [weight for word, weight in query.weights.items() if word in heading.weights]
    return [
        sum(unmatched_entry_weights) / heading.total_weight,
        max(unmatched_entry_weights, default=0),
        sum(unmatched_input_weights) / query.total_weight,
        abbreviated_weight,
        sum(shared_weights) / query.total_weight,
        max(shared_weights, default=0),
        heading.first_word in query.joined,
        query.first_word in body.joined,
    ]


def _find_unmatched_words(source: _Terms, other: _Terms) -> tuple[list[float], float]:
    """Return the weight of each word of `source` that `other` lacks, and the total of those that it abbreviates.

    A number may be joined to its unit in `other`, and a long word may be split or joined there.
    """
    unmatched_weights = []
    abbreviated_weight = 0.0
    for word, weight in source.weights.items():
        if word in other.weights or word in other.digit_runs:
            continue
        if len(word) >= _MIN_SUBSTRING_LENGTH and word in other.joined:
            continue
        if _has_abbreviation(word, other):
            abbreviated_weight += weight
        else:
            unmatched_weights.append(weight)
    return unmatched_weights, abbreviated_weight


def _has_abbreviation(word: str, other: _Terms) -> bool:
    """Return whether `word` and a word of `other` with its initial differ only by omitted letters, as "blk" does."""
    if len(word) < _MIN_ABBREVIATION_LENGTH or not word.isalpha():
        return False
    return any(
        LCSseq.similarity(word, other_word) == min(len(word), len(other_word))
        for other_word in other.words_by_initial.get(word[0], ())
    )


def _find_codes(source: _Terms, other: _Terms) -> list[float]:
    """Return the strength of the best code of `source` that `other` has whole, in part, by its digits, or not."""
    equal = contained = stem_contained = digits_contained = 0.0
    for code in source.codes:
        if code.text in other.weights:
            equal = max(equal, code.strength)
        longest_run = max(code.digit_runs, key=len)
        if longest_run not in other.digit_runs:
            # Otherwise "fs10" would be found in "fs100". A dash may have separated its digits from others.
            if len(longest_run) >= _FULL_DIGIT_COUNT and code.text in other.joined:
                contained = max(contained, code.strength)
            continue
        digits_contained = max(digits_contained, code.strength * min(len(longest_run) / _FULL_DIGIT_COUNT, 1))
        if code.text in other.joined:
            contained = max(contained, code.strength)
        elif len(code.stem) >= _MIN_CODE_LENGTH and code.stem in other.joined:
            stem_contained = max(stem_contained, code.strength)
    max_strength = source.codes[0].strength if source.codes else 0
    return [equal, contained, stem_contained, digits_contained, max_strength - max(contained, stem_contained)]


def _compare_codes(query: _Terms, heading: _Terms) -> list[float]:
    """Return the strength of the best pair of similar codes, for each way in which two codes can differ."""
    extended = resuffixed = respelled = renumbered = 0.0
    for query_code, entry_code in product(query.codes, heading.codes):
        overlap = LCSseq.normalized_similarity(query_code.text, entry_code.text)
        if not _MIN_VARIANT_OVERLAP <= overlap < 1:
            continue
        strength = min(query_code.strength, entry_code.strength)
        if query_code.stem == entry_code.stem:
            if query_code.text.startswith(entry_code.text) or entry_code.text.startswith(query_code.text):
                extended = max(extended, strength)
            else:
                resuffixed = max(resuffixed, strength)
        elif query_code.digit_runs == entry_code.digit_runs:
            respelled = max(respelled, overlap * strength)
        elif query_code.text not in heading.joined and entry_code.text not in query.joined:
            renumbered = max(renumbered, strength)
    return [extended, resuffixed, respelled, renumbered]


def _compare_numbers(query: _Terms, heading: _Terms, body: _Terms) -> list[float]:
    units = query.values_by_unit.keys() & body.values_by_unit.keys()
    conflict_count = sum(query.values_by_unit[unit].isdisjoint(body.values_by_unit[unit]) for unit in units)
    return [
        conflict_count > 0,
        len(units) > conflict_count,
        len(heading.numbers - query.numbers) / max(len(heading.numbers), 1),
        len(query.numbers & body.numbers) / max(len(query.numbers), 1),
    ]
