"""Parsing and validating a goal's JSON, and ordering its steps."""

import copy
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.goals.steps import ASK_STEP, EXAMPLE_GOAL, READ_STEP, WRITE_STEP, build_control, build_step, get_step_states
from tunewell.core.errors import InvalidInputError, TunewellError
from tunewell.core.validation import validate_json_input
from tunewell.goals.actions import ACTIONS
from tunewell.goals.definition import MAX_STEP_COUNT, MAX_STEP_DEPTH, Goal, iterate_steps, read_goal
from tunewell.safety.predicates import PREDICATES

COMPLETE_GOAL = EXAMPLE_GOAL | {"subtasks": [WRITE_STEP | {"priority": 1, "needs": [], "subtasks": [READ_STEP]}]}
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda children: st.lists(children, max_size=2) | st.dictionaries(st.text(max_size=3), children, max_size=2),
    max_leaves=3,
)


def parse_goal(**fields):
    return validate_json_input(Goal, json.dumps({"goal": "Do it", **fields}), "goal.json")


def get_ordered_ids(goal):
    return [step.id for step in goal.get_execution_order()]


def build_nested_steps(depth):
    steps = []
    for _ in range(depth):
        steps = [build_step("ask_model", prompt="Hello") | {"subtasks": steps}]
    return steps


def iterate_json_paths(value):
    """Yield the keys that lead to each value nested in `value`."""
    if not isinstance(value, dict | list):
        return
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield (key,)
        for path in iterate_json_paths(child):
            yield (key, *path)


def replace_json_value(document, path, value):
    document = copy.deepcopy(document)
    parent = document
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return document


@st.composite
def generate_plans(draw):
    """Draw a forest of steps, each of which depends only on steps that were drawn before it."""
    roots = []
    for index in range(draw(st.integers(1, 8))):
        dependency_indices = draw(st.sets(st.integers(0, index - 1))) if index else []
        child_count = draw(st.integers(0, len(roots)))
        step = build_step("write_file", f"s{index}", path="a", text=draw(st.text()))
        step["needs"] = [f"s{dependency_index}" for dependency_index in dependency_indices]
        step["priority"] = draw(st.integers(-2, 2))
        step["subtasks"] = [roots.pop() for _ in range(child_count)]
        roots.append(step)
    return draw(st.permutations(roots))


@pytest.mark.parametrize(
    ("fields", "expected_suggestion"),
    [
        ({"guardrail": []}, "guardrails"),
        ({"resource_bounds": {"max_seconds": 3}}, "max_execution_seconds"),
        ({"guardrails": [build_control("metric_abov")]}, "metric_above"),
        ({"checkpoints": [build_control("metric_above", metric="f1", treshold=1)]}, "threshold"),
        ({"guardrails": [build_control("forbidden_action", action="file_writ")]}, "file_write"),
        ({"guardrails": [build_control("csf_hazard", action="code_exec", max_prob=1)]}, "code_execute"),
        ({"subtasks": [build_step("write_fil")]}, "write_file"),
        ({"subtasks": [build_step("read_file", pth="a")]}, "path"),
        ({"subtasks": [READ_STEP | {"subtasks": [ASK_STEP | {"need": []}]}]}, "needs"),
        ({"subtasks": [READ_STEP, ASK_STEP | {"needs": ["red"]}]}, "read"),
        ({"subtasks": [READ_STEP, build_step("ask_model", prompt="{{step:reed}}")]}, "read"),
        ({"subtasks": [READ_STEP, WRITE_STEP], "breakpoints": [{"before": "sav"}]}, "save"),
    ],
)
def test_unknown_name_is_rejected_with_suggestion(fields, expected_suggestion):
    with pytest.raises(TunewellError, match=f"Did you mean “{expected_suggestion}”"):
        parse_goal(**fields).get_execution_order()


@pytest.mark.parametrize(
    ("fields", "expected_code"),
    [
        ({"subtasks": [READ_STEP, READ_STEP]}, "duplicate_step_id"),
        ({"subtasks": [READ_STEP | {"needs": ["ask"]}, ASK_STEP | {"needs": ["read"]}]}, "step_dependency_cycle"),
        ({"subtasks": [build_step("read_file")]}, "step_params_missing"),
        ({"subtasks": build_nested_steps(MAX_STEP_DEPTH + 1)}, "steps_too_deep"),
        ({"subtasks": build_nested_steps(300)}, "nesting_too_deep"),
        ({"subtasks": [build_step("read_file", path=json.loads("[" * 220 + "]" * 220))]}, "nesting_too_deep"),
        ({"subtasks": [build_step("ask_model", prompt="a")] * (MAX_STEP_COUNT + 1)}, "too_many_steps"),
        ({"subtasks": [build_step("ask_model", prompt="\ud83d")]}, "unpaired_surrogate"),
        ({"resource_bounds": {"max_execution_seconds": float("inf")}}, "invalid_value"),
        ({"guardrails": [build_control("metric_between", metric="f1", low=2, high=1)]}, "invalid_value"),
    ],
)
def test_plan_that_cannot_run_is_rejected(fields, expected_code):
    with pytest.raises(InvalidInputError) as error:
        parse_goal(**fields).get_execution_order()
    assert error.value.code == expected_code


@pytest.mark.parametrize(
    ("text", "expected_code"),
    [
        ('{"goal": "a", "goal": "b"}', "duplicate_json_key"),
        ('{\n"goal": }', "invalid_json"),
        ("[" * 100_000, "unreadable_json"),
    ],
    ids=["duplicate key", "syntax", "depth"],
)
def test_malformed_goal_file_is_rejected(tmp_path, text, expected_code):
    path = tmp_path / "goal.json"
    path.write_text(text)
    with pytest.raises(InvalidInputError) as error:
        read_goal(path)
    assert error.value.code == expected_code


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_goal_file_is_read_in_common_encodings(tmp_path, encoding):
    path = tmp_path / "goal.json"
    path.write_text('{"goal": "Résumé für Zoë"}', encoding)
    assert read_goal(path).goal == "Résumé für Zoë"


def test_goal_of_maximum_depth_runs(run_goal):
    assert get_step_states(run_goal(*build_nested_steps(MAX_STEP_DEPTH))) == ["done"] * MAX_STEP_DEPTH


def test_steps_run_by_priority_and_children_before_parent():
    parent_step = WRITE_STEP | {"priority": 0, "subtasks": [ASK_STEP | {"priority": 2}]}
    goal = parse_goal(subtasks=[READ_STEP | {"priority": 3}, parent_step])
    assert get_ordered_ids(goal) == ["ask", "save", "read"]


def test_generated_step_ids_avoid_existing_ids():
    unnamed_step = build_step("ask_model", prompt="a")
    goal = parse_goal(subtasks=[unnamed_step, unnamed_step, unnamed_step | {"id": "ask_model_2"}])
    assert get_ordered_ids(goal) == ["ask_model", "ask_model_3", "ask_model_2"]


@given(generate_plans())
def test_any_plan_round_trips_and_orders_each_step_after_its_dependencies(steps):
    goal = parse_goal(subtasks=steps)
    ordered_ids = get_ordered_ids(goal)
    assert validate_json_input(Goal, goal.model_dump_json(), "goal.json") == goal
    assert sorted(ordered_ids) == sorted(step.id for step in iterate_steps(goal.subtasks))
    for step in iterate_steps(goal.subtasks):
        assert step.get_dependency_ids() <= set(ordered_ids[: ordered_ids.index(step.id)])


@settings(max_examples=25)
@given(JSON_VALUES)
def test_any_value_at_any_path_is_rejected_or_round_trips(value):
    for path in iterate_json_paths(COMPLETE_GOAL):
        try:
            goal = parse_goal(**replace_json_value(COMPLETE_GOAL, path, value))
            goal.get_execution_order()
        except TunewellError:
            continue
        assert Goal.model_validate_json(goal.model_dump_json()) == goal


def test_documentation_has_valid_example_and_names_every_action_and_predicate():
    document = (Path(__file__).parents[2] / "docs" / "goals.md").read_text("utf-8")
    example = document.split("```")[1].removeprefix("json")
    assert len(validate_json_input(Goal, example, "The example").get_execution_order()) == 3
    names = [*ACTIONS.get_classes_by_name(), *PREDICATES.get_classes_by_name()]
    assert [name for name in names if f"`{name}`" not in document] == []
