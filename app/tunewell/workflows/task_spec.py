"""The part of a workflow that pipelines and tuning may read. Nothing in it leads to a held-out example."""

from pydantic import Field

from tunewell.core.model import FrozenModel
from tunewell.tasks.registry import AnyTaskType
from tunewell.tasks.validators import AnyValidator
from tunewell.workflows.components import AnyComponent, Component


class TaskSpec(FrozenModel):
    prompt: str = Field(alias="wording", min_length=1)
    """`{input}` in it is replaced by the input. Without that placeholder, the input follows the prompt."""
    task_type: AnyTaskType = Field(alias="kind")
    checks: tuple[AnyValidator, ...] = ()
    models: tuple[str, ...] = Field(min_length=1)
    """The first answers in version 0, and the last generates instructions from failures."""
    encoders: tuple[str, ...] = Field(min_length=1)
    optional_steps: tuple[str, ...] = ()
    """The names of the optional components that tuning may try."""
    user_steps: tuple[AnyComponent, ...] = Field(alias="own_steps", default=())
    allow_code: bool = False

    def allows_step(self, step: Component) -> bool:
        """Return whether a candidate may contain `step`."""
        if step.is_user_defined:
            return step in self.user_steps
        is_declared = not step.is_optional or step.name in self.optional_steps
        return is_declared and step.suits(self.task_type)
