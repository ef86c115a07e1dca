"""The `entities` task type: its cells, offsets and metric, and a workflow from a sheet to a saved file."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.predictors.datasets import generate_meetings
from tunewell.datasets.example import Example
from tunewell.datasets.loading import TableReadOptions
from tunewell.parsing.entity_mentions import Mention, join_mention_list, locate_mentions, split_mention_list
from tunewell.tasks.base import OutputSchema
from tunewell.tasks.detection import infer_task_type
from tunewell.tasks.entity_extraction import OFFSETS_KEY, EntityExtraction
from tunewell.versioning.creation import WorkflowRequest

TASK_TYPE = EntityExtraction(labels=("person", "place"))


@given(st.lists(st.text('ab;|" \n', min_size=1).map(str.strip).filter(bool)))
def test_mentions_with_separators_and_quotes_round_trip(items):
    assert split_mention_list(join_mention_list(items)) == items


def test_longer_mention_takes_an_overlap_and_case_selects_occurrences():
    mentions = [Mention("place", "York"), Mention("place", "US"), Mention("group", "New York Mets")]
    spans = locate_mentions("New York Mets told us of York, US", mentions)
    assert spans == [(0, 13, "group"), (25, 29, "place"), (31, 33, "place")]


def test_completion_gets_every_offset_and_loses_invented_names():
    completion = '{"person": ["ada", "Zed"], "place": "none"}'
    answer = TASK_TYPE.parse_completion(completion, "😀 Ada, oh Ada", OutputSchema(), has_reasoning=False)
    occurrences = [{"type": "person", "text": "Ada", "start": start, "end": start + 3} for start in (2, 10)]
    assert json.loads(answer) == {"person": "Ada", "place": "", OFFSETS_KEY: occurrences}


def test_edited_cell_overrides_stale_offsets():
    record = json.loads(TASK_TYPE.encode_spans("Ada in York", [(0, 3, "person"), (7, 11, "person")]))
    mentions = TASK_TYPE.decode_target(json.dumps(record | {"person": "Ada", "place": "York"}))
    assert mentions == (Mention("person", "Ada", 0), Mention("place", "York"))


def test_score_is_f1_and_ignores_order():
    expected = TASK_TYPE.join_columns(["Ada; Bo", ""])
    assert TASK_TYPE.score_answer(TASK_TYPE.join_columns(["bo; Ada", ""]), expected) == 1
    assert TASK_TYPE.score_answer(TASK_TYPE.join_columns(["Ada", "Bo"]), expected) == 0.5
    empty = TASK_TYPE.join_columns(["", ""])
    assert TASK_TYPE.score_answer(empty, empty) == 1
    assert TASK_TYPE.create_answer_metric().aggregate_predictions([empty, empty], [empty, expected]) == 0


def test_mention_that_is_not_in_the_input_is_named():
    assert "Zed" in TASK_TYPE.validate_example(Example(input="Ada", expected=TASK_TYPE.join_columns(["Ada; Zed", ""])))


@pytest.mark.parametrize("template", ["{label}: {text}", "{text} ({label})"])
def test_items_of_a_single_column_name_their_labels(template):
    examples = []
    for example in generate_meetings(30):
        items = [template.format(**mention._asdict()) for mention in TASK_TYPE.decode_target(example.expected)]
        examples.append(example.copy_with(expected="; ".join(items) or "none"))
    task_type = infer_task_type(examples)
    assert set(task_type.field_names) == {"person", "place"}
    assert task_type.score_answer(examples[1].expected, generate_meetings(2)[1].expected) == 1


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def test_sheet_is_learned_and_saved_with_its_columns_offsets_and_counts(workspace, job, tmp_path):
    rows = [[item.input, *TASK_TYPE.split_columns(item.expected).values()] for item in generate_meetings(120)]
    examples_path = write_rows(tmp_path / "examples.csv", [["Note", "person", "place"], *rows])
    request = WorkflowRequest(task_prompt="List the names.", examples=examples_path)
    task = workspace.workflows.create_workflow("Names", request).record.draft.task
    assert task.task_type == TASK_TYPE
    workspace.workflows.confirm_workflow("Names", "tester")
    assert workspace.tuning.run_round("Names", job, 1).outcome == "recommend"
    assert "distilbert-ner" in workspace.versions.approve_recommendation("Names", "tester", job).config.encoders

    input_path = write_rows(
        tmp_path / "new.csv", [["Note"], ["Today we met Adah and also Boris to talk about the new order"]]
    )
    result = workspace.predictions.predict_file("Names", input_path, tmp_path / "output.csv", job, TableReadOptions())
    (saved_row,) = csv.DictReader((tmp_path / "output.csv").read_text(encoding="utf-8-sig").splitlines())
    assert saved_row["status"] == "needs-review"
    assert workspace.workflow_service.get_workflow("Names").review_policy.tier == "check-all"
    assert (saved_row["person"], saved_row["place"]) == ("Adah; Boris", "")
    assert [item["start"] for item in json.loads(saved_row["answer"])[OFFSETS_KEY]] == [13, 27]
    assert result.to_dict()["counts"] == {"person": 1}

    edited_path = write_rows(tmp_path / "edited.csv", [saved_row, (saved_row | {"person": "Adah"}).values()])
    update = workspace.learning.prepare_update("Names", job, path=edited_path)
    assert workspace.learning.approve_update(update, "tester").to_dict()["added"] == 1
