"""Source outside `tunewell.tasks` depends on the traits of a task type, and never on its name or class."""

import ast
from pathlib import Path

import pytest

import tunewell
from tunewell.tasks.registry import get_task_type_classes

SOURCE_DIRECTORY = Path(tunewell.__file__).parent
TASK_TYPE_NAMES = set(get_task_type_classes())
CONCRETE_MODULES = {task_class.__module__ for task_class in get_task_type_classes().values()}
CONCRETE_CLASS_NAMES = {task_class.__name__ for task_class in get_task_type_classes().values()}
# Other code has its own uses for these words, such as JSON schema's type "number".
AMBIGUOUS_NAMES = {"number", "fields", "choice", "exact", "contains"}


def is_concrete_import(node):
    if isinstance(node, ast.Import):
        return any(alias.name in CONCRETE_MODULES for alias in node.names)
    if not isinstance(node, ast.ImportFrom) or not (node.module or "").startswith("tunewell.tasks"):
        return False
    return node.module in CONCRETE_MODULES or any(
        alias.name in CONCRETE_CLASS_NAMES or f"{node.module}.{alias.name}" in CONCRETE_MODULES for alias in node.names
    )


def is_name_test(node):
    """Return whether `node` compares, matches or indexes by the literal name of a task type."""
    if isinstance(node, ast.Compare | ast.Subscript):
        parts = [node]
    elif isinstance(node, ast.Match):
        parts = [node.subject, *(case.pattern for case in node.cases)]
    else:
        return False
    children = [child for part in parts for child in ast.walk(part)]
    names = {child.value for child in children if isinstance(child, ast.Constant)} & TASK_TYPE_NAMES
    if names - AMBIGUOUS_NAMES:
        return True
    identifiers = [child.id for child in children if isinstance(child, ast.Name)]
    identifiers += [child.attr for child in children if isinstance(child, ast.Attribute)]
    return bool(names) and any(word in name.lower() for name in identifiers for word in ("task_type", "kind", "name"))


def find_violations(source):
    return [node.lineno for node in ast.walk(ast.parse(source)) if is_concrete_import(node) or is_name_test(node)]


def test_no_source_outside_the_package_depends_on_a_concrete_task_type():
    paths = [path for path in SOURCE_DIRECTORY.rglob("*.py") if not path.is_relative_to(SOURCE_DIRECTORY / "tasks")]
    violations = [
        f"{path.relative_to(SOURCE_DIRECTORY)}:{line_number}"
        for path in paths
        for line_number in find_violations(path.read_bytes())
    ]
    assert paths
    assert not violations, "\n".join(violations)


@pytest.mark.parametrize(
    "source",
    [
        "from tunewell.tasks.classification import Classification",
        "from tunewell.tasks import numeric",
        "from tunewell.tasks.registry import ExactMatch",
        "lazy import tunewell.tasks.span_extraction",
        "value == 'one-of'",
        "task.task_type.name != 'number'",
        "task_type.name in ('exact', 'contains')",
        "TASK_TYPES['fields']",
        "match task_type.name:\n    case 'choice': pass",
    ],
)
def test_violation_is_found(source):
    assert find_violations(source) == [1]


@pytest.mark.parametrize(
    "source",
    ["from tunewell.tasks.base import TaskType", "schema['type'] == 'number'", "old.task_type.name != task_type.name"],
)
def test_permitted_use_is_not_a_violation(source):
    assert find_violations(source) == []
