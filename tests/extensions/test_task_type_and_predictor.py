"""The task type and the predictor of docs/extensions.md, each installed as one module outside the package."""

import re
import sys
from pathlib import Path

import pytest

from tests.fake_model import MODEL, TOPICS, generate_tickets
from tunewell.predictors.registry import PREDICTORS
from tunewell.tasks.registry import TASK_TYPES
from tunewell.versioning.creation import WorkflowRequest

DOCUMENT = (Path(__file__).parents[2] / "docs" / "extensions.md").read_text(encoding="utf-8")
MODULE_NAMES = ("tunewell_dates", "tunewell_nearest")
ENTRY_POINTS = """
[tunewell.task_types]
date = tunewell_dates:IsoDate
[tunewell.predictors]
nearest-answer = tunewell_nearest:NearestAnswer
"""
KEYWORDS_BY_DATE = dict(zip(["2027-01-31", "2027-02-14", "2027-03-01"], TOPICS.values(), strict=True))


@pytest.fixture(autouse=True)
def installed_extensions(tmp_path, monkeypatch):
    site_directory = tmp_path / "site"
    metadata_directory = site_directory / "tunewell_dates-1.0.dist-info"
    metadata_directory.mkdir(parents=True)
    (metadata_directory / "METADATA").write_text("Metadata-Version: 2.1\nName: tunewell-dates\nVersion: 1.0\n")
    (metadata_directory / "entry_points.txt").write_text(ENTRY_POINTS)
    for name in MODULE_NAMES:
        source = re.search(rf"`{name}.py`:\s*```python\n(.*?)```", DOCUMENT, re.DOTALL)[1]
        (site_directory / f"{name}.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(site_directory)
    TASK_TYPES.reload_extensions()
    PREDICTORS.reload_extensions()
    yield
    TASK_TYPES.reload_extensions()
    PREDICTORS.reload_extensions()
    for name in MODULE_NAMES:
        sys.modules.pop(name, None)


def test_extensions_are_detected_tuned_approved_and_used(workspace, job):
    examples = generate_tickets(150, topics=KEYWORDS_BY_DATE)
    request = WorkflowRequest(task_prompt="Give the due date.", examples=examples, model_names=[MODEL])
    record = workspace.workflows.create_workflow("Dates", request).record
    assert record.draft.task.task_type.name == "date"

    workspace.workflows.confirm_workflow("Dates", "tester")
    round_record = workspace.tuning.run_round("Dates", job, 1)
    assert round_record.outcome == "recommend"
    assert round_record.finalist.cascade.predictor.name == "nearest-answer"

    workspace.versions.approve_recommendation("Dates", "tester", job)
    result = workspace.predictions.predict_one("Dates", "parcel courier tracking", job)
    assert (result.prediction.text, result.prediction.source, result.version) == ("2027-02-14", "vote", 1)
