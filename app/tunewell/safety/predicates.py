"""The conditions of guardrails and checkpoints. Extensions add more to the entry point group `tunewell.predicates`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, FiniteFloat, model_validator

from tunewell.core.formatting import format_list
from tunewell.core.model import FrozenModel
from tunewell.core.registry import Registry
from tunewell.core.text import normalize_text
from tunewell.core.validation import format_unknown_name
from tunewell.safety.hazards import DEFAULT_PRIORS, HAZARD_TITLES, Hazard, Probability
from tunewell.safety.metric_names import format_metric, format_metric_value


@dataclass(frozen=True)
class PredicateContext:
    """The values that a predicate tests: those of a whole plan, of a step about to run, or of a finished step."""

    priors: Mapping[Hazard, Decimal]
    working_directory: Path
    actions: Sequence[str] = ()
    hazards: Sequence[Hazard] = ()
    paths: Sequence[Path] = ()
    """Absolute paths, with symbolic links resolved."""
    hosts: Sequence[str] = ()
    texts: Sequence[str] = ()
    metrics: Mapping[str, float] = field(default_factory=dict)


def _validate_hazard_name(name: str) -> str:
    if name not in DEFAULT_PRIORS:
        raise ValueError(format_unknown_name("kind of hazard", name, DEFAULT_PRIORS))
    return name


class Predicate(FrozenModel):
    """Base class of conditions. The fields of a subclass are its `params` in JSON, and its form in the window."""

    name: ClassVar[str]
    title: ClassVar[str]

    def complaint(self, facts: PredicateContext) -> str | None:
        """Return a sentence that describes how `facts` violate the condition, or None if they do not."""
        raise NotImplementedError


class CsfHazard(Predicate):
    """Violated if the hazard `action` is present and its prior exceeds `max_prob`."""

    name = "csf_hazard"
    title = "A kind of action is not too hazardous"
    action: Annotated[str, AfterValidator(_validate_hazard_name)] = Field(
        title="Kind of action", json_schema_extra={"pick": "hazard"}
    )
    max_prob: Probability = Field(title="Highest hazard", examples=[0.1])

    def complaint(self, facts: PredicateContext) -> str | None:
        for hazard in facts.hazards:
            if hazard != self.action:
                continue
            prior = facts.priors[hazard]
            if prior > self.max_prob:
                return f"{HAZARD_TITLES[hazard]} has a modelled risk of {prior:%}, over {self.max_prob:%}."
        return None


class MetricPredicate(Predicate):
    """Base class of conditions on one metric. A metric that is not reported violates nothing."""

    metric: str = Field(min_length=1, title="Figure", examples=["accuracy"], json_schema_extra={"pick": "metric"})

    def matches_metric(self, name: str) -> bool:
        """Return whether `name` is this predicate's metric, ignoring case, so that "F1" matches "f1"."""
        return normalize_text(name) == normalize_text(self.metric)

    def find_value(self, metrics: Mapping[str, float]) -> float | None:
        """Return the value of this predicate's metric in `metrics`, or None."""
        return next((value for name, value in metrics.items() if self.matches_metric(name)), None)

    def is_satisfied(self, value: float) -> bool:
        """Return whether `value` meets the condition."""
        raise NotImplementedError

    def describe_condition(self) -> str:
        """Return a phrase such as "at least 90%"."""
        raise NotImplementedError

    def complaint(self, facts: PredicateContext) -> str | None:
        value = self.find_value(facts.metrics)
        if value is None or self.is_satisfied(value):
            return None
        return f"{format_metric(self.metric, value)}, but should be {self.describe_condition()}."


class MetricAbove(MetricPredicate):
    """Requires the metric to be at least `threshold`."""

    name = "metric_above"
    title = "A figure is at least…"
    threshold: FiniteFloat = Field(title="At least", examples=[0.9])

    def is_satisfied(self, value: float) -> bool:
        return value >= self.threshold

    def describe_condition(self) -> str:
        return f"at least {format_metric_value(self.metric, self.threshold)}"


class MetricBelow(MetricPredicate):
    """Requires the metric to be at most `threshold`."""

    name = "metric_below"
    title = "A figure is at most…"
    threshold: FiniteFloat = Field(title="At most", examples=[0.1])

    def is_satisfied(self, value: float) -> bool:
        return value <= self.threshold

    def describe_condition(self) -> str:
        return f"at most {format_metric_value(self.metric, self.threshold)}"


class MetricBetween(MetricPredicate):
    """Requires the metric to be between `low` and `high`, inclusive."""

    name = "metric_between"
    title = "A figure is between…"
    low: FiniteFloat = Field(title="From", examples=[0])
    high: FiniteFloat = Field(title="To", examples=[1])

    @model_validator(mode="after")
    def _validate_range(self) -> Self:
        if self.low > self.high:
            raise ValueError("“low” is above “high”")
        return self

    def is_satisfied(self, value: float) -> bool:
        return self.low <= value <= self.high

    def describe_condition(self) -> str:
        return f"between {format_metric_value(self.metric, self.low)} and {format_metric_value(self.metric, self.high)}"


class ForbiddenAction(Predicate):
    """Violated if `action`, the name of a step action or of a hazard, is present."""

    name = "forbidden_action"
    title = "An action is never taken"
    action: str = Field(title="Action", json_schema_extra={"pick": "hazard-or-action"})

    def complaint(self, facts: PredicateContext) -> str | None:
        for hazard in facts.hazards:
            if hazard == self.action:
                return f"{HAZARD_TITLES[hazard]} is forbidden."
        if self.action in facts.actions:
            return f"The action “{self.action.replace('_', ' ')}” is forbidden."
        return None


class PathWithin(Predicate):
    """Requires every path to be inside `directory`, which may be relative to the working directory."""

    name = "path_within"
    title = "Files stay inside a folder"
    directory: str = Field(alias="folder", min_length=1, title="Folder", json_schema_extra={"pick": "folder"})

    def complaint(self, facts: PredicateContext) -> str | None:
        allowed_directory = (facts.working_directory / Path(self.directory).expanduser()).resolve()
        for path in facts.paths:
            if not path.is_relative_to(allowed_directory):
                return f"{path} is outside {allowed_directory}."
        return None


class HostAllowed(Predicate):
    """Requires every contacted host to be in `hosts`."""

    name = "host_allowed"
    title = "Only these web hosts are called"
    hosts: tuple[str, ...] = Field(min_length=1, title="Hosts")

    def complaint(self, facts: PredicateContext) -> str | None:
        allowed_hosts = set(map(normalize_text, self.hosts))
        for host in facts.hosts:
            if host not in allowed_hosts:
                return f"The host {host} is not {format_list(self.hosts, 'or')}."
        return None


class TextAbsent(Predicate):
    """Violated if any text contains `text`, ignoring case and differences in whitespace."""

    name = "text_absent"
    title = "A text never appears"
    text: str = Field(pattern=r"\S", title="Text")

    def complaint(self, facts: PredicateContext) -> str | None:
        forbidden_text = normalize_text(self.text)
        if any(forbidden_text in normalize_text(text) for text in facts.texts):
            return "The forbidden text appears."
        return None


PREDICATES = Registry[Predicate]("predicate", "tunewell.predicates")
PREDICATES.register_classes(
    CsfHazard, MetricAbove, MetricBelow, MetricBetween, ForbiddenAction, PathWithin, HostAllowed, TextAbsent
)
