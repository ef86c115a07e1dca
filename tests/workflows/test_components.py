from collections import Counter

import pytest

from tests.fake_model import LARGER_MODEL, MODEL, TOPICS, generate_tickets, get_prompt_text
from tunewell.datasets.example import Example
from tunewell.llm.protocol import Completion
from tunewell.parsing.arithmetic import correct_first_arithmetic_error
from tunewell.tasks.multiple_choice import MultipleChoice
from tunewell.tasks.numeric import NumericAnswer
from tunewell.tasks.span_extraction import SpanExtraction
from tunewell.tasks.validators import NumberValidator
from tunewell.workflows import components as c

DELIVERY_TEXT = "my parcel courier tracking"
NUMERIC_OPTIONS = {"examples": [Example(input="2 and 2", expected="4")], "task_type": NumericAnswer()}


@pytest.fixture
def predict_one(workspace, create_workflow, job):
    """Return a function that runs `steps` on one text. Other keywords are fields of `WorkflowOptions`."""
    records = []

    def run_steps(*steps, text=DELIVERY_TEXT, **options):
        if not records:
            records.append(create_workflow(**{"examples": generate_tickets(30)} | options))
        config = records[0].draft.build_baseline_config().add_steps(*steps)
        return workspace.pipeline_factory.get_pipeline(records[0]).predict_batch(config, [text], job)[0]

    return run_steps


def get_assistant_messages(request):
    return [message.text for message in request.prompt if message.role == "assistant"]


def test_baseline_prompt_has_the_task_and_labels_and_is_parsed_leniently(predict_one, model):
    model.script = lambda request: "<think>Billing?</think>That sounds like delivery to me."
    assert predict_one(task_prompt="Sort {input} for me.").text == "Delivery"
    assert all(part in get_prompt_text(model.requests[0]) for part in [f"Sort {DELIVERY_TEXT} for me.", *TOPICS])


def test_constrained_decoding_offers_only_valid_answers(predict_one, model):
    examples = [Example(input=text, expected="none") for text in ("hi", "bye")]
    predict_one(c.ConstrainedDecoding(), text="on May 3.", examples=examples, task_type=SpanExtraction())
    assert set(model.requests[0].options) == {"none", "on", "on May", "May", "May 3", "3"}


def test_reasoning_without_an_answer_is_followed_by_a_choice(predict_one, model):
    model.script = lambda request: "Delivery" if request.kind == "choose" else "It came by van."
    prediction = predict_one(c.ChainOfThought(), c.ConstrainedDecoding())
    assert (prediction.text, prediction.call_count) == ("Delivery", 2)


def test_option_scoring_selects_by_pointwise_mutual_information(predict_one, model):
    def respond_to_request(request):
        log_probabilities = (-2, -5, -9) if "Why?" in get_prompt_text(request) else (-2, -8, -9)
        return Completion(text=request.options[0], probabilities=(0.9, 0.09, 0.01), log_probabilities=log_probabilities)

    model.script = respond_to_request
    text = "Why?\nA. yes\nB. it rained\nC. it snowed"
    prediction = predict_one(
        c.OptionLikelihoodScoring(), text=text, examples=[Example(input=text, expected="B")], task_type=MultipleChoice()
    )
    assert (prediction.text, prediction.call_count, prediction.trace) == ("B", 2, (("model", "B"),))
    assert prediction.raw_confidence == pytest.approx(0.909, abs=0.001)
    assert not any("rained" in get_prompt_text(request) for request in model.requests)


def test_follow_up_runs_after_option_scoring(predict_one, model):
    model.script = lambda request: "A" if "Sure?" in get_prompt_text(request) else "rain"
    text = "Why?\nA. sun\nB. rain"
    steps = (c.OptionLikelihoodScoring(), c.FollowUpPrompt(question="Sure?"))
    prediction = predict_one(
        *steps, text=text, examples=[Example(input=text, expected="A")], task_type=MultipleChoice()
    )
    assert [answer for _, answer in prediction.trace] == ["B", "A"]


def test_fallback_model_sees_the_options_that_were_scored(predict_one, model):
    def respond_to_request(request):
        scored_completion = Completion(text="sun", probabilities=(0.6, 0.4), log_probabilities=(-2, -3))
        return "B" if "B. rain" in get_prompt_text(request) else scored_completion

    model.script = respond_to_request
    text = "Why?\nA. sun\nB. rain"
    options = {
        "examples": [Example(input=text, expected="B")],
        "task_type": MultipleChoice(),
        "models": (MODEL, LARGER_MODEL),
    }
    prediction = predict_one(
        c.OptionLikelihoodScoring(), c.LowConfidenceFallback(model=LARGER_MODEL), text=text, **options
    )
    assert [answer for _, answer in prediction.trace] == ["A", "B"]


def test_model_without_log_probabilities_selects_an_option_by_its_text(predict_one, model):
    model.script = lambda request: "1"
    text = "How many?\n1. 2\n2. 1"
    prediction = predict_one(
        c.OptionLikelihoodScoring(), text=text, examples=[Example(input=text, expected="2")], task_type=MultipleChoice()
    )
    assert (prediction.text, prediction.call_count) == ("2", 1)


def test_description_mentions_worked_examples():
    assert (
        "1 practice example"
        in c.ChainOfThought(worked_examples=(Example(input="2 and 2", expected="4"),)).format_description()
    )
    assert "example" not in c.ChainOfThought().format_description()


def test_static_examples_cover_the_labels_and_are_equal_for_every_row(predict_one, model):
    for text in (DELIVERY_TEXT, "my invoice"):
        predict_one(c.StaticFewShot(count=6), text=text)
    assert Counter(get_assistant_messages(model.requests[0])) == dict.fromkeys(TOPICS, 2)
    assert model.requests[0].prompt[:-1] == model.requests[1].prompt[:-1]


def test_nearest_neighbor_is_the_last_example(predict_one, model):
    predict_one(c.NearestNeighborFewShot(count=3), text=(duplicate := generate_tickets(2)[1].input))
    assert (get_assistant_messages(model.requests[0]), model.requests[0].prompt[-3].text) == (
        ["Delivery"] * 3,
        duplicate,
    )


def test_cascade_resolves_confident_rows_and_defers_the_rest(predict_one, model):
    model.script = lambda request: "Technical"
    confidence, uncertain = (
        predict_one(c.PredictorCascade(deferral_rate=0.1)),
        predict_one(c.PredictorCascade(deferral_rate=0.1), text="hello"),
    )
    assert (confidence.text, confidence.source, confidence.call_count) == ("Delivery", "vote", 0)
    assert (uncertain.text, uncertain.source) == ("Technical", "model")


@pytest.mark.parametrize(("weight", "expected"), [(0, "Billing"), (0.9, "Delivery")])
def test_reranking_restricts_the_options_and_blends_probabilities(predict_one, model, weight, expected):
    model.script = lambda request: "Billing"
    steps = (
        c.PredictorCascade(deferral_rate=1),
        c.TopKReranking(size=2, predictor_weight=weight),
        c.ConstrainedDecoding(),
    )
    assert predict_one(*steps, c.NearestNeighborFewShot(count=4), text=f"{DELIVERY_TEXT} invoice").text == expected
    assert model.requests[0].options == ("Delivery", "Billing")
    assert Counter(get_assistant_messages(model.requests[0])) == {"Delivery": 2, "Billing": 2}


def test_unconstrained_prompt_lists_the_shortlist(predict_one, model):
    predict_one(
        c.PredictorCascade(deferral_rate=1),
        c.TopKReranking(size=2),
        c.ChainOfThought(),
        text=f"{DELIVERY_TEXT} invoice",
    )
    assert [label for label in TOPICS if label in get_prompt_text(model.requests[0])] == ["Billing", "Delivery"]


def test_retrieval_selects_the_relevant_passage(predict_one, model):
    notes = ("An invoice charge goes to Bo.", "A parcel courier goes to Ann.")
    predict_one(c.PassageRetrieval(count=1), notes=notes)
    assert [note in get_prompt_text(model.requests[0]) for note in notes] == [False, True]


def test_arithmetic_correction_continues_from_the_correct_value(predict_one, model):
    model.script = lambda request: (
        f"{request.prefill}. The answer is 144." if "144" in request.prefill else "12 * 12 = 140. So 140."
    )
    prediction = predict_one(c.ChainOfThought(), c.ArithmeticCorrection(), **NUMERIC_OPTIONS)
    assert prediction.trace == (("model", "140"), ("calculator", "144"))


@pytest.mark.parametrize(("completions", "expected", "calls"), [("112", "1", 2), ("122", "2", 3), ("123", "1", 3)])
def test_sampling_stops_at_a_majority_and_a_tie_goes_to_the_first(predict_one, model, completions, expected, calls):
    model.script = lambda request: completions[len(model.requests) - 1]
    prediction = predict_one(c.SelfConsistency(), **NUMERIC_OPTIONS)
    assert (prediction.text, prediction.call_count) == (expected, calls)


def test_retry_prompt_names_the_failed_validator(predict_one, model):
    model.script = lambda request: "4" if "must be a whole number" in request.prompt[-1].text else "3.5"
    prediction = predict_one(
        c.ExtraValidators(checks=(NumberValidator(is_integer=True),)), c.Retry(), **NUMERIC_OPTIONS
    )
    assert (prediction.text, prediction.describe_problems(), prediction.passed_checks) == ("4", [], ())


def test_retry_raises_max_tokens_after_truncation(predict_one, model):
    model.script = lambda request: "4" if request.max_tokens > 400 else Completion(text="First 2", truncated=True)
    prediction = predict_one(c.Retry(), **NUMERIC_OPTIONS)
    assert (prediction.text, prediction.is_truncated) == ("4", False)


@pytest.mark.parametrize(("confidence", "expected_models"), [(0.9, [MODEL]), (0.4, [MODEL, LARGER_MODEL])])
def test_fallback_model_sees_only_low_confidence_rows(
    predict_one, model, job, monkeypatch, confidence, expected_models
):
    names = []
    model.script = lambda request: Completion(text=str(len(model.requests)), confidence=confidence)
    monkeypatch.setattr(job, "record_tokens", lambda name, tokens: names.append(name))
    assert predict_one(c.LowConfidenceFallback(model=LARGER_MODEL), **NUMERIC_OPTIONS).text == str(len(expected_models))
    assert names == expected_models


@pytest.mark.parametrize(("second", "final"), [("5", "5"), ("Yes, I am.", "4"), (Completion(error="It broke."), "4")])
def test_follow_up_replaces_the_answer_only_if_parsable(predict_one, model, second, final):
    model.script = lambda request: second if request.prompt[-1].text == "Sure?" else "4"
    assert predict_one(c.FollowUpPrompt(question="Sure?"), **NUMERIC_OPTIONS).text == final


def test_brief_reasoning_examples_have_correct_arithmetic(predict_one, model):
    model.script = lambda request: "That is 2 + 2 = 4.\nThe answer is 4."
    assert predict_one(c.ChainOfThought(is_brief=True), text="2 and 2", **NUMERIC_OPTIONS).text == "4"
    assert (model.requests[0].prefill, len(get_assistant_messages(model.requests[0]))) == ("", 4)
    for reasoning in get_assistant_messages(model.requests[0]):
        *_, last_sum, conclusion = reasoning.splitlines()
        assert correct_first_arithmetic_error(reasoning) is None
        assert conclusion.removeprefix("The answer is ").rstrip(".") in last_sum.partition("=")[2]


@pytest.mark.parametrize(
    ("steps", "expected_names"),
    [
        ((c.TopKReranking(), c.ArithmeticCorrection(), c.PassageRetrieval(), c.Retry()), ["retry"]),
        ((c.StaticFewShot(), c.OptionLikelihoodScoring(), c.ConstrainedDecoding()), ["weigh-options"]),
        ((c.ChainOfThought(), c.OptionLikelihoodScoring(), c.ConstrainedDecoding()), ["show-working", "answer-shape"]),
    ],
)
def test_steps_with_unmet_requirements_or_conflicts_are_removed(workspace, create_workflow, steps, expected_names):
    record = create_workflow(examples=generate_tickets(6))
    config = record.draft.build_baseline_config().add_steps(*steps)
    context = workspace.pipeline_factory.get_pipeline(record).get_training_context(config.train_set_digest)
    assert [step.name for step in config.remove_inapplicable_steps(context).steps] == expected_names
