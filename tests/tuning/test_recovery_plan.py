import pytest

from tests.fake_model import generate_tickets
from tests.tuning.scripting import INSTRUCTION, has_instruction
from tunewell.stats.paired_tests import PairedComparison
from tunewell.stats.power import estimate_required_case_count


def script_improvement(model, improved_examples):
    """Make `model` answer "Billing", except that it is correct on `improved_examples` when it has the instruction."""

    def generate_reply(request):
        for example in improved_examples:
            if has_instruction(request) and example.input in request.prompt[-1].text:
                return example.expected
        return "Billing"

    model.script = generate_reply


def test_refusal_states_how_many_more_examples_would_prove_the_gain(create_workflow, model, evaluate_candidate):
    script_improvement(model, generate_tickets(6, seed=1))
    round_record = evaluate_candidate(create_workflow(), instruction=INSTRUCTION)
    recovery = round_record.recovery
    assert (round_record.outcome, round_record.report.comparison.wins) == ("refuse", 4)
    assert recovery.more_examples > 45
    assert f"{recovery.more_examples} new examples" in recovery.format_steps()[0]


@pytest.mark.parametrize("has_held_out_gain", [True, False])
def test_train_rows_are_pooled_only_with_a_held_out_gain(create_workflow, model, evaluate_candidate, has_held_out_gain):
    train = generate_tickets(24)
    held_out = generate_tickets(45, seed=1)
    script_improvement(model, [*train, *held_out[:3]] if has_held_out_gain else train)
    recovery = evaluate_candidate(create_workflow(examples=train, held_out=held_out), instruction=INSTRUCTION).recovery
    pooled_count = estimate_required_case_count(PairedComparison(cases=45 + 24, wins=2 + 16, losses=0), 0.035)
    assert recovery.more_examples == (pooled_count if has_held_out_gain else None)


def test_refusal_without_a_gain_does_not_ask_for_examples(create_workflow, evaluate_candidate):
    recovery = evaluate_candidate(create_workflow(), instruction=INSTRUCTION).recovery
    assert recovery.more_examples is None
    assert recovery.remedies
    assert "would not settle it" in str(recovery)


def test_round_without_held_out_cases_only_measures(create_workflow, run_round):
    round_record = run_round(create_workflow(examples=generate_tickets(30)))
    assert (round_record.outcome, round_record.look) == ("refuse", None)
    assert round_record.find_result(round_record.finalist).accuracy > 0.9
    assert round_record.recovery.more_examples == 30


def test_twenty_nine_held_out_cases_are_never_enough(create_workflow, evaluate_candidate, effective_instruction):
    workflow = create_workflow(examples=generate_tickets(12), held_out=generate_tickets(29, seed=1))
    round_record = evaluate_candidate(workflow, instruction=effective_instruction)
    assert (round_record.report.candidate.score_sum, round_record.outcome) == (29, "refuse")
    # The 29 cases have now been tested, so they do not count toward a new alpha budget.
    assert round_record.recovery.more_examples == 30
