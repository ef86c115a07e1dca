import pytest

from tests.fake_model import generate_tickets
from tests.tuning.scripting import INSTRUCTION
from tunewell.application.workspace import Workspace
from tunewell.core.errors import JobCancelledError, TunewellError
from tunewell.core.jobs import Job
from tunewell.datasets.hashing import compute_input_hash
from tunewell.evaluation.alpha_spending import HeldOutTest
from tunewell.stats.paired_tests import PairedComparison
from tunewell.tuning.round_summary import format_round_summary

LARGE_GAIN = PairedComparison(cases=100, wins=30, losses=5)


@pytest.fixture
def run_losing_test(workspace, build_candidate):
    """A function that tests a candidate with no gain, and returns its held-out report."""

    def run_losing_test(workflow, target_workspace=workspace):
        candidate = build_candidate(workflow, instruction=INSTRUCTION)
        return target_workspace.tuning_service.evaluate_candidate(workflow.id, candidate, Job()).report

    return run_losing_test


def test_win_carries_its_alpha_to_the_next_test_only(recommended_workflow, run_losing_test):
    alphas = [run_losing_test(recommended_workflow).level for _ in range(2)]
    assert alphas == pytest.approx([0.035 + 0.0075, 0.0025])


def test_spent_alpha_survives_renaming_and_deletion(workspace, create_workflow, run_losing_test):
    workflow = create_workflow()
    assert run_losing_test(workflow).look == 1
    assert run_losing_test(workspace.workflow_service.rename_workflow(workflow.id, "Other")).look == 2
    workspace.workflow_service.delete_workflow("Other")
    uppercase = [ticket.copy_with(input=ticket.input.upper()) for ticket in generate_tickets(45, seed=1)]
    assert run_losing_test(create_workflow("Fresh", examples=generate_tickets(12), held_out=uppercase)).look == 3


def test_export_carries_spent_alpha_but_no_win_or_confirmation(
    workspace, recommended_workflow, run_losing_test, tmp_path
):
    workspace.workflow_import_export.export_workflow(recommended_workflow.id, tmp_path / "tickets.json")
    with Workspace(tmp_path / "other") as other_workspace:
        workflow = other_workspace.workflow_import_export.import_workflow(tmp_path / "tickets.json")
        with pytest.raises(TunewellError) as error:
            run_losing_test(workflow, other_workspace)
        assert error.value.code == "workflow_not_confirmed"
        workflow = other_workspace.workflow_service.confirm_workflow(workflow.id, "Bo")
        report = run_losing_test(workflow, other_workspace)
    assert (report.look, report.level) == (2, 0.0075)


def test_cancelled_test_still_spends_alpha(workspace, create_workflow, model, job, evaluate_candidate, run_losing_test):
    workflow = create_workflow()
    held_out_input = generate_tickets(1, seed=1)[0].input

    def cancel_on_held_out_input(request):
        if held_out_input in request.prompt[-1].text:
            job.request_cancellation()
        return "Billing"

    model.script = cancel_on_held_out_input
    with pytest.raises(JobCancelledError):
        evaluate_candidate(workflow, instruction=INSTRUCTION)
    (round_record,) = workspace.tuning_service.round_repository.list_rounds(workflow)
    assert "still counts" in format_round_summary(round_record)
    assert run_losing_test(workflow).look == 2


def test_only_inputs_that_are_all_unseen_start_a_new_budget(workspace):
    alpha_spending_log = workspace.tuning_service.alpha_spending_log
    alpha_spending_log.spend_alpha({"a", "b"})
    alpha_spending_log.spend_alpha({"b", "c"})
    assert alpha_spending_log.plan_next_test({"x", "y"}).number == 1
    assert alpha_spending_log.plan_next_test({"x", "y", "c"}).number == 3


def test_punctuation_does_not_start_a_new_budget(create_workflow, run_losing_test):
    held_out = generate_tickets(30, seed=1)
    punctuated = [example.copy_with(input=f"{example.input}!") for example in held_out]
    assert run_losing_test(create_workflow("First", examples=generate_tickets(6), held_out=held_out)).look == 1
    assert run_losing_test(create_workflow("Second", examples=generate_tickets(6), held_out=punctuated)).look == 2


def test_unseen_cases_are_sampled_if_they_have_more_power(
    workspace, create_workflow, create_held_out_evaluator, run_losing_test
):
    workflow = create_workflow(examples=generate_tickets(12), held_out=generate_tickets(30, seed=1))
    for _ in range(3):
        run_losing_test(workflow)
    workspace.example_service.add_examples(workflow.id, generate_tickets(45, seed=2), "held-out", "later")
    workflow = workspace.workflow_service.confirm_workflow(workflow.id, "Ann")
    sampler = create_held_out_evaluator(workflow).sampler
    sample = sampler.draw_best_sample(75, PairedComparison(cases=100, wins=20, losses=5))
    assert sorted(sample.cases) == list(range(30, 75))
    assert sample.alpha == 0.035


def test_tests_on_subsets_share_one_budget(create_workflow, create_held_out_evaluator):
    workflow = create_workflow(examples=generate_tickets(6), held_out=generate_tickets(300, seed=1))
    sampler = create_held_out_evaluator(workflow).sampler
    tests = []
    for _ in range(10):
        sample = sampler.draw_best_sample(30, LARGE_GAIN)
        assert len(sample.cases) == 30
        tests.append(sampler.spend_alpha(sample))
    assert [test.number for test in tests] == list(range(1, 11))
    assert sum(test.level for test in tests) < 0.05


def test_format_1_tests_on_subsets_are_charged_to_the_whole_set(workspace, create_workflow, create_held_out_evaluator):
    held_out = generate_tickets(120, seed=1)
    workflow = create_workflow(examples=generate_tickets(6), held_out=held_out)
    for start in (0, 30):
        hashes = frozenset(compute_input_hash(example.input) for example in held_out[start : start + 30])
        test = HeldOutTest(id=str(start), at=workflow.created, inputs=hashes, number=1, level=0.035)
        workspace.tuning_service.alpha_spending_log.import_tests([test])
    sample = create_held_out_evaluator(workflow).sampler.draw_best_sample(30, LARGE_GAIN)
    assert sample.alpha == pytest.approx(0.0025)
