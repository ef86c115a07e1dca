"""The `choice` task type."""

from typing import Literal, override

from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.parsing.completions import extract_final_answer, strip_invented_rows, trim_answer
from tunewell.parsing.multiple_choice import parse_question
from tunewell.tasks.base import Detection, OutputSchema, OutputShape, TaskType
lazy from tunewell.parsing.labels import parse_label
lazy from tunewell.tasks.target_profile import TargetProfile


class MultipleChoice(TaskType[str]):
    """The target is the marker (a letter or a number) of one of the options that the input lists."""

    name: Literal["choice"] = "choice"
    title = "A choice among options in the input"
    description = "The input lists options (A, B, C…), and the answer is the letter or number of one."
    answer_phrase = "the letter or number of the option"
    default_validator_names = ("listed",)
    detection_priority = 40
    output_shape = OutputShape.OPTION
    has_options_in_input = True
    benefits_from_reasoning = True

    @classmethod
    @override
    def detect_from_profile(cls, profile: TargetProfile) -> Detection | None:
        return Detection(cls()) if profile.matches_nearly_all(_names_listed_option) else None

    @override
    def validate_example(self, example: Example) -> str | None:
        return None if _names_listed_option(example) else "its answer is not one of the options in its input"

    @override
    def build_instructions(self, schema: OutputSchema) -> str:
        return "Answer with the letter or number of one of the options."

    @override
    def get_options(self, input_text: str, schema: OutputSchema) -> tuple[str, ...]:
        return tuple(parse_question(input_text).options)

    @override
    def parse_completion(
        self, completion: str, input_text: str, schema: OutputSchema, *, has_reasoning: bool
    ) -> str | None:
        """Return the marker of the option that `completion` names by its marker or by its text."""
        completion = strip_invented_rows(completion, input_text)
        options = parse_question(input_text).options
        # Markers come last, so they take precedence over an option whose text is another option's marker.
        markers_by_name = {option_text: marker for marker, option_text in options.items()}
        markers_by_name |= {marker: marker for marker in options}
        markers_by_key = {normalize_text(trim_answer(name)): marker for name, marker in markers_by_name.items()}
        final_answer = trim_answer(extract_final_answer(completion) or completion)
        if marker := markers_by_key.get(normalize_text(final_answer)):
            return marker
        return parse_label(completion, tuple(options), prefer_last=has_reasoning)

    @override
    def mentions_target(self, completion: str, expected: str) -> bool:
        """Return False: reasoning mentions every option."""
        return False


def _names_listed_option(example: Example) -> bool:
    return example.expected.upper() in parse_question(example.input).options
