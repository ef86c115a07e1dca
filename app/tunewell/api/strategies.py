"""Strategies that generate candidates for `Tuner.propose`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Protocol

from pydantic import ValidationError

from tunewell.api.definitions import Workflow
from tunewell.application.use_cases.tuning import ProposalContext
from tunewell.core.errors import InvalidInputError
from tunewell.core.validation import build_unknown_name_error
from tunewell.tuning.candidate_generation import CandidateGenerator
from tunewell.tuning.error_analysis import diagnose_config
from tunewell.workflows.components import COMPONENTS, Component, NearestNeighborFewShot, PythonStep
from tunewell.workflows.config import Candidate, PipelineConfig

_SEARCH_KEYS = ("prompt", "hints", "model", "similar_examples", "steps", "code")


class Strategy(Protocol):
    def generate_candidates(self, context: ProposalContext, model_names: Mapping[str, str]) -> list[Candidate]:
        """Return candidates. `model_names` maps each key of `Workflow.models` to the stored name of the model."""


@dataclass(frozen=True)
class SearchStrategy:
    """A grid search around the active version.

    `space` maps any of `prompt`, `hints`, `model`, `similar_examples`, `steps` and `code` to a list of values.
    """

    space: Mapping[str, Sequence[Any]]

    def generate_candidates(self, context: ProposalContext, model_names: Mapping[str, str]) -> list[Candidate]:
        for key, values in self.space.items():
            if isinstance(values, str):
                raise InvalidInputError(
                    f"The search key “{key}” takes a list of values, got a string.",
                    code="search_values_not_list",
                    key=key,
                )
        base_config = context.active_config.copy_with(train_set_digest=context.baseline_config.train_set_digest)
        hypothesis = f"A search over {', '.join(self.space)}."
        candidates = []
        for combination in product(*self.space.values()):
            config = base_config
            for key, value in zip(self.space, combination, strict=True):
                try:
                    config = _apply_value(config, key, value, context, model_names)
                except ValidationError, TypeError:
                    raise InvalidInputError(
                        f"The search key “{key}” cannot take {value!r}.", code="search_value_invalid", key=key
                    ) from None
            candidates.append(Candidate(config=config, hypothesis=hypothesis))
        return candidates


@dataclass(frozen=True)
class RecoveryStrategy:
    """The remedies for the diagnosed failures of the active version."""

    workflow: Workflow

    def generate_candidates(self, context: ProposalContext, model_names: Mapping[str, str]) -> list[Candidate]:
        evaluator = context.train_evaluator
        evaluator.evaluate_sample(context.active_config)
        diagnosis = diagnose_config(evaluator, context.active_config)
        generator = CandidateGenerator(evaluator, context.baseline_config)
        return [*generator.propose_remedies(context.active_config, diagnosis), *generator.propose_predictors()]


def _apply_value(
    config: PipelineConfig, key: str, value: Any, context: ProposalContext, model_names: Mapping[str, str]
) -> PipelineConfig:
    match key:
        case "prompt":
            return config.copy_with(instruction=value)
        case "hints":
            return config.copy_with(hints=(value,) if isinstance(value, str) else value)
        case "code":
            return config.copy_with(code=value)
        case "model":
            return config.copy_with(model=model_names.get(value, value))
        case "similar_examples" if value:
            return config.add_steps(NearestNeighborFewShot(count=value))
        case "similar_examples":
            return config.remove_steps(NearestNeighborFewShot().key)
        case "steps":
            step_names = [value] if isinstance(value, str) else value
            return config.copy_with(steps=tuple(_create_step(name, context) for name in step_names))
    raise build_unknown_name_error("search key", key, _SEARCH_KEYS)


def _create_step(name: str, context: ProposalContext) -> Component:
    if name in context.train_evaluator.pipeline.dependencies.callables.steps:
        return PythonStep(function=name)
    return COMPONENTS[name].model_validate({})
