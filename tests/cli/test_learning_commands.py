from pathlib import Path

import pytest

from tests.cli.conftest import CONSENT
from tests.fake_model import MODEL, classify_ticket, generate_tickets
from tests.learning.conftest import LEGAL_TOPIC
from tests.table_files import write_examples
from tunewell.datasets.example import Example
from tunewell.formats.tables.reader import read_table


@pytest.fixture
def tuned_cli(cli):
    cli.run_json(f"workflow create T --task Sort --examples past.csv --held-out held.csv --model {MODEL}")
    for command in (f"confirm T {CONSENT}", "tune T --minutes 1", f"approve T {CONSENT}"):
        cli.run_json(f"workflow {command}")
    return cli


def write_inputs(name, examples):
    Path(name).write_text(
        "".join(["id,input\n", *(f"{index},{example.input}\n" for index, example in enumerate(examples))])
    )


def test_an_unlabeled_start_reaches_a_recommendation(cli):
    write_inputs("rows.csv", generate_tickets(200))
    groups = cli.run_json("discover rows.csv --keywords")["groups"]
    assert sorted(group["rows"] for group in groups) == [list(range(start, 200, 3)) for start in range(3)]

    created = cli.run_json(f"workflow create T --task Sort --unlabelled rows.csv --model {MODEL}")
    assert (created["practice"], created["held_out"], created["kind"]) == (0, 0, "one-of")
    cli.run_json(f"workflow confirm T {CONSENT}")
    for _ in range(2):
        assert cli.run_json("workflow next T --count 45 --out next.csv")["rows"] == 45
        table = read_table(Path("next.csv"))
        assert table.columns == ["id", "input"]
        lines = [f"{row_id},{text},{classify_ticket(text)}\n" for row_id, text in table.rows]
        Path("labelled.csv").write_text("".join(["id,input,team\n", *lines]))
        result = cli.run_json(f"workflow learn T labelled.csv {CONSENT}")
        assert (result["added"], result["active_version"]) == (45, 0)
    result = cli.run_json("workflow tune T --minutes 1")
    assert (result["outcome"], result["held_out"]) == ("recommend", 30)
    assert cli.run_json("workflow curve T")["flat"]


def test_labels_are_learned_renamed_and_retired(tuned_cli):
    cli = tuned_cli
    write_examples(Path("legal.csv"), generate_tickets(5, topics=LEGAL_TOPIC))
    cli.run_text("workflow learn T legal.csv", 2)
    assert cli.run_json(f"workflow learn T legal.csv {CONSENT}").items() >= {"added": 5, "active_version": 2}.items()
    assert "Of the same 45 held-out examples, the new version gets 45 right, and version 1 gets 45." in cli.stderr
    assert "Every example has the same answer" not in cli.stderr

    labels = cli.run_json(f"workflow labels T --rename Billing=a=b {CONSENT}")
    assert labels[0] == {"label": "a=b", "count": 30, "precision": 1, "recall": 1, "description": ""}
    labels = cli.run_json(f"workflow labels T --rename a=b=legal {CONSENT}")
    assert (labels[0]["label"], labels[0]["count"]) == ("Legal", 35)
    labels = cli.run_json(f"workflow labels T --split Legal=Law {CONSENT}")
    assert {label["label"]: label["count"] for label in labels}["Law"] == 5
    cli.run_json("workflow labels T --describe Law=Contracts")
    labels = cli.run_json(f"workflow labels T --retire Delivery {CONSENT}")
    assert {label["label"]: label["description"] for label in labels} == {
        "Legal": "",
        "Technical": "",
        "Law": "Contracts",
    }
    assert cli.run_json(f"workflow learn T {CONSENT}")["removed"] == 45
    assert cli.run_json("workflow topics T") == []


def test_a_harmful_file_is_refused_with_its_culprits(tuned_cli):
    examples = [Example(input=example.input, expected="Billing") for example in generate_tickets(12, seed=5)]
    write_examples(Path("wrong.csv"), examples)
    assert tuned_cli.run_json(f"workflow learn T wrong.csv {CONSENT}", 1)["code"] == "data_update_harmful"
    assert f"“{examples[1].input}” is labelled “Billing”, and looks like “Delivery”." in tuned_cli.stderr

    tuned_cli.run_json(f"workflow learn T wrong.csv --accept-harmful {CONSENT}")
    suspects = tuned_cli.run_json("workflow suspects T")
    assert {suspect["input"] for suspect in suspects} == {
        example.input for index, example in enumerate(examples) if index % 3
    }


def test_a_file_with_other_columns_is_refused(tuned_cli):
    Path("other.csv").write_text("city,country\nParis,France\nLyon,France\nRome,Italy\nMilan,Italy\n")
    result = tuned_cli.run_json(f"workflow learn T other.csv {CONSENT}", 1)
    assert result["code"] == "input_columns_missing"
    assert tuned_cli.run_json("workflow show T")["active_version"] == 1


def test_counts_give_shares_with_intervals_and_the_change_since_the_previous_run(tuned_cli):
    tickets = generate_tickets(60, seed=5)
    for name, examples in (("first.csv", tickets), ("second.csv", tickets[::3])):
        write_inputs(name, examples)
        tuned_cli.run_json(f"workflow run T {name} --out answered-{name}")
    result = tuned_cli.run_json("workflow counts T")
    largest = result["labels"][0]
    assert (largest["label"], largest["count"], largest["previous_count"]) == (tickets[0].expected, 20, 20)
    assert largest["change"] == pytest.approx(2 / 3)
    assert 0.8 < largest["low"] <= largest["share"] == largest["high"] == 1
    assert [totals["title"] for totals in result["trend"]] == ["first.csv", "second.csv"]
    assert tuned_cli.run_json(f"workflow counts T --run {result['trend'][0]['run']}")["rows"] == 60
