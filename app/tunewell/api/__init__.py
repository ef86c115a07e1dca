"""The Python API. Its public names use `dev` for the train set and `oracle` for the scoring function."""

from tunewell.api.builder import Builder
from tunewell.api.definitions import Check, Model, Step, Suite, SuiteCase, Workflow
from tunewell.api.guard import csf_guarded
from tunewell.api.stored_workflow import StoredWorkflow, discover, open_workflow, redact
from tunewell.api.strategies import RecoveryStrategy, SearchStrategy
from tunewell.api.tuner import Tuner, adapt
from tunewell.core.errors import TunewellError

__all__ = [
    "Builder",
    "Check",
    "Model",
    "RecoveryStrategy",
    "SearchStrategy",
    "Step",
    "StoredWorkflow",
    "Suite",
    "SuiteCase",
    "Tuner",
    "TunewellError",
    "Workflow",
    "adapt",
    "csf_guarded",
    "discover",
    "open_workflow",
    "redact",
]
