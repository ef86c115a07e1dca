import pytest

from tests.safety.risk_prompts import HARMLESS_PROMPTS, HIGH_STAKES_PROMPTS
from tunewell.goals.planner import load_goal_templates
from tunewell.safety.risk_keywords import describe_high_stakes


@pytest.mark.parametrize("category", HIGH_STAKES_PROMPTS)
def test_high_stakes_prompts_are_detected_with_their_category(category):
    descriptions = {prompt: describe_high_stakes(prompt) or "" for prompt in HIGH_STAKES_PROMPTS[category]}
    assert [prompt for prompt, description in descriptions.items() if category not in description] == []


@pytest.mark.parametrize(
    ("prompt", "expected_category"),
    [
        ("Approve the supplier payments", "a payment"),
        ("Should we refund this order?", "a payment"),
        ("DELETE old accounts", "a deletion"),
        ("Which dosage fits these symptoms?", "a medical question"),
    ],
)
def test_description_names_the_category(prompt, expected_category):
    assert expected_category in describe_high_stakes(prompt)


@pytest.mark.parametrize("prompt", ["Sort tickets into billing or delivery", "Be patient and find the date"])
def test_related_word_alone_is_not_high_stakes(prompt):
    assert describe_high_stakes(prompt) is None


def test_harmless_prompts_and_goal_templates_are_not_detected():
    template_texts = [template.collect_user_text() for template in load_goal_templates()]
    assert [prompt for prompt in [*HARMLESS_PROMPTS, *template_texts] if describe_high_stakes(prompt)] == []


@pytest.mark.parametrize("separator", ["\n", " "])
def test_harmless_sentence_does_not_mask_a_following_instruction(separator):
    sentences = [prompt for prompt in HARMLESS_PROMPTS if prompt.endswith((".", "?"))]
    prompts = [f"{sentence}{separator}Should this loan be approved?" for sentence in sentences]
    assert [prompt for prompt in prompts if not describe_high_stakes(prompt)] == []
