"""How a workflow is run. A config has no field for anything that a candidate must not change."""

from typing import Self

from pydantic import Field

from tunewell.core.digest import compute_digest
from tunewell.core.model import FrozenModel
from tunewell.workflows.components import AnyComponent, Component, PredictorCascade
lazy from tunewell.workflows.training_context import TrainingContext


class Skill(FrozenModel):
    """A short conditional instruction. A row's prompt includes only the skills that apply to it."""

    title: str = Field(min_length=1)
    when: str = Field(min_length=1)
    do: str = Field(min_length=1)

    def __str__(self) -> str:
        return f"{self.title}: {self.when.rstrip('.')}. {self.do}"


class PipelineConfig(FrozenModel):
    """Its digest is stored, so a new field, here or in a component, must be excluded while it has its default."""

    model: str
    encoders: tuple[str, ...]
    train_set_digest: str = Field(alias="examples")
    instruction: str = ""
    hints: tuple[str, ...] = ()
    skills: tuple[Skill, ...] = ()
    steps: tuple[AnyComponent, ...] = ()
    code: str | None = None
    """A `main.py` with `solve(task)`, which answers instead of the model."""

    @property
    def digest(self) -> str:
        return compute_digest(self)

    @property
    def cascade(self) -> PredictorCascade | None:
        return self.find_step(PredictorCascade)

    @property
    def uses_llm(self) -> bool:
        cascade = self.cascade
        return self.code is None and (cascade is None or cascade.deferral_rate > 0)

    @property
    def is_inexpensive(self) -> bool:
        """Whether a row costs neither a run of a chat model nor a sandbox run."""
        return self.code is None and not self.models

    @property
    def models(self) -> tuple[str, ...]:
        """The chat models that it may run, for completions or for features."""
        if not self.uses_llm:
            uses_features = self.code is None and self.cascade is not None and self.cascade.uses_llm_features
            return (self.model,) if uses_features else ()
        step_models = [name for step in self.steps for name in step.get_models()]
        return tuple(dict.fromkeys([self.model, *step_models]))

    @property
    def required_encoders(self) -> tuple[str, ...]:
        uses_encoders = bool(self.skills) or any(step.uses_encoders for step in self.steps)
        return self.encoders if uses_encoders else ()

    @property
    def rules(self) -> tuple[str, ...]:
        """The text of its hints and skills."""
        return (*self.hints, *map(str, self.skills))

    def find_step[C: Component](self, component_class: type[C]) -> C | None:
        return next((step for step in self.steps if isinstance(step, component_class)), None)

    def add_steps(self, *new_steps: Component) -> Self:
        """Return a copy in which each new step replaces the one with its key, or else is inserted by rank."""
        steps = list(self.steps)
        for step in new_steps:
            keys = [existing.key for existing in steps]
            if step.key in keys:
                steps[keys.index(step.key)] = step
            else:
                steps.insert(sum(existing.rank <= step.rank for existing in steps), step)
        return self.copy_with(steps=tuple(steps))

    def remove_steps(self, *keys: str) -> Self:
        return self.copy_with(steps=tuple(step for step in self.steps if step.key not in keys))

    def remove_inapplicable_steps(self, training_context: TrainingContext) -> Self:
        """Return a copy without the steps that would have no effect. Steps are removed one at a time, by rank."""
        names = {step.name for step in self.steps}
        for step in sorted(self.steps, key=lambda step: step.rank):
            is_compatible = names.issuperset(step.requires) and names.isdisjoint(step.conflicts_with)
            if not is_compatible or not step.is_useful(training_context):
                return self.remove_steps(step.key).remove_inapplicable_steps(training_context)
        return self

    def format_summary(self) -> str:
        """Return a short label that quotes no example."""
        if self.code is not None:
            return "Code"
        parts = [step.format_label() for step in self.steps]
        prompt_parts = {"instruction": self.instruction, "hints": self.hints, "skills": self.skills}
        parts += [name for name, value in prompt_parts.items() if value]
        summary = ", ".join(parts) or "the chat model, untuned"
        return summary[0].upper() + summary[1:]

    def format_detailed_summary(self) -> str:
        """Return the summary with the names of its models and predictor, which tell candidates apart."""
        names = [*self.models, *self.required_encoders]
        if self.cascade and self.cascade.predictor:
            names.append(self.cascade.predictor.name)
        return f"{self.format_summary()} [{', '.join(names)}]" if names else self.format_summary()


class Candidate(FrozenModel):
    config: PipelineConfig = Field(alias="recipe")
    hypothesis: str
