"""The JSON in which a model writes a plan: the request for it, and its conversion to steps."""

import json
import re
from collections.abc import Sequence

from pydantic import Field, JsonValue

from tunewell.core.model import FrozenModel
from tunewell.goals.actions import ACTIONS
from tunewell.goals.definition import Goal, Subtask, format_step_reference, iterate_steps
from tunewell.llm.protocol import GenerateRequest, Message

_MAX_STEP_COUNT = 5
_MAX_PLAN_TOKENS = 300
_PLACEHOLDER = re.compile(r"\{\{.*?\}\}")


class _GeneratedStep(FrozenModel):
    action: str
    prompt: str = Field(alias="wording")


class _GeneratedPlan(FrozenModel):
    steps: tuple[_GeneratedStep, ...] = Field(min_length=1, max_length=_MAX_STEP_COUNT)


def build_plan_request(goal: Goal, examples: Sequence[Goal], fixed_actions: Sequence[str]) -> GenerateRequest:
    """Return the request for a plan of `goal`, with `examples` as few-shot turns.

    The plan must have exactly `fixed_actions`, in that order. If that is empty, it may have any actions.
    """
    action_list = "\n".join(f"{action.name}: {action.title}" for action in ACTIONS)
    instruction = f"Plan the goal in as few steps as it needs, in JSON. The actions:\n{action_list}"
    messages = [Message(role="system", text=instruction)]
    for example in examples:
        messages.append(Message(role="user", text=example.goal))
        messages.append(Message(role="assistant", text=_serialize_plan(example)))
    messages.append(Message(role="user", text=goal.goal))
    schema = json.dumps(_build_plan_schema(fixed_actions))
    return GenerateRequest(prompt=tuple(messages), max_tokens=_MAX_PLAN_TOKENS, json_schema=schema)


def parse_plan(text: str, template: Goal) -> tuple[Subtask, ...]:
    """Convert a generated plan to a chain of steps. Repeated steps are dropped.

    Each step takes its id and params from the step of `template` that has the same action, if there is one.

    Raises:
        ValueError: `text` is not a plan.
        NotFoundError: It names an unknown action.
    """
    plan = _GeneratedPlan.model_validate(json.loads(text, strict=False))
    unused_template_steps = {step.action: step for step in iterate_steps(template.subtasks)}
    steps: list[Subtask] = []
    for generated_step in dict.fromkeys(plan.steps):
        base_step = unused_template_steps.pop(generated_step.action, None)
        if base_step is None:
            base_step = Subtask(id=f"{generated_step.action}_{len(steps) + 1}", action=generated_step.action, params={})
        steps.append(_build_step(base_step, generated_step.prompt, steps))
    return tuple(steps)


def _build_step(base_step: Subtask, prompt: str, earlier_steps: Sequence[Subtask]) -> Subtask:
    """Return `base_step` with `prompt`. Its input is the result of the previous step, unless it names earlier ones."""
    earlier_ids = [step.id for step in earlier_steps]
    previous_ids = earlier_ids[-1:]
    params = dict(base_step.params)
    input_ids = base_step.get_referenced_step_ids()
    if not set(input_ids) <= set(earlier_ids):
        # The template refers to a step that this plan lacks.
        params = {key: value for key, value in params.items() if "{{" not in str(value)}
        input_ids = []
    input_text = "\n\n".join(map(format_step_reference, input_ids or previous_ids))

    action_class = base_step.action_class
    if action_class.input_field:
        params.setdefault(action_class.input_field, input_text)
    # The model's text must not contain a step reference.
    prompt = prompt.replace("{step:", "{ step:").strip()
    if action_class.prompt_field and prompt:
        if action_class.prompt_field == action_class.input_field:
            prompt = f"{prompt}\n\n{input_text}".strip()
        params[action_class.prompt_field] = prompt
    return Subtask(id=base_step.id, action=base_step.action, params=params, needs=tuple(previous_ids))


def _serialize_plan(goal: Goal) -> str:
    steps = []
    for step in iterate_steps(goal.subtasks):
        prompt = str(step.params.get(step.action_class.prompt_field or "", ""))
        steps.append(_GeneratedStep(action=step.action, prompt=_PLACEHOLDER.sub("", prompt).strip()).model_dump())
    return json.dumps({"steps": steps})


def _build_plan_schema(fixed_actions: Sequence[str]) -> JsonValue:
    steps_schema: dict[str, JsonValue] = {"type": "array"}
    if fixed_actions:
        steps_schema["prefixItems"] = [_build_step_schema([action]) for action in fixed_actions]
    else:
        steps_schema["items"] = _build_step_schema(list(ACTIONS.get_classes_by_name()))
        steps_schema["minItems"] = 1
        steps_schema["maxItems"] = _MAX_STEP_COUNT
    return {"type": "object", "properties": {"steps": steps_schema}, "required": ["steps"]}


def _build_step_schema(allowed_actions: Sequence[str]) -> JsonValue:
    properties: JsonValue = {"action": {"enum": list(allowed_actions)}, "wording": {"type": "string"}}
    return {"type": "object", "properties": properties, "required": ["action", "wording"]}
