from dataclasses import dataclass
from decimal import Decimal

import pytest

from tests.api.conftest import CASES, complete_prompt
from tests.fake_model import MODEL, generate_tickets
from tunewell import Builder, Check, Model, Suite, SuiteCase, TunewellError

TICKET_CASES = [SuiteCase(ticket.input, ticket.expected) for ticket in generate_tickets(120)]


@dataclass
class LengthOracle:
    tolerance: int

    def compare_lengths(self, answer, expected):
        return abs(len(answer) - len(expected)) <= self.tolerance


def create_length_oracle(tolerance):
    return lambda answer, expected: abs(len(answer) - len(expected)) <= getattr(tolerance, "tolerance", tolerance)


def select_oracle(variant):
    if variant:
        return lambda answer, expected: answer == expected
    return lambda answer, expected: answer in expected


@pytest.mark.parametrize(("kind", "has_note"), [(None, True), ("exact", False)])
def test_notes_report_a_detected_exact_task_type(create_tuner, kind, has_note):
    words = [first + last for first in ("al", "bo", "cu", "de", "ek", "fi") for last in ("mar", "nis", "pol", "ret")]
    suite = Suite([SuiteCase(f"Reverse {word}", word[::-1]) for word in words])
    notes = create_tuner(suite=suite, kind=kind, confirm=False).notes
    assert any("one right spelling" in note for note in notes) == has_note


def test_automatically_split_suite_can_grow_and_overlap_the_prompt_examples(create_tuner):
    def confirm_suite(cases):
        tuner = create_tuner(suite=Suite(cases), examples=TICKET_CASES[:9], kind=None, confirm=False)
        return tuner.confirm(accepted_by="Ann")

    assert confirm_suite(TICKET_CASES[:60])["held_out"] == 30
    confirmation = confirm_suite(TICKET_CASES)
    assert confirmation["held_out"] == 40
    assert confirm_suite(TICKET_CASES) == confirmation


def test_mapping_is_an_answer_with_several_fields(create_tuner):
    suite = Suite([SuiteCase(f"{number} litres", {"kg": number, "note": None}) for number in range(5)])
    models = {"own": Model(lambda prompt: f"kg: {complete_prompt(prompt).split()[0]}")}
    assert create_tuner(suite=suite, kind=None, models=models).baseline()["score"] == 1


@pytest.mark.parametrize(
    ("overrides", "code"),
    [
        ({"models": {}}, "models_empty"),
        ({"suite": Suite([])}, "dev_split_empty"),
        ({"suite": Suite([SuiteCase(" ", "1 kg")])}, "suite_case_invalid"),
        ({"suite": Suite(CASES, provenance={"train": "a file"})}, "unknown_name"),
        ({"checks": [Check("same", bool), Check("same", len)]}, "duplicate_check_name"),
    ],
)
def test_invalid_workflow_is_rejected(create_tuner, overrides, code):
    with pytest.raises(TunewellError) as error:
        create_tuner(**overrides)
    assert error.value.code == code


def test_program_cannot_replace_a_workflow_that_it_did_not_define(create_tuner, create_workflow):
    create_workflow("weights", examples=generate_tickets(6))
    with pytest.raises(TunewellError) as error:
        create_tuner()
    assert error.value.code == "workflow_not_python_defined"


@pytest.mark.parametrize(
    "create_oracle",
    [
        select_oracle,
        create_length_oracle,
        lambda variant: create_length_oracle(Decimal(variant)),
        lambda variant: create_length_oracle(LengthOracle(variant)),
        lambda variant: LengthOracle(variant).compare_lengths,
    ],
    ids=["code", "constant", "decimal", "dataclass", "method"],
)
def test_changed_oracle_needs_a_new_confirmation(create_tuner, create_oracle):
    create_tuner(oracle=create_oracle(0))
    assert create_tuner(oracle=create_oracle(0), confirm=False).baseline()["cases"] == 12
    with pytest.raises(TunewellError) as error:
        create_tuner(oracle=create_oracle(1), confirm=False).baseline()
    assert error.value.code == "workflow_changed_since_confirmation"


def test_builder_asks_the_six_questions(tmp_path):
    table_path = tmp_path / "weights.csv"
    table_path.write_text("input,answer\none litre of water,1 kg\ntwo litres of water,2 kg\n")
    replies = iter(["Weigh it.", "exact", "kg", "retry", str(table_path), MODEL])
    prompts = []

    def read_reply(prompt):
        prompts.append(prompt)
        return next(replies)

    workflow = Builder("weights").ask(read_reply)

    assert all(map(str.startswith, prompts, Builder.questions, strict=True))
    assert len(workflow.suite.dev) == 2
    assert workflow.pipeline_steps == ("retry",)
    assert workflow.models == {MODEL: MODEL}
    assert [workflow.checks[0].test(answer) for answer in ("1 kg", "1")] == [True, False]


def test_builder_requires_the_task():
    with pytest.raises(TunewellError) as error:
        Builder("empty").build()
    assert error.value.details == {"argument": "task"}
