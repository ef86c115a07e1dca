"""The Python functions of a workflow that a program defines."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tunewell.llm.protocol import LanguageModel


@dataclass(frozen=True)
class PythonCallables:
    """These exist only in the defining process. The stored workflow holds their digest."""

    scorer: Callable[[str, str], object] | None = None
    checks: Mapping[str, Callable[[str], object]] = field(default_factory=dict)
    steps: Mapping[str, Callable[[str, str], str]] = field(default_factory=dict)
    models: Mapping[str, LanguageModel] = field(default_factory=dict)
