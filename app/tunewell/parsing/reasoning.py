"""The markers that delimit a model's reasoning, in prompts and in completions."""

import re

THINK_START = "<think>"
THINK_END = "</think>"
EMPTY_REASONING_BLOCK = f"{THINK_START}\n\n{THINK_END}\n\n"

# For each prompt suffix that opens a reasoning block: the text that closes the block and starts the answer.
_CLOSING_TEXTS = {
    THINK_START: f"\n{THINK_END}\n\n",
    "<seed:think>": "</seed:think>",
    "<thought>": "\n</thought>\n\n",
    "[THINK]": "[/THINK]",
    "<|START_THINKING|>": "<|END_THINKING|><|START_TEXT|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|end|><|start|>assistant<|channel|>final<|message|>",
    "<|start|>assistant": "<|channel|>final<|message|>",
    "Here are my reasoning steps:": "[BEGIN FINAL RESPONSE]\n",
}
# The opening and closing delimiters of a reasoning block in a completion.
_DELIMITERS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "<|channel>thought": "<channel|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "◁think▷": "◁/think▷",
}
_REASONING_BLOCK = re.compile(
    "|".join(rf"{re.escape(opener)}.*?(?:{re.escape(closer)}|\Z)" for opener, closer in _DELIMITERS.items()), re.DOTALL
)
_CLOSING_DELIMITER = re.compile("|".join(map(re.escape, _DELIMITERS.values())))
# In the harmony format, the answer is the message in the "final" channel. A server that drops special tokens
# returns it as "analysisWe need ...assistantfinalThe answer".
_HARMONY = re.compile(r"<\|(?:channel|message)\|>|assistantfinal|\A\s*analysis(?=[A-Z][a-z]* )")
_HARMONY_FINAL = re.compile(r"(?:<\|channel\|>|\A)\s*final\b[^<]*(?:<\|constrain\|>[^<]*)?<\|message\|>|assistantfinal")
_HARMONY_END = re.compile(r"<\|(?:return|end|call|start|channel)\|>")

OPENING_TOKENS = frozenset({THINK_START, "<seed:think>", "[THINK]", "<|channel>", "<|channel|>"})
MARKER_TOKENS = OPENING_TOKENS | {THINK_END, "</seed:think>", "[/THINK]", "<channel|>", "<|message|>"}
"""Tokens that stay in a completion even if they are control tokens, so that reasoning is not parsed as an answer."""


def get_answer_prefix(generation_prompt: str, completed_prompt: str) -> str:
    """Return the text to append to `generation_prompt` so that the next token belongs to the answer.

    `completed_prompt` is the same conversation with an assistant message, truncated before that message's content.
    """
    if completed_prompt.startswith(generation_prompt):
        remainder = completed_prompt.removeprefix(generation_prompt)
        # A word character indicates a marker or a channel name, as opposed to whitespace or punctuation.
        if re.search(r"\w", remainder):
            return remainder
    stripped_prompt = generation_prompt.rstrip()
    for prompt_suffix, closing_text in _CLOSING_TEXTS.items():
        if stripped_prompt.endswith(prompt_suffix):
            return closing_text
    return ""


def strip_reasoning(completion: str) -> str:
    """Return the text outside reasoning blocks, which is empty if the completion ends inside its first one.

    A closing delimiter without an opening one ends a block that the chat template opened.
    """
    if _HARMONY.search(completion):
        completion = _extract_harmony_answer(completion)
    remaining_text = _REASONING_BLOCK.sub("", completion)
    return _CLOSING_DELIMITER.split(remaining_text)[-1].strip()


def _extract_harmony_answer(completion: str) -> str:
    """Return the last message of the "final" channel, or "" if there is none."""
    _, *final_messages = _HARMONY_FINAL.split(completion)
    return _HARMONY_END.split(final_messages[-1])[0] if final_messages else ""
