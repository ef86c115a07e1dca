"""Any text gives a well-formed table or a `TunewellError`."""

import json
import random

import pytest

from tunewell.core.errors import TunewellError
from tunewell.formats.tables.reader import parse_pasted, read_table

CASE_COUNT = 1500
MAX_DEPTH = 3
KEYS = ["text", "Text", "label", "columns", "data", "0", "1", "", " ", "a.b", "a", "b"]
SCALARS = [None, True, 0, 4.5, "", " ", "text", "label", "Message", "Category", "Lid is cracked.", "é", "\ud800"]
VALUE_SEPARATORS = ["", " ", ",", "\n", "\n", "\n\n", "\r", "\r\n", " // comment\n"]
FRAGMENTS = [*"[]{}\",:;|\t\n\r\\#'= ", "//", "```", "\ufeff", "NaN", "sep=", "text", "label", "1", "\n\n", '""']


def generate_value(rng, depth=0):
    value_type = rng.choice([str, str, list, dict]) if depth else rng.choice([list, dict])
    if value_type is str or depth == MAX_DEPTH:
        return rng.choice(SCALARS)
    members = [generate_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return members if value_type is list else {rng.choice(KEYS): member for member in members}


def generate_json(rng):
    return "".join(json.dumps(generate_value(rng)) + rng.choice(VALUE_SEPARATORS) for _ in range(rng.randint(1, 3)))


def generate_json_arrays(rng):
    rows = [rng.choices(SCALARS, k=rng.randrange(4)) for _ in range(rng.randint(1, 6))]
    return "".join(json.dumps(row) + rng.choice(VALUE_SEPARATORS) for row in rows)


def generate_corrupt_json(rng):
    text = generate_json(rng)
    offset = rng.randrange(len(text))
    return text[:offset] + rng.choice(FRAGMENTS) + text[offset + rng.choice([0, 1, len(text)]) :]


def generate_fragments(rng):
    return "".join(rng.choices(FRAGMENTS, k=rng.randrange(16)))


def generate_declared_separator(rng):
    return f"sep={rng.choice(FRAGMENTS)}\n{generate_fragments(rng)}"


GENERATORS = [
    generate_json,
    generate_json_arrays,
    generate_corrupt_json,
    generate_fragments,
    generate_declared_separator,
]


@pytest.mark.parametrize("file_name", ["a.json", "a.csv", None], ids=["json", "csv", "pasted"])
def test_any_text_gives_a_table_or_a_tunewell_error(save_file, file_name):
    rng = random.Random(0)
    table_count = 0
    for _ in range(CASE_COUNT):
        text = rng.choice(GENERATORS)(rng)
        header = rng.choice([None, None, True, False])
        try:
            if file_name is None:
                table = parse_pasted(text, header=header)
            else:
                table = read_table(save_file(text, file_name), header=header)
        except TunewellError:
            continue
        except Exception as error:
            error.add_note(f"text={text!r}, header={header}")
            raise
        table_count += 1
        assert len(table.rows) == len(table.row_numbers), text
        assert table.row_numbers == sorted(set(table.row_numbers)), text
        assert {len(row) for row in table.rows} == {len(table.columns)}, text
    assert table_count > CASE_COUNT // 10
