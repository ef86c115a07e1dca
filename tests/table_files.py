"""Input files for the tests of the surfaces."""

import csv


def write_examples(path, examples):
    """Write `examples` as a CSV file with the columns `text` and `team`, and return `path`."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text", "team"], *([example.input, example.expected] for example in examples)])
    return path
