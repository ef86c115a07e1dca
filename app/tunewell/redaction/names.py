"""Detection of people, places and organizations, with the classification heads of pretrained recognizers."""

from collections.abc import Iterator, Sequence
from itertools import groupby

lazy import numpy as np
lazy from scipy.special import softmax

from tunewell.core.jobs import Job
from tunewell.features.base import DenseMatrix
from tunewell.features.words import WordOffsets, find_word_offsets, list_words
from tunewell.llm.catalog import list_recognizer_names
from tunewell.llm.model_manager import ModelManager
from tunewell.llm.token_classifier_head import load_head
from tunewell.redaction.detection import Category, Detection, get_redaction_threshold

_CATEGORIES_BY_TAG = {"PER": Category.PERSON, "LOC": Category.LOCATION, "ORG": Category.ORGANIZATION}
_CATEGORIES = tuple(_CATEGORIES_BY_TAG.values())
_MIN_LISTED_SCORE = 0.1
_REPLACED_LEVEL = 2
"""A word has level 0 if it is no name, and level 1 if it is only listed for review."""
_JOINERS = frozenset("-'’")


class NameDetector:
    """Averages a cased and an uncased recognizer: the first is more precise, and the second reads lowercase text."""

    def __init__(self, model_manager: ModelManager, job: Job) -> None:
        names = list_recognizer_names()
        self._encoders = [model_manager.open_encoder(name, job) for name in names]
        self._heads = [load_head(model_manager.get_model(name).path) for name in names]

    def detect_names(self, texts: Sequence[str], job: Job) -> list[list[Detection]]:
        """Return the names in each of `texts`, which are read whole. Each text must have a word."""
        offset_lists = list(map(find_word_offsets, texts))
        probabilities = self._classify_words(list_words(texts, offset_lists), job)
        blocks = np.split(probabilities, np.cumsum([len(offsets) for offsets in offset_lists])[:-1])
        return [list(group_words(*arguments)) for arguments in zip(texts, offset_lists, blocks, strict=True)]

    def _classify_words(self, word_lists: Sequence[Sequence[str]], job: Job) -> DenseMatrix:
        """Return probabilities of shape (word_count, len(_CATEGORIES))."""
        blocks = []
        for encoder, head in zip(self._encoders, self._heads, strict=True):
            logits = encoder.embed_words(word_lists, job) @ np.array(head.weights, np.float32).T + head.biases
            membership = [[tag.endswith(suffix) for suffix in _CATEGORIES_BY_TAG] for tag in head.tags]
            blocks.append(softmax(logits, axis=1) @ np.array(membership, np.float32))
        return np.asarray(np.mean(blocks, axis=0), np.float32)


def group_words(text: str, offsets: WordOffsets, probabilities: DenseMatrix) -> Iterator[Detection]:
    """Join adjacent words that are over their threshold, and separately those that are only worth listing."""
    scores = probabilities.sum(axis=1)
    thresholds = np.array([get_redaction_threshold(category) for category in _CATEGORIES])
    levels = ((scores >= _MIN_LISTED_SCORE).astype(int) + (scores >= thresholds[probabilities.argmax(axis=1)])).tolist()
    for index, (start, end) in enumerate(offsets):
        is_inside_word = text[start - 1 : start].isalpha() and text[end : end + 1].isupper()
        if text[start:end] in _JOINERS and is_inside_word:
            # "O'Neil" and "Smith-Jones" are one name, even if only one part is recognized.
            levels[index - 1 : index + 2] = [max(levels[index - 1], levels[index + 1])] * 3
    for level, group in groupby(range(len(offsets)), levels.__getitem__):
        indices = [index for index in group if text[offsets[index][0]].isalnum()]
        if level and indices:
            category = _CATEGORIES[probabilities[indices].sum(axis=0).argmax()]
            score = float(scores[indices].mean())
            if level == _REPLACED_LEVEL:
                score = max(score, get_redaction_threshold(category))
            yield Detection(offsets[indices[0]][0], offsets[indices[-1]][1], category, score)
