"""A multi-label workflow, from a sheet of examples to a saved file and a data update."""

import csv

import pytest

from tests.fake_model import TOPICS
from tests.predictors.datasets import compute_accuracy, fit_predictor, generate_tagged_tickets
from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.datasets.loading import TableReadOptions, load_examples
from tunewell.predictors.stacking.multi_label import MultiLabelClassifier
from tunewell.serving.row_search import RowQuery
from tunewell.tasks.multi_label import MultiLabelClassification


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def build_boolean_row(example):
    return {"Message": example.input} | {tag: "x" if tag in example.expected else "" for tag in TOPICS}


def test_boolean_columns_are_learned_counted_exported_and_corrected(workspace, create_workflow, job, tmp_path):
    examples_path = write_rows(tmp_path / "examples.csv", list(map(build_boolean_row, generate_tagged_tickets(150))))
    record = create_workflow(examples=load_examples(examples_path)[0].examples)
    round_record = workspace.tuning.run_round(record.id, job, 1)
    assert {group.name for group in round_record.group_scores} == {*TOPICS, "none"}
    assert not workspace.versions.approve_recommendation(record.id, "tester", job).config.uses_llm

    new_examples = generate_tagged_tickets(16, seed=1)
    input_path = write_rows(tmp_path / "new.csv", [{"Message": example.input} for example in new_examples])
    result = workspace.predictions.predict_file(record.id, input_path, tmp_path / "out.csv", job, TableReadOptions())
    rows = read_rows(tmp_path / "out.csv")
    assert [row["answer"] or "none" for row in rows] == [example.expected for example in new_examples]
    assert [{name: row[name] for name in ("Message", *TOPICS)} for row in rows] == list(
        map(build_boolean_row, new_examples)
    )
    assert result.answer_counts == {"Billing": 8, "Delivery": 8, "Technical": 8, "none": 2}

    (run,) = workspace.results.list_runs(record.id)
    counts = workspace.results.count_labels(run)
    assert {count.label: count.row_count for count in counts.labels} == result.answer_counts
    assert all(count.interval.low <= count.share <= count.interval.high < 0.9 for count in counts.labels)
    assert counts.unanswered_count == 0
    assert workspace.results.search_positions(run, RowQuery(label="billing")) == list(range(0, 16, 2))
    assert workspace.results.search_positions(run, RowQuery(label="none")) == [7, 15]
    explanation = workspace.predictions.predict_one(record.id, new_examples[2].input, job)
    assert set(explanation.deciding_phrases) & {*TOPICS["Billing"], *TOPICS["Delivery"]}

    workspace.results.correct_rows(run, [4], "Legal; billing", includes_hidden_rows=True)
    rows[0]["Delivery"] = "x"
    rows[1]["answer"] = "technical, delivery"
    rows[2]["answer"] = ""
    update = workspace.learning.prepare_update(record.id, job, path=write_rows(tmp_path / "edited.csv", rows))
    targets = {example.input: example.expected for example in update.revision.train_set.examples}
    edited_targets = [targets[new_examples[index].input] for index in (0, 1, 2, 4)]
    assert edited_targets == ["Billing; Delivery", "Delivery; Technical", "none", "Billing; Legal"]
    assert (update.added_count, update.new_labels) == (4, ["Legal"])


def test_update_sheet_may_use_another_separator_and_other_columns(workspace, create_workflow, job, tmp_path):
    record = create_workflow(examples=generate_tagged_tickets(24), input_columns=("Message",))
    examples = generate_tagged_tickets(9, seed=1)
    rows = [
        {"Message": item.input, "Category": "post", "Mine": item.expected.replace(";", ",").replace("none", "")}
        for item in examples
    ]
    update = workspace.learning.prepare_update(record.id, job, path=write_rows(tmp_path / "more.csv", rows))
    assert set(examples) <= set(update.revision.train_set.examples)


@pytest.mark.parametrize("answers", [["none", "none"], ["a", "a"]])
def test_constant_train_set_predicts_its_answer(answers):
    examples = [Example(input=f"word{index}", expected=answer) for index, answer in enumerate(answers)]
    fitted = fit_predictor(MultiLabelClassifier(), MultiLabelClassification(), examples)
    assert compute_accuracy(fitted.predict(["word0"], Job()), examples[:1]) == 1
    assert all(fitted.get_out_of_fold_predictions())
