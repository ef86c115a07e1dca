from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from tests.fake_model import MODEL, generate_tickets
from tunewell.application.table_preview import import_table
from tunewell.application.workflow_proposal import WorkflowData, propose_workflow, suggest_workflow_name
from tunewell.datasets.similar_labels import find_label_merges

TICKETS = generate_tickets(30)
MESSAGES = [ticket.input for ticket in TICKETS]
TEAMS = [ticket.expected for ticket in TICKETS]
SHUFFLED_IDS = [f"AB-{index * 37 % 101 + 7000}" for index in range(30)]
DATES = [f"2025-06-0{1 + index % 7}" for index in range(30)]


def import_columns(**columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return import_table("\n".join("\t".join(map(str, row)) for row in rows))


@pytest.mark.parametrize(
    "columns",
    [
        {"Id": range(1, 31), "Message": MESSAGES},
        {"Message": MESSAGES, "Case": range(1, 31)},
        {"Message": MESSAGES, "Ticket": SHUFFLED_IDS},
        {"Key": SHUFFLED_IDS, "Message": MESSAGES},
        {"Ticket": SHUFFLED_IDS, "Received": DATES, "Message": MESSAGES},
        {"Id": range(1, 31), "Message": MESSAGES, "Category": [""] * 30},
    ],
    ids=lambda columns: "-".join(columns),
)
def test_id_or_date_column_is_not_selected_as_the_answer(columns):
    table = import_columns(**columns)
    assert (table.input_names, table.answer_names, table.lacks_answer_column) == (("Message",), (), True)


def test_id_that_occurs_in_the_input_is_selected_as_the_answer():
    messages = [f"{message} It is {code}." for message, code in zip(MESSAGES, SHUFFLED_IDS, strict=True)]
    assert import_columns(Message=messages, Reference=SHUFFLED_IDS).answer_names == ("Reference",)


@pytest.mark.parametrize(
    ("columns", "expected_prompt"),
    [
        ({"Id": range(1, 31), "Message": MESSAGES, "Team": TEAMS}, "Which team fits this message?"),
        ({"input": MESSAGES, "expected": TEAMS}, "Which category fits this text?"),
        ({"Question": MESSAGES, "Total": [i * 37 % 101 for i in range(30)]}, "Work out the total for this question."),
    ],
)
def test_task_prompt_uses_descriptive_column_names(columns, expected_prompt):
    assert propose_workflow(WorkflowData(table=import_columns(**columns)), MODEL).task.prompt == expected_prompt


@pytest.mark.parametrize(
    ("source", "expected_name"),
    [(Path("support_tickets-may.csv"), "Support tickets may"), (Path("Book1.xlsx"), "Message to team")],
)
def test_name_comes_from_the_file_unless_that_is_generic(source, expected_name):
    table = replace(import_columns(Message=MESSAGES, Team=TEAMS), source=source)
    assert suggest_workflow_name(table) == expected_name


@pytest.mark.parametrize(
    ("label", "variant"),
    [("Billing", "Biling"), ("Delivery", "Delviery"), ("Refund", "Refunds"), ("Log in & out", "login_and_out")],
)
def test_rare_variant_is_merged_into_the_frequent_label(label, variant):
    assert find_label_merges(Counter({variant: 2, label: 20, "Other": 9})) == [(variant, label)]


@pytest.mark.parametrize(
    "labels",
    [("Class A", "Class B"), ("Tier 1", "Tier 2"), ("1.5", "15"), ("-1", "1"), ("Male", "Female"), ("A+", "A-")],
)
def test_distinct_labels_are_not_merged(labels):
    assert find_label_merges(Counter(dict(zip(labels, (20, 2), strict=True)))) == []
