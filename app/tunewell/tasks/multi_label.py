"""The `multi-label` task type."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import Literal, Self, override

from pydantic import Field

from tunewell.core.booleans import parse_boolean
from tunewell.core.formatting import format_count, truncate_text
from tunewell.core.text import normalize_text
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.example import Example
from tunewell.datasets.label_spelling import normalize_label
from tunewell.parsing.completions import extract_final_answer, strip_invented_rows
from tunewell.tasks.base import Detection, OutputSchema, OutputShape, TaskType
lazy from tunewell.parsing.labels import find_labels
lazy from tunewell.parsing.tags import format_tags, is_tag_column, parse_json_record, parse_tag_column, parse_tags
lazy from tunewell.tasks.target_profile import MIN_MATCH_FRACTION, TargetProfile, sample_examples
lazy from tunewell.tasks.unsupported_targets import MAX_QUOTED_LENGTH

type Tags = tuple[str, ...]

_NO_TAG_REPLY = re.compile(r"\W*(none|no (tags?|labels?)|n/a)\b|\s*\[\s*\]", re.IGNORECASE)
_DEFAULT_CELL_VALUES = ("no", "yes")
_EXTRA_TOKEN_COUNT = 16


class MultiLabelClassification(TaskType[Tags]):
    """The target is a set of the train set's labels. It is stored as `format_tags` gives it, or as `ABSENT_ANSWER`."""

    name: Literal["multi-label"] = "multi-label"
    tag_columns: tuple[str, ...] = Field(default=(), exclude_if=lambda names: not names)
    """The boolean columns in which the examples gave their tags. Exports repeat them."""
    cell_values: tuple[str, str] = Field(
        default=_DEFAULT_CELL_VALUES, exclude_if=lambda values: values == _DEFAULT_CELL_VALUES
    )
    """The spellings of false and true in `tag_columns`."""

    title = "Tags"
    description = "Any number of labels from a list, in one cell or in yes/no columns."
    answer_phrase = "the tags"
    metric_name = "label-set-f1"
    detection_priority = 60
    output_shape = OutputShape.LABEL_SET
    is_multi_label = True
    allows_empty_answer = True

    @property
    @override
    def exported_column_names(self) -> tuple[str, ...]:
        return self.tag_columns

    @classmethod
    @override
    def detect_from_profile(cls, profile: TargetProfile) -> Detection | None:
        if not _has_tag_targets(profile):
            return None
        task_type = cls.from_examples(profile.examples)
        return Detection(task_type, task_type._describe_detection(profile.examples))

    @classmethod
    @override
    def from_examples(cls, examples: Sequence[Example]) -> Self:
        records = [record for example in sample_examples(examples) if (record := parse_json_record(example.expected))]
        if not records:
            return cls()
        cell_counts = Counter(cell for record in records for cell in record.values())
        spellings = {parse_boolean(cell): cell for cell, _ in reversed(cell_counts.most_common())}
        cell_values = (spellings.get(False, _DEFAULT_CELL_VALUES[0]), spellings.get(True, _DEFAULT_CELL_VALUES[1]))
        return cls(tag_columns=tuple(records[0]), cell_values=cell_values)

    def _describe_detection(self, examples: Sequence[Example]) -> str:
        answers = self.normalize_answers([example.expected for example in examples])
        tag_count = len({tag for answer in set(answers) for tag in parse_tags(answer)})
        quotation = truncate_text(max(answers, key=lambda answer: min(answer.count("; "), 1)), MAX_QUOTED_LENGTH)
        return (
            f"The answers were taken to be tags, such as “{quotation}”. A row can have any of the "
            f"{format_count(tag_count, 'tag')}, or none."
        )

    @override
    def decode_target(self, text: str) -> Tags | None:
        return None if _find_non_boolean_cell(text) else tuple(sorted(parse_tags(text), key=normalize_text))

    @override
    def encode_target(self, target: Collection[str]) -> str:
        return format_tags(target) or ABSENT_ANSWER

    @override
    def normalize_answers(self, answers: Sequence[str], known_labels: Collection[str] = ()) -> list[str]:
        """Infer the separators, and spell each tag as `known_labels` does, or else as most of `answers` do."""
        tag_lists = parse_tag_column(answers, known_labels)
        tag_counts = Counter(tag for tags in tag_lists for tag in tags)
        ranked_tags = [*known_labels, *(tag for tag, _ in tag_counts.most_common())]
        spellings = {normalize_label(tag): tag for tag in reversed(ranked_tags)}
        return [
            answer
            if _find_non_boolean_cell(answer)
            else self.encode_target({spellings[normalize_label(tag)] for tag in tags})
            for answer, tags in zip(answers, tag_lists, strict=True)
        ]

    @override
    def validate_example(self, example: Example) -> str | None:
        if column_name := _find_non_boolean_cell(example.expected):
            return f"its column “{column_name}” is neither yes nor no"
        return None

    @override
    def get_labels(self, examples: Sequence[Example]) -> set[str]:
        """Return each tag in the spelling of its first example."""
        spellings: dict[str, str] = {}
        for answer in dict.fromkeys(example.expected for example in examples):
            for tag in parse_tags(answer):
                spellings.setdefault(normalize_text(tag), tag)
        return set(spellings.values())

    @override
    def list_answer_labels(self, answer: str) -> Sequence[str]:
        return parse_tags(answer) or [ABSENT_ANSWER]

    @override
    def find_absent_answer(self, examples: Sequence[Example]) -> str:
        return ABSENT_ANSWER

    @override
    def get_stratification_key(self, expected: str, normalized_labels: Collection[str]) -> str:
        """Stratify by the number of tags. Most combinations occur once, and a stratum of one is never held out."""
        return str(len(parse_tags(expected)))

    @override
    def build_instructions(self, schema: OutputSchema) -> str:
        heading = f"Answer with all of these tags that apply, separated by semicolons, or with {ABSENT_ANSWER}:"
        return "\n".join([heading, *schema.labels])

    @override
    def get_max_tokens(self, schema: OutputSchema) -> int:
        """Allow one token for each character of the longest answer, if that is less than the default."""
        return min(super().get_max_tokens(schema), _EXTRA_TOKEN_COUNT + schema.max_characters)

    @override
    def parse_completion(
        self, completion: str, input_text: str, schema: OutputSchema, *, has_reasoning: bool
    ) -> str | None:
        text = strip_invented_rows(completion, input_text).strip()
        text = extract_final_answer(text) or (text.rpartition("\n")[2] if has_reasoning else text)
        if _NO_TAG_REPLY.match(text):
            return ABSENT_ANSWER
        tags = {label for item in parse_tags(text) for label in find_labels(item, schema.labels)}
        return self.encode_target(tags) if tags else None

    @override
    def mentions_target(self, completion: str, expected: str) -> bool:
        return all(find_labels(completion, (tag,)) for tag in self.list_answer_labels(expected))

    @override
    def split_exported_columns(self, answer: str) -> dict[str, str]:
        """Return the cell of each of `tag_columns`. All are "" for a row with no answer."""
        keys = set(map(normalize_text, parse_tags(answer)))
        return {name: self.cell_values[normalize_text(name) in keys] if answer else "" for name in self.tag_columns}

    @override
    def apply_column_edits(self, answer: str, cells: Mapping[str, str]) -> str:
        """Keep the tags of `answer` that have no column in `cells`. A cell that is not a boolean changes nothing."""
        tags = {normalize_text(tag): tag for tag in parse_tags(answer)}
        for name, cell in cells.items():
            value = parse_boolean(cell)
            if value:
                tags.setdefault(normalize_text(name), name)
            elif value is not None:
                tags.pop(normalize_text(name), None)
        return self.encode_target(tags.values())

    @override
    def join_columns(self, values: Sequence[str]) -> str:
        return super().join_columns(values) or ABSENT_ANSWER


def _find_non_boolean_cell(answer: str) -> str | None:
    """If `answer` is a record, return the name of its first value that is not a boolean."""
    record = parse_json_record(answer) or {}
    return next((name for name, cell in record.items() if parse_boolean(cell) is None), None)


def _has_tag_targets(profile: TargetProfile) -> bool:
    answers = [example.expected for example in profile.sample]
    if records := [record for answer in answers if (record := parse_json_record(answer))]:
        return len(records) == len(answers) and _are_boolean_records(records)
    if profile.is_numeric or not is_tag_column(answers):
        return False
    return profile.has_repeating_answers or not _are_tags_copied(profile.sample)


def _are_boolean_records(records: Sequence[Mapping[str, str]]) -> bool:
    """Return whether, in every column of `records`, nearly all the non-empty cells are booleans."""
    columns: defaultdict[str, list[bool | None]] = defaultdict(list)
    for record in records:
        for name, cell in record.items():
            value = parse_boolean(cell)
            if value is None and cell.isdigit():  # A column of 0, 1 and a rare 2 holds counts.
                return False
            if cell:
                columns[name].append(value)
    has_true_cell = any(True in values for values in columns.values())
    return has_true_cell and all(
        1 - values.count(None) / len(values) >= MIN_MATCH_FRACTION for values in columns.values()
    )


def _are_tags_copied(examples: Sequence[Example]) -> bool:
    """Return whether nearly all the listed items occur in their inputs, as entities do."""
    tag_lists = parse_tag_column([example.expected for example in examples])
    return (
        fmean(
            normalize_text(tag) in normalize_text(example.input)
            for example, tags in zip(examples, tag_lists, strict=True)
            for tag in tags
        )
        >= MIN_MATCH_FRACTION
    )
