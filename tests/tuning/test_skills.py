import pytest

from tests.fake_model import TOPICS, classify_ticket, generate_tickets, get_prompt_text
from tunewell.core.errors import TunewellError
from tunewell.core.jobs import ApprovalPendingEvent, Job


def generate_skill_reply(request):
    """Answer "Billing" unless a skill gives the correct label. Asked for a topic, list its words."""
    prompt = get_prompt_text(request)
    if "what do they share?" in prompt:
        return f"{request.prefill} {' '.join(TOPICS[classify_ticket(prompt)])}."
    label = classify_ticket(prompt.rpartition("Input:")[2])
    return label if f"The answer is {label}." in prompt else "Billing"


@pytest.fixture
def programs(workspace):
    return workspace.tuning_service.program_repository


@pytest.fixture
def evolve_workflow(workspace, create_workflow, model):
    """A function that evolves the workflow with a given name, creating it if necessary, and returns it."""

    def approve_request(event):
        if isinstance(event, ApprovalPendingEvent):
            workspace.approval_queue.approve_request(event.request_id, "Ann")

    def evolve_workflow(name="Tickets"):
        workflow = workspace.workflow_service.find_workflow(name)
        if workflow is None:
            held_out = generate_tickets(30, seed=1)
            workflow = create_workflow(name, examples=generate_tickets(18), held_out=held_out, optional_steps=())
        workspace.evolution_service.evolve_skills(name, 1, Job(approve_request))
        return workflow

    model.script = generate_skill_reply
    return evolve_workflow


@pytest.fixture
def review_skills(workspace, job):
    return lambda workflow, decisions: workspace.evolution_service.review_skills(workflow.id, decisions, "Ann", job)


def list_front_skill_titles(programs, workflow):
    return {skill.title for program in programs.get_pareto_front(workflow) for skill in program.config.skills}


def list_front_numbers(programs, workflow):
    return [program.number for program in programs.get_pareto_front(workflow)]


def test_unreviewed_skill_is_neither_on_the_front_nor_raced(programs, evolve_workflow, run_round):
    workflow = evolve_workflow()
    assert {program.skill.title for program in programs.list_pending_programs(workflow)} == {"Delivery", "Technical"}
    assert not list_front_skill_titles(programs, workflow)
    assert not any(result.config.skills for result in run_round(workflow).candidate_results)


def test_skill_is_evaluated_on_other_rows_than_its_source_rows(programs, evolve_workflow, create_train_evaluator):
    workflow = evolve_workflow()
    validation_examples = create_train_evaluator(workflow).examples[:12]
    validation_inputs = {example.input for example in validation_examples}
    pending = programs.list_pending_programs(workflow)
    assert len(pending) == 2
    for program in pending:
        assert program.failures
        assert validation_inputs.isdisjoint(failure.input for failure in program.failures)
        label_count = sum(example.expected == program.skill.title for example in validation_examples)
        assert (program.rows, program.fixed, program.broke) == (12, label_count, 0)


def test_only_an_accepted_skill_reaches_the_front_and_the_gate(
    workspace, programs, evolve_workflow, review_skills, run_round
):
    workflow = evolve_workflow()
    decisions = {
        program.number: program.skill if program.skill.title == "Delivery" else None
        for program in programs.list_pending_programs(workflow)
    }
    review_skills(workflow, decisions)
    evolve_workflow()
    assert list_front_skill_titles(programs, workflow) == {"Delivery"}
    assert {skill.title for skill in programs.list_accepted_skills()} == {"Delivery"}
    assert not programs.list_pending_programs(workflow)
    with pytest.raises(TunewellError) as error:
        review_skills(workflow, decisions)
    assert error.value.code == "program_not_pending"

    assert workspace.workflow_service.get_workflow(workflow.id).active_version == 0
    round_record = run_round(workflow)
    assert round_record.outcome == "recommend"
    assert [skill.title for skill in round_record.finalist.skills] == ["Delivery"]


def test_edited_skill_is_evaluated_again(programs, evolve_workflow, review_skills):
    workflow = evolve_workflow()
    program = programs.list_pending_programs(workflow)[0]
    review_skills(workflow, {program.number: program.skill.copy_with(do="Take great care.")})
    edited = programs.list_programs(workflow)[program.number]
    assert (edited.state, edited.fixed) == ("accepted", 0)
    assert edited.config.skills[0].do == "Take great care."
    assert list_front_numbers(programs, workflow) == [0]


def test_dominated_program_leaves_the_front(programs, evolve_workflow):
    workflow = evolve_workflow()
    (root,) = programs.get_pareto_front(workflow)
    programs.save_program(workflow, root.copy_with(number=50, accuracy=0.9, tokens=root.tokens + 10))
    assert list_front_numbers(programs, workflow) == [50, 0]
    programs.save_program(workflow, root.copy_with(number=51, accuracy=0.9, tokens=root.tokens + 5))
    assert list_front_numbers(programs, workflow) == [51, 0]


def test_skills_reach_the_front_without_review_in_advisory_mode(workspace, programs, evolve_workflow):
    workspace.authorizer.update_policy("Ann", modes=workspace.authorizer.policy.modes | {"evolve_skills": "advisory"})
    workflow = evolve_workflow()
    best = programs.get_pareto_front(workflow)[0]
    assert best.accuracy == 1
    assert len(programs.get_ancestry(workflow, best)) == 3
    assert not programs.list_pending_programs(workflow)
    assert workspace.workflow_service.get_workflow(workflow.id).active_version == 0


def test_skill_from_another_workflow_needs_review_again(programs, evolve_workflow, review_skills):
    workflow = evolve_workflow()
    original = programs.list_pending_programs(workflow)[0]
    review_skills(workflow, {original.number: original.skill})
    other_workflow = evolve_workflow("Other")
    imported = programs.list_pending_programs(other_workflow)[0]
    assert imported.skill == original.skill
    assert "Borrows" in imported.hypothesis
    assert not list_front_skill_titles(programs, other_workflow)


def test_skill_that_quotes_a_train_input_is_discarded(programs, evolve_workflow, model):
    def quote_first_input(request):
        bullets = [line for line in get_prompt_text(request).splitlines() if line.startswith("- ")]
        return f"{request.prefill} {bullets[0]}" if bullets else generate_skill_reply(request)

    model.script = quote_first_input
    assert [program.skill for program in programs.list_programs(evolve_workflow())] == [None]
