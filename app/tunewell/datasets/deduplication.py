"""Near-duplicate detection, by MinHash over character n-grams."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.sparse import coo_array, csr_array
lazy from scipy.sparse.csgraph import connected_components

from tunewell.core.text import normalize_text
lazy from tunewell.features.ngrams import HASH_MULTIPLIER, MAX_BATCH_CHARACTERS, NgramVectorizer

NEAR_DUPLICATE_SIMILARITY = 0.85
"""Two texts are near-duplicates if the cosine of their n-gram vectors is at least this."""

_BAND_COUNT = 16
_HASHES_PER_BAND = 4
_MIN_BOILERPLATE_LENGTH = 200
_NON_WORD = re.compile(r"(?P<numeric>(?<=\d)[^\w]+(?=\d)|(?<!\w)[-.](?=\d))|[^\w\s]|_")
_REPEATED_SYMBOL = re.compile(r"([^\w\s])\1+")
_NON_NUMERIC_SPACE = re.compile(r"(?<!\d) | (?!\d)")


def compute_duplicate_key(text: str) -> str:
    """Return a key that is equal for texts that differ only in case, spacing or punctuation."""
    return _remove_spaces(_strip_punctuation(text))


def group_near_duplicates(texts: Sequence[str]) -> list[int]:
    """Return a group id for each text. Near-duplicates share one, transitively. The time is linear."""
    if not texts:
        return []
    stripped_texts = [_strip_punctuation(text) for text in texts]
    vectors = NgramVectorizer(_strip_boilerplate(stripped_texts)).train_features
    edges = np.concatenate([_link_equal_keys(stripped_texts), *_link_similar_vectors(vectors)], axis=1)
    graph = coo_array((np.ones(edges.shape[1]), tuple(edges)), (len(texts), len(texts)))
    _, group_ids = connected_components(graph, directed=False)
    return [int(group_id) for group_id in group_ids]


def _strip_punctuation(text: str) -> str:
    """Normalize `text`, drop punctuation outside numbers and expressions, and collapse repeated symbols."""

    def replace_match(match: re.Match[str]) -> str:
        if match["numeric"] or not unicodedata.category(match[0]).startswith("P"):
            return match[0]
        return " "

    normalized_text = _REPEATED_SYMBOL.sub(r"\1", normalize_text(text))
    return " ".join(_NON_WORD.sub(replace_match, normalized_text).split()) or normalized_text


def _remove_spaces(text: str) -> str:
    """Remove every space that does not separate two digits."""
    return _NON_NUMERIC_SPACE.sub("", text)


def _measure_common_prefix(texts: Sequence[str]) -> int:
    # The prefix that the two extremes of the sort order share is common to all.
    first = min(texts)
    last = max(texts)
    return next((index for index, character in enumerate(first) if character != last[index]), len(first))


def _strip_boilerplate(texts: Sequence[str]) -> Sequence[str]:
    """Remove a long prefix or suffix that all `texts` share, which would make them all similar."""
    prefix_length = _measure_common_prefix(texts)
    if prefix_length >= _MIN_BOILERPLATE_LENGTH:
        texts = [text[prefix_length:] for text in texts]
    suffix_length = _measure_common_prefix([text[::-1] for text in texts])
    if suffix_length >= _MIN_BOILERPLATE_LENGTH:
        texts = [text[:-suffix_length] for text in texts]
    return texts


def _link_equal_keys(stripped_texts: Sequence[str]) -> NDArray[np.intp]:
    """Return edges of shape (2, text count) from each text to the first one with the same duplicate key."""
    first_index_by_key: dict[str, int] = {}
    first_indices = [
        first_index_by_key.setdefault(_remove_spaces(text), index) for index, text in enumerate(stripped_texts)
    ]
    return np.array([np.arange(len(stripped_texts)), first_indices])


def _link_similar_vectors(vectors: csr_array) -> Iterator[NDArray[np.intp]]:
    """Yield, for each MinHash band, edges of shape (2, edge count) between near-duplicate rows of `vectors`."""
    nonempty_rows = np.flatnonzero(np.diff(vectors.indptr))
    if not len(nonempty_rows):
        return
    row_starts = vectors.indptr[nonempty_rows]
    feature_ids = vectors.indices.astype(np.uint32)
    rng = np.random.default_rng(0)
    for _ in range(_BAND_COUNT):
        bucket_keys = np.zeros(len(nonempty_rows), np.uint64)
        for multiplier, offset in rng.integers(1 << 32, size=(_HASHES_PER_BAND, 2), dtype=np.uint32):
            min_hashes = np.minimum.reduceat(feature_ids * (multiplier | 1) + offset, row_starts)
            bucket_keys = bucket_keys * np.uint64(HASH_MULTIPLIER) + min_hashes
        # Only adjacent rows of a bucket are compared, which keeps the time linear. Each band shuffles them anew.
        order = np.lexsort((rng.random(len(bucket_keys)), bucket_keys))
        is_same_bucket = np.diff(bucket_keys[order]) == 0
        pairs = nonempty_rows[np.array([order[:-1], order[1:]])[:, is_same_bucket]]
        yield pairs[:, _compute_cosines(vectors, pairs) >= NEAR_DUPLICATE_SIMILARITY]


def _compute_cosines(vectors: csr_array, pairs: NDArray[np.intp]) -> NDArray[np.float32]:
    """Return the cosine of each pair of unit rows in `pairs`, of shape (2, pair count). Batches bound the memory."""
    feature_count = int(np.diff(vectors.indptr)[pairs].sum())
    batches = np.array_split(pairs, 1 + feature_count // MAX_BATCH_CHARACTERS, axis=1)
    return np.concatenate([vectors[left].multiply(vectors[right]).sum(axis=1) for left, right in batches])
