"""Structural edits of the JSON of a goal's steps. Nothing here touches a widget."""

from collections.abc import Iterator
from typing import NamedTuple

from tunewell.goals.definition import generate_step_id
from tunewell.gui.widgets.model_form import JsonObject


class StepNode(NamedTuple):
    """A step and its position. It is valid until the next structural edit."""

    step: JsonObject
    siblings: list[JsonObject]
    """The list that contains `step`, at `position`."""
    position: int
    parent: StepNode | None

    @property
    def id(self) -> str:
        return str(self.step["id"])

    @property
    def number(self) -> str:
        return f"{self.parent.number}.{self.position + 1}" if self.parent else str(self.position + 1)


def list_nodes(steps: list[JsonObject], parent: StepNode | None = None) -> list[StepNode]:
    return [StepNode(step, steps, position, parent) for position, step in enumerate(steps)]


def iterate_nodes(steps: list[JsonObject], parent: StepNode | None = None) -> Iterator[StepNode]:
    """Yield all steps in post-order: each after its own subtasks."""
    for node in list_nodes(steps, parent):
        yield from iterate_nodes(node.step["subtasks"], node)
        yield node


def add_step(steps: list[JsonObject], siblings: list[JsonObject], action_name: str) -> str:
    """Append a step to `siblings`, which is `steps` or a list of subtasks in it. Return the step's id."""
    step_id = generate_step_id(action_name, {node.id for node in iterate_nodes(steps)})
    siblings.append({"id": step_id, "action": action_name, "params": {}, "priority": 1, "needs": [], "subtasks": []})
    return step_id


def remove_step(steps: list[JsonObject], node: StepNode) -> None:
    """Remove `node` with its subtasks, and the `needs` that name them. A reference to a result stays, to be fixed."""
    del node.siblings[node.position]
    remaining_ids = {remaining.id for remaining in iterate_nodes(steps)}
    for remaining in iterate_nodes(steps):
        remaining.step["needs"] = [step_id for step_id in remaining.step["needs"] if step_id in remaining_ids]


def move_step(node: StepNode, offset: int) -> None:
    node.siblings.insert(node.position + offset, node.siblings.pop(node.position))


def nest_step(node: StepNode, offset: int) -> None:
    """Make `node` a subtask of its sibling at `offset`, which is -1 or 1."""
    subtasks = node.siblings[node.position + offset]["subtasks"]
    subtasks.insert(len(subtasks) if offset < 0 else 0, node.siblings.pop(node.position))


def unnest_step(node: StepNode) -> None:
    """Move `node` in front of its parent, so that it still runs first."""
    assert node.parent is not None
    node.parent.siblings.insert(node.parent.position, node.siblings.pop(node.position))
