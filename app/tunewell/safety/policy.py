"""The operations, their default enforcement, and the user's safety settings."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

from pydantic import model_validator

from tunewell.core.digest import compute_digest
from tunewell.core.model import FrozenModel
from tunewell.core.validation import build_unknown_name_error
from tunewell.safety.hazards import (
    DEFAULT_EPSILON,
    DEFAULT_PRIORS,
    BoundStrategy,
    Hazard,
    HazardDecision,
    Probability,
    evaluate_hazards,
)

EnforcementMode = Literal["advisory", "enforcing"]
"""An `advisory` operation is logged and runs. An `enforcing` one needs approval first."""

Operation = Literal[
    "retrieve",
    "ask_model",
    "write_code",
    "evolve_skills",
    "run_code",
    "change_files",
    "call_outside",
    "activate",
]

_SIGNATURE_LENGTH = 16


class OperationPolicy(NamedTuple):
    """The fixed properties of one operation."""

    title: str
    hazard: Hazard | None
    trust_level: Literal["high", "medium", "low"]
    default_mode: EnforcementMode


OPERATION_POLICIES: dict[Operation, OperationPolicy] = {
    "retrieve": OperationPolicy("Retrieving information, analysing data", None, "high", "advisory"),
    "ask_model": OperationPolicy("Asking a local model, tuning or running a workflow", "llm_call", "high", "advisory"),
    "write_code": OperationPolicy("Writing code", "llm_call", "medium", "advisory"),
    "evolve_skills": OperationPolicy("Evolving skills", "llm_call", "medium", "enforcing"),
    "run_code": OperationPolicy("Running code", "code_execute", "low", "enforcing"),
    "change_files": OperationPolicy("Changing files", "file_write", "low", "enforcing"),
    "call_outside": OperationPolicy("Calling outside services", "external_api", "low", "enforcing"),
    "activate": OperationPolicy("Changing the version in use or how much is reviewed", None, "low", "enforcing"),
}


def list_hazards(operations: Iterable[Operation]) -> list[Hazard]:
    """Return the distinct hazards of `operations`, in order of first occurrence."""
    hazards = dict.fromkeys(OPERATION_POLICIES[operation].hazard for operation in operations)
    return [hazard for hazard in hazards if hazard is not None]


class SafetyPolicy(FrozenModel):
    """The user's safety settings."""

    priors: dict[Hazard, Probability] = DEFAULT_PRIORS
    epsilon: Probability = DEFAULT_EPSILON
    strategy: BoundStrategy = "union_bound"
    modes: dict[Operation, EnforcementMode] = {name: policy.default_mode for name, policy in OPERATION_POLICIES.items()}
    enforced_components: tuple[str, ...] = ()
    """An action that uses one of these components needs approval, whatever the mode of its operation is."""
    code_evaluator: str | None = None
    """The name of the `CodeEvaluator` that code must pass before it is activated."""

    @model_validator(mode="after")
    def _validate_priors_and_modes(self) -> Self:
        if set(self.priors) != set(DEFAULT_PRIORS) or set(self.modes) != set(OPERATION_POLICIES):
            raise ValueError("every hazard needs a prior, and every operation a mode")
        if self.modes["activate"] != "enforcing":
            raise ValueError("the mode of “activate” must be “enforcing”: activating a version always needs a person")
        return self

    @property
    def signature(self) -> str:
        """A short digest of all settings, which each audit entry for a decision records."""
        return compute_digest(self)[:_SIGNATURE_LENGTH]

    def verify_hazards(self, hazard_names: Iterable[str]) -> HazardDecision:
        """Evaluate the distinct `hazard_names` under this policy. Raise `NotFoundError` for an unknown name."""
        priors = {str(hazard): prior for hazard, prior in self.priors.items()}
        selected_priors = {}
        for name in hazard_names:
            if name not in priors:
                raise build_unknown_name_error("kind of hazard", name, priors)
            selected_priors[name] = priors[name]
        return evaluate_hazards(selected_priors, self.epsilon, self.strategy)
