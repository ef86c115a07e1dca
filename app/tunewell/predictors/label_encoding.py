"""Converting a classifier's train examples to class indices."""

from collections.abc import Sequence

lazy import numpy as np

from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.features.base import IndexArray
from tunewell.parsing.labels import find_labels
from tunewell.predictors.base import FitContext


def build_pseudo_examples(context: FitContext) -> list[Example]:
    """Return as examples of each label: its name, its description, and each rule that mentions no other label."""
    labels = context.output_schema.labels
    examples = [Example(input=label.replace("_", " "), expected=label) for label in labels]
    descriptions = {normalize_text(label): text for label, text in context.label_descriptions.items()}
    for label in labels:
        if description := descriptions.get(normalize_text(label)):
            examples.append(Example(input=description, expected=label))
    for rule in context.rules:
        mentioned_labels = set(find_labels(rule, labels))
        if len(mentioned_labels) == 1:
            examples.append(Example(input=rule, expected=mentioned_labels.pop()))
    return examples


def encode_targets(context: FitContext, pseudo_examples: Sequence[Example]) -> tuple[IndexArray, IndexArray]:
    """Return the class index and the group of each train example and then of each pseudo-example."""
    label_indices = {normalize_text(label): index for index, label in enumerate(context.output_schema.labels)}
    examples = [*context.examples, *pseudo_examples]
    class_indices = [label_indices[normalize_text(example.expected)] for example in examples]
    return np.array(class_indices, np.intp), np.array([*context.groups, *range(-len(pseudo_examples), 0)], np.intp)
