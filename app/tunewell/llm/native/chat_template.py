"""Converting chat messages to tokens with the model's own chat template."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NoReturn

import llama_cpp
from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tunewell.core.errors import ModelError
from tunewell.llm.native.llama_model import LlamaModel
from tunewell.llm.protocol import Message
from tunewell.parsing.reasoning import get_answer_prefix

_SEPARATOR = "\ufdd0"
"""A Unicode noncharacter. A prompt is split at it before tokenization, so no token can span one."""
_FIXED_DATE = date(2025, 1, 1)
"""Some templates print the date, which would change the completion of the same request from day to day."""
_SPECIAL_TOKEN_ATTRIBUTES = (
    llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
)
_GENERATION_TAG = re.compile(r"\{%-?\s*(end)?generation\s*-?%\}")
"""These tags only mark text for training, and plain Jinja does not support them."""
_NEVER_MATCHES = "(?!)"

type _Turn = tuple[str, str]
"""A role and its message's text."""


class ChatTemplate:
    """The chat template in the model's file, or `template_source` if that is given.

    Attributes:
        answer_prefix: The text that follows the template's generation prompt, to close its reasoning block or to open
            its answer channel.
        end_tokens: The tokens that end the model's turn.
    """

    def __init__(self, model: LlamaModel, template_source: str | None = None) -> None:
        vocab = model.vocab
        bos_token = llama_cpp.llama_vocab_bos(vocab)
        self._model = model
        self._template = _compile_template(template_source or _read_template_source(model))
        self._special_token_start = _compile_special_token_pattern(model)
        self._leading_tokens = [bos_token] if llama_cpp.llama_vocab_get_add_bos(vocab) else []
        self._variables = {
            "bos_token": model.get_token_text(bos_token),
            "eos_token": model.get_token_text(llama_cpp.llama_vocab_eos(vocab)),
            "add_generation_prompt": True,
            "enable_thinking": False,
            "strftime_now": _FIXED_DATE.strftime,
            "raise_exception": _raise_template_error,
        }
        self._supports_system_role = self._detect_system_role()
        self.answer_prefix = self._find_answer_prefix()
        self.end_tokens = [token for token in range(model.vocab_size) if llama_cpp.llama_vocab_is_eog(vocab, token)]

    def tokenize_prompt(self, prompt: Sequence[Message]) -> list[int]:
        """Return the tokens up to the start of the answer. No text inside a message becomes a special token."""
        turns = [(message.role, self._escape_special_tokens(message.text)) for message in prompt]
        if prompt[0].role == "system" and not self._supports_system_role:
            merged_text = "\n\n".join(text for _, text in turns[:2])
            turns[:2] = [("user", merged_text)]
        tokens = []
        for segment in (self._render_turns(turns) + self.answer_prefix).split(_SEPARATOR):
            tokens += self._model.tokenize_text(segment, parse_special=True)
        if tokens[:1] == self._leading_tokens:
            return tokens
        return self._leading_tokens + tokens

    def render_generation_prompt(self) -> str:
        """Return the text between the last user message's content and the first token of the answer."""
        return self._render_user_suffix() + self.answer_prefix

    def _escape_special_tokens(self, text: str) -> str:
        return self._special_token_start.sub(rf"\1{_SEPARATOR}", text)

    def _detect_system_role(self) -> bool:
        """Return whether the template renders a system message, and neither drops nor rejects it."""
        try:
            return _SEPARATOR in self._render_turns([("system", _SEPARATOR), ("user", "Hello")])
        except TemplateError:
            return False

    def _find_answer_prefix(self) -> str:
        try:
            conversation = self._render_turns(
                [("user", _SEPARATOR), ("assistant", _SEPARATOR)], add_generation_prompt=False
            )
        except TemplateError:
            conversation = ""
        before_answer = conversation.rpartition(_SEPARATOR)[0]
        between_messages = before_answer.rpartition(_SEPARATOR)[2]
        return get_answer_prefix(self._render_user_suffix(), between_messages)

    def _render_user_suffix(self) -> str:
        return self._render_turns([("user", _SEPARATOR)]).rpartition(_SEPARATOR)[2]

    def _render_turns(self, turns: Sequence[_Turn], **variables: object) -> str:
        messages = [{"role": role, "content": text} for role, text in turns]
        return self._template.render(self._variables, messages=messages, **variables)


def _read_template_source(model: LlamaModel) -> str:
    source: bytes | None = llama_cpp.llama_model_chat_template(model.handle, None)
    if not source:
        raise ModelError(
            f"{model.name} is not a chat model: it has no chat template.", code="chat_template_missing", name=model.name
        )
    return source.decode()


def _compile_template(source: str) -> Template:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    return environment.from_string(_GENERATION_TAG.sub("", source))


def _compile_special_token_pattern(model: LlamaModel) -> re.Pattern[str]:
    """Return a pattern whose group 1 is the first character of a special token's text."""
    special_texts = [
        model.get_token_text(token)
        for token in range(model.vocab_size)
        if llama_cpp.llama_vocab_get_attr(model.vocab, token) & _SPECIAL_TOKEN_ATTRIBUTES
    ]
    alternatives = "|".join(re.escape(text) for text in special_texts if len(text.strip()) > 1)
    return re.compile(f"(?={alternatives or _NEVER_MATCHES})(.)", re.DOTALL)


def _raise_template_error(message: str) -> NoReturn:
    raise TemplateError(message)
