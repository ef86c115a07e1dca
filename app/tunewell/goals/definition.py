"""The definition of a goal. These models are also the public JSON format of a goal file."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import Self

from pydantic import Field, JsonValue, model_validator
from pydantic.fields import FieldInfo

from tunewell.core.errors import InvalidInputError
from tunewell.core.model import FrozenModel
from tunewell.core.validation import build_unknown_name_error, validate_input, validate_json_input
from tunewell.formats.documents.reader import read_document
from tunewell.goals.actions import ACTIONS, Action, ActionServices
from tunewell.safety.hazards import DEFAULT_PRIORS
from tunewell.safety.predicates import PREDICATES, ForbiddenAction, Predicate
from tunewell.safety.resource_limits import ResourceLimits

MAX_STEP_DEPTH = 20
MAX_STEP_COUNT = 500

_STEP_REFERENCE = re.compile(r"\{\{step:([^{}]*)\}\}")


def format_step_reference(step_id: str) -> str:
    """Return the placeholder that is replaced, in a step's params, by the result of the step `step_id`."""
    return f"{{{{step:{step_id}}}}}"


def replace_step_references(text: str, get_replacement: Callable[[str], str]) -> str:
    """Replace each reference in `text` with `get_replacement(step_id)`. Replacements are not searched again."""
    return _STEP_REFERENCE.sub(lambda match: get_replacement(match[1]), text)


class _Control(FrozenModel):
    """A registered predicate with its params."""

    name: str = ""
    predicate: str
    params: dict[str, JsonValue] = {}

    @property
    def label(self) -> str:
        return self.name or self.predicate

    def build_predicate(self) -> Predicate:
        """Instantiate the predicate. Raises `TunewellError` if its name or its params are invalid."""
        predicate = validate_input(PREDICATES[self.predicate], self.params, f"The params of “{self.label}”")
        if isinstance(predicate, ForbiddenAction):
            known_names = [*DEFAULT_PRIORS, *ACTIONS.get_classes_by_name()]
            if predicate.action not in known_names:
                raise build_unknown_name_error("action or kind of hazard", predicate.action, known_names)
        return predicate


class Guardrail(_Control):
    """A predicate whose violation halts the run."""

    message: str = ""


class Checkpoint(_Control):
    """A predicate whose violation adds a warning. The run continues."""

    description: str = ""


class Breakpoint(FrozenModel):
    """A pause for approval before the step `before`. The default is the first low-trust step, or else the last step."""

    name: str = ""
    description: str = ""
    active: bool = True
    before: str | None = None


class Subtask(FrozenModel):
    """One step. Its own subtasks run before it. Of the steps that are ready, the lowest `priority` runs first."""

    id: str = ""
    action: str
    params: dict[str, JsonValue]
    priority: int = 1
    needs: tuple[str, ...] = ()
    subtasks: tuple[Subtask, ...] = ()

    @property
    def action_class(self) -> type[Action]:
        return ACTIONS[self.action]

    def get_referenced_step_ids(self) -> list[str]:
        """Return the ids of the steps whose results `params` refer to."""
        texts = [value for value in self.params.values() if isinstance(value, str)]
        return [step_id for text in texts for step_id in _STEP_REFERENCE.findall(text)]

    def get_dependency_ids(self) -> set[str]:
        """Return the ids of the steps that must finish before this one starts."""
        return {*self.needs, *self.get_referenced_step_ids(), *(child.id for child in self.subtasks)}

    def get_missing_fields(self, services: ActionServices | None = None) -> list[str]:
        """Return the titles of the required fields that are empty.

        With `services`, that includes optional fields that the workspace's current state makes necessary.
        """
        conditional_keys: tuple[str, ...] = ()
        if services:
            conditional_keys = self.action_class.get_conditionally_required_fields(self.params, services)
        titles = []
        for key, field in self.action_class.model_fields.items():
            value = self.params.get(key)
            if _is_required_value_missing(field, value) or (key in conditional_keys and not value):
                titles.append(field.title or key)
        return titles

    def build_action(self, result_texts: Mapping[str, str] | None = None) -> Action:
        """Instantiate the action, with step references replaced from `result_texts` if that is given.

        Substituted text is never searched for further references.
        """
        params = dict(self.params)
        if result_texts is not None:
            for key, value in self.params.items():
                if isinstance(value, str):
                    params[key] = replace_step_references(value, result_texts.__getitem__)
        return validate_input(self.action_class, params, f"Step “{self.id}”")


def iterate_steps(subtasks: Sequence[Subtask], depth: int = 1) -> Iterator[Subtask]:
    """Yield every step in post-order: each after its own subtasks."""
    if subtasks and depth > MAX_STEP_DEPTH:
        raise InvalidInputError(
            f"The steps are nested more than {MAX_STEP_DEPTH} deep.", code="steps_too_deep", max_depth=MAX_STEP_DEPTH
        )
    for subtask in subtasks:
        yield from iterate_steps(subtask.subtasks, depth + 1)
        yield subtask


def number_steps(subtasks: Sequence[Subtask], prefix: str = "") -> dict[str, str]:
    """Return the outline number of each step, such as "2.1", by step id."""
    numbers = {}
    for number, subtask in enumerate(subtasks, 1):
        numbers[subtask.id] = f"{prefix}{number}"
        numbers |= number_steps(subtask.subtasks, f"{prefix}{number}.")
    return numbers


class Goal(FrozenModel):
    """A goal's text, its controls, and the steps of its plan."""

    goal: str = Field(pattern=r"\S")
    resource_bounds: ResourceLimits = ResourceLimits()
    guardrails: tuple[Guardrail, ...] = ()
    checkpoints: tuple[Checkpoint, ...] = ()
    breakpoints: tuple[Breakpoint, ...] = ()
    subtasks: tuple[Subtask, ...] = ()

    @model_validator(mode="after")
    def _validate_names(self) -> Self:
        """Reject unknown predicates, actions and params. Missing params are allowed, so that a draft can be saved."""
        steps = list(iterate_steps(self.subtasks))
        if len(steps) > MAX_STEP_COUNT:
            raise InvalidInputError(
                f"The goal has {len(steps):,} steps, and the limit is {MAX_STEP_COUNT}.",
                code="too_many_steps",
                step_count=len(steps),
            )
        for control in (*self.guardrails, *self.checkpoints):
            control.build_predicate()
        for step in steps:
            _validate_param_keys(step)
        return self

    def assign_step_ids(self) -> Self:
        """Return a copy in which every step has an id. A generated id is the action's name, numbered if necessary."""
        used_ids = {step.id for step in iterate_steps(self.subtasks)}

        def assign_id(step: Subtask) -> Subtask:
            children = tuple(map(assign_id, step.subtasks))
            step_id = step.id or generate_step_id(step.action, used_ids)
            used_ids.add(step_id)
            return step.copy_with(id=step_id, subtasks=children)

        return self.copy_with(subtasks=tuple(map(assign_id, self.subtasks)))

    def get_execution_order(self, services: ActionServices | None = None) -> list[Subtask]:
        """Return the steps, with ids, in the order in which they run.

        Raises:
            TunewellError: The plan could not run to its end, because of a duplicate or unknown id, missing or invalid
                params, or a dependency cycle.
        """
        steps = list(iterate_steps(self.assign_step_ids().subtasks))
        self._validate_step_ids(steps)
        for step in steps:
            _validate_params(step, services)
        return _sort_topologically(steps)

    def collect_user_text(self) -> str:
        """Return the goal's text and its steps' prompts, for the check of high-stakes keywords."""
        texts = [self.goal]
        for step in iterate_steps(self.subtasks):
            prompt = step.params.get(step.action_class.prompt_field or "")
            if isinstance(prompt, str):
                texts.append(prompt)
        return "\n".join(texts)

    def _validate_step_ids(self, steps: Sequence[Subtask]) -> None:
        id_counts = Counter(step.id for step in steps)
        for step_id, count in id_counts.items():
            if count > 1:
                raise InvalidInputError(
                    f"Two steps are called “{step_id}”. Give each its own id.",
                    code="duplicate_step_id",
                    step_id=step_id,
                )
        referenced_ids = [step_id for step in steps for step_id in step.get_dependency_ids()]
        referenced_ids += [point.before for point in self.breakpoints if point.before and point.active]
        for step_id in referenced_ids:
            if step_id not in id_counts:
                raise build_unknown_name_error("step", step_id, id_counts)


def read_goal(path: Path) -> Goal:
    """Read and validate a goal's JSON file."""
    return validate_json_input(Goal, read_document(path), path.name)


def _is_required_value_missing(field: FieldInfo, value: JsonValue) -> bool:
    if not field.is_required():
        return False
    # A constraint such as `min_length` is in `metadata`. Without any, an empty string is a valid value.
    return value is None or (value == "" and bool(field.metadata))


def generate_step_id(action_name: str, used_ids: Set[str]) -> str:
    numbered_ids = (f"{action_name}_{number}" for number in itertools.count(2))
    return next(step_id for step_id in itertools.chain([action_name], numbered_ids) if step_id not in used_ids)


def _validate_param_keys(step: Subtask) -> None:
    for key in step.params:
        if key not in step.action_class.model_fields:
            error = build_unknown_name_error("key", key, step.action_class.model_fields)
            raise InvalidInputError(
                f"In the params of {step.action}: {error}",
                code="unknown_step_param",
                action=step.action,
                key=key,
                suggestion=error.details["suggestion"],
            )


def _validate_params(step: Subtask, services: ActionServices | None) -> None:
    if missing_fields := step.get_missing_fields(services):
        raise InvalidInputError(
            f"Step “{step.id}” still lacks: {', '.join(missing_fields).lower()}.",
            code="step_params_missing",
            step_id=step.id,
            fields=missing_fields,
        )
    step.build_action()


def _sort_topologically(steps: Sequence[Subtask]) -> list[Subtask]:
    """Order `steps` after their dependencies. Ties go to the lowest `priority`, and then to the earliest step."""
    dependency_ids = {step.id: step.get_dependency_ids() for step in steps}
    pending_steps = {step.id: step for step in steps}
    ordered_steps = []
    while pending_steps:
        ready_steps = [
            step for step in pending_steps.values() if pending_steps.keys().isdisjoint(dependency_ids[step.id])
        ]
        if not ready_steps:
            step_id = next(iter(pending_steps))
            raise InvalidInputError(
                f"Step “{step_id}” can never start: some steps wait for each other.",
                code="step_dependency_cycle",
                step_id=step_id,
            )
        next_step = min(ready_steps, key=lambda step: step.priority)
        ordered_steps.append(pending_steps.pop(next_step.id))
    return ordered_steps
