"""Which rows need review under the default review policy, and why."""

import random

import pytest

from tests.fake_model import ENCODER, TOPICS, classify_ticket, generate_tickets
from tunewell.application.results.predictions import PredictionResult
from tunewell.datasets.example import Example
from tunewell.evaluation.calibration import Calibration
from tunewell.features.chunking import MAX_READ_CHARACTERS
from tunewell.formats.tables.reader import read_table
from tunewell.serving.assessment import ReviewThreshold
from tunewell.serving.review_rules import ReviewRules
from tunewell.tasks.text_match import ExactMatch
from tunewell.tasks.validators import WordCountValidator
from tunewell.workflows.components import PredictorCascade
from tunewell.workflows.config import Candidate
from tunewell.workflows.prediction import Prediction

FRAUD_WORDS = ["stolen", "thief", "scam"]
BANNER = " ".join(f"Notice {number} says that this message is confidential and monitored." for number in range(12))
TRAIN_INPUT = generate_tickets(1)[0].input
OUTLIER_INPUT = "zebras migrate in spring"


@pytest.fixture
def activate_cascade(workspace, create_workflow, job):
    """A function that creates the tickets workflow from a split, and activates a calibrated predictor cascade."""

    def activate_cascade(train, held_out):
        record = create_workflow(examples=train, held_out=held_out)
        config = record.draft.build_baseline_config().add_steps(PredictorCascade())
        workspace.tuning_service.evaluate_candidate(record.id, Candidate(config=config, hypothesis="Cascade."), job)
        workspace.version_service.activate_config(workspace.workflow_service.get_workflow(record.id), config, "Ana", 1)

    return activate_cascade


@pytest.fixture
def predict_texts(workspace, job):
    return lambda texts: workspace.prediction_service.predict_many("Tickets", texts, job)


@pytest.fixture
def predict_text(workspace, job):
    return lambda text: workspace.prediction_service.predict_one("Tickets", text, job)


def generate_ambiguous_tickets(count, seed):
    """Return tickets of which every third mixes two topics, and has either one as its label."""
    rng = random.Random(seed)
    examples = generate_tickets(count, seed)
    for index in range(0, count, 3):
        labels = rng.sample(list(TOPICS), 2)
        words = [word for label in labels for word in rng.sample(TOPICS[label], 2)]
        noise_word = examples[index].input.split()[-1]
        examples[index] = Example(input=" ".join([*words, noise_word]), expected=labels[0])
    return examples


def generate_imbalanced_tickets(count, seed):
    """Return 20 fraud tickets, which differ from billing tickets by one word, and `count - 20` billing tickets."""
    billing = generate_tickets(count, seed, {"Billing": TOPICS["Billing"]})
    fraud = []
    for example in billing[:20]:
        fraud_word = random.Random(example.input).choice(FRAUD_WORDS)
        fraud.append(Example(input=f"{example.input} {fraud_word}", expected="Fraud"))
    return fraud, billing[20:]


def get_inputs(examples):
    return [example.input for example in examples]


def add_banner(examples, banner=BANNER):
    return [example.copy_with(input=f"{banner}\n{example.input}") for example in examples]


def test_unreviewed_rows_are_at_least_90_percent_correct_by_default(activate_cascade, predict_texts):
    activate_cascade(generate_ambiguous_tickets(300, 0), generate_ambiguous_tickets(45, 1))
    examples = generate_ambiguous_tickets(600, 2)
    all_outcomes = []
    unreviewed_outcomes = []
    for result, example in zip(predict_texts(get_inputs(examples)), examples, strict=True):
        is_correct = result.prediction.text == example.expected
        all_outcomes.append(is_correct)
        if result.status != "needs-review":
            unreviewed_outcomes.append(is_correct)
    assert sum(all_outcomes) < 0.87 * len(examples)
    assert len(unreviewed_outcomes) >= 0.6 * len(examples)
    assert sum(unreviewed_outcomes) >= 0.9 * len(unreviewed_outcomes)


def test_a_batch_run_its_export_its_queue_and_single_inputs_agree(
    workspace, activate_cascade, run_batch, predict_texts, tmp_path
):
    activate_cascade(generate_ambiguous_tickets(300, 0), generate_ambiguous_tickets(45, 1))
    texts = [*get_inputs(generate_ambiguous_tickets(60, 2)), OUTLIER_INPUT]
    run = run_batch(texts)
    rows = workspace.batch_repository.list_rows(run)
    workspace.predictions.save_batch_run(run.id, tmp_path / "out.csv")

    expected = [(result.status, result.reason) for result in predict_texts(texts)]
    assert [(row.status, row.reason) for row in rows] == expected
    assert [tuple(cells[-2:]) for cells in read_table(tmp_path / "out.csv").rows] == expected
    assert all(bool(reason) == (status == "needs-review") for status, reason in expected)
    assert "unlike your examples" in rows[-1].reason

    flagged_positions = {row.position for row in rows if row.status == "needs-review"}
    spot_check_positions = {row.position for row in rows if row.is_spot_check}
    queue_positions = {row.position for row in workspace.review_service.list_review_queue(run)}
    assert workspace.batch_repository.count_rows_needing_review(run) == len(flagged_positions) < len(texts)
    assert queue_positions == flagged_positions | spot_check_positions


def test_a_version_with_zero_accuracy_leaves_no_row_unreviewed(workspace, create_workflow, run_batch, model, job):
    model.script = lambda request: "wrong"
    examples = [example.copy_with(expected=example.input[::-1]) for example in generate_tickets(120)]
    create_workflow(examples=examples, task_type=ExactMatch())
    workspace.tuning_service.run_round("Tickets", job, 0.2)
    assert {row.status for row in workspace.batch_repository.list_rows(run_batch(10))} == {"needs-review"}


@pytest.mark.parametrize("checks", [None, (WordCountValidator(max_words=3),)])
def test_a_check_that_no_label_can_fail_qualifies_nothing(workspace, create_workflow, predict_text, job, checks):
    create_workflow(checks=checks)
    workspace.tuning_service.run_round("Tickets", job, 1)
    workspace.promotion_service.approve_recommendation("Tickets", "Ana", job)
    assert predict_text(TRAIN_INPUT).status == "draft"


def test_a_check_that_could_have_failed_qualifies_a_draft(workspace, create_workflow, predict_text, model, job):
    model.script = lambda request: classify_ticket(request.prompt[-1].text)
    create_workflow(task_type=ExactMatch(), checks=(WordCountValidator(max_words=1),))
    workspace.tuning_service.run_round("Tickets", job, 0.2)
    assert predict_text(TRAIN_INPUT).status == "qualified-draft"


def test_rows_that_might_have_a_rare_label_need_review(activate_cascade, predict_texts):
    train_fraud, train_billing = generate_imbalanced_tickets(400, 0)
    _, held_out = generate_imbalanced_tickets(60, 1)
    activate_cascade(train_fraud + train_billing, held_out)
    fraud, billing = generate_imbalanced_tickets(220, 2)
    fraud_results = predict_texts(get_inputs(fraud))
    billing_results = predict_texts(get_inputs(billing))
    assert sum("It might be “Fraud”, which is rare." in result.reason for result in fraud_results) >= 18
    assert sum(result.status == "needs-review" for result in billing_results) <= 0.25 * len(billing)


def test_a_row_that_resembles_no_example_is_an_outlier(workspace, tuned_workflow, run_batch):
    rows = workspace.batch_repository.list_rows(run_batch([TRAIN_INPUT, OUTLIER_INPUT]))
    assert [bool(row.is_outlier) for row in rows] == [False, True]


def test_a_banner_before_every_input_does_not_hide_its_text(activate_cascade, predict_texts):
    activate_cascade(add_banner(generate_tickets(90)), add_banner(generate_tickets(45, 1)))
    examples = add_banner(generate_tickets(30, 2))
    results = predict_texts(get_inputs(examples))
    assert [result.prediction.text for result in results] == [example.expected for example in examples]
    assert sum(result.status == "draft" for result in results) >= 25


def test_an_input_longer_than_every_example_is_read_whole_and_reviewed(tuned_workflow, predict_texts):
    examples = add_banner(generate_tickets(6, 2), BANNER * 8)
    results = predict_texts(get_inputs(examples))
    assert [result.prediction.text for result in results] == [example.expected for example in examples]
    assert {result.status for result in results} == {"needs-review"}


def test_a_truncated_input_needs_review(tuned_workflow, predict_text):
    assert "characters were read" in predict_text("a b " * MAX_READ_CHARACTERS).reason


def test_a_changed_model_file_invalidates_confidences_until_it_is_restored(tuned_workflow, predict_text, tmp_path):
    encoder_path = tmp_path / "models" / f"{ENCODER}.gguf"
    original_content = encoder_path.read_bytes()
    expected = PredictionResult.from_prediction(predict_text(TRAIN_INPUT))

    encoder_path.write_bytes(b"other weights")
    stale_result = predict_text(TRAIN_INPUT)
    assert stale_result.confidence is None
    assert stale_result.status == "needs-review"
    assert "model has changed" in stale_result.reason

    encoder_path.write_bytes(original_content)
    assert PredictionResult.from_prediction(predict_text(TRAIN_INPUT)) == expected


def test_a_human_label_overrides_later_predictions_of_its_input(
    workspace, tuned_workflow, run_batch, predict_text, tmp_path
):
    run = run_batch([OUTLIER_INPUT, *get_inputs(generate_tickets(5))])
    row = workspace.batch_repository.list_rows(run)[0]
    label = "Billing" if row.answer == "Technical" else "Technical"
    workspace.review_service.record_human_label(row, label)
    workspace.predictions.save_batch_run(run.id, tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv").rows[0][1:] == [label, "", "reviewed", "corrected", ""]
    assert workspace.batch_repository.count_rows_needing_review(run) == 0

    later_row, _ = workspace.batch_repository.list_rows(run_batch(["Zebras  migrate in spring", "parcel"]))
    assert later_row.answer == label
    assert later_row.status == "reviewed"
    assert not later_row.is_spot_check
    assert predict_text(OUTLIER_INPUT).prediction.text == label


def test_the_rows_of_a_version_that_was_rolled_back_need_review(workspace, tuned_workflow, run_batch):
    run = run_batch(20)
    workspace.version_service.roll_back_version("Tickets", "Ana")
    assert workspace.batch_repository.count_rows_needing_review(run) == 20


@pytest.mark.parametrize(("event", "expected_count"), [("rollback", 20), ("lower tier", 20), ("none", 0)])
def test_a_later_version_does_not_clear_the_rows_of_a_distrusted_one(
    workspace, tuned_workflow, run_batch, event, expected_count
):
    run = run_batch(20)
    if event == "rollback":
        workspace.version_service.roll_back_version("Tickets", "Ana")
    elif event == "lower tier":
        workspace.monitoring_service.lower_tier("Tickets", "Ana")
    workspace.version_service.activate_config(workspace.workflow_service.get_workflow("Tickets"), run.config, "Ana", 1)
    assert workspace.batch_repository.count_rows_needing_review(run) == expected_count
    workspace.version_service.roll_back_version("Tickets", "Ana", target_number=1)
    assert workspace.batch_repository.count_rows_needing_review(run) == 0


@pytest.mark.parametrize(
    ("prediction", "confidence", "expected_status"),
    [
        (Prediction(text="a", passed_checks=("x",)), 0.8, "qualified-draft"),
        (Prediction(text="a"), 0.8, "draft"),
        (Prediction(text="a", passed_checks=("x",)), 0.79, "needs-review"),
        (Prediction(text="a", passed_checks=("x",)), None, "needs-review"),
        (Prediction(text="a", passed_checks=("x",), failed_checks=("y",)), 1, "needs-review"),
        (Prediction(text="a", is_truncated=True), 1, "needs-review"),
        (Prediction(), 1, "needs-review"),
    ],
)
def test_status_follows_checks_and_confidence(
    workspace, create_workflow, job, monkeypatch, prediction, confidence, expected_status
):
    record = create_workflow()
    monkeypatch.setattr(Calibration, "compute_confidence", lambda *_: confidence)
    pipeline = workspace.pipeline_factory.get_pipeline(record)
    rules = ReviewRules(pipeline, record.draft.build_baseline_config(), Calibration(), marked_labels=())
    (assessment,) = rules.assess_predictions([TRAIN_INPUT], [prediction], job)
    assert assessment.apply_threshold(ReviewThreshold(0.8, "Low confidence.")).status == expected_status
