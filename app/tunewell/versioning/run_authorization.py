"""Authorizing a run of a workflow's configs."""

from collections.abc import Sequence

from tunewell.core.jobs import Job
from tunewell.safety.approvals import Evidence
from tunewell.safety.authorization import AuthorizationRequest, Authorizer
from tunewell.safety.policy import Operation
from tunewell.versioning.definition import WorkflowRecord
from tunewell.workflows.config import PipelineConfig


def authorize_run(
    authorizer: Authorizer,
    record: WorkflowRecord,
    summary: str,
    job: Job,
    configs: Sequence[PipelineConfig] = (),
    *,
    components: Sequence[str] = (),
    operations: tuple[Operation, ...] | None = None,
    is_live: bool = False,
) -> None:
    """Block until the run is authorized, or raise. The parameters are those of `build_run_request`."""
    request = build_run_request(record, summary, configs, components=components, operations=operations, is_live=is_live)
    authorizer.authorize_action(lambda: request, job)


def build_run_request(
    record: WorkflowRecord,
    summary: str,
    configs: Sequence[PipelineConfig] = (),
    *,
    components: Sequence[str] = (),
    operations: tuple[Operation, ...] | None = None,
    is_live: bool = False,
) -> AuthorizationRequest:
    """Build the request to run `configs` under the confirmed definition of `record`.

    `components` names steps that may run besides those of `configs`. `operations` overrides the ones that `configs`
    imply. `is_live` marks a run on real inputs, for which a high-stakes task prompt requires approval.
    """
    definition = record.get_confirmed_definition()
    evidence = [Evidence(title="The task", text=definition.task.prompt)]
    for code in dict.fromkeys(config.code for config in configs if config.code is not None):
        evidence.append(
            Evidence(title="The code that will run, cut off from your files and the network", text=code, exact=True)
        )
    step_names = [step.name for config in configs for step in config.steps]
    approval_reason = definition.approval_reason if is_live else None
    return AuthorizationRequest(
        subject=record.id,
        summary=summary,
        operations=operations or _infer_operations(configs),
        components=(*components, *step_names),
        evidence=tuple(evidence),
        approval_reasons=(approval_reason,) if approval_reason else (),
    )


def _infer_operations(configs: Sequence[PipelineConfig]) -> tuple[Operation, ...]:
    operations: list[Operation] = []
    if not configs or any(config.code is None for config in configs):
        operations.append("ask_model")
    if any(config.code is not None for config in configs):
        operations.append("run_code")
    return tuple(operations)
