"""Keys of the background jobs that more than one widget starts or displays.

At most one job with a given key runs at a time, and a `ProgressPanel` displays the job that has its key.
"""


def build_tuning_key(workflow_id: str) -> str:
    """Return the key for rounds, skill evolution and code generation."""
    return f"tune {workflow_id}"


def build_workflow_key(workflow_id: str) -> str:
    """Return the key for the shorter jobs of a workflow, which may run beside a round."""
    return f"work {workflow_id}"


def build_batch_key(workflow_id: str) -> str:
    """Return the key for jobs that write to the batch runs of a workflow."""
    return f"answer {workflow_id}"


def build_monitoring_key(workflow_id: str) -> str:
    return f"monitor {workflow_id}"


def build_download_key(model_name: str) -> str:
    return f"download {model_name}"


def build_goal_run_key(run_id: str) -> str:
    return f"goal {run_id}"
