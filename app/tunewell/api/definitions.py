"""The classes with which a Python program defines a workflow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Check:
    """A validator: `test(answer)` must be true for every answer."""

    name: str
    test: Callable[[str], object]


@dataclass(frozen=True)
class Step:
    """An optional user-defined step: `rewrite(input, answer)` returns the new answer."""

    name: str
    rewrite: Callable[[str, str], str]


@dataclass(frozen=True)
class Model:
    """A function `ask(prompt)` that returns the completion, or the name of a model on the Models page."""

    ask: Callable[[str], str] | str


@dataclass(frozen=True)
class SuiteCase:
    """One example. `expected` is converted to text; a mapping becomes an answer with several fields."""

    input: str
    expected: object


@dataclass(frozen=True)
class Suite:
    """The examples of a workflow.

    Attributes:
        dev: The train set. Without `held_out`, Tunewell splits it.
        provenance: The source of each split, under the keys `dev` and `held_out`.
    """

    dev: Sequence[SuiteCase]
    held_out: Sequence[SuiteCase] | None = None
    provenance: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Workflow:
    """The definition of a workflow, which `adapt` stores.

    Attributes:
        task: The task prompt. `{input}` is replaced by the input, which otherwise follows the prompt.
        models: The first is the baseline model, and the last generates instructions from failures.
        oracle: `oracle(answer, expected)` is true for a correct answer. Defaults to the metric of the task type.
        kind: The name of the task type. Detected by default.
        catalogue: The path of the table of entries, for the task type `match`.
        examples: The examples for prompts and predictors. Defaults to the dev split.
        pipeline_steps: The optional steps that tuning may try: component names and `Step` objects. Defaults to all
            components.
        accept_risky: The name of the user who accepts a high-stakes task prompt.
    """

    name: str
    task: str
    suite: Suite
    models: Mapping[str, Model | str]
    checks: Sequence[Check] = ()
    oracle: Callable[[str, str], object] | None = None
    kind: str | None = None
    catalogue: Path | str | None = None
    examples: Sequence[SuiteCase] | None = None
    pipeline_steps: Sequence[Step | str] | None = None
    accept_risky: str | None = None
    allow_code: bool = False
