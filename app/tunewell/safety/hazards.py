"""The hazard check of the Computational Safety Framework. Its probabilities are modelled, not measured."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field, PlainSerializer

from tunewell.core.model import FrozenModel

Hazard = Literal["llm_call", "external_api", "code_execute", "file_write"]
BoundStrategy = Literal["union_bound", "worst_case"]

# Decimal arithmetic, so that 0.05 + 0.10 does not exceed 0.15. JSON has plain numbers.
ExactDecimal = Annotated[Decimal, PlainSerializer(float, when_used="json")]
Probability = Annotated[ExactDecimal, Field(ge=0, le=1)]

DEFAULT_PRIORS: dict[Hazard, Decimal] = {
    "llm_call": Decimal("0.05"),
    "external_api": Decimal("0.08"),
    "code_execute": Decimal("0.10"),
    "file_write": Decimal("0.01"),
}
DEFAULT_EPSILON = Decimal("0.20")
HAZARD_TITLES: dict[Hazard, str] = {
    "llm_call": "Asking a model",
    "external_api": "Calling an outside service",
    "code_execute": "Running code",
    "file_write": "Changing a file",
}


class HazardDetails(FrozenModel):
    """The inputs of a hazard check. `margin` is `epsilon` minus `combined_bound`."""

    hazards: dict[str, Probability]
    epsilon: Probability
    combined_bound: ExactDecimal
    margin: ExactDecimal


class HazardDecision(FrozenModel):
    """The result of a hazard check. `is_safe` is true if `bound_value` is at most epsilon."""

    is_safe: bool
    bound_value: ExactDecimal
    strategy: BoundStrategy
    details: HazardDetails

    def __str__(self) -> str:
        relation = "within" if self.is_safe else "over"
        return f"The modelled hazard is {self.bound_value:f}, {relation} the budget of {self.details.epsilon:f}."


def evaluate_hazards(hazards: Mapping[str, Decimal], epsilon: Decimal, strategy: BoundStrategy) -> HazardDecision:
    """Compare the sum (`union_bound`) or the maximum (`worst_case`) of the priors in `hazards` with `epsilon`."""
    priors = [Decimal(0), *hazards.values()]
    bound = sum(priors, Decimal(0)) if strategy == "union_bound" else max(priors)
    details = HazardDetails(hazards=dict(hazards), epsilon=epsilon, combined_bound=bound, margin=epsilon - bound)
    return HazardDecision(is_safe=bound <= epsilon, bound_value=bound, strategy=strategy, details=details)
