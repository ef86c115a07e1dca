import json
import random
from functools import partial

import pytest

from tunewell.core.errors import TunewellError
from tunewell.datasets.example import Example
from tunewell.tasks.detection import create_task_type, infer_task_type
from tunewell.tasks.text_match import ExactMatch
from tunewell.versioning.builder import WorkflowOptions

TAGS = ["refund", "late", "damaged", "gift", "account", "invoice", "praise", "stock"]
COMMA_LABELS = ["Tools, hand", "Tools, power", "Tools", "Seeds, bulbs, and soil", "Pots, indoor", "Pots, outdoor"]


def generate_examples(generate_row, row_count):
    """Call `generate_row(rng)` for each (input, answer) pair."""
    rng = random.Random(row_count)
    rows = [generate_row(rng) for _ in range(row_count)]
    return [Example(input=input_text, expected=str(answer)) for input_text, answer in rows]


def generate_word(rng):
    return "".join(rng.choices("bcdfglmnprst", k=6))


def generate_sentence(rng, word_count=9):
    return " ".join(generate_word(rng) for _ in range(word_count))


def generate_ticket_number(rng):
    ticket_number = rng.randrange(10**5, 10**6)
    return f"Ticket {ticket_number} is 3 days old", ticket_number


def generate_section(rng):
    return f"See page {rng.randrange(90)}", f"{rng.randint(1, 4)}.{rng.randint(1, 12)}"


def generate_fixed_width_sum(rng):
    operand = rng.randrange(1000, 4000)
    return f"{operand} plus {operand + 7}", 2 * operand + 7


def generate_small_sum(rng):
    left = rng.randint(1, 9)
    right = rng.randint(1, 9)
    return f"{left} plus {right}", left + right


def generate_price(rng):
    quantity = rng.randrange(900)
    return f"{quantity} at 1.35, and 2 for post", f"{quantity * 1.35 + 2:.2f}"


def generate_iso_date(rng):
    return "next week", f"{rng.randint(1990, 2030)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}"


def generate_inverted_name(rng):
    first_name = generate_word(rng)
    last_name = generate_word(rng)
    return f"{first_name} j {last_name}", f"{last_name}, {first_name}"


def generate_tags(rng, separator):
    return generate_sentence(rng), separator.join(sorted(rng.sample(TAGS, rng.randint(1, 3))))


def generate_summary(rng, word_count=9):
    return generate_sentence(rng, 60), generate_sentence(rng, word_count)


def generate_redaction(rng, placeholder):
    template = f"Please ring {{}} about {generate_sentence(rng, 3)}"
    return template.format(generate_word(rng)), template.format(placeholder)


def generate_entities(rng):
    names = [generate_word(rng).title() for _ in range(rng.randint(1, 3))]
    return " met with ".join(names), ", ".join(names)


def generate_entity_columns(rng):
    input_text, names = generate_entities(rng)
    return input_text, json.dumps({"people": names.replace(",", ";"), "towns": ""})


def create_options(examples):
    return WorkflowOptions(task_prompt="Answer it.", examples=examples, models=("model",), encoders=("encoder",))


INDEXED_TABLES = {
    "labels": ("one-of", lambda index: ("text", "abc"[index % 3])),
    "a long list": ("one-of", lambda index: ("text", f"topic_{random.Random(index).randrange(90)}")),
    "ratings": ("one-of", lambda index: ("text", str(index % 5))),
    "labels named in the text": ("one-of", lambda index: (f"about {'abcd'[index % 4]}", "abcd"[index % 4])),
    "options": ("choice", lambda index: ("Why?\nA. this\nB. that", "AB"[index % 2])),
    "amounts": ("number", lambda index: ("text", f"${index * 111:,}.50")),
    "dates": ("piece", lambda index: (f"on May {index}", "none" if index % 3 else f"May {index}")),
    "codes": ("exact", lambda index: ("text", f"{index:05}")),
    "codes, or mostly none": ("exact", lambda index: ("text", "none" if index % 3 else f"AB-{index}")),
    "columns": ("fields", lambda index: ("text", json.dumps({"name": str(index), "town": ""}))),
}
AMBIGUOUS_TABLES = {
    "ticket numbers": ("piece", generate_ticket_number),
    "section numbers": ("one-of", generate_section),
    "account codes": ("one-of", lambda rng: (f"Paid {rng.randrange(90)} for fuel", 4000 + 10 * rng.randrange(40))),
    "catalog ids": ("exact", lambda rng: (f"Lamp {rng.randrange(90)} W", rng.randrange(10**4, 10**5))),
    "phone numbers": ("exact", lambda rng: (generate_sentence(rng), rng.randrange(10**9, 10**12))),
    "seats": ("exact", lambda rng: ("Row 5", f"{rng.randrange(1, 900)}{rng.choice('ABCDEF')}")),
    "sums of one width": ("number", generate_fixed_width_sum),
    "small sums": ("number", generate_small_sum),
    "prices": ("number", generate_price),
    "labels with commas": ("one-of", lambda rng: (generate_sentence(rng), rng.choice(COMMA_LABELS))),
    "tags with semicolons": ("multi-label", partial(generate_tags, separator="; ")),
    "tags with commas": ("multi-label", partial(generate_tags, separator=", ")),
    "tags with bars": ("multi-label", partial(generate_tags, separator="|")),
    "ISO dates": ("exact", generate_iso_date),
    "inverted names": ("exact", generate_inverted_name),
    "entities": ("entities", generate_entities),
    "entity columns": ("entities", generate_entity_columns),
}
UNSUPPORTED_TABLES = {
    "summaries": ("free text", generate_summary),
    "titles": ("free text", partial(generate_summary, word_count=3)),
    "Chinese summaries": ("free text", lambda rng: ("文本", "".join(rng.choices("客户要求退款包裹延误", k=20)))),
    "placeholders": ("redacted", partial(generate_redaction, placeholder="[NAME]")),
    "blocks": ("redacted", partial(generate_redaction, placeholder="████")),
}


@pytest.mark.parametrize("row_count", [60, 500])
@pytest.mark.parametrize(("expected_name", "build_row"), INDEXED_TABLES.values(), ids=INDEXED_TABLES)
def test_task_type_is_inferred_from_the_examples(expected_name, build_row, row_count):
    examples = [Example(input=input_text, expected=answer) for input_text, answer in map(build_row, range(row_count))]
    assert infer_task_type(examples).name == expected_name


@pytest.mark.parametrize("row_count", [60, 300])
@pytest.mark.parametrize(("expected_name", "generate_row"), AMBIGUOUS_TABLES.values(), ids=AMBIGUOUS_TABLES)
def test_identifiers_quantities_and_labels_are_distinguished(expected_name, generate_row, row_count):
    assert infer_task_type(generate_examples(generate_row, row_count)).name == expected_name


@pytest.mark.parametrize("row_count", [50, 300])
@pytest.mark.parametrize(("observation", "generate_row"), UNSUPPORTED_TABLES.values(), ids=UNSUPPORTED_TABLES)
def test_unsupported_targets_raise_an_error_that_names_their_structure(observation, generate_row, row_count):
    with pytest.raises(TunewellError, match=f"{observation}.*--kind") as error:
        infer_task_type(generate_examples(generate_row, row_count))
    assert error.value.code == "task_type_not_detected"


def test_explicit_task_type_overrides_detection():
    options = create_options(generate_examples(generate_summary, 20))
    with pytest.raises(TunewellError) as error:
        options.resolve_options()
    assert error.value.code == "task_type_not_detected"
    resolved = options.copy_with(task_type=ExactMatch()).resolve_options()
    assert resolved.task.task_type == ExactMatch()
    assert resolved.split.notes == []


def test_detected_exact_match_comes_with_a_note():
    resolved = create_options(generate_examples(generate_inverted_name, 20)).resolve_options()
    assert "short values with one right spelling" in resolved.split.notes[0]


def test_code_field_is_compared_as_text_and_an_amount_as_a_number():
    def generate_row(rng):
        input_text, section = generate_section(rng)
        return input_text, json.dumps({"section": section, "fee": f"{rng.randrange(9000) / 100:.2f}"})

    task_type = create_task_type("fields", generate_examples(generate_row, 60))
    expected = task_type.join_columns(["1.10", "1.10"])
    assert task_type.score_answer(task_type.join_columns(["1.1", "1.10"]), expected) == 0.5
    assert task_type.score_answer(task_type.join_columns(["1.10", "1.1"]), expected) == 1


@pytest.mark.parametrize("answers", [[], ["Ann"], ["{}"], ['{"age": 7}']])
def test_fields_cannot_be_created_without_a_record_of_strings(answers):
    with pytest.raises(TunewellError) as error:
        create_task_type("fields", [Example(input="text", expected=answer) for answer in answers])
    assert error.value.code == "fields_required"
