"""Goals on llama.cpp with the smallest real models."""

from tests.fake_model import ENCODER, MODEL
from tests.goals.steps import build_step
from tunewell.goals.definition import Goal


def test_token_limit_halts_real_model_during_generation(real_workspace, tmp_path, job):
    step = build_step("ask_model", prompt="Write a very long story, in twenty chapters.", model=MODEL, max_tokens=4000)
    goal = Goal.model_validate({"goal": "A story", "resource_bounds": {"max_tokens_per_hour": 70}, "subtasks": [step]})
    run = real_workspace.goals.prepare_run(goal, tmp_path, job)
    run = real_workspace.goals.execute_run(run.id, job)
    assert run.status == "halted"
    assert run.steps[0].state == "not-done"
    assert 70 < run.usage.tokens < 80


def test_real_model_drafts_valid_plan(real_workspace, tmp_path, job, monkeypatch):
    model_manager = real_workspace.model_manager
    names_by_role = {"chat": MODEL, "encoder": ENCODER}
    monkeypatch.setattr(
        model_manager, "get_default_model", lambda role="chat": model_manager.get_model(names_by_role[role])
    )
    draft = real_workspace.goals.draft_plan(Goal(goal="Train a sorter for my emails and put it to use"), tmp_path, job)
    assert [step.action for step in draft.goal.subtasks] == ["tune_workflow", "activate_version"]
