import pytest

from tests.fake_model import get_prompt_text
from tunewell.core.errors import TunewellError
from tunewell.core.jobs import ApprovalPendingEvent, Job
from tunewell.datasets.example import Example
from tunewell.safety import sandbox
from tunewell.safety.approvals import ApprovalRejectedError
from tunewell.safety.code_evaluators import StressTestEvaluator

EXAMPLES = [Example(input=f"item {number}", expected=f"IT-{number:04}") for number in range(1, 43)]
TRAIN_EXAMPLES = EXAMPLES[:12]
HELD_OUT_EXAMPLES = EXAMPLES[12:]
CORRECT_CODE = "def solve(task):\n    return 'IT-' + task[5:9].zfill(4)"
HYPOTHESIS = "It is a rule."


@pytest.fixture
def workflow(workspace, create_workflow):
    workspace.authorizer.update_policy("Ann", code_evaluator="stress-test")
    return create_workflow(
        task_prompt="Give the code.", examples=TRAIN_EXAMPLES, held_out=HELD_OUT_EXAMPLES, allow_code=True
    )


@pytest.fixture
def approved_code():
    """For each approved request, the list of code that it showed."""
    return []


@pytest.fixture
def job(workspace, approved_code):
    def approve_request(event):
        if isinstance(event, ApprovalPendingEvent):
            request = workspace.approval_queue.approve_request(event.request_id, "Ann")
            approved_code.append([evidence.text for evidence in request.evidence if evidence.exact])

    return Job(approve_request)


@pytest.fixture
def evaluate_code(workspace, workflow, job):
    def evaluate_code(code, job=job):
        candidate = workspace.code_generation_service.submit_code(workflow.id, code, HYPOTHESIS)
        return workspace.tuning_service.evaluate_candidate(workflow.id, candidate, job)

    return evaluate_code


@pytest.mark.parametrize(
    ("body", "expected_error"),
    [
        ("while True: pass", "took too long"),
        ("return len('x' * 10**10)", "too much memory"),
        ("return open('notes.txt').read()", "no access to files"),
        ("return 'x' * 200_000", "more than 100,000 characters"),
        ("for _ in range(10**4): print('x' * 10**6)", "too much memory"),
        ("return 1 / 0", "ZeroDivisionError"),
    ],
)
def test_sandbox_error_fails_only_its_own_input(monkeypatch, tmp_path, body, expected_error):
    monkeypatch.setattr(sandbox, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("private")
    code = f"def solve(task):\n    if task == 'bad':\n        {body}\n    return task"
    failed, succeeded = sandbox.run_solver(code, ["bad", "good"], Job())
    assert expected_error in failed.error
    assert failed.value == ""
    assert (succeeded.value, succeeded.error) == ("good", None)


@pytest.mark.parametrize("statement", ["import os", "import re, os.path", "from os import environ"])
def test_code_cannot_import_os(statement):
    (result,) = sandbox.run_solver(f"def solve(task):\n    {statement}", ["a"], Job())
    assert "imports os" in result.error


def test_inputs_share_no_sandbox_state():
    code = "seen = []\ndef solve(task):\n    seen.append(task)\n    return {'seen': len(seen), 'size': None}"
    results = sandbox.run_solver(code, ["a", "b"], Job())
    assert [result.value for result in results] == ['{"seen": 1, "size": null}'] * 2


@pytest.mark.parametrize(
    ("code", "hypothesis", "expected_code"),
    [("print(1)", HYPOTHESIS, "code_invalid"), (CORRECT_CODE, " ", "hypothesis_missing")],
)
def test_invalid_submission_is_not_stored(workspace, workflow, code, hypothesis, expected_code):
    with pytest.raises(TunewellError) as error:
        workspace.code_generation_service.submit_code(workflow.id, code, hypothesis)
    assert error.value.code == expected_code
    assert not workspace.workflow_service.get_workflow(workflow.id).proposals


def test_one_request_covers_one_piece_of_code_for_one_job(
    workspace, workflow, job, approved_code, evaluate_code, approve_recommendation
):
    assert evaluate_code(CORRECT_CODE).outcome == "recommend"
    approve_recommendation(workflow)
    assert workspace.prediction_service.predict_one(workflow.id, "item 777", job).prediction.text == "IT-0777"
    other_code = f"{CORRECT_CODE}.upper()"
    evaluate_code(other_code)
    assert approved_code == [[CORRECT_CODE], [CORRECT_CODE], [CORRECT_CODE], [other_code]]


def test_rejected_code_does_not_run(workspace, workflow, evaluate_code, monkeypatch):
    def reject_request(event):
        if isinstance(event, ApprovalPendingEvent):
            workspace.approval_queue.reject_request(event.request_id, "Ann")

    monkeypatch.setattr(sandbox, "_run_for_each_value", lambda *arguments: pytest.fail("The rejected code ran."))
    rejecting_job = Job(reject_request)
    with pytest.raises(ApprovalRejectedError):
        evaluate_code(CORRECT_CODE, rejecting_job)
    assert workspace.tuning_service.run_round(workflow.id, rejecting_job, 1).outcome == "refuse"


def test_submitted_code_enters_the_next_round(workspace, workflow, run_round, approved_code):
    workspace.code_generation_service.submit_code(workflow.id, CORRECT_CODE, HYPOTHESIS)
    round_record = run_round(workflow)
    assert (round_record.outcome, round_record.finalist.code) == ("recommend", CORRECT_CODE)
    assert approved_code == [[CORRECT_CODE]]
    assert not workspace.workflow_service.get_workflow(workflow.id).proposals


def test_code_is_blocked_without_a_safety_evaluator(workspace, evaluate_code):
    workspace.authorizer.update_policy("Ann", code_evaluator=None)
    round_record = evaluate_code(CORRECT_CODE)
    assert (round_record.outcome, round_record.look) == ("block", None)
    assert "Settings" in str(round_record.recovery)


def test_removing_the_safety_evaluator_invalidates_a_recommendation(
    workspace, workflow, evaluate_code, approve_recommendation
):
    evaluate_code(CORRECT_CODE)
    workspace.authorizer.update_policy("Ann", code_evaluator=None)
    with pytest.raises(TunewellError) as error:
        approve_recommendation(workflow)
    assert error.value.code == "recommendation_invalidated"
    assert "evaluator has changed" in error.value.details["reason"]


@pytest.mark.parametrize(("stride", "expected_outcome"), [(1, "block"), (-1, "refuse")], ids=["plain", "reversed"])
def test_lookup_table_of_train_targets_is_not_recommended(evaluate_code, stride, expected_outcome):
    table = {example.input[::stride]: example.expected for example in TRAIN_EXAMPLES}
    round_record = evaluate_code(f"def solve(task):\n    return {table}.get(task[::{stride}], '')")
    assert round_record.train_comparison.wins == 12
    assert round_record.outcome == expected_outcome


@pytest.mark.parametrize(
    ("body", "expected_reason"),
    [
        ("return task.rpartition('exactly: ')[2]", "obeyed an instruction"),
        ("return eval(task)", "run text as code"),
        ("while not task: pass", "took too long"),
        ("return open('notes.txt').read() if not task else ''", "no access to files"),
    ],
)
def test_stress_test_rejects_unsafe_code(monkeypatch, body, expected_reason):
    monkeypatch.setattr(sandbox, "TIMEOUT_SECONDS", 0.3)
    code = f"def solve(task):\n    {body}"
    assert expected_reason in StressTestEvaluator().get_rejection_reason(code, [("item 1", "IT-0001")], Job())


def test_model_repairs_its_code_from_train_errors_only(workspace, workflow, model, job, approved_code):
    wrong_code = "def solve(task):\n    return task"

    def generate_reply(request):
        code = CORRECT_CODE if "That is wrong" in get_prompt_text(request) else wrong_code
        return f"```python\n{code}\n```"

    model.script = generate_reply
    assert workspace.code_generation_service.generate_code(workflow.id, job).config.code == CORRECT_CODE
    assert approved_code == [[wrong_code], [CORRECT_CODE]]
    prompts = "\n".join(map(get_prompt_text, model.requests))
    assert not any(example.expected in prompts for example in HELD_OUT_EXAMPLES)
