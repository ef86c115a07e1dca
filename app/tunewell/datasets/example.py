"""The labeled example."""

from tunewell.core.model import FrozenModel


class Example(FrozenModel):
    """An input and its target, as the stored string that the task type decodes."""

    input: str
    expected: str
    """With several answer columns, a JSON object in which "" marks a field that is not stated."""
