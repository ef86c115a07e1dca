"""The mutations that derive a child program: adding, editing, merging, importing and removing a skill."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple

from tunewell.core.formatting import truncate_text
from tunewell.core.text import normalize_text
from tunewell.evaluation.train_evaluator import ScoredPrediction, TrainEvaluator
from tunewell.llm.protocol import GenerateRequest, Message
from tunewell.parsing.labels import find_labels
from tunewell.parsing.reasoning import strip_reasoning
from tunewell.tuning.instruction_generation import (
    call_reflection_model,
    format_failures,
    request_structured_completion,
)
from tunewell.workflows.config import PipelineConfig, Skill

_MAX_SKILL_COUNT = 12
_MIN_SKILL_COUNT_FOR_REMOVAL = 3
_FAILURE_GROUP_SIZE = 4
_MERGE_PERIOD = 4
"""One attempt in this many merges two skills, if any two can be merged."""
_EDIT_PERIOD = 2
"""One attempt in this many edits a skill that was applied to the failures, if there is one."""
_QUOTED_PREFIX_LENGTH = 40
_MAX_GENERIC_PREFIX_LENGTH = 20
"""An input no longer than this may occur in a skill without being a quotation."""
_MAX_TITLE_LENGTH = 50
_MAX_SKILL_TOKENS = 160
_MAX_TOPIC_TOKENS = 50
_MAX_TOPIC_INPUT_LENGTH = 300
_MIN_TOPIC_WORD_COUNT = 2
_TOPIC_PREFILL = "The texts are all about"
_SENTENCE_END_PATTERN = re.compile(r"\.\s|\.$|\n")
_SKILL_FORMAT_INSTRUCTION = (
    "Give a title of two or three words. As “when”, write one sentence that starts “The input is about” and names the "
    "subject in general words. As “do”, say what the answer must then be."
)


class Mutation(NamedTuple):
    """A child config, before it is evaluated."""

    config: PipelineConfig
    hypothesis: str
    skill: Skill | None = None
    """The skill that is new to this workflow, and so needs review."""
    failures: Sequence[ScoredPrediction] = ()
    """The errors from which `skill` was generated."""


def recombine_skills(config: PipelineConfig, accepted_skills: Sequence[Skill]) -> Iterator[Mutation]:
    """Yield mutations that add one of `accepted_skills` or remove a skill. They have no new text to review."""
    if len(config.skills) < _MAX_SKILL_COUNT:
        for skill in accepted_skills:
            if skill not in config.skills:
                yield Mutation(_replace_skills(config, [], [skill]), f"Adds the accepted skill “{skill.title}”.")
    if len(config.skills) >= _MIN_SKILL_COUNT_FOR_REMOVAL:
        for skill in config.skills:
            yield Mutation(_replace_skills(config, [skill], []), f"Retires “{skill.title}”.")


def import_skills(evaluator: TrainEvaluator, config: PipelineConfig, skills: Sequence[Skill]) -> Iterator[Mutation]:
    """Yield mutations that add one of `skills` from another workflow. With a label set, it must name a label."""
    needs_label = evaluator.task.task_type.has_closed_label_set
    for skill in skills:
        if skill in config.skills or (needs_label and not _find_skill_label(evaluator, skill)):
            continue
        hypothesis = f"Borrows “{skill.title}” from the skill library."
        yield Mutation(_replace_skills(config, [], [skill]), hypothesis, skill)


def generate_mutation(evaluator: TrainEvaluator, config: PipelineConfig, attempt: int) -> Mutation | None:
    """Have the reflection model write, edit or merge a skill. Return None if the result is unusable.

    Each `attempt` reads a different group of the errors that `evaluator` has for `config`.
    """
    is_merge_attempt = attempt % _MERGE_PERIOD == _MERGE_PERIOD - 1
    if is_merge_attempt and (pair := _find_mergeable_pair(evaluator, config)):
        return _merge_skills(evaluator, config, pair, attempt)
    if groups := _group_failures(evaluator, config):
        return _write_or_edit_skill(evaluator, config, groups[attempt % len(groups)], attempt)
    return None


def _merge_skills(
    evaluator: TrainEvaluator, config: PipelineConfig, pair: tuple[Skill, Skill], attempt: int
) -> Mutation | None:
    first, second = pair
    if label := _find_skill_label(evaluator, first):
        skill = _generate_label_skill(evaluator, [first.when, second.when], label, attempt)
    else:
        skill = _generate_skill(evaluator, f"Merge these two notes of its into one.\n\n{first}\n{second}", attempt)
    if skill is None:
        return None
    return Mutation(_replace_skills(config, pair, [skill]), f"Merges “{first.title}” and “{second.title}”.", skill)


def _write_or_edit_skill(
    evaluator: TrainEvaluator, config: PipelineConfig, failures: Sequence[ScoredPrediction], attempt: int
) -> Mutation | None:
    label = failures[0].example.expected if evaluator.task.task_type.has_closed_label_set else None
    is_edit_attempt = attempt % _EDIT_PERIOD == _EDIT_PERIOD - 1
    edited = _find_applied_skill(evaluator, config, failures, label) if is_edit_attempt else None
    inputs = [failure.example.input for failure in failures]
    if label:
        texts = [*inputs, edited.when] if edited else inputs
        skill = _generate_label_skill(evaluator, texts, label, attempt)
    else:
        goal = f"Write a better note than this one: {edited}" if edited else "Write a note that would get them right."
        skill = _generate_skill(evaluator, f"It got these wrong.\n\n{format_failures(failures)}\n\n{goal}", attempt)

    # A skill that quotes a train input would leak that example's target to it.
    if skill is None or any(_is_input_quoted(text, skill) for text in inputs):
        return None
    if edited:
        return Mutation(_replace_skills(config, [edited], [skill]), f"Edits “{edited.title}”.", skill, failures)
    if len(config.skills) >= _MAX_SKILL_COUNT:
        return None
    return Mutation(_replace_skills(config, [], [skill]), f"Writes “{skill.title}”.", skill, failures)


def _generate_label_skill(evaluator: TrainEvaluator, texts: Sequence[str], label: str, attempt: int) -> Skill | None:
    """Have the model complete one sentence on the topic of `texts`.

    A small model that is asked for a whole skill describes the errors instead of the topic.
    """
    bullets = "\n".join(f"- {truncate_text(text, _MAX_TOPIC_INPUT_LENGTH)}" for text in texts)
    prompt = f"These texts are all of the kind “{label}”:\n\n{bullets}\n\nIn one short sentence, what do they share?"
    request = GenerateRequest(
        prompt=(Message(role="user", text=prompt),),
        max_tokens=_MAX_TOPIC_TOKENS,
        seed=attempt or None,
        prefill=_TOPIC_PREFILL,
    )
    completion = call_reflection_model(evaluator, request)
    sentence, *remainder = _SENTENCE_END_PATTERN.split(strip_reasoning(completion.text))
    is_incomplete = completion.truncated and not remainder
    if is_incomplete or len(sentence.removeprefix(_TOPIC_PREFILL).split()) < _MIN_TOPIC_WORD_COUNT:
        return None
    return Skill(title=label, when=sentence, do=f"The answer is {label}.")


def _generate_skill(evaluator: TrainEvaluator, instruction: str, attempt: int) -> Skill | None:
    prompt = f"An assistant has this task: {evaluator.task.prompt}\n\n{instruction} {_SKILL_FORMAT_INSTRUCTION}"
    skill = request_structured_completion(evaluator, prompt, Skill, attempt, max_tokens=_MAX_SKILL_TOKENS)
    if skill is None:
        return None
    return skill.copy_with(title=truncate_text(skill.title, _MAX_TITLE_LENGTH))


def _is_input_quoted(input_text: str, skill: Skill) -> bool:
    prefix = normalize_text(input_text)[:_QUOTED_PREFIX_LENGTH]
    return len(prefix) > _MAX_GENERIC_PREFIX_LENGTH and prefix in normalize_text(str(skill))


def _find_skill_label(evaluator: TrainEvaluator, skill: Skill) -> str | None:
    """Return the first label that `skill` prescribes. None if it names none, or the task has no label set."""
    if not evaluator.task.task_type.has_closed_label_set:
        return None
    labels = find_labels(skill.do, evaluator.training_context.output_schema.labels)
    return labels[0] if labels else None


def _find_applied_skill(
    evaluator: TrainEvaluator, config: PipelineConfig, failures: Sequence[ScoredPrediction], label: str | None
) -> Skill | None:
    """Return the first skill for `label` that was in the prompt of one of `failures`."""
    applied_titles = {title for failure in failures for title in failure.prediction.skills}
    for skill in config.skills:
        if skill.title in applied_titles and _find_skill_label(evaluator, skill) == label:
            return skill
    return None


def _find_mergeable_pair(evaluator: TrainEvaluator, config: PipelineConfig) -> tuple[Skill, Skill] | None:
    """Return two skills that prescribe the same label, or no label."""
    skills_by_label = defaultdict(list)
    for skill in config.skills:
        skills_by_label[_find_skill_label(evaluator, skill)].append(skill)
    for skills in skills_by_label.values():
        if len(skills) > 1:
            return skills[0], skills[1]
    return None


def _group_failures(evaluator: TrainEvaluator, config: PipelineConfig) -> list[Sequence[ScoredPrediction]]:
    """Split the errors of `config` into groups, the largest first. With a label set, a group has one target."""
    has_labels = evaluator.task.task_type.has_closed_label_set
    failures_by_label = defaultdict(list)
    for result in evaluator.get_results(config):
        if not result.is_correct:
            label = result.example.expected if has_labels else None
            failures_by_label[label].append(result)
    groups: list[Sequence[ScoredPrediction]] = []
    for failures in failures_by_label.values():
        groups += batched(failures, _FAILURE_GROUP_SIZE, strict=False)
    return sorted(groups, key=len, reverse=True)


def _replace_skills(config: PipelineConfig, removed: Sequence[Skill], added: Sequence[Skill]) -> PipelineConfig:
    kept = [skill for skill in config.skills if skill not in removed]
    return config.copy_with(skills=(*kept, *added))
