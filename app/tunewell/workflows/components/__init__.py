"""The built-in pipeline components. An installed package adds more through `tunewell.components`."""

from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from tunewell.core.registry import Registry
from tunewell.tasks.base import TaskType
from tunewell.workflows.components.base import Component
from tunewell.workflows.components.cascade import PredictorCascade, TopKReranking
from tunewell.workflows.components.constrained_decoding import ConstrainedDecoding
from tunewell.workflows.components.few_shot import NearestNeighborFewShot, PassageRetrieval, StaticFewShot
from tunewell.workflows.components.option_scoring import OptionLikelihoodScoring
from tunewell.workflows.components.reasoning import ArithmeticCorrection, ChainOfThought
from tunewell.workflows.components.resampling import (
    ExtraValidators,
    LowConfidenceFallback,
    Retry,
    SelfConsistency,
    derive_sample_seed,
    find_majority,
)
from tunewell.workflows.components.user_defined import FollowUpPrompt, PythonStep

COMPONENTS = Registry[Component]("component", "tunewell.components")
COMPONENTS.register_classes(
    PredictorCascade,
    TopKReranking,
    StaticFewShot,
    NearestNeighborFewShot,
    PassageRetrieval,
    ChainOfThought,
    ArithmeticCorrection,
    OptionLikelihoodScoring,
    ConstrainedDecoding,
    SelfConsistency,
    ExtraValidators,
    Retry,
    LowConfidenceFallback,
    FollowUpPrompt,
    PythonStep,
)

AnyComponent = Annotated[SerializeAsAny[Component], BeforeValidator(COMPONENTS.validate_instance)]


def get_optional_components(task_type: TaskType) -> dict[str, type[Component]]:
    """Return, by name, the components that suit `task_type` and that a workflow must declare for tuning to try."""
    return {
        name: component
        for name, component in COMPONENTS.get_classes_by_name().items()
        if component.is_optional and not component.is_user_defined and component.suits(task_type)
    }


__all__ = [
    "COMPONENTS",
    "AnyComponent",
    "ArithmeticCorrection",
    "ChainOfThought",
    "Component",
    "ConstrainedDecoding",
    "ExtraValidators",
    "FollowUpPrompt",
    "LowConfidenceFallback",
    "NearestNeighborFewShot",
    "OptionLikelihoodScoring",
    "PassageRetrieval",
    "PredictorCascade",
    "PythonStep",
    "Retry",
    "SelfConsistency",
    "StaticFewShot",
    "TopKReranking",
    "derive_sample_seed",
    "find_majority",
    "get_optional_components",
]
