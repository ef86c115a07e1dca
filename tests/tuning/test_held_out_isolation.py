import json

from tests.fake_model import generate_tickets, get_prompt_text
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.workflows.components import ChainOfThought, NearestNeighborFewShot, PredictorCascade, StaticFewShot

SECRET_TARGET = "Sealed answer"
REFLECTION_MARKER = "Reply in JSON"


def test_no_held_out_example_reaches_tuning_the_audit_log_or_the_prompt_of_another_case(
    workspace, create_workflow, model, build_candidate, effective_instruction
):
    train = generate_tickets(24)
    held_out = [*generate_tickets(44, seed=1), Example(input="parcel zzqqzzqq", expected=SECRET_TARGET)]
    workflow = create_workflow(examples=train, held_out=held_out, optional_steps=("retry",))
    classify_request = model.script

    def generate_reply(request):
        if REFLECTION_MARKER in get_prompt_text(request):
            return json.dumps({"hypothesis": "It skims.", "instruction": effective_instruction})
        return classify_request(request)

    model.script = generate_reply
    events = []
    job = Job(events.append)
    round_record = workspace.tuning_service.run_round(workflow.id, job, 5)
    assert (round_record.finalist.instruction, round_record.outcome) == (effective_instruction, "recommend")
    few_shot_candidate = build_candidate(workflow, NearestNeighborFewShot(), StaticFewShot())
    workspace.tuning_service.evaluate_candidate(workflow.id, few_shot_candidate, job)
    approval_request = workspace.promotion_service.request_approval(workflow.id, job)

    held_out_inputs = [example.input for example in held_out]
    for request in model.requests:
        prompt = get_prompt_text(request)
        assert SECRET_TARGET not in request.model_dump_json()
        if included := [text for text in held_out_inputs if text in prompt]:
            assert REFLECTION_MARKER not in prompt
            assert len(included) == prompt.count(included[0]) == request.prompt[-1].text.count(included[0]) == 1
    visible_text = repr([workspace.tuning_service.round_repository.list_rounds(workflow), approval_request, events])
    audit_text = repr(list(workspace.audit_log.search_entries()))
    assert not [text for text in [*held_out_inputs, SECRET_TARGET] if text in visible_text + audit_text]
    assert not [example for example in train if example.input in audit_text]


def test_evaluated_row_sees_neither_itself_nor_a_duplicate(workspace, create_workflow, model, job):
    text = "the courier left my parcel at the wrong doorstep again on Tuesday the twelfth of March"
    duplicates = (Example(input=text, expected="Odd"), Example(input=f"{text}!", expected="Odd"))
    workflow = create_workflow(examples=[*duplicates, *generate_tickets(12)], held_out=[])
    pipeline = workspace.pipeline_factory.get_pipeline(workflow)
    baseline = workflow.draft.build_baseline_config()
    steps = [NearestNeighborFewShot(count=50), StaticFewShot(count=100), ChainOfThought(worked_examples=duplicates)]
    for step in steps:
        pipeline.predict_batch(baseline.add_steps(step), [text.upper()], job, is_evaluation=True)
        assert get_prompt_text(model.requests[-1]).lower().count(text.lower()) == 1

    predictor_config = baseline.add_steps(PredictorCascade())
    assert pipeline.predict_batch(predictor_config, [text], job, is_evaluation=True)[0].text != "Odd"
    assert pipeline.predict_batch(predictor_config, [text], job)[0].text == "Odd"


def test_row_is_not_its_own_worked_example_with_separate_prompt_examples(workspace, create_workflow, model, job):
    (example,) = generate_tickets(1)
    workflow = create_workflow(prompt_examples=generate_tickets(6, seed=2))
    config = workflow.draft.build_baseline_config().add_steps(ChainOfThought(worked_examples=(example,)))
    workspace.pipeline_factory.get_pipeline(workflow).predict_batch(config, [example.input], job, is_evaluation=True)
    assert get_prompt_text(model.requests[-1]).count(example.input) == 1
