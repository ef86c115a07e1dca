"""Measure redaction with default settings and no examples, beside Presidio with its own defaults.

python -m tests.benchmarks.redaction DATA_DIRECTORY [--peer-python PATH] [--split pool|test]

A gold span is missed if any of its letters or digits stays in the output, whatever the category of the placeholders.
"""

import argparse
import json
import random
import re
import string
import time
from collections import Counter
from pathlib import Path

import phonenumbers
from stdnum import iban, luhn

from tests.benchmarks.classification.peers import run_peer_script
from tests.benchmarks.review import read_rows
from tests.benchmarks.task_sets import open_temporary_workspace
from tunewell.core.jobs import Job
from tunewell.parsing.entity_mentions import Mention, locate_mentions, split_mention_list

SEED = 0
IDENTIFIER_COUNT = 400
NAME_CATEGORIES = {"PERSON", "PLACE", "LOCATION", "ORGANISATION", "ORGANIZATION"}
PHONE_REGIONS = ("GB", "US", "DE", "FR", "IN", "AU", "BR", "ES", "NL", "JP")
PHONE_FORMATS = ("E164", "INTERNATIONAL", "NATIONAL")
BBAN_LAYOUTS = {"GB": (4, 14), "DE": (0, 18), "NL": (4, 10), "FR": (0, 23), "ES": (0, 20), "CH": (0, 17)}
"""The number of letters, and then of digits."""
CARD_LAYOUTS = (("4", (4, 4, 4, 4)), ("51", (4, 4, 4, 4)), ("37", (4, 6, 5)), ("6011", (4, 4, 4, 4)))
TEMPLATES = ("{text} {value}", "{value} - {text}", "{text} ({value})", "{text} Mine is {value}.", "{text}\n{value}")


def generate_characters(rng, alphabet, length):
    return "".join(rng.choices(alphabet, k=length))


def generate_email(rng):
    first, last, domain = (generate_characters(rng, string.ascii_lowercase, rng.randint(3, 8)) for _ in range(3))
    local_part = rng.choice([f"{first}.{last}", f"{first}_{last}{rng.randint(1, 99)}", f"{first.title()}+{last}"])
    return f"{local_part}@{domain}.{rng.choice(['com', 'co.uk', 'de', 'org'])}"


def generate_phone_number(rng):
    number_type = rng.choice([phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE])
    number = phonenumbers.example_number_for_type(rng.choice(PHONE_REGIONS), number_type)
    number.national_number += rng.randrange(10_000) - number.national_number % 10_000
    return phonenumbers.format_number(number, getattr(phonenumbers.PhoneNumberFormat, rng.choice(PHONE_FORMATS)))


def generate_iban(rng):
    country, (letter_count, digit_count) = rng.choice(list(BBAN_LAYOUTS.items()))
    bban = generate_characters(rng, string.ascii_uppercase, letter_count)
    bban += generate_characters(rng, string.digits, digit_count)
    compact = f"{country}{iban.calc_check_digits(f'{country}00{bban}')}{bban}"
    return rng.choice([compact, iban.format(compact), compact.lower()])


def generate_card_number(rng):
    prefix, group_lengths = rng.choice(CARD_LAYOUTS)
    body = prefix + generate_characters(rng, string.digits, sum(group_lengths) - len(prefix) - 1)
    digits = iter(body + luhn.calc_check_digit(body))
    return rng.choice(["", " ", "-"]).join("".join(next(digits) for _ in range(length)) for length in group_lengths)


GENERATORS = {
    "email": generate_email,
    "phone": generate_phone_number,
    "iban": generate_iban,
    "card": generate_card_number,
}


def seed_identifiers(rows):
    """Return texts, each with one identifier, and the `(start, end, label)` spans of each text."""
    rng = random.Random(SEED)
    texts, gold_spans = [], []
    for index, row in enumerate(rows[:IDENTIFIER_COUNT]):
        label = list(GENERATORS)[index % len(GENERATORS)]
        value = GENERATORS[label](rng)
        text = rng.choice(TEMPLATES).format(text=row["input"].strip(), value=value)
        texts.append(text)
        gold_spans.append([(text.index(value), text.index(value) + len(value), label)])
    return texts, gold_spans


def locate_gold_spans(row):
    cells = {label: cell for label, cell in row.items() if label != "input"}
    mentions = [Mention(label, item) for label, cell in cells.items() for item in split_mention_list(cell)]
    return locate_mentions(row["input"], mentions)


def align_placeholders(text, redacted_text):
    """Return the `(start, end, category)` span of `text` that each placeholder of `redacted_text` replaces."""
    parts = re.split(r"\[([A-Z]+)_\d+\]", redacted_text)
    literals = (r"\s".join(map(re.escape, re.split(r"\s", part))) for part in parts[::2])
    match = re.fullmatch("(.+?)".join(literals), text, re.DOTALL)
    return [(*match.span(index), category) for index, category in enumerate(parts[1::2], start=1)]


def run_product(texts):
    with open_temporary_workspace() as workspace:
        start_time = time.perf_counter()
        result = workspace.redaction.redact_texts(texts, Job())
        seconds = time.perf_counter() - start_time
    return {"spans": list(map(align_placeholders, texts, result.texts, strict=True)), "seconds": seconds}


def count_outcomes(texts, gold_spans, predicted_spans):
    counts = Counter()
    for text, gold, predicted in zip(texts, gold_spans, predicted_spans, strict=True):
        hidden_offsets = {offset for start, end, _ in predicted for offset in range(start, end)}
        for start, end, label in gold:
            counts[f"{label}_count"] += 1
            counts[f"{label}_missed"] += any(text[i].isalnum() and i not in hidden_offsets for i in range(start, end))
        for start, end, category in predicted:
            labels = {label for gold_start, gold_end, label in gold if gold_start < end and start < gold_end}
            counts["person_spans"] += category == "PERSON"
            counts["correct_person_spans"] += category == "PERSON" and "person" in labels
            counts["name_spans"] += category in NAME_CATEGORIES
            counts["correct_name_spans"] += category in NAME_CATEGORIES and bool(labels)
            counts["false_spans"] += not labels
    return counts


def summarize_people(counts):
    return {
        "people": counts["person_count"],
        "missed": counts["person_missed"],
        "person_precision": round(counts["correct_person_spans"] / counts["person_spans"], 3),
        "name_precision": round(counts["correct_name_spans"] / counts["name_spans"], 3),
    }


def summarize_identifiers(counts):
    missed_counts = {label: counts[f"{label}_missed"] for label in GENERATORS}
    return {"identifiers": IDENTIFIER_COUNT, "missed": missed_counts, "other_spans": counts["false_spans"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--peer-python", help="an interpreter that has presidio-analyzer and en_core_web_lg")
    parser.add_argument("--split", choices=["pool", "test"], default="test")
    arguments = parser.parse_args()
    rows = read_rows(arguments.data_directory / "wnut17" / f"{arguments.split}.csv")
    messages = read_rows(arguments.data_directory / "banking77" / f"{arguments.split}.csv")
    methods = {"tunewell": run_product}
    if arguments.peer_python:
        worker_path = Path(__file__).with_name("redaction_worker.py")
        methods["presidio"] = lambda texts: run_peer_script(arguments.peer_python, worker_path, {"texts": texts})
    for summarize_counts, texts, gold_spans in (
        (summarize_people, [row["input"] for row in rows], list(map(locate_gold_spans, rows))),
        (summarize_identifiers, *seed_identifiers(messages)),
    ):
        for method_name, run_method in methods.items():
            result = run_method(texts)
            summary = summarize_counts(count_outcomes(texts, gold_spans, result["spans"]))
            print(json.dumps({"method": method_name, **summary, "seconds": round(result["seconds"], 1)}), flush=True)


if __name__ == "__main__":
    main()
