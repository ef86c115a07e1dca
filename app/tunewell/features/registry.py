"""The registry of feature extractors."""

from typing import Any

from tunewell.core.registry import Registry
from tunewell.features.attributes import ColumnAttributes
from tunewell.features.base import FeatureExtractor
from tunewell.features.embeddings import FieldEmbeddings, TextEmbeddings
from tunewell.features.hidden_states import HiddenStates, LabelProbabilities
from tunewell.features.ngrams import CharacterNgrams, WordStems
from tunewell.features.pairs import PairDifferences, PairInteractions, PairOverlap
from tunewell.features.presence import CharacterNgramPresence, WordNgramPresence
from tunewell.features.smoothing import DiffusedEmbeddings
from tunewell.features.word_similarities import WordSimilarities

FEATURE_EXTRACTORS = Registry[FeatureExtractor[Any]]("feature extractor", "tunewell.feature_extractors")
FEATURE_EXTRACTORS.register_classes(
    CharacterNgrams,
    WordStems,
    CharacterNgramPresence,
    WordNgramPresence,
    TextEmbeddings,
    FieldEmbeddings,
    DiffusedEmbeddings,
    WordSimilarities,
    ColumnAttributes,
    PairDifferences,
    PairOverlap,
    PairInteractions,
    HiddenStates,
    LabelProbabilities,
)
