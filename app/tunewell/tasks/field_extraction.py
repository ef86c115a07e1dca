"""The `fields` task type."""

import json
from collections.abc import Hashable, Mapping, Sequence
from typing import Literal, Self, override

from pydantic import Field

from tunewell.core.errors import InvalidInputError
from tunewell.core.formatting import format_list
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.metrics.fields import NOT_STATED, FieldAccuracyMetric, FieldValues
from tunewell.parsing.completions import find_json_object, strip_invented_rows
from tunewell.parsing.fields import parse_fields
from tunewell.parsing.numbers import parse_number
from tunewell.tasks.base import Detection, OutputSchema, OutputShape, TaskType
lazy from tunewell.parsing.field_values import parse_amount
lazy from tunewell.tasks.identifiers import has_code_spelling
lazy from tunewell.tasks.target_profile import TargetProfile, sample_examples
lazy from tunewell.tasks.typed_cells import convert_to_typed_cells, is_typed_form


class FieldExtraction(TaskType[FieldValues]):
    """The target is a record of named text values, which is stored as a JSON object."""

    name: Literal["fields"] = "fields"
    fields: tuple[str, ...] = Field(min_length=1)
    code_fields: tuple[str, ...] = Field(default=(), exclude_if=lambda names: not names)
    """The fields that hold identifiers, which are compared as text: 1.10 is not 1.1."""
    title = "Several fields"
    description = "A column for each field. An empty cell means “not stated”."
    answer_phrase = "a JSON object"
    detection_priority = 50
    output_shape = OutputShape.RECORD
    is_record = True

    @property
    @override
    def field_names(self) -> tuple[str, ...]:
        return self.fields

    @property
    @override
    def has_counted_labels(self) -> bool:
        return True

    @classmethod
    @override
    def detect_from_profile(cls, profile: TargetProfile) -> Detection | None:
        if not _get_first_field_names(profile.examples):
            return None
        task_type = cls.from_examples(profile.examples)
        return Detection(task_type) if profile.matches_nearly_all(task_type._has_own_fields) else None

    @classmethod
    @override
    def from_examples(cls, examples: Sequence[Example]) -> Self:
        """Take the fields from the first example. Raise `InvalidInputError` if its answer is not a record."""
        field_names = _get_first_field_names(examples)
        if not field_names:
            raise InvalidInputError(
                f"“{cls.title}” needs a column for each field. Pick two or more answer columns.", code="fields_required"
            )
        sample = sample_examples(examples)
        code_fields = tuple(name for name in field_names if _is_code_column(_extract_column(sample, name)))
        return cls(fields=field_names, code_fields=code_fields)

    @override
    def decode_target(self, text: str) -> FieldValues | None:
        """Decode a JSON object. A missing or null field is "", and a key that is not a field is ignored."""
        values = find_json_object(text)
        if values is None:
            return None
        return {name: "" if values.get(name) is None else str(values[name]) for name in self.fields}

    @override
    def encode_target(self, target: FieldValues) -> str:
        return json.dumps({name: target[name] for name in self.fields}, ensure_ascii=False)

    @override
    def validate_example(self, example: Example) -> str | None:
        if self._has_own_fields(example):
            return None
        return f"its answer does not have the fields {format_list(self.fields)}"

    def _has_own_fields(self, example: Example) -> bool:
        return set(find_json_object(example.expected) or ()) == set(self.fields)

    @override
    def list_answer_labels(self, answer: str) -> Sequence[str]:
        """Return the names of the fields that `answer` states."""
        return [name for name, value in (self.decode_target(answer) or {}).items() if value]

    @override
    def build_instructions(self, schema: OutputSchema) -> str:
        return f"Give these fields: {', '.join(self.fields)}. Leave a field empty if it is {NOT_STATED}."

    @override
    def build_json_schema(self) -> str:
        properties = {name: {"type": "string"} for name in self.fields}
        return json.dumps({"type": "object", "properties": properties, "required": self.fields})

    @override
    def parse_completion(
        self, completion: str, input_text: str, schema: OutputSchema, *, has_reasoning: bool
    ) -> str | None:
        completion = strip_invented_rows(completion, input_text)
        values = parse_fields(completion, self.fields, input_text, prefer_last=has_reasoning)
        return None if values is None else self.join_columns(values)

    @override
    def create_metric(self) -> FieldAccuracyMetric:
        return FieldAccuracyMetric(code_fields=self.code_fields)

    @override
    def normalize_field_value(self, field_name: str, value: str) -> Hashable:
        amount = None if field_name in self.code_fields else parse_amount(value)
        return super().normalize_field_value(field_name, value) if amount is None else amount

    @override
    def split_columns(self, answer: str) -> dict[str, str]:
        """Return one column for each field. All are "" if `answer` is not a record."""
        values = self.decode_target(answer)
        if values is None:
            return dict.fromkeys(self.fields, "")
        return {name: value or NOT_STATED for name, value in values.items()}

    @override
    def summarize_answer(self, answer: str) -> str:
        values = self.decode_target(answer)
        if values is None:
            return answer
        return "  ·  ".join(f"{name}: {value}" for name, value in values.items() if value) or NOT_STATED

    @override
    def convert_exported_column(self, column_name: str, cells: Sequence[str]) -> Sequence[str]:
        if column_name in self.code_fields:
            return cells
        typed_cells = convert_to_typed_cells(["" if cell == NOT_STATED else cell for cell in cells])
        return [typed_cell or cell for typed_cell, cell in zip(typed_cells, cells, strict=True)]

    @override
    def apply_column_edits(self, answer: str, cells: Mapping[str, str]) -> str:
        """Ignore a typed cell that was not edited, although it is not spelled as the value is."""
        values = self.split_columns(answer)
        edited_cells = {name: cell for name, cell in cells.items() if not is_typed_form(cell, values[name])}
        return super().apply_column_edits(answer, edited_cells)

    @override
    def join_columns(self, values: Sequence[str]) -> str:
        stripped_values = ["" if normalize_text(value) == NOT_STATED else value.strip() for value in values]
        return self.encode_target(dict(zip(self.fields, stripped_values, strict=True)))


def _get_first_field_names(examples: Sequence[Example]) -> tuple[str, ...]:
    """Return the keys of the first answer, or () if it is not a JSON object of strings."""
    if not examples:
        return ()
    try:
        record = json.loads(examples[0].expected)
    except ValueError:
        return ()
    if isinstance(record, dict) and all(isinstance(value, str) for value in record.values()):
        return tuple(record)
    return ()


def _extract_column(examples: Sequence[Example], field_name: str) -> list[Example]:
    """Return the examples in which `field_name` is not empty, each with that field as its answer."""
    cells = []
    for example in examples:
        record = find_json_object(example.expected) or {}
        if value := record.get(field_name):
            cells.append(Example(input=example.input, expected=str(value)))
    return cells


def _is_code_column(cells: Sequence[Example]) -> bool:
    numeric_answers = [cell.expected for cell in cells if parse_number(cell.expected) is not None]
    return bool(numeric_answers) and has_code_spelling(numeric_answers)
