"""Naming groups with a chat model."""

import re
from collections.abc import Sequence

from tunewell.core.formatting import truncate_text
from tunewell.core.jobs import Job, ProgressTracker
from tunewell.core.text import normalize_text
from tunewell.learning.groups import Group
from tunewell.llm.protocol import Completion, GenerateRequest, LanguageModel, Message
from tunewell.parsing.reasoning import strip_reasoning
from tunewell.parsing.words import estimate_word_count

_INSTRUCTION = "Name the topic that the texts share, in two to four words, in their language. Reply with the name only."
_DEMONSTRATIONS = (
    (
        "- the printer keeps jamming\n- paper is stuck in the printer again\nKeywords: printer, paper, stuck",
        "Printer paper jam",
    ),
    (
        "- can I move my booking to friday\n- need a later date for our table\nKeywords: booking, date, move",
        "Change booking date",
    ),
)
_TEXTS_PER_PROMPT = 3
_MAX_TEXT_LENGTH = 120
_MAX_NAME_TOKENS = 16
_MAX_NAME_WORDS = 6
_LIST_OR_SENTENCE = re.compile(r"[\n!?]|,.*,")
"""A small model sometimes repeats the keywords, or copies one of the texts."""
_DECORATION = re.compile(r"^[\s\"'“”*#-]+|[\s\"'“”*.。]+$")


def generate_group_names(groups: Sequence[Group], model: LanguageModel, job: Job) -> list[str]:
    """Return a unique name for each of `groups`. A group keeps its name if the model's is unusable or taken."""
    names = [group.name for group in groups]
    named_indices = [index for index, group in enumerate(groups) if group.keywords]
    progress = ProgressTracker(job, "Naming the groups", len(named_indices))
    completions = {}
    for request_index, completion in model.generate_completions(
        [_build_request(groups[index]) for index in named_indices], job
    ):
        completions[named_indices[request_index]] = completion
        progress.advance_progress()
    used_names = set(map(normalize_text, names))
    for index in named_indices:
        name = _parse_name(completions[index], groups[index])
        if name and normalize_text(name) not in used_names:
            used_names.add(normalize_text(name))
            names[index] = name
    return names


def _build_request(group: Group) -> GenerateRequest:
    messages = [Message(role="system", text=_INSTRUCTION)]
    for question, name in _DEMONSTRATIONS:
        messages += [Message(role="user", text=question), Message(role="assistant", text=name)]
    texts = list(dict.fromkeys(group.inputs))[:_TEXTS_PER_PROMPT]
    lines = [f"- {truncate_text(' '.join(text.split()), _MAX_TEXT_LENGTH)}" for text in texts]
    messages.append(Message(role="user", text="\n".join([*lines, f"Keywords: {', '.join(group.keywords)}"])))
    return GenerateRequest(prompt=tuple(messages), max_tokens=_MAX_NAME_TOKENS)


def _parse_name(completion: Completion, group: Group) -> str:
    """Return the name in `completion`, or "" unless it is short and has one of the group's keywords."""
    name = _DECORATION.sub("", strip_reasoning(completion.text))
    if completion.truncated or _LIST_OR_SENTENCE.search(name) or estimate_word_count(name) > _MAX_NAME_WORDS:
        return ""
    is_grounded = any(keyword.removesuffix("s") in normalize_text(name) for keyword in group.keywords)
    return name[:1].upper() + name[1:] if is_grounded else ""
