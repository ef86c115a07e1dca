"""Describing the differences between two pipeline configs."""

from collections.abc import Sequence

from tunewell.core.formatting import format_list
from tunewell.workflows.config import PipelineConfig


def describe_changes(old: PipelineConfig, new: PipelineConfig) -> list[str]:
    """Return a sentence for each difference, for the user who is asked to approve `new`."""
    if new.code is not None:
        return [] if new.code == old.code else ["A piece of code gives the answers, and no model is asked."]
    lines = ["The code is no longer used."] if old.code is not None else []
    if new.model != old.model and new.models:
        lines.append(f"The model {new.model} answers in place of {old.model}.")
    if new.instruction != old.instruction:
        lines.append(f"The model is told: “{new.instruction}”" if new.instruction else "The instruction is dropped.")
    lines += _describe_item_changes("hint", old.hints, new.hints)
    lines += _describe_item_changes("skill", old.skills, new.skills)
    lines += _describe_step_changes(old, new)
    if new.required_encoders and old.required_encoders and new.encoders != old.encoders:
        lines.append(f"Similar examples are found in another way (with {format_list(new.encoders)}).")
    if new.train_set_digest != old.train_set_digest and new.steps and old.steps:
        lines.append("It learns from a different set of examples.")
    return lines


def _describe_item_changes(noun: str, old_items: Sequence[object], new_items: Sequence[object]) -> list[str]:
    added = [f"New {noun}: “{item}”" for item in new_items if item not in old_items]
    removed = [f"Dropped {noun}: “{item}”" for item in old_items if item not in new_items]
    return [*added, *removed]


def _describe_step_changes(old: PipelineConfig, new: PipelineConfig) -> list[str]:
    lines = [step.format_description() for step in new.steps if step not in old.steps]
    new_keys = {step.key for step in new.steps}
    lines += [f"No longer used: {step.format_label()}." for step in old.steps if step.key not in new_keys]
    if new.steps != old.steps and set(new.steps) == set(old.steps):
        lines.append(f"The steps run in another order: {new.format_summary()}.")
    return lines
