"""Tunewell. The Python API is imported lazily, so that the command line starts quickly."""

import os

lazy from tunewell.api import (
    Builder,
    Check,
    Model,
    RecoveryStrategy,
    SearchStrategy,
    Step,
    StoredWorkflow,
    Suite,
    SuiteCase,
    Tuner,
    TunewellError,
    Workflow,
    adapt,
    csf_guarded,
    discover,
    open_workflow,
    redact,
)

# NumPy and SciPy each have an OpenBLAS thread pool. An idle thread spins for 2**value cycles (by default 2**28), during
# which it takes a core from the other pool and from llama.cpp. OpenBLAS reads this when it is loaded.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")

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
