"""The likeliest answers for an input, and the words that decide a classifier's answer."""

import re
from collections.abc import Sequence

lazy import numpy as np
lazy from scipy.special import logit

from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.parsing.words import WORD_PATTERN
from tunewell.serving.batch_run import BatchRow
lazy from tunewell.predictors.base import FittedClassifier

MAX_LIKELY_ANSWER_COUNT = 6
_MAX_OPTION_COUNT = 9
MAX_FIXED_OPTION_COUNT = 18
_MAX_DECIDING_PHRASE_COUNT = 4
_MAX_OCCLUSION_COUNT = 24
_MAX_OCCLUDED_CHARACTERS = 2000
_MIN_RELATIVE_EFFECT = 0.25
_PROBABILITY_EPSILON = 1e-6


def list_likely_answers(classifier: FittedClassifier, texts: Sequence[str], job: Job) -> list[list[str]]:
    """Return the labels with the highest probabilities for each of `texts`, likeliest first."""
    rankings = (-classifier.predict_proba(texts, job)).argsort(axis=1, kind="stable")[:, :MAX_LIKELY_ANSWER_COUNT]
    return [[classifier.labels[column] for column in columns] for columns in rankings.tolist()]


def select_answer_options(row: BatchRow, ranking: Sequence[str] | None, labels: Sequence[str]) -> list[str]:
    """Return the labels to offer for `row`: its prediction, and then those of `ranking`, which may not be known yet.

    The options of a hidden spot check must not depend on its prediction: all `labels` if they are few, or else none.
    """
    has_few_labels = len(labels) <= _MAX_OPTION_COUNT
    if row.is_prediction_hidden:
        return list(labels) if len(labels) <= MAX_FIXED_OPTION_COUNT else []
    options = [row.answer] if row.answer and labels else []
    if ranking is not None:
        options += [label for label in ranking if label in labels]
        options += labels if has_few_labels else []
    return list(dict.fromkeys(options))[:_MAX_OPTION_COUNT]


def find_deciding_phrases(classifier: FittedClassifier, text: str, labels: Sequence[str], job: Job) -> list[str]:
    """Return the words of `text` whose removal most lowers the log-odds of one of `labels`, the strongest first.

    In a text of more than `_MAX_OCCLUSION_COUNT` words, consecutive words are removed together.
    """
    columns = {normalize_text(known_label): column for column, known_label in enumerate(classifier.labels)}
    text = text[:_MAX_OCCLUDED_CHARACTERS]
    spans = _split_spans(text)
    label_columns = [columns[key] for key in map(normalize_text, labels) if key in columns]
    if not label_columns or not spans:
        return []
    phrases = [text[start:end] for start, end in spans]
    if len(phrases) == 1:
        return phrases
    variants = [text, *(text[:start] + text[end:] for start, end in spans)]
    probabilities = classifier.predict_proba(variants, job)[:, label_columns]
    log_odds = logit(np.clip(probabilities.astype(float), _PROBABILITY_EPSILON, 1 - _PROBABILITY_EPSILON))
    effects = (log_odds[0] - log_odds[1:]).max(axis=1)
    min_effect = max(_MIN_RELATIVE_EFFECT * effects.max(), 0)
    ranked_phrases = [phrases[index] for index in (-effects).argsort(kind="stable") if effects[index] > min_effect]
    return list(dict.fromkeys(ranked_phrases))[:_MAX_DECIDING_PHRASE_COUNT]


def _split_spans(text: str) -> list[tuple[int, int]]:
    words = list(re.finditer(WORD_PATTERN, text))
    size = len(words) // (_MAX_OCCLUSION_COUNT + 1) + 1
    groups = (words[start : start + size] for start in range(0, len(words), size))
    return [(group[0].start(), group[-1].end()) for group in groups]
