import pytest

from tests.goals.steps import build_step
from tunewell.goals.actions.batch_runs import add_default_extension
from tunewell.goals.definition import Goal
from tunewell.goals.preflight import PreflightIssueType


@pytest.mark.parametrize("name", ["week 2 sorted", "week 2.1", "v1.2 sorted", "a.b/sorted"])
def test_name_without_an_extension_gets_xlsx(name):
    assert add_default_extension(name) == f"{name}.xlsx"


@pytest.mark.parametrize("name", ["out.CSV", "out.xlsx", "out.pdf", "reports/", "~", ".."])
def test_extension_or_directory_is_unchanged(name):
    assert add_default_extension(name) == name


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (build_step("read_file", path="written.txt"), None),
        (build_step("read_file", path="{{step:first}}"), None),
        (build_step("read_file", path="missing.txt"), PreflightIssueType.PATH_NOT_FOUND),
        (build_step("write_file", path="missing/a.txt", text=""), PreflightIssueType.INVALID_DESTINATION),
        (build_step("save_answers", workflow="{{step:first}}", path="sorted"), None),
        (build_step("save_answers", workflow="{{step:first}}", path="a.pdf"), PreflightIssueType.UNSUPPORTED_EXTENSION),
        (build_step("activate_version", workflow="Missing"), PreflightIssueType.WORKFLOW_NOT_FOUND),
    ],
)
def test_preflight_reports_what_a_step_would_fail_on(workspace, tmp_path, step, expected):
    steps = [build_step("write_file", "first", path="written.txt", text=""), step]
    issue = workspace.goals.find_preflight_issue(Goal.model_validate({"goal": "Test", "subtasks": steps}), tmp_path)
    assert (issue.issue_type if issue else None) == expected
