"""Building a `Workflow` from the six setup questions, in a program or at a terminal."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from tunewell.api.definitions import Check, Model, Step, Suite, SuiteCase, Workflow
from tunewell.core.errors import InvalidStateError
from tunewell.datasets.loading import load_examples
from tunewell.llm.catalog import list_suitable_entries
from tunewell.tasks.registry import format_task_type_names
from tunewell.versioning.builder import SETUP_QUESTIONS

(
    _TASK_QUESTION,
    _TASK_TYPE_QUESTION,
    _CHECKS_QUESTION,
    _STEPS_QUESTION,
    _EXAMPLES_QUESTION,
    _MODELS_QUESTION,
) = SETUP_QUESTIONS


class Builder:
    """Collects the arguments of a `Workflow`, through chained methods in any order or through `ask`.

    Only `task` and `examples` are required.
    """

    questions = SETUP_QUESTIONS

    def __init__(self, name: str) -> None:
        self._arguments: dict[str, Any] = {"name": name, "models": {"default": list_suitable_entries()[0].name}}

    def task(self, task_prompt: str) -> Self:
        """Set the task prompt."""
        return self._set_arguments(task=task_prompt)

    def right_answer(self, kind_or_oracle: str | Callable[[str, str], object]) -> Self:
        """Set the task type by name, or the oracle."""
        if isinstance(kind_or_oracle, str):
            return self._set_arguments(kind=kind_or_oracle)
        return self._set_arguments(oracle=kind_or_oracle)

    def checks(self, *checks: Check) -> Self:
        """Set the validators that every answer must pass."""
        return self._set_arguments(checks=checks)

    def may(self, *steps: Step | str, accept_risky: str | None = None) -> Self:
        """Set the optional steps that tuning may try, and the user who accepts a high-stakes task prompt."""
        return self._set_arguments(pipeline_steps=steps, accept_risky=accept_risky)

    def examples(
        self, dev: Sequence[SuiteCase], held_out: Sequence[SuiteCase] | None = None, **provenance: str
    ) -> Self:
        """Set the suite."""
        return self._set_arguments(suite=Suite(dev, held_out, provenance))

    def models(self, **models: Model | str) -> Self:
        """Set the models. The first is the baseline model."""
        return self._set_arguments(models=models)

    def ask(self, reply: Callable[[str], str] = input) -> Workflow:
        """Pass each question to `reply`, and build the workflow. An empty reply keeps the default, if there is one."""

        def read_list(prompt: str) -> list[str]:
            return [item.strip() for item in reply(prompt).split(",") if item.strip()]

        self.task(reply(f"{_TASK_QUESTION} "))
        if task_type_name := reply(f"{_TASK_TYPE_QUESTION} ({format_task_type_names()}) ").strip():
            self.right_answer(task_type_name)
        required_words = read_list(f"{_CHECKS_QUESTION} (words that every answer must hold) ")
        self.checks(*map(_create_substring_check, required_words))
        if step_names := read_list(f"{_STEPS_QUESTION} (names of components) "):
            self.may(*step_names)
        path = Path(reply(f"{_EXAMPLES_QUESTION} (the sheet; a third is kept aside) ").strip())
        self._set_arguments(suite=_load_suite(path))
        if model_names := read_list(f"{_MODELS_QUESTION} (names of models) "):
            self.models(**{name: name for name in model_names})
        return self.build()

    def build(self) -> Workflow:
        """Return the workflow. Raise `TunewellError` if the task or the examples are missing."""
        for argument, question in (("task", _TASK_QUESTION), ("suite", _EXAMPLES_QUESTION)):
            if argument not in self._arguments:
                raise InvalidStateError(
                    f"This has not been answered: {question}", code="builder_incomplete", argument=argument
                )
        return Workflow(**self._arguments)

    def _set_arguments(self, **arguments: object) -> Self:
        self._arguments |= arguments
        return self


def _load_suite(path: Path) -> Suite:
    loaded_examples, _ = load_examples(path)
    cases = [SuiteCase(example.input, example.expected) for example in loaded_examples.examples]
    return Suite(cases, provenance={"dev": path.name})


def _create_substring_check(word: str) -> Check:
    # The name and the bytecode are part of the digest of stored workflows.
    return Check(f"holds {word}", lambda answer: word in answer)
