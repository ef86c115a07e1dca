"""The constraints that a workflow places on candidates. A violation blocks a round before any alpha is spent."""

from tunewell.tuning.recovery_plan import RecoveryPlan, build_blocked_plan
from tunewell.versioning.definition import WorkflowDefinition
from tunewell.workflows.config import PipelineConfig


def find_constraint_violation(config: PipelineConfig, definition: WorkflowDefinition) -> RecoveryPlan | None:
    """Return a recovery plan for the first thing in `config` that `definition` does not allow, or None."""
    task = definition.task
    undeclared_models = [name for name in config.models if name not in task.models]
    undeclared_models += [name for name in config.required_encoders if name not in task.encoders]
    if undeclared_models:
        reason = f"It uses {undeclared_models[0]}, which is not one of the workflow's models."
        return _build_undeclared_plan(reason, "model")
    for step in config.steps:
        if not task.allows_step(step):
            reason = f"It uses the step “{step.format_label()}”, which the workflow does not declare."
            return _build_undeclared_plan(reason, "step")
    if config.code is not None and not task.allow_code:
        return _build_undeclared_plan("It is code, which the workflow does not allow.", "code")
    if config.train_set_digest != definition.build_baseline_config().train_set_digest:
        return build_blocked_plan("It uses examples other than the confirmed ones.", "Propose it again, and test that.")
    return None


def _build_undeclared_plan(reason: str, noun: str) -> RecoveryPlan:
    next_step = f"Allow the {noun} in the workflow and confirm it again, or propose a candidate without it."
    return build_blocked_plan(reason, next_step)
