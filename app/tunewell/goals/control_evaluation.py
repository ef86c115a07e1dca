"""Evaluating a goal's guardrails and checkpoints, and resolving its breakpoints to steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from tunewell.goals.actions import Action, ActionContext, ActionServices, Result
from tunewell.goals.definition import Checkpoint, Goal, Guardrail, Subtask
from tunewell.safety.authorization import Authorizer
from tunewell.safety.metric_names import format_metric, get_metric_title
from tunewell.safety.policy import OPERATION_POLICIES, Operation, list_hazards
from tunewell.safety.predicates import MetricPredicate, PredicateContext
from tunewell.safety.resource_limits import LimitExceededError


def resolve_breakpoints(goal: Goal, steps: Sequence[Subtask], services: ActionServices) -> dict[str, list[str]]:
    """Return, by step id, the reasons why the run pauses before that step. `steps` is in execution order."""
    default_step = next((step for step in steps if _is_low_trust(step, services)), steps[-1])
    reasons_by_step_id: dict[str, list[str]] = {}
    for point in goal.breakpoints:
        if point.active:
            label = f"the breakpoint “{point.name}”" if point.name else "a breakpoint"
            reason = f"You set {label} here. {point.description}".strip().rstrip(".") + "."
            reasons_by_step_id.setdefault(point.before or default_step.id, []).append(reason)
    return reasons_by_step_id


def check_guardrails(goal: Goal, context: PredicateContext) -> None:
    """Raise `LimitExceededError` if `context` violates a guardrail."""
    for guardrail in goal.guardrails:
        if violation := guardrail.build_predicate().complaint(context):
            raise LimitExceededError(
                _format_violation(guardrail, violation), code="guardrail_violated", guardrail=guardrail.label
            )


def check_metrics_reportable(
    goal: Goal, reported_metrics: Mapping[str, float], remaining_steps: Sequence[Subtask]
) -> None:
    """Raise `LimitExceededError` if a guardrail's metric is unreported, and no remaining step can report it."""
    for guardrail in goal.guardrails:
        predicate = guardrail.build_predicate()
        if not isinstance(predicate, MetricPredicate) or predicate.find_value(reported_metrics) is not None:
            continue
        if not _can_report_metric(predicate, remaining_steps):
            violation = f"No step of the plan reports {get_metric_title(predicate.metric)}, so it cannot be checked."
            raise LimitExceededError(
                _format_violation(guardrail, violation),
                code="guardrail_metric_unreported",
                guardrail=guardrail.label,
                metric=predicate.metric,
            )


class ControlEvaluator:
    """Evaluates the checkpoints and guardrails of one run. A violated guardrail raises `LimitExceededError`.

    Args:
        authorizer: The source of the current hazard priors.
        on_warning: Called with the message of a checkpoint that is violated.
        on_checkpoint_met: Called with the message of a metric checkpoint that is satisfied.
    """

    def __init__(
        self,
        goal: Goal,
        action_context: ActionContext,
        authorizer: Authorizer,
        *,
        on_warning: Callable[[str], None],
        on_checkpoint_met: Callable[[str], None],
    ) -> None:
        self._goal = goal
        self._action_context = action_context
        self._authorizer = authorizer
        self._on_warning = on_warning
        self._on_checkpoint_met = on_checkpoint_met
        self._checkpoints = [(checkpoint, checkpoint.build_predicate()) for checkpoint in goal.checkpoints]

    def check_operations(self, operations: Sequence[Operation], action_names: Sequence[str] = ()) -> None:
        """Evaluate the hazards of a whole plan, or of one authorization request."""
        self._evaluate_controls(replace(self._build_context(operations), actions=action_names))

    def check_action(self, action: Action) -> None:
        """Evaluate the paths, hosts and texts of an action whose step references are resolved."""
        params = dict(action)
        services = self._action_context.services
        context = replace(
            self._build_context(action.get_operations(params, services)),
            actions=[action.name],
            hosts=action.hosts() + action.get_remote_hosts(params, services),
            paths=action.resolve_paths(self._action_context),
            texts=[value for value in params.values() if isinstance(value, str)],
        )
        self._evaluate_controls(context)

    def check_host(self, host: str) -> None:
        """Evaluate a network call that a step makes indirectly, such as a model's download."""
        self._evaluate_controls(replace(self._build_context(["call_outside"]), hosts=[host]))

    def check_result(self, result: Result) -> None:
        """Evaluate the text and the metrics of a finished step."""
        self._evaluate_controls(replace(self._build_context([]), texts=[result.text], metrics=result.metrics))

    def check_final_metrics(self, reported_metrics: Mapping[str, float]) -> None:
        """Treat each metric that no step reported as a violation."""
        for checkpoint, predicate in self._checkpoints:
            if isinstance(predicate, MetricPredicate) and predicate.find_value(reported_metrics) is None:
                self._on_warning(f"{_format_title(checkpoint)}: No step reported {get_metric_title(predicate.metric)}.")
        check_metrics_reportable(self._goal, reported_metrics, remaining_steps=[])

    def _build_context(self, operations: Sequence[Operation]) -> PredicateContext:
        priors = self._authorizer.policy.priors
        return PredicateContext(priors, self._action_context.base_directory, hazards=list_hazards(operations))

    def _evaluate_controls(self, context: PredicateContext) -> None:
        for checkpoint, predicate in self._checkpoints:
            if violation := predicate.complaint(context):
                self._on_warning(f"{_format_title(checkpoint)}: {violation} {checkpoint.description}".strip())
            elif isinstance(predicate, MetricPredicate):
                value = predicate.find_value(context.metrics)
                if value is not None:
                    measurement = format_metric(predicate.metric, value)
                    self._on_checkpoint_met(f"No problem here. {_format_title(checkpoint)} passed: {measurement}.")
        check_guardrails(self._goal, context)


def _is_low_trust(step: Subtask, services: ActionServices) -> bool:
    operations = step.action_class.get_operations(step.params, services)
    return any(OPERATION_POLICIES[operation].trust_level == "low" for operation in operations)


def _can_report_metric(predicate: MetricPredicate, steps: Sequence[Subtask]) -> bool:
    """Return whether one of `steps` may report the metric of `predicate`.

    A step that does not declare its metrics counts only before the first activation, which must not happen unchecked.
    """
    is_before_activation = True
    for step in steps:
        if step.action_class.operation == "activate":
            is_before_activation = False
        metric_names = step.action_class.get_reportable_metrics(step.params)
        if metric_names is None and is_before_activation:
            return True
        if any(map(predicate.matches_metric, metric_names or ())):
            return True
    return False


def _format_violation(guardrail: Guardrail, violation: str) -> str:
    return f"{_format_title(guardrail)}: {violation} {guardrail.message}".strip()


def _format_title(control: Guardrail | Checkpoint) -> str:
    noun = "Guardrail" if isinstance(control, Guardrail) else "Checkpoint"
    return f"{noun} “{control.name}”" if control.name else noun
