"""Shared fixtures. Every test has its own data directory; real models are downloaded once, to the default one."""

import os
from functools import partial
from types import SimpleNamespace

import pytest
from hypothesis import settings

from tests.fake_model import (
    ENCODER,
    MODEL,
    FakeNameDetector,
    ScriptedModel,
    WordEncoder,
    WordStateModel,
    generate_tickets,
)
from tunewell.application.workspace import Workspace
from tunewell.core.jobs import Job
from tunewell.core.paths import get_models_directory
from tunewell.llm.catalog import load_catalog
from tunewell.llm.model_manager import ModelManager
from tunewell.versioning.builder import WorkflowOptions

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

REAL_MODELS_DIRECTORY = get_models_directory()
MAX_FAKE_MODEL_PARAMETERS = 1
"""In billions. Larger models of the catalog stay uninstalled."""


@pytest.fixture(autouse=True)
def data_directory(tmp_path, monkeypatch):
    directory = tmp_path / "home"
    monkeypatch.setenv("TUNEWELL_HOME", str(directory))
    monkeypatch.setenv("TUNEWELL_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("HITL_TIMEOUT_SEC", "60")
    return directory


@pytest.fixture
def job():
    return Job()


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A `ScriptedModel` that replaces every local chat model. Every encoder becomes a `WordEncoder`."""
    scripted_model = ScriptedModel()
    open_real_chat_model = ModelManager.open_chat_model
    models_directory = tmp_path / "models"
    models_directory.mkdir(exist_ok=True)
    for name, entry in load_catalog().items():
        if entry.parameters < MAX_FAKE_MODEL_PARAMETERS:
            (models_directory / f"{name}.gguf").write_text(name)

    def open_chat_model(model_manager, name, job, workflow_id=""):
        if model_manager.get_model(name).server:
            return open_real_chat_model(model_manager, name, job, workflow_id)
        installed_model = model_manager.ensure_installed(name, job)
        return SimpleNamespace(
            digest=model_manager.compute_model_digest(installed_model.name, job),
            generate_completions=partial(scripted_model.generate_completions, name),
        )

    monkeypatch.setattr(ModelManager, "open_chat_model", open_chat_model)
    monkeypatch.setattr(ModelManager, "open_encoder", lambda model_manager, name, job: WordEncoder())
    monkeypatch.setattr(ModelManager, "open_state_model", lambda model_manager, name, job: WordStateModel())
    return scripted_model


@pytest.fixture
def workspace(model):
    with Workspace() as workspace:
        yield workspace


@pytest.fixture
def fake_recognizer(monkeypatch):
    """Replace the recognizers of redaction with `FakeNameDetector`."""
    monkeypatch.setattr("tunewell.application.use_cases.redaction.NameDetector", FakeNameDetector)


@pytest.fixture
def real_workspace(monkeypatch):
    """A workspace with llama.cpp and the smallest real models. Subprocesses of the test use them too."""
    monkeypatch.setenv("TUNEWELL_MODELS", str(REAL_MODELS_DIRECTORY))
    with Workspace() as workspace:
        for name in (MODEL, ENCODER):
            workspace.model_manager.ensure_installed(name, Job())
        yield workspace


@pytest.fixture
def create_workflow(workspace):
    """A function that creates and confirms a workflow, by default with 90 train and 45 held-out tickets.

    Its keyword arguments are fields of `WorkflowOptions`.
    """

    def create_workflow(name="Tickets", **overrides):
        defaults = {"task_prompt": "Which team handles this ticket?", "models": (MODEL,), "encoders": (ENCODER,)}
        if "examples" not in overrides:
            defaults["examples"] = generate_tickets(90)
            defaults["held_out"] = generate_tickets(45, seed=1)
        options = WorkflowOptions(**(defaults | overrides))
        workspace.workflow_service.create_workflow(name, options.resolve_options())
        return workspace.workflow_service.confirm_workflow(name, "tester")

    return create_workflow


@pytest.fixture
def tuned_workflow(workspace, create_workflow, job):
    """The record of the tickets workflow, with the predictor cascade approved as version 1."""
    record = create_workflow()
    workspace.tuning_service.run_round(record.id, job, 1)
    workspace.promotion_service.approve_recommendation(record.id, "tester", job)
    return workspace.workflow_service.get_workflow(record.id)
