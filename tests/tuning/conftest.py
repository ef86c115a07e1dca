import pytest

from tests.fake_model import classify_ticket, get_prompt_text
from tunewell.evaluation.held_out_evaluator import HeldOutEvaluator
from tunewell.workflows.config import Candidate


class FakeClock:
    """A job clock that advances only when a test changes `seconds`."""

    def __init__(self):
        self.seconds = 0.0


@pytest.fixture
def workspace(workspace):
    """A workspace without fsync, which would double the duration of these tests."""
    workspace.database.connection.execute("PRAGMA synchronous = OFF")
    return workspace


@pytest.fixture
def clock(job, monkeypatch):
    fake_clock = FakeClock()
    monkeypatch.setattr(job, "read_clock", lambda: fake_clock.seconds)
    return fake_clock


@pytest.fixture
def build_candidate():
    """A function that returns a workflow's version 0 with additional steps and changed fields."""

    def build_candidate(workflow, *steps, **changes):
        config = workflow.draft.build_baseline_config().add_steps(*steps).copy_with(**changes)
        return Candidate(config=config, hypothesis="It may help.")

    return build_candidate


@pytest.fixture
def evaluate_candidate(workspace, job, build_candidate):
    """A function that tests a candidate, given as for `build_candidate`, and returns the round."""

    def evaluate_candidate(workflow, *steps, **changes):
        candidate = build_candidate(workflow, *steps, **changes)
        return workspace.tuning_service.evaluate_candidate(workflow.id, candidate, job)

    return evaluate_candidate


@pytest.fixture
def run_round(workspace, job):
    def run_round(workflow, minutes=1, **options):
        return workspace.tuning_service.run_round(workflow.id, job, minutes, **options)

    return run_round


@pytest.fixture
def approve_recommendation(workspace, job):
    def approve_recommendation(workflow, round_number=None):
        return workspace.promotion_service.approve_recommendation(workflow.id, "Ann", job, round_number)

    return approve_recommendation


@pytest.fixture
def create_train_evaluator(workspace, job):
    return lambda workflow: workspace.tuning_service.create_train_evaluator(workflow.id, job)


@pytest.fixture
def create_held_out_evaluator(workspace, create_train_evaluator):
    def create_held_out_evaluator(workflow):
        datasets = workspace.workflow_repository.datasets
        held_out_set = datasets.get_held_out_set(workflow.id, workflow.draft.held_out.digest)
        alpha_spending_log = workspace.tuning_service.alpha_spending_log
        return HeldOutEvaluator(held_out_set, alpha_spending_log, create_train_evaluator(workflow))

    return create_held_out_evaluator


@pytest.fixture
def effective_instruction(model):
    """An instruction without which the model always answers "Billing", and with which it is always correct."""
    instruction = "Read closely."

    def generate_reply(request):
        return classify_ticket(request.prompt[-1].text) if instruction in get_prompt_text(request) else "Billing"

    model.script = generate_reply
    return instruction


@pytest.fixture
def recommended_workflow(create_workflow, evaluate_candidate, effective_instruction):
    """The tickets workflow, with a recommendation that has not been approved."""
    workflow = create_workflow()
    assert evaluate_candidate(workflow, instruction=effective_instruction).outcome == "recommend"
    return workflow
