"""The base class of pipeline components."""

from collections.abc import Sequence
from typing import ClassVar

from tunewell.core.model import FrozenModel
from tunewell.tasks.base import TaskType
lazy from tunewell.workflows.component_context import ComponentContext
lazy from tunewell.workflows.row_state import RowState
lazy from tunewell.workflows.training_context import TrainingContext


class Component(FrozenModel):
    """One step of a config. Every step's `before` runs, then the model is called, and then every step's `after`."""

    name: str

    title: ClassVar[str]
    about: ClassVar[str]
    rank: ClassVar[int] = 100
    """Steps are inserted in ascending order of rank."""
    is_optional: ClassVar[bool] = True
    """Whether a workflow must declare it before tuning may try it."""
    is_user_defined: ClassVar[bool] = False
    """Whether the user wrote it, so that tuning may only add or remove it."""
    latency_factor: ClassVar[float] = 1
    """The expected ratio of a row's time with it to the time without, used until it has been measured."""
    uses_encoders: ClassVar[bool] = False
    requires: ClassVar[tuple[str, ...]] = ()
    """The names of the steps without which it has no effect."""
    conflicts_with: ClassVar[tuple[str, ...]] = ()
    """The names of the steps that take precedence over it."""

    @classmethod
    def suits(cls, kind: TaskType) -> bool:
        """Return whether it can help with the task type `kind`. Only then is it offered and tried."""
        return True

    @classmethod
    def is_builtin(cls) -> bool:
        return cls.__module__.startswith(f"{__package__}.")

    @property
    def key(self) -> str:
        """A config has at most one step with a given key."""
        return self.name

    def is_useful(self, training_context: TrainingContext) -> bool:
        """Return whether the train set has the data that the step needs."""
        return True

    def format_label(self) -> str:
        """Return a lowercase phrase for a config's summary."""
        return self.title.lower()

    def format_description(self) -> str:
        """Return a sentence for the user who is asked to approve it."""
        return self.about

    def get_models(self) -> tuple[str, ...]:
        """Return the chat models that it calls, besides the config's own."""
        return ()

    def before(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        """Modify the rows' prompts, or resolve rows without the model. `rows` is not empty."""

    def after(self, rows: Sequence[RowState], batch: ComponentContext) -> None:
        """Modify the answers of the rows that went to the model."""
