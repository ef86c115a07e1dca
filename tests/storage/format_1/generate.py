"""Writes this directory's fixtures. Run it by path, with PYTHONPATH set to `app` and the root of release 0.1.0."""

import json
import os
import sqlite3
import tempfile
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from tests.scripted import ENCODER, MODEL, ScriptedModel, WordEncoder, tickets, topic_of, whole_prompt
from tunewell.goals.goal import Goal
from tunewell.jobs import Job
from tunewell.llm.library import Library
from tunewell.sheets import Table
from tunewell.store.migrations import FORMAT
from tunewell.workflows.plan import Plan
from tunewell.workflows.recipe import Candidate
from tunewell.workflows.split import input_hash
from tunewell.workspace import Workspace

OUTPUT_DIRECTORY = Path(__file__).resolve().parent
INSTRUCTION = "Read closely."


def install_scripted_models():
    model = ScriptedModel()
    model.script = lambda call: topic_of(call.prompt[-1].text) if INSTRUCTION in whole_prompt(call) else "Billing"
    Path("models").mkdir()
    for name in (MODEL, ENCODER):
        Path("models", f"{name}.gguf").write_text(name)
    Library.encoder = lambda library, name, job: WordEncoder()
    Library.chat_model = lambda library, name, job, workflow="": SimpleNamespace(
        digest=library.digest(name, job), replies=partial(model.replies, name)
    )


def create_workflow(workspace, name, seed):
    examples = {"examples": tickets(45, seed), "held_out": tickets(36, seed + 1)}
    plan = Plan(wording="Which team handles this ticket?", models=(MODEL,), encoders=(ENCODER,), **examples)
    workspace.workflows.create(name, plan.work_out())
    return workspace.workflows.confirm(name, "Ann")


def populate_workspace(workspace, job):
    """Returns the values that a later release must reproduce."""
    create_workflow(workspace, "Tickets", seed=0)
    workspace.tuner.tune("Tickets", job, 1)
    workspace.recommendations.approve("Tickets", "Ann", job)
    workspace.answering.aim("Tickets", target=0.9)

    pending = create_workflow(workspace, "Pending", seed=10)
    for instruction in ("Be brief.", INSTRUCTION):
        config = pending.draft.model_alone().but(instruction=instruction)
        workspace.tuner.test("Pending", Candidate(recipe=config, hypothesis="It may help."), job)
    workspace.recommendations.ask("Pending", job)

    inputs = [example.input for example in tickets(12, seed=7)]
    table = Table(["text"], [[text] for text in inputs], list(range(len(inputs))))
    sheet = workspace.answering.answer(workspace.answering.take("Tickets", table, None).id, job)
    for line in workspace.sheets.lines(sheet)[:4]:
        workspace.review.decide(line, "Technical")

    step = {"id": "ask", "action": "ask_model", "params": {"prompt": "Say a word.", "model": MODEL}}
    goal = Goal.model_validate({"goal": "Ask for a word", "subtasks": [step]})
    goal_run = workspace.goal_runner.run(workspace.prepare_goal(goal, Path(), job).id, job)
    assert goal_run.status == "done", goal_run.message

    expected = {
        "answers": [
            [row.input, row.answer.text, row.confidence] for row in workspace.answering.many("Tickets", inputs, job)
        ],
        "sheet": [[line.answer, line.confidence, line.verdict] for line in workspace.sheets.lines(sheet)],
        "goal_run": goal_run.id,
        "workflows": {record.name: describe_workflow(workspace, record) for record in workspace.workflows.all()},
    }
    workspace.workflows.log = lambda *arguments, **details: None  # The entry would hold an absolute path.
    workspace.transfer.export("Tickets", OUTPUT_DIRECTORY / "export.json")
    return expected | {"ledger_length": workspace.ledger.verify()}


def describe_workflow(workspace, record):
    held_out = workspace.workflows.sets.held_out(record.id, record.draft.held_out.digest).examples
    look = workspace.tuner.looks.next(input_hash(example.input) for example in held_out)
    return {
        "digest": record.draft.digest,
        "active": record.active,
        "recipes": [version.recipe.digest for version in workspace.workflows.versions(record)],
        "outcomes": [round_record.outcome for round_record in workspace.tuner.rounds.of(record)],
        "next_look": [look.number, look.level],
    }


def generate_fixtures():
    assert FORMAT == 1, "PYTHONPATH must name release 0.1.0."
    os.environ["HITL_TIMEOUT_SEC"] = "1"
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        install_scripted_models()
        with Workspace(Path("home"), Path("models")) as workspace:
            expected = populate_workspace(workspace, Job())
        with closing(sqlite3.connect("home/tunewell.db")) as connection:
            connection.execute("DELETE FROM file_digests")  # Its keys are absolute paths.
            connection.execute("DELETE FROM vectors")  # A cache, and most of the file's size.
            dump = "\n".join([*connection.iterdump(), "PRAGMA user_version = 1;", ""])
        assert directory not in dump
    (OUTPUT_DIRECTORY / "tunewell.sql").write_text(dump, encoding="utf-8")
    (OUTPUT_DIRECTORY / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    generate_fixtures()
