"""A matching workflow, from its tables to a saved file, a new catalog and an export."""

import csv
import random

import pytest

from tests.catalogs import (
    CATALOG,
    COLUMNS,
    PRODUCTS,
    UNLISTED_PRODUCTS,
    describe_product,
    generate_lines,
    write_lines,
    write_rows,
)
from tests.fake_model import MODEL, get_prompt_text
from tunewell.api import open_workflow
from tunewell.core.errors import InvalidInputError, InvalidStateError
from tunewell.datasets.example import Example
from tunewell.datasets.loading import TableReadOptions
from tunewell.versioning.creation import WorkflowRequest

EXAMPLES = generate_lines(120)


def create_matching_workflow(workspace, tmp_path, lines=EXAMPLES, **overrides):
    arguments = {
        "task_prompt": "Which product is this?",
        "examples": write_lines(tmp_path / "lines.csv", lines),
        "catalog_path": write_rows(tmp_path / "products.csv", COLUMNS, PRODUCTS),
        "model_names": [MODEL],
    }
    created_workflow = workspace.workflows.create_workflow("Lines", WorkflowRequest(**arguments | overrides))
    workspace.workflows.confirm_workflow("Lines", "tester")
    return created_workflow


@pytest.fixture
def tuned_matching_workflow(workspace, model, tmp_path, job):
    model.script = lambda request: "none"
    create_matching_workflow(workspace, tmp_path)
    workspace.tuning.run_round("Lines", job, 1)
    workspace.versions.approve_recommendation("Lines", "tester", job)


def predict_answers(workspace, job, *texts):
    return [result.answer for result in workspace.predictions.predict_many("Lines", texts, job)]


def count_stored_catalogs(workspace):
    return workspace.database.connection.execute("SELECT count(DISTINCT digest) FROM catalog_chunks").fetchone()[0]


def test_empty_cells_are_examples_and_unknown_ids_are_left_out(workspace, tmp_path):
    examples = [Example(input="a lamp", expected="P999"), Example(input="a desk", expected="p7"), *EXAMPLES[:20]]
    created_workflow = create_matching_workflow(workspace, tmp_path, examples)
    stored_examples = workspace.example_service.get_train_set(created_workflow.record).examples
    assert created_workflow.record.draft.task.task_type.name == "match"
    assert list(stored_examples) == [Example(input="a desk", expected="P7"), *EXAMPLES[:20]]
    assert any("not in the catalogue: “a lamp” (P999)" in note for note in created_workflow.notes)


def test_answer_column_is_the_one_with_ids_of_the_catalog(workspace, tmp_path):
    rows = [(f"INV-{index // 5}", example.input, example.expected) for index, example in enumerate(EXAMPLES[:20])]
    path = write_rows(tmp_path / "invoices.csv", ("Invoice", "Description", "Product ID"), rows)
    record = create_matching_workflow(workspace, tmp_path, examples=path).record
    assert list(workspace.example_service.get_train_set(record).examples) == EXAMPLES[:20]


@pytest.mark.parametrize(
    ("overrides", "code"),
    [
        ({"catalog_path": None, "task_type_name": "match"}, "catalog_required"),
        ({"task_type_name": "exact"}, "catalog_not_supported"),
        ({"examples": [Example(input="a lamp", expected="Z1")]}, "catalog_ids_unknown"),
    ],
)
def test_catalog_must_agree_with_the_task(workspace, tmp_path, overrides, code):
    with pytest.raises(InvalidInputError) as error_info:
        create_matching_workflow(workspace, tmp_path, EXAMPLES[:8], **overrides)
    assert error_info.value.code == code


def test_baseline_model_chooses_among_retrieved_entries(workspace, model, tmp_path, job):
    create_matching_workflow(workspace, tmp_path, EXAMPLES[:8])
    example = EXAMPLES[9]
    assert predict_answers(workspace, job, example.input) == [example.expected]
    (request,) = model.requests
    assert request.options[-1] == "none"
    assert CATALOG.format_answer(example.expected) in get_prompt_text(request)


@pytest.mark.usefixtures("tuned_matching_workflow")
def test_saved_file_has_ids_and_titles_and_its_edits_are_learned(workspace, tmp_path, job):
    examples = generate_lines(8, seed=3)
    input_path = write_rows(tmp_path / "new.csv", ["input"], [[example.input] for example in examples])
    output_path = tmp_path / "answered.csv"
    result = workspace.predictions.predict_file("Lines", input_path, output_path, job, TableReadOptions())
    rows = list(csv.DictReader(output_path.read_text(encoding="utf-8-sig").splitlines()))
    assert [row["answer"] or "none" for row in rows] == [example.expected for example in examples]
    assert [row["entry"] for row in rows[:2]] == ["", CATALOG.find_entry(examples[1].expected).title]
    assert result.answer_counts == {"matched": 6, "no match": 2}

    rows[0]["answer"], rows[1]["answer"], rows[2]["answer"] = "p4", "", "P999"
    write_rows(output_path, list(rows[0]), [row.values() for row in rows])
    update = workspace.learning.prepare_update("Lines", job, path=output_path)
    assert workspace.learning.approve_update(update, "tester").added_count == 2
    assert predict_answers(workspace, job, *(row["input"] for row in rows[:3])) == ["P4", "", examples[2].expected]


@pytest.mark.usefixtures("tuned_matching_workflow")
def test_new_catalog_is_a_version_that_overrides_outdated_labels(workspace, tmp_path, job):
    rng = random.Random(9)
    added_line, removed_line = describe_product(UNLISTED_PRODUCTS[0], rng), describe_product(PRODUCTS[0], rng)
    with open_workflow("Lines") as workflow:
        corrections = write_lines(
            tmp_path / "fixes.csv",
            [Example(input=added_line, expected="none"), Example(input=removed_line, expected="P0")],
        )
        workflow.learn(corrections, accepted_by="tester")
        assert [result["answer"] for result in workflow.run_many([added_line, removed_line])] == ["", "P0"]
        path = write_rows(tmp_path / "new.csv", COLUMNS, [*PRODUCTS[1:], UNLISTED_PRODUCTS[0]])
        result = workflow.learn(catalogue=path, accepted_by="tester")
    assert result["active_version"] == 3
    assert predict_answers(workspace, job, added_line, removed_line) == ["P1000", ""]
    assert not workspace.learning.prepare_update("Lines", job, catalog_path=path).creates_version

    workspace.versions.roll_back_version("Lines", "tester", 1)
    assert predict_answers(workspace, job, removed_line) == ["P0"]


@pytest.mark.usefixtures("tuned_matching_workflow")
def test_partial_catalog_is_refused_as_harmful(workspace, tmp_path, job):
    path = write_rows(tmp_path / "part.csv", COLUMNS, PRODUCTS[:20])
    update = workspace.learning.prepare_update("Lines", job, catalog_path=path)
    assert "20 entries: 0 new, 0 changed and 180 removed" in update.format_changes()
    with pytest.raises(InvalidStateError, match="whole catalogue"):
        workspace.learning.approve_update(update, "tester")
    assert count_stored_catalogs(workspace) == 1


def test_catalog_is_exported_imported_and_deleted_with_its_workflow(workspace, tmp_path):
    create_matching_workflow(workspace, tmp_path, EXAMPLES[:8])
    path = tmp_path / "lines.json"
    workspace.workflows.export_workflow("Lines", path)
    workspace.workflows.delete_workflow("Lines", "tester")
    assert count_stored_catalogs(workspace) == 0
    catalog = workspace.catalogs.get_catalog(workspace.workflows.import_workflow(path))
    assert (catalog.header, catalog.rows) == (CATALOG.header, PRODUCTS)

    path.write_text(path.read_text(encoding="utf-8").replace('["P5",', '["P4",'), encoding="utf-8")
    with pytest.raises(InvalidInputError, match=r"Row 6 .* repeats the id “P4” of row 5"):
        workspace.workflows.import_workflow(path)
