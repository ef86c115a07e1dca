"""A workspace with a scripted model and a bag-of-words encoder, for benchmarks that run in child processes."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from tests.fake_model import ENCODER, MODEL, WordEncoder
from tunewell.application.workspace import Workspace
from tunewell.llm.model_manager import ModelManager
from tunewell.versioning.builder import WorkflowOptions

_REPOSITORY_ROOT = Path(__file__).parents[2]


def run_child_process(module_name, *arguments, **options):
    """Run a benchmark module with `--child` and `arguments`. `options` are passed to `subprocess.run`."""
    command = [sys.executable, "-m", f"tests.benchmarks.{module_name}", "--child", *map(str, arguments)]
    return subprocess.run(command, cwd=_REPOSITORY_ROOT, **options)


def open_workspace(working_directory):
    return Workspace(working_directory / "data", working_directory / "models")


def install_fake_models(working_directory, scripted_model):
    """Replace every chat model with `scripted_model` and every encoder with `WordEncoder`, until this process exits."""
    models_directory = working_directory / "models"
    models_directory.mkdir(exist_ok=True)
    for model_name in (MODEL, ENCODER):
        model_path = models_directory / f"{model_name}.gguf"
        if not model_path.exists():
            model_path.write_text(model_name)

    def open_chat_model(_model_manager, model_name, *_):
        def generate_completions(requests, job):
            return scripted_model.generate_completions(model_name, requests, job)

        return SimpleNamespace(digest=model_name, generate_completions=generate_completions)

    patch.object(ModelManager, "open_chat_model", open_chat_model).start()
    patch.object(ModelManager, "open_encoder", lambda *_: WordEncoder()).start()


def store_ticket_workflow(workspace: Workspace, name, examples, held_out=None):
    """Store an unconfirmed workflow that classifies tickets with the fake models."""
    options = WorkflowOptions(
        task_prompt="Which team handles this ticket?",
        examples=examples,
        held_out=held_out,
        models=(MODEL,),
        encoders=(ENCODER,),
    )
    workspace.workflows.store_workflow(name, options.resolve_options())
