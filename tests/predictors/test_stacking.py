import random

import numpy as np
import pytest

from tests.fake_model import TOPICS, WordEncoder, generate_tickets
from tests.predictors.datasets import compute_accuracy, generate_word
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.datasets.train_set import TrainSet
from tunewell.features.base import ModelLoader
from tunewell.features.embeddings import FieldEmbeddings
from tunewell.features.ngrams import CharacterNgrams
from tunewell.features.store import FeatureStore
from tunewell.predictors import kernel_ridge
from tunewell.predictors.stacking.classifier import StackedClassifier
from tunewell.predictors.stacking.early_exit import select_exit_thresholds
from tunewell.predictors.stacking.feature_batch import TrainFeatures
from tunewell.predictors.stacking.learners import CentroidLearner, TrainingData
from tunewell.predictors.stacking.meta_learner import find_ordinal_axis
from tunewell.tasks.classification import Classification
from tunewell.workflows.components import PredictorCascade
from tunewell.workflows.training_context import TrainingContext


class LabelEncoder(WordEncoder):
    """Knows the label of every text in `examples`, and records the texts that it embeds."""

    digest = "labels"

    def __init__(self, examples):
        self.labels = {example.input: example.expected for example in examples}
        self.texts = []

    def embed_texts(self, texts, job):
        self.texts += texts
        return super().embed_texts([self.labels.get(text, text) for text in texts], job)


def fit_stack(examples, encoder=None, **options):
    train_set = TrainSet(examples=tuple(examples), groups=tuple(range(len(examples))))
    context = TrainingContext(train_set, Classification(), ModelLoader(lambda name, job: encoder or WordEncoder()))
    return context.fit_predictor(StackedClassifier(**options), ["encoder"], [], Job())


def score_stack(examples, train_count):
    test_examples = examples[train_count:]
    predictions = fit_stack(examples[:train_count]).predict([example.input for example in test_examples], Job())
    return compute_accuracy(predictions, test_examples)


def generate_opaque_examples(count, seed):
    """Return examples whose text says nothing about their label."""
    rng = random.Random(seed)
    return [
        Example(input=f"{generate_word(rng)} {generate_word(rng)}", expected=rng.choice([*TOPICS]))
        for _ in range(count)
    ]


def test_relation_between_two_columns_is_learned():
    rng = random.Random(0)
    examples = []
    for _ in range(200):
        first, unrelated = (" ".join(generate_word(rng) for _ in range(6)) for _ in range(2))
        label, second = rng.choice([("same", first), ("opposite", f"not {first}"), ("unrelated", unrelated)])
        examples.append(Example(input=f"first: {first}\nsecond: {second}", expected=label))
    assert score_stack(examples, 100) >= 0.97


def test_threshold_on_a_numeric_column_is_learned():
    rng = random.Random(0)
    examples = []
    for ticket in generate_tickets(200):
        amount = rng.randrange(10_000)
        text = f"message: {ticket.input}\namount: {amount:,}"
        examples.append(Example(input=text, expected="large" if amount > 5000 else "small"))
    assert score_stack(examples, 100) >= 0.9


@pytest.mark.parametrize(("early_exit", "max_easy_fraction"), [(True, 0.2), (False, 1)])
def test_expensive_encoder_sees_mainly_the_uncertain_rows(early_exit, max_easy_fraction):
    train_examples = [*generate_tickets(90), *generate_opaque_examples(45, seed=0)]
    easy_examples = generate_tickets(60, seed=1)
    hard_examples = generate_opaque_examples(60, seed=1)
    test_examples = [*easy_examples, *hard_examples]
    encoder = LabelEncoder([*train_examples, *test_examples])
    fitted = fit_stack(train_examples, encoder, early_exit=early_exit)
    predictions = fitted.predict([example.input for example in test_examples], Job())
    easy_fraction = np.mean([example.input in encoder.texts for example in easy_examples])
    assert compute_accuracy(predictions, test_examples) >= 0.95
    assert easy_fraction <= max_easy_fraction
    assert (easy_fraction == 1) == (not early_exit)


def test_label_with_one_example_is_not_predicted_out_of_fold_from_its_name():
    examples = [*generate_tickets(30), Example(input="refund refund please", expected="refund")]
    fitted = fit_stack(examples)
    assert fitted.get_out_of_fold_predictions()[-1]["refund"] < 0.3
    (probabilities,) = fitted.predict(["a refund please"], Job())
    assert max(probabilities, key=probabilities.get) == "refund"


@pytest.mark.parametrize("texts", [["a"], ["a", "b"], ["", "?"], ["x: 1\ny: 2", "x: 3\ny: 4"]])
@pytest.mark.parametrize("labels", ["aa", "ab"])
def test_tiny_train_set_gives_finite_probabilities(texts, labels):
    examples = [Example(input=text, expected=label) for text, label in zip(texts, labels, strict=False)]
    fitted = fit_stack(examples)
    assert fitted.predict_proba(["a", "x: 9"], Job()).sum(axis=1) == pytest.approx(1)
    assert np.isfinite(fitted.out_of_fold_probabilities).all()


def test_large_train_set_is_fitted_with_landmarks(monkeypatch):
    monkeypatch.setattr(kernel_ridge, "_MAX_EXACT_ROW_COUNT", 100)
    monkeypatch.setattr(kernel_ridge, "_LANDMARK_COUNT", 60)
    monkeypatch.setattr(kernel_ridge, "_ROW_BATCH_SIZE", 70)
    assert score_stack(generate_tickets(280), 180) >= 0.97


@pytest.mark.parametrize("extractor", [CharacterNgrams(), FieldEmbeddings(encoder="words")], ids=["sparse", "dense"])
def test_centroid_scores_equal_refitting_without_each_group(extractor):
    rng = np.random.default_rng(0)
    store = FeatureStore([ticket.input for ticket in generate_tickets(30)], ModelLoader(lambda *_: WordEncoder()))
    class_indices = rng.integers(3, size=30)
    groups = rng.integers(12, size=30)
    data = TrainingData(TrainFeatures(store, []), np.eye(3, dtype=np.float32)[class_indices], groups, Job())
    scores = CentroidLearner(extractor).fit(data).out_of_fold_scores
    cosines = data.batch.get_cosines(extractor)
    for row in range(30):
        targets = data.targets * (groups != groups[row])[:, None]
        expected = cosines[row] @ targets / np.sqrt(np.diag(targets.T @ cosines @ targets))
        assert scores[row] == pytest.approx(expected, abs=1e-4)


def test_ordinal_axis_recovers_the_order_of_shuffled_labels():
    rng = np.random.default_rng(0)
    ranks = np.array([1, -2, 0, 2, -1])
    scores = np.outer(rng.normal(size=200), ranks) + rng.normal(size=(200, 5))
    axis = find_ordinal_axis([scores.astype(np.float32)])
    assert abs(np.corrcoef(axis, ranks)[0, 1]) > 0.99


@pytest.mark.parametrize("seed", range(5))
def test_early_exits_cost_little_accuracy_on_calibrated_stages(seed):
    rng = np.random.default_rng(seed)
    class_indices = rng.integers(3, size=20_000)
    # Each stage observes one more noisy copy of the label. Its exact posterior is the softmax of their scaled sum.
    evidence = np.cumsum(1.2 * (1.2 * np.eye(3)[class_indices] + rng.normal(size=(3, 20_000, 3))), axis=0)
    stages = list(np.exp(evidence) / np.exp(evidence).sum(axis=2, keepdims=True))
    thresholds, probabilities = select_exit_thresholds(stages, class_indices)
    accuracy_loss = np.mean(stages[-1].argmax(axis=1) == class_indices) - np.mean(
        probabilities.argmax(axis=1) == class_indices
    )
    assert accuracy_loss < 0.005
    assert np.mean(stages[1].max(axis=1) >= thresholds[1]) > 0.3


def test_config_with_llm_features_depends_on_its_model_but_requests_no_completion(
    workspace, create_workflow, model, job
):
    record = create_workflow()
    cascade = PredictorCascade(predictor=StackedClassifier().enable_llm_features())
    config = record.draft.build_baseline_config().add_steps(cascade)
    pipeline = workspace.pipeline_factory.get_pipeline(record)
    (prediction,) = pipeline.predict_batch(config, ["parcel courier tracking"], job)
    assert pipeline.supports_llm_features(config.model)
    assert (config.models, config.is_inexpensive) == ((config.model,), False)
    assert (prediction.text, prediction.call_count) == ("Delivery", 0)
