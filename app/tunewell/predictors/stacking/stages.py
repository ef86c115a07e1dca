"""Which base learners each stage of the cascade stacks."""

from collections.abc import Sequence

from tunewell.core.jobs import Job
from tunewell.features.attributes import ColumnAttributes
from tunewell.features.embeddings import FieldEmbeddings
from tunewell.features.hidden_states import HiddenStates, LabelProbabilities
from tunewell.features.input_layout import InputLayout
from tunewell.features.ngrams import CharacterNgrams, WordStems
from tunewell.features.pairs import PairDifferences, PairInteractions, PairOverlap
from tunewell.features.presence import CharacterNgramPresence, WordNgramPresence
from tunewell.features.smoothing import DiffusedEmbeddings
from tunewell.features.word_similarities import WordSimilarities
from tunewell.predictors.base import FitContext
from tunewell.predictors.stacking.learners import CentroidLearner, KernelTerm, Learner, RidgeLearner, ZeroShotLearner

type Stage = tuple[Learner, ...]

_NGRAMS = (CharacterNgrams(), WordStems())
_NGRAM_WEIGHT = 0.1
_ATTRIBUTE_WEIGHT = 0.3
_PRESENCE_TERMS = (
    KernelTerm(0.5, (CharacterNgramPresence(),), is_linear=True),
    KernelTerm(0.25, (WordNgramPresence(),), is_linear=True),
)
_MULTI_LABEL_GAMMA = 0.5
"""A nearly linear kernel, because the labels of a row add up in its embedding."""
_MULTI_LABEL_EMBEDDING_WEIGHT = 0.7
_LAST_ENCODER_WEIGHT = 3
_WORD_SIMILARITY_WEIGHT = 0.7
_MAX_WORD_SIMILARITY_CHARACTERS = 600_000
"""The word vectors of a train set with more characters would take over 100 MB of the cache."""
_MIN_UNLABELED_COUNT = 100


def plan_stages(context: FitContext, layout: InputLayout, *, uses_llm_features: bool, job: Job) -> list[Stage]:
    """Return the stages from the cheapest to the most expensive. Each has the features of the stages before it."""
    static_encoders, contextual_encoders = _partition_encoders(context, job)
    stages = [
        _plan_text_learners(layout, static_encoders, contextual_encoders[:count])
        for count in range(len(contextual_encoders) + 1)
    ]
    if contextual_encoders and not layout.is_pair and len(context.unlabeled_inputs) >= _MIN_UNLABELED_COUNT:
        diffused = DiffusedEmbeddings(encoder=contextual_encoders[0], unlabeled_inputs=context.unlabeled_inputs)
        stages[1:] = [(*stage, RidgeLearner((KernelTerm(1, (diffused,)),))) for stage in stages[1:]]
    if uses_llm_features:
        stages.append((*stages[-1], *plan_llm_learners(context)))
    return stages


def plan_multi_label_stages(context: FitContext, layout: InputLayout, job: Job) -> list[Stage]:
    """Return one stage for each contextual encoder, or a single one if there is none."""
    static_encoders, contextual_encoders = _partition_encoders(context, job)
    return [
        _plan_multi_label_learners(context, layout, static_encoders, contextual_encoders[: index + 1])
        for index in range(max(len(contextual_encoders), 1))
    ]


def _plan_multi_label_learners(
    context: FitContext, layout: InputLayout, static_encoders: Sequence[str], contextual_encoders: Sequence[str]
) -> Stage:
    """Return ridge learners on TF-IDF n-grams, on the most expensive encoder alone, and on all features together."""
    embeddings = [FieldEmbeddings(encoder=name) for name in contextual_encoders or static_encoders]
    learners = [RidgeLearner((KernelTerm(1, _NGRAMS, is_linear=True),))]
    terms = list(_PRESENCE_TERMS)
    if embeddings:
        weighted_embeddings = (*embeddings[:-1], *embeddings[-1:] * _LAST_ENCODER_WEIGHT)
        terms.append(KernelTerm(_MULTI_LABEL_EMBEDDING_WEIGHT, weighted_embeddings, gamma=_MULTI_LABEL_GAMMA))
        learners.append(RidgeLearner((KernelTerm(1, (embeddings[-1],), gamma=_MULTI_LABEL_GAMMA),)))
    if contextual_encoders and sum(map(len, context.feature_store.train_inputs)) <= _MAX_WORD_SIMILARITY_CHARACTERS:
        similarities = WordSimilarities(encoder=contextual_encoders[0])
        terms.append(KernelTerm(_WORD_SIMILARITY_WEIGHT, (similarities,), is_linear=True))
    if layout.has_attributes:
        terms.append(KernelTerm(_ATTRIBUTE_WEIGHT, (ColumnAttributes(),)))
    return (*learners, RidgeLearner(tuple(terms)))


def _partition_encoders(context: FitContext, job: Job) -> tuple[list[str], list[str]]:
    """Return the names of the static encoders and those of the contextual ones."""
    load_encoder = context.feature_store.models.load_encoder
    static_encoders = [name for name in context.encoders if load_encoder(name, job).is_static]
    return static_encoders, [name for name in context.encoders if name not in static_encoders]


def plan_llm_learners(context: FitContext) -> tuple[RidgeLearner, ZeroShotLearner]:
    model = context.model_name
    labels = context.output_schema.labels
    states = HiddenStates(model=model, prompt_template=context.prompt_template, labels=labels)
    probabilities = LabelProbabilities(model=model, prompt_template=context.prompt_template, labels=labels)
    return RidgeLearner((KernelTerm(1, (states,)),)), ZeroShotLearner(probabilities)


def _plan_text_learners(
    layout: InputLayout, static_encoders: Sequence[str], contextual_encoders: Sequence[str]
) -> Stage:
    learners: list[Learner] = [RidgeLearner((KernelTerm(1, _NGRAMS, is_linear=True),)), CentroidLearner(_NGRAMS[0])]
    learners += [CentroidLearner(FieldEmbeddings(encoder=name)) for name in (*static_encoders, *contextual_encoders)]

    # Static embeddings weaken a kernel that has contextual ones.
    kernel_encoders = contextual_encoders or static_encoders
    embeddings = tuple(FieldEmbeddings(encoder=name) for name in kernel_encoders)
    if embeddings:
        terms = [KernelTerm(1 - _NGRAM_WEIGHT, embeddings), KernelTerm(_NGRAM_WEIGHT, _NGRAMS, is_linear=True)]
        if layout.has_attributes:
            terms.append(KernelTerm(_ATTRIBUTE_WEIGHT, (ColumnAttributes(),)))
        learners.append(RidgeLearner(tuple(terms)))
    if layout.has_attributes:
        learners.append(RidgeLearner((KernelTerm(1, (ColumnAttributes(),)),)))
    if layout.is_pair:
        lexical_terms = (KernelTerm(1, (PairDifferences(),), is_linear=True), KernelTerm(1, (PairOverlap(),)))
        learners.append(RidgeLearner(lexical_terms))
        if kernel_encoders:
            interactions = tuple(PairInteractions(encoder=name) for name in kernel_encoders)
            learners.append(RidgeLearner((KernelTerm(1, interactions),)))
            learners.append(RidgeLearner((KernelTerm(1, (PairDifferences(), PairOverlap(), *interactions)),)))
    return tuple(learners)
