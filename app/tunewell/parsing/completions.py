"""Extraction of the answer, a JSON object or code from the surrounding text of a completion."""

# ruff: noqa: RUF001 - the patterns match full-width punctuation

import json
import re

from tunewell.core.text import normalize_text
from tunewell.parsing.reasoning import strip_reasoning

_ANSWER_MARKER = re.compile(
    r"(?:\banswer(?: is\b:?|\**:)|####|\\boxed\{|答案(?:[是为為][:：]?|[:：])|答え[は:：]|คำตอบ(?:คือ|:))", re.IGNORECASE
)
_TRIMMED_CHARACTERS = " \t\n\"'“”‘’`*.,;:!?。、，；：！？「」『』"
_INPUT_LINE = re.compile(r"\n\s*Input: *(?P<text>.+)")
_CODE_FENCE = "```"
_CODE_BLOCK = re.compile(r"```[^\n]*\n(?P<code>.*?)```", re.DOTALL)


def strip_invented_rows(completion: str, input_text: str) -> str:
    """Truncate `completion` where the model continues with an "Input:" line that is not part of `input_text`."""
    for match in _INPUT_LINE.finditer(completion):
        if normalize_text(trim_answer(match["text"])) not in normalize_text(input_text):
            return completion[: match.start()]
    return completion


def extract_final_answer(completion: str) -> str | None:
    """Return the text after the last marker such as "Answer:", or None if there is no marker or no text after it."""
    _, *marked_texts = _ANSWER_MARKER.split(completion)
    if not marked_texts:
        return None
    return marked_texts[-1].strip() or None


def find_json_object(completion: str) -> dict[str, object] | None:
    """Parse the text from the first "{" to the last "}". Return None if it is not a JSON object."""
    try:
        start = completion.index("{")
        end = completion.rindex("}") + 1
        return dict(json.loads(completion[start:end]))
    except ValueError, RecursionError:
        return None


def trim_answer(text: str) -> str:
    """Remove surrounding whitespace, quotation marks and punctuation, unless `text` consists only of those.

    A leading decimal point, as in ".5", is kept.
    """
    trimmed_text = text.strip(_TRIMMED_CHARACTERS)
    if not trimmed_text:
        return text.strip()
    removed_prefix = text[: text.index(trimmed_text)]
    has_decimal_point = trimmed_text[0].isdigit() and removed_prefix.endswith(".") and not removed_prefix.endswith("..")
    return f".{trimmed_text}" if has_decimal_point else trimmed_text


def extract_code(completion: str, *, is_truncated: bool) -> str | None:
    """Return the first complete fenced code block, or the whole completion if it has no fence.

    Return None if the code is empty, or may be incomplete.
    """
    text = strip_reasoning(completion)
    if code_block := _CODE_BLOCK.search(text):
        return code_block["code"].strip() or None
    if is_truncated or _CODE_FENCE in text:
        return None
    return text or None
