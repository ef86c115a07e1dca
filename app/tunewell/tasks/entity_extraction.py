"""The `entities` task type."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, override

from pydantic import Field

from tunewell.core.formatting import format_list, truncate_text
from tunewell.core.text import normalize_text
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.example import Example
from tunewell.metrics.fields import NOT_STATED
from tunewell.metrics.mentions import Mentions
from tunewell.parsing.completions import find_json_object, strip_invented_rows
from tunewell.parsing.entity_mentions import (
    COMMA_SEPARATORS,
    DEFAULT_SEPARATORS,
    Mention,
    join_mention_list,
    locate_mentions,
    split_mention_list,
)
from tunewell.parsing.fields import parse_fields
from tunewell.tasks.base import Detection, OutputSchema, OutputShape, TaskType
lazy from tunewell.parsing.spans import find_span
lazy from tunewell.tasks.target_profile import MIN_MATCH_FRACTION, TargetProfile, sample_examples
lazy from tunewell.tasks.unsupported_targets import LIST_SEPARATORS, MAX_QUOTED_LENGTH, find_entity_list

OFFSETS_KEY = "@mentions"
"""The key of a stored answer that lists each occurrence with its `type`, `text`, `start` and `end`."""

_DEFAULT_LABEL = "names"
_EMPTY_CELLS = frozenset({ABSENT_ANSWER, NOT_STATED, "n/a", "-", "–"})
_TYPED_ITEM = re.compile(r"(?P<prefix>\w+) ?[:=] ?(?P<tail>\D.*)|(?P<head>.+?) ?\((?P<suffix>\w+)\)")
_SEPARATORS_WITH_COMMAS = re.compile(f"[{DEFAULT_SEPARATORS}{COMMA_SEPARATORS}]")


class EntityExtraction(TaskType[Mentions]):
    """The target is every mention of each label. It is stored as a JSON object with a list cell for each label.

    The examples of a sheet with one answer column are stored as that cell. Its items may name their labels, as
    "person: Ada" or "Ada (person)".
    """

    name: Literal["entities"] = "entities"
    labels: tuple[str, ...] = Field(min_length=1)
    splits_on_commas: bool = False
    title = "Every name in the text"
    description = "A column for each kind of name, such as people or places. A cell lists them all: “Ada; Bo”."
    answer_phrase = "a JSON object"
    starts_fully_reviewed = True
    metric_name = "mention-f1"
    detection_priority = 55
    empty_field_text = ""
    output_shape = OutputShape.MENTIONS
    uses_recognizers = True

    @property
    @override
    def field_names(self) -> tuple[str, ...]:
        return self.labels

    @property
    @override
    def has_counted_labels(self) -> bool:
        return True

    @property
    def _separators(self) -> str:
        return DEFAULT_SEPARATORS + COMMA_SEPARATORS * self.splits_on_commas

    @classmethod
    @override
    def detect_from_profile(cls, profile: TargetProfile) -> Detection | None:
        cells = _list_cells(profile.sample)
        is_record = bool(profile.sample) and _parse_record(profile.sample[0].expected) is not None
        # In a record, a comma is more often part of a value, such as an address. Repeating answers are tags.
        if not cells or (not is_record and (profile.is_numeric or profile.has_repeating_answers)):
            return None
        if not find_entity_list(cells, LIST_SEPARATORS if is_record else _SEPARATORS_WITH_COMMAS):
            return None
        task_type = cls.from_examples(profile.examples)
        is_extractive = profile.matches_nearly_all(lambda example: task_type.validate_example(example) is None)
        return Detection(task_type) if is_extractive else None

    @classmethod
    @override
    def from_examples(cls, examples: Sequence[Example]) -> Self:
        sample = sample_examples(examples)
        cells = _list_cells(sample)
        splits_on_commas = (
            not any(LIST_SEPARATORS.search(cell.expected) for cell in cells)
            and bool(cells)
            and find_entity_list(cells, _SEPARATORS_WITH_COMMAS) is not None
        )
        untyped = cls(labels=(_DEFAULT_LABEL,), splits_on_commas=splits_on_commas)
        record = _parse_record(examples[0].expected) if examples else None
        labels = [name for name in record or () if name != OFFSETS_KEY] or untyped._infer_item_labels(examples)
        return untyped.copy_with(labels=tuple(labels)) if labels else untyped

    def _infer_item_labels(self, examples: Sequence[Example]) -> list[str]:
        """Return the labels that the items of single cells name, or [] unless nearly all items name one."""
        items = [item for example in examples for item in self._split_cell(example.expected)]
        matches = [match for item in items if (match := _TYPED_ITEM.fullmatch(item))]
        if len(matches) < MIN_MATCH_FRACTION * len(items):
            return []
        return list(Counter((match["prefix"] or match["suffix"]).lower() for match in matches))

    @override
    def decode_target(self, text: str) -> Mentions | None:
        record = _parse_record(text)
        if record is None:
            return self._decode_cell(text)
        if record.keys().isdisjoint(self.labels):
            return None
        mentions = [Mention(label, item) for label in self.labels for item in self._split_cell(record.get(label))]
        # The cells are authoritative, because the user may have edited them without the offsets.
        listed_keys = {mention.key for mention in mentions}
        located = [mention for mention in _decode_offsets(record.get(OFFSETS_KEY)) if mention.key in listed_keys]
        located_keys = {mention.key for mention in located}
        return (*located, *(mention for mention in mentions if mention.key not in located_keys))

    def _decode_cell(self, cell: str) -> Mentions | None:
        mentions = []
        for item in self._split_cell(cell):
            match = _TYPED_ITEM.fullmatch(item)
            if match and (label := (match["prefix"] or match["suffix"]).lower()) in self.labels:
                mentions.append(Mention(label, match["tail"] or match["head"]))
            elif len(self.labels) == 1:
                mentions.append(Mention(self.labels[0], item))
            else:
                return None
        return tuple(sorted(mentions, key=lambda mention: self.labels.index(mention.label))) if cell else None

    def _split_cell(self, cell: object) -> list[str]:
        if isinstance(cell, list):
            return [str(item).strip() for item in cell if str(item).strip()]
        if cell is None or normalize_text(str(cell)) in _EMPTY_CELLS:
            return []
        return split_mention_list(str(cell), self._separators)

    @override
    def encode_target(self, target: Mentions) -> str:
        record: dict[str, object] = dict(self._format_cells(target))
        if occurrences := [
            {"type": label, "text": text, "start": start, "end": start + len(text)}
            for label, text, start in target
            if start is not None
        ]:
            record[OFFSETS_KEY] = occurrences
        return json.dumps(record, ensure_ascii=False)

    def encode_spans(self, input_text: str, spans: Iterable[tuple[int, int, str]]) -> str:
        """Return the stored answer for the `(start, end, label)` spans of `input_text`."""
        return self.encode_target(
            tuple(Mention(label, input_text[start:end], start) for start, end, label in sorted(spans))
        )

    def _format_cells(self, mentions: Mentions) -> dict[str, str]:
        texts_by_key: dict[tuple[str, str], str] = {}
        for mention in mentions:
            texts_by_key.setdefault(mention.key, mention.text)
        cells = {}
        for label in self.labels:
            cell = join_mention_list([text for key, text in texts_by_key.items() if key[0] == label], self._separators)
            cells[label] = f'"{cell}"' if normalize_text(cell) in _EMPTY_CELLS else cell
        return cells

    @override
    def validate_example(self, example: Example) -> str | None:
        mentions = self.decode_target(example.expected)
        if mentions is None:
            return f"its answer does not have the columns {format_list(self.labels)}"
        for mention in mentions:
            if mention.text not in example.input and find_span(example.input, mention.text) is None:
                return f"“{truncate_text(mention.text, MAX_QUOTED_LENGTH)}” is not in its text"
        return None

    @override
    def list_answer_labels(self, answer: str) -> Sequence[str]:
        return [label for label, cell in self.split_columns(answer).items() if cell]

    @override
    def build_instructions(self, schema: OutputSchema) -> str:
        return (
            f"List the names of each of these types: {', '.join(self.labels)}. Copy each name exactly, and separate "
            "names with semicolons. Leave a type empty if the text has none."
        )

    @override
    def build_json_schema(self) -> str:
        properties = {label: {"type": "string"} for label in self.labels}
        return json.dumps({"type": "object", "properties": properties, "required": self.labels})

    @override
    def parse_completion(
        self, completion: str, input_text: str, schema: OutputSchema, *, has_reasoning: bool
    ) -> str | None:
        """Return the listed mentions with their offsets. One that is not in `input_text` is dropped."""
        completion = strip_invented_rows(completion, input_text)
        cells = parse_fields(completion, self.labels, input_text, prefer_last=has_reasoning)
        if cells is None:
            return None
        return self.encode_spans(input_text, locate_mentions(input_text, self._parse_cells(cells)))

    @override
    def summarize_answer(self, answer: str) -> str:
        cells = [f"{label}: {cell}" for label, cell in self.split_columns(answer).items() if cell]
        return "  ·  ".join(cells) or (answer and ABSENT_ANSWER)

    @override
    def split_columns(self, answer: str) -> dict[str, str]:
        return self._format_cells(self.decode_target(answer) or ())

    @override
    def join_columns(self, values: Sequence[str]) -> str:
        return self.encode_target(self._parse_cells(values))

    def _parse_cells(self, cells: Sequence[str]) -> Mentions:
        pairs = zip(self.labels, cells, strict=True)
        return tuple(Mention(label, item) for label, cell in pairs for item in self._split_cell(cell))


def _parse_record(text: str) -> dict[str, Any] | None:
    return find_json_object(text) if text.startswith("{") else None


def _list_cells(examples: Sequence[Example]) -> list[Example]:
    """Return an example for each answer cell of `examples` that is not empty."""
    cells = []
    for example in examples:
        record = _parse_record(example.expected)
        for value in [example.expected] if record is None else record.values():
            if isinstance(value, str) and value and normalize_text(value) not in _EMPTY_CELLS:
                cells.append(Example(input=example.input, expected=value))
    return cells


def _decode_offsets(occurrences: Any) -> list[Mention]:
    """Return the mentions in the value of `OFFSETS_KEY`, or [] if it is absent or malformed."""
    try:
        return [Mention(str(item["type"]), str(item["text"]), int(item["start"])) for item in occurrences]
    except KeyError, TypeError, ValueError:
        return []
