"""The words that distinguish a group of texts from the others."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from tunewell.core.text import normalize_text
from tunewell.learning.stop_words import STOP_WORDS
from tunewell.parsing.words import UNSPACED_CLUSTER, WORD_PATTERN

_KEYWORD_COUNT = 5
_MAX_CHARACTERS = 2000
_MIN_WORD_LENGTH = 3
_STEM_LENGTH = 5
_NEGATIVE_CONTRACTION = re.compile(r"\b[a-z]+n['’]t\b")
"""Splitting one at the apostrophe would leave a fragment such as "isn"."""
_MAX_BACKGROUND_FREQUENCY = 0.2
"""A word that a larger fraction of the other texts has is a function word, or the subject of the whole table."""


def extract_keywords(groups: Sequence[Sequence[str]], background: Sequence[str] = ()) -> list[list[str]]:
    """Return each group's keywords, ranked by their contribution to its KL divergence from all the texts."""
    group_counts = [_count_documents(texts) for texts in groups]
    total_counts = _count_documents(background)
    for counts in group_counts:
        total_counts.update(counts)
    total_size = len(background) + sum(map(len, groups))
    return [
        _rank_terms(counts, len(texts), total_counts, total_size)
        for counts, texts in zip(group_counts, groups, strict=True)
    ]


def _count_documents(texts: Iterable[str]) -> Counter[str]:
    return Counter(term for text in texts for term in _split_terms(text))


def _split_terms(text: str) -> list[str]:
    """Return the distinct words of `text`. In an unspaced script, a pair of characters stands for a word."""
    words = re.findall(WORD_PATTERN, _NEGATIVE_CONTRACTION.sub(" ", normalize_text(text[:_MAX_CHARACTERS])))
    terms = [word for word in words if len(word) >= _MIN_WORD_LENGTH and not word.isdigit() and word not in STOP_WORDS]
    if not text.isascii():
        terms += ["".join(pair) for pair in pairwise(words) if all(map(UNSPACED_CLUSTER.fullmatch, pair))]
    return list(dict.fromkeys(terms))


def _rank_terms(counts: Counter[str], size: int, total_counts: Counter[str], total_size: int) -> list[str]:
    def compute_score(term: str) -> tuple[bool, bool, float]:
        frequency = counts[term] / size
        background_frequency = (total_counts[term] - counts[term] + 1) / (total_size - size + 1)
        is_distinctive = background_frequency <= _MAX_BACKGROUND_FREQUENCY
        return counts[term] > 1, is_distinctive, frequency * math.log(frequency / background_frequency)

    terms_by_stem: dict[str, str] = {}
    for term in sorted(counts, key=compute_score, reverse=True):
        terms_by_stem.setdefault(term.removesuffix("s")[:_STEM_LENGTH], term)
        if len(terms_by_stem) == _KEYWORD_COUNT:
            break
    return list(terms_by_stem.values())
