"""Screening the new examples of a data update with the active version, which has not been fitted on them."""

from collections.abc import Sequence
from typing import NamedTuple

from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.evaluation.held_out_measurement import BoundConfig
from tunewell.learning.classifier_provider import compute_train_evidence
from tunewell.learning.label_noise import UNKNOWN_LABEL, LabelEvidence, Suspect

_MIN_IMPLAUSIBLE_LABEL_COUNT = 10
_MAX_NEW_LABELS_PER_EXAMPLE = 0.5


class Screening(NamedTuple):
    harm_reason: str = ""
    suspects: Sequence[Suspect] = ()


def screen_examples(active: BoundConfig, examples: Sequence[Example], job: Job) -> Screening:
    """Test whether `examples` have more wrong labels than the train set of `active`. Only labels can be tested."""
    pipeline, config = active
    context = pipeline.get_training_context(config.train_set_digest)
    if not examples or not context.examples or not pipeline.task.task_type.has_closed_label_set:
        return Screening()
    classifier = pipeline.fit_classifier(config, job)
    probabilities = classifier.predict_proba([example.input for example in examples], job)
    for row, example in enumerate(examples):
        if (train_index := context.find_index(example.input)) is not None:
            probabilities[row] = classifier.out_of_fold_probabilities[train_index]
    evidence = LabelEvidence(examples, classifier.labels, probabilities)
    suspects = evidence.rank_suspects()

    pairs = zip(examples, evidence.class_indices, strict=True)
    new_label_count = len({normalize_text(example.expected) for example, index in pairs if index == UNKNOWN_LABEL})
    if new_label_count >= max(_MIN_IMPLAUSIBLE_LABEL_COUNT, _MAX_NEW_LABELS_PER_EXAMPLE * len(examples)):
        reason = f"The {len(examples):,} new examples bring {new_label_count:,} new labels. Check the answer column."
        return Screening(reason, suspects)
    if noisy_count := evidence.count_noisy_labels(compute_train_evidence(active, job)):
        reason = f"About {noisy_count:,} of the {len(examples):,} new labels contradict your earlier examples."
        return Screening(reason, suspects)
    return Screening(suspects=suspects)
