"""Building the completion request for a row."""

from collections.abc import Sequence

from tunewell.features.hidden_states import INPUT_PLACEHOLDER
from tunewell.llm.protocol import ChoiceRequest, CompletionRequest, GenerateRequest, Message
from tunewell.parsing.multiple_choice import parse_question
from tunewell.tasks.base import OutputSchema, TaskType
from tunewell.workflows.row_state import RowState

_REASONING_TOKENS = 400
_BRIEF_REASONING_TOKENS = 250
_REASONING_PREFILL = "Let's think step by step."
"""With this prefill, a model reasons even where the task prompt asks for the answer alone."""
_ANSWER_PREFIX = "Answer:"


class PromptBuilder:
    """Puts the text that all rows share first, so that the engine computes that prefix once."""

    def __init__(
        self, task_prompt: str, task_type: TaskType, schema: OutputSchema, instruction: str, hints: Sequence[str]
    ) -> None:
        self._task_type = task_type
        self._schema = schema
        self._template = task_prompt if INPUT_PLACEHOLDER in task_prompt else ""
        self._preamble = _join_paragraphs("" if self._template else task_prompt, instruction, "\n".join(hints))

    def get_options(self, row: RowState) -> tuple[str, ...]:
        """Return the answers that `row` may get, or () if they cannot be enumerated."""
        return row.prompt.shortlist or self._task_type.get_options(row.input, self._schema)

    def build_request(
        self,
        row: RowState,
        seed: int | None = None,
        follow_up: Sequence[Message] = (),
        max_tokens_multiplier: int = 1,
    ) -> CompletionRequest:
        """Build the request that `row.prompt` describes. The `follow_up` messages continue the conversation."""
        settings = row.prompt
        if settings.uses_option_scoring:
            return self.build_scoring_request(row, include_question=True)
        messages = (*self.build_messages(row), *follow_up)
        if settings.reasoning_prompt is not None:
            reasoning_tokens = _BRIEF_REASONING_TOKENS if settings.has_brief_reasoning else _REASONING_TOKENS
            return GenerateRequest(
                prompt=messages,
                max_tokens=max_tokens_multiplier * (reasoning_tokens + self._schema.max_characters),
                seed=seed,
                prefill="" if settings.has_brief_reasoning else _REASONING_PREFILL,
            )
        options = self.get_options(row) if settings.is_constrained else ()
        if options:
            return ChoiceRequest(prompt=messages, options=options, seed=seed)
        return GenerateRequest(
            prompt=messages,
            max_tokens=max_tokens_multiplier * self._task_type.get_max_tokens(self._schema),
            seed=seed,
            json_schema=self._task_type.build_json_schema() if settings.is_constrained else None,
        )

    def build_scoring_request(self, row: RowState, *, include_question: bool) -> ChoiceRequest:
        """Build a request that scores the text of each option. Without the question, it measures their priors."""
        stem, options = parse_question(row.input)
        if include_question:
            question = self._format_question(stem if self._template else f"Input: {stem}", row, row.prompt.notes)
        else:
            question = self._format_question("", row)
        message = Message(role="user", text=_join_paragraphs(self._preamble, question))
        return ChoiceRequest(prompt=(message,), options=tuple(options.values()), scoring_prefix=_ANSWER_PREFIX)

    def build_messages(self, row: RowState) -> list[Message]:
        """Build the conversation up to the model's first response."""
        settings = row.prompt
        instructions = self._build_instructions(row)
        if not settings.few_shot_examples:
            question = self._format_question(self._format_zero_shot_input(row), row, settings.notes)
            return [Message(role="user", text=_join_paragraphs(instructions, question))]
        messages = [Message(role="system", text=instructions)] if instructions else []
        for example in settings.few_shot_examples:
            messages.append(Message(role="user", text=self._format_question(example.input, row)))
            messages.append(Message(role="assistant", text=example.expected))
        messages.append(Message(role="user", text=self._format_question(row.input, row, settings.notes)))
        return messages

    def _build_instructions(self, row: RowState) -> str:
        settings = row.prompt
        is_answer_only = settings.is_constrained and settings.reasoning_prompt is None
        if is_answer_only and settings.shortlist:
            # Decoding enforces the shortlist. Listing it would give each row a different prefix.
            return self._preamble
        schema = self._schema.copy_with(labels=settings.shortlist) if settings.shortlist else self._schema
        paragraphs = [self._preamble, self._task_type.build_instructions(schema)]
        if is_answer_only and not self.get_options(row):
            paragraphs.append(f"Reply with {self._task_type.answer_phrase} only.")
        return _join_paragraphs(*paragraphs)

    def _format_zero_shot_input(self, row: RowState) -> str:
        """Label the input. Without a label or examples, a small model responds as if it were the addressee."""
        if self._template:
            return row.input
        if row.prompt.reasoning_prompt:
            return f"Input: {row.input}"
        return f"Input: {row.input}\n{_ANSWER_PREFIX}"

    def _format_question(self, text: str, row: RowState, notes: Sequence[str] = ()) -> str:
        notes_section = "Notes:\n" + "\n".join(notes) if notes else ""
        question = self._template.replace(INPUT_PLACEHOLDER, text) if self._template else text
        return _join_paragraphs(notes_section, question, row.prompt.reasoning_prompt or "")


def _join_paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
