"""Lexical retrieval of the catalog entries that resemble a text."""

import re
import threading
import unicodedata
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

lazy import numpy as np
lazy from scipy import sparse

from tunewell.core.jobs import Job
from tunewell.datasets.catalog import Catalog
from tunewell.features.base import DenseMatrix, IndexArray, SparseMatrix
from tunewell.features.ngrams import NgramVectorizer, TermCounter, count_character_ngrams, count_tokens
from tunewell.parsing.words import WORD_PATTERN

MAX_MATCHED_CHARACTERS = 600
"""Only this prefix of an input, and of an entry's heading and details, is compared."""
_MAX_HEADING_CELL_CHARACTERS = 40
_NGRAM_SIZES = (3,)
_MAX_POSTING_COUNT = 20_000
"""A query reads the postings of its rarest terms up to this total, so its cost does not grow with the catalog."""
_SHORTLIST_SIZE = 40
_QUERY_BATCH_SIZE = 256

_WORD = re.compile(WORD_PATTERN)
_ASCII_WORD = re.compile(r"\w+")
_JOINER = re.compile(r"(?<=\w)[-/.'’_](?=\w)")
_LATIN_DIACRITIC = re.compile("[\u0300-\u036f]")

_indexes: WeakKeyDictionary[Catalog, LexicalIndex] = WeakKeyDictionary()
_index_lock = threading.Lock()


def fold_text(text: str) -> str:
    """Return the compared prefix of `text`, case-folded and without diacritics."""
    text = text[:MAX_MATCHED_CHARACTERS].casefold()
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _LATIN_DIACRITIC.sub("", unicodedata.normalize("NFKD", text)))


def _split_words(folded_text: str) -> list[str]:
    return (_ASCII_WORD if folded_text.isascii() else _WORD).findall(folded_text)


def split_compounds(folded_text: str) -> list[str]:
    """Return the words, in which parts that punctuation joins are one: "kx-ts108/w" gives "kxts108w"."""
    return _split_words(_JOINER.sub("", folded_text))


class EntryText(NamedTuple):
    heading: str
    """The title and the short cells, such as a brand or a part number."""
    details: str


def get_entry_text(catalog: Catalog, index: int) -> EntryText:
    entry = catalog.get_entry(index)
    cells = [text for _, text in entry.attributes]
    return EntryText(
        " ".join([entry.title, *(text for text in cells if len(text) <= _MAX_HEADING_CELL_CHARACTERS)]),
        " ".join(text for text in cells if len(text) > _MAX_HEADING_CELL_CHARACTERS),
    )


class _InvertedIndex:
    """The TF-IDF vectors of `documents`, by term."""

    def __init__(self, documents: Sequence[str], count_terms: TermCounter) -> None:
        self.vectorizer = NgramVectorizer(documents, count_terms)
        self._postings = self.vectorizer.train_features.T.tocsr()
        self._posting_counts = np.diff(self._postings.indptr)

    def compute_cosines(self, query_vectors: SparseMatrix, rows: IndexArray, documents: IndexArray) -> DenseMatrix:
        """Return the exact cosine of each pair of a row of `query_vectors` and a document."""
        return np.asarray(query_vectors[rows].multiply(self.vectorizer.train_features[documents]).sum(axis=1))

    def estimate_cosines(self, query_vectors: SparseMatrix) -> SparseMatrix:
        """Return the cosine of each query with each document, less the terms beyond `_MAX_POSTING_COUNT`."""
        vectors = query_vectors.copy()
        for start, end in pairwise(vectors.indptr.tolist()):
            counts = self._posting_counts[vectors.indices[start:end]]
            if counts.sum() > _MAX_POSTING_COUNT:
                order = counts.argsort(kind="stable")
                totals = counts[order].cumsum()
                is_skipped = (totals > _MAX_POSTING_COUNT) & (totals > counts[order])  # The rarest is always read.
                vectors.data[start + order[is_skipped]] = 0
        vectors.eliminate_zeros()
        return sparse.csr_array(vectors @ self._postings)


class Retrieval(NamedTuple):
    """The documents that were retrieved for one text, the most similar first."""

    indices: IndexArray
    similarities: DenseMatrix


class LexicalIndex:
    """Searches (heading, details) documents by the character n-grams of the heading, and by the words of both."""

    def __init__(self, documents: Iterable[tuple[str, str]]) -> None:
        """`documents` must not be empty."""
        headings = []
        word_lists = []
        for document in documents:
            heading, details = map(_normalize_document, document)
            headings.append(heading.replace(" ", ""))
            word_lists.append(f"{heading} {heading} {details}" if details else heading)
        self._ngram_index = _InvertedIndex(headings, partial(count_character_ngrams, sizes=_NGRAM_SIZES))
        self._word_index = _InvertedIndex(word_lists, _count_words)

    def retrieve_documents(self, texts: Sequence[str], max_count: int, job: Job) -> list[Retrieval]:
        """Return up to `max_count` documents for each of `texts`. One that shares no term is never returned."""
        retrievals = []
        for offset in range(0, len(texts), _QUERY_BATCH_SIZE):
            job.raise_if_cancelled()
            queries = [_normalize_document(text) for text in texts[offset : offset + _QUERY_BATCH_SIZE]]
            retrievals += self._retrieve_batch(queries, max_count)
        return retrievals

    def _retrieve_batch(self, queries: Sequence[str], max_count: int) -> list[Retrieval]:
        """Shortlist documents by their estimated cosines, and rank those by their exact ones."""
        ngram_vectors = self._ngram_index.vectorizer.transform([query.replace(" ", "") for query in queries])
        word_vectors = self._word_index.vectorizer.transform(queries)
        estimates = self._ngram_index.estimate_cosines(ngram_vectors) + self._word_index.estimate_cosines(word_vectors)
        shortlists = [
            estimates.indices[start + _select_largest(estimates.data[start:end], max(max_count, _SHORTLIST_SIZE))]
            for start, end in pairwise(estimates.indptr.tolist())
        ]
        sizes = list(map(len, shortlists))
        rows, documents = np.repeat(np.arange(len(queries)), sizes), np.concatenate(shortlists)
        cosines = self._ngram_index.compute_cosines(ngram_vectors, rows, documents)
        cosines += self._word_index.compute_cosines(word_vectors, rows, documents)
        retrievals = []
        for shortlist, similarities in zip(shortlists, np.split(cosines / 2, np.cumsum(sizes)[:-1]), strict=True):
            top = _select_largest(similarities, max_count)
            retrievals.append(Retrieval(shortlist[top], similarities[top]))
        return retrievals

    def compute_word_weights(self, words: Sequence[str]) -> list[float]:
        """Return the inverse document frequency of each of `words`, as a fraction of that of an unknown word."""
        return self._word_index.vectorizer.get_relative_token_weights(words)


def get_catalog_index(catalog: Catalog) -> LexicalIndex:
    """Return the index of the entries of `catalog`. It is built once, and lives as long as `catalog`."""
    with _index_lock:
        if catalog not in _indexes:
            texts = (get_entry_text(catalog, index) for index in range(len(catalog)))
            _indexes[catalog] = LexicalIndex(
                (heading, f"{catalog.get_id(index)} {details}") for index, (heading, details) in enumerate(texts)
            )
        return _indexes[catalog]


def _select_largest(values: DenseMatrix, max_count: int) -> IndexArray:
    """Return the indices of the `max_count` largest `values`, the largest first."""
    indices = np.argpartition(-values, max_count)[:max_count] if len(values) > max_count else np.arange(len(values))
    return indices[np.argsort(-values[indices], kind="stable")]


def _normalize_document(text: str) -> str:
    return " ".join(split_compounds(fold_text(text)))


def _count_words(documents: Sequence[str]) -> SparseMatrix:
    return count_tokens([document.split() for document in documents])
