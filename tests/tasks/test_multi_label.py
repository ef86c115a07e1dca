"""Reading, storing and scoring sets of tags."""

import json
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunewell.datasets.example import Example
from tunewell.datasets.loading import TableReadOptions, read_table_examples
from tunewell.evaluation.constant_baseline import ConstantBaseline
from tunewell.formats.tables.column_inference import AmbiguousColumnsError, infer_columns
from tunewell.formats.tables.table import Table
from tunewell.parsing.tags import format_tags, parse_tags
from tunewell.tasks.base import OutputSchema
from tunewell.tasks.detection import infer_task_type
from tunewell.tasks.multi_label import MultiLabelClassification
from tunewell.versioning.builder import WorkflowOptions

TASK_TYPE = MultiLabelClassification()
TAGS = ["Billing", "Cards", "Late post", "Praise"]


def list_tag_sets(tags=TAGS):
    return [list(subset) for size in (1, 0, 2, 3) for subset in combinations(tags, size)] * 2


def build_table(columns, rows):
    rows = [[f"This is the message with the number {index}", *cells] for index, cells in enumerate(rows)]
    return Table(["Message", *columns], rows, list(range(2, len(rows) + 2)))


def resolve_table(table):
    examples = read_table_examples(table, "examples.csv", TableReadOptions())[0].examples
    return WorkflowOptions(task_prompt="Tag it.", examples=examples, models=("m",), encoders=("e",)).resolve_options()


def list_train_tags(resolved):
    return [parse_tags(example.expected) for example in resolved.split.train]


@pytest.mark.parametrize(
    "format_cell",
    ["; ".join, ",".join, " | ".join, "\n".join, "、".join, " + ".join, "/".join, json.dumps, repr],
    ids=["semicolon", "comma", "bar", "line", "ideographic", "plus", "slash", "JSON", "repr"],
)
def test_tags_in_one_cell_are_detected_and_an_empty_cell_has_no_tags(format_cell):
    resolved = resolve_table(build_table(["Tags"], [[format_cell(tags)] for tags in list_tag_sets()]))
    assert resolved.task.task_type == TASK_TYPE
    assert list_train_tags(resolved) == list_tag_sets()
    assert "4 tags" in resolved.split.notes[0]


@pytest.mark.parametrize(
    ("tag", "format_cell"),
    [
        ("Fees, charges", "; ".join),
        ("Fees, charges", ", ".join),
        ("Fees (late, other)", ", ".join),
        ("Fees/charges", ", ".join),
        ("Fees; charges", json.dumps),
        ("Fees, Cards", lambda tags: ", ".join(f'"{tag}"' if "," in tag else tag for tag in tags)),
    ],
)
def test_separator_inside_a_tag_does_not_split_it(tag, format_cell):
    tag_sets = list_tag_sets(["Billing", "Cards", tag, "Praise"])
    assert list_train_tags(resolve_table(build_table(["Tags"], [[format_cell(tags)] for tags in tag_sets]))) == tag_sets


@pytest.mark.parametrize("cell_values", [("no", "yes"), ("", "x"), ("0", "1"), ("FALSE", "TRUE"), ("Nein", "Ja")])
def test_boolean_columns_are_selected_and_become_tags(cell_values):
    names = ["Complaint", "Delivery date", "Fees; other"]
    tag_sets = list_tag_sets(names)
    resolved = resolve_table(build_table(names, [[cell_values[name in tags] for name in names] for tags in tag_sets]))
    assert resolved.task.task_type == MultiLabelClassification(tag_columns=names, cell_values=cell_values)
    assert list_train_tags(resolved) == tag_sets


def test_row_with_a_non_boolean_cell_is_left_out_and_quoted():
    rows = [["yes" if name in tags else "no" for name in TAGS] for tags in list_tag_sets()]
    rows[7][1] = "maybe"
    resolved = resolve_table(build_table(TAGS, rows))
    assert len(resolved.split.train) == len(rows) - 1
    assert "column “Cards” is neither yes nor no: “This is the message with the number 7”" in resolved.split.notes[1]


def test_boolean_columns_do_not_replace_a_named_answer_column():
    rows = [["ab"[index % 2], "yn"[index % 3 > 0], "yn"[index % 5 > 0]] for index in range(30)]
    assert infer_columns(build_table(["Category", "Resolved", "Escalated"], rows)).answers == (1,)
    assert infer_columns(build_table(["Channel", "Label", "Checked"], rows)).answers == (2,)
    with pytest.raises(AmbiguousColumnsError) as error:
        infer_columns(build_table(["Channel", "Billing", "Cards"], rows))
    assert error.value.guess.answers == (2, 3)


def test_columns_of_small_counts_are_fields():
    records = [{"adults": "2" if index == 9 else "1", "children": str(index % 2)} for index in range(40)]
    assert infer_task_type([Example(input="A", expected=json.dumps(record)) for record in records]).name == "fields"


def test_trailing_run_of_empty_cells_is_unlabeled():
    table = build_table(["Tags"], [["; ".join(tags)] for tags in list_tag_sets()] + [[""]] * 10)
    assert len(read_table_examples(table, "examples.csv", TableReadOptions())[0].skipped) == 10


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("cards, BILLING", "Billing; Cards"),
        ("Cards;;cards; ", "Cards"),
        ("fees, charges", "Fees, charges"),
        ("Loans, mortgages", "Loans, mortgages"),
        ("N/A", "none"),
        ("[]", "none"),
    ],
)
def test_single_answer_is_normalized_with_the_known_labels(answer, expected):
    known_labels = ["Billing", "Cards", "Fees, charges"]
    assert TASK_TYPE.normalize_answers([answer], known_labels) == [expected]


@given(
    st.lists(
        st.text("ab;,\"[]{}'| ", min_size=1).map(str.strip).filter(bool), unique_by=lambda tag: tag.replace(" ", "")
    )
)
def test_canonical_form_round_trips(tags):
    assert sorted(parse_tags(format_tags(tags))) == sorted(tags)


@pytest.mark.parametrize(
    ("completion", "expected"),
    [
        ("late post, and billing.", "Billing; Late post"),
        ('["Cards", "Unknown"]', "Cards"),
        ("- Praise\n- Cards\nInput: Billing again", "Cards; Praise"),
        ("None of them.", "none"),
        ("I am not sure.", None),
    ],
)
def test_completion_is_parsed_to_known_tags(completion, expected):
    assert TASK_TYPE.parse_completion(completion, "", OutputSchema(labels=TAGS), has_reasoning=False) == expected


def test_row_score_is_f1_and_the_aggregate_is_micro_f1():
    metric = TASK_TYPE.create_answer_metric()
    predictions, targets = ["a; b", "none", "c", None], ["A", "none", "none", "a; b"]
    assert list(map(metric.score_prediction, predictions, targets, strict=True)) == [2 / 3, 1, 0, 0]
    assert metric.aggregate_predictions(predictions, targets) == 2 / 6
    assert metric.score_prediction(None, "none") == 0


def test_constant_that_gets_partial_credit_is_not_tested_as_a_majority():
    assert not ConstantBaseline.from_targets(["a"] * 9 + ["a; b"], TASK_TYPE).is_majority
    assert ConstantBaseline.from_targets(["none"] * 9 + ["a; b"], TASK_TYPE).is_majority
