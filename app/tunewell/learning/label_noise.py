"""Finding wrong labels from out-of-sample probabilities."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

lazy import numpy as np

from tunewell.core.text import normalize_text
from tunewell.datasets.example import Example
from tunewell.features.base import DenseMatrix, IndexArray
from tunewell.stats.rank_tests import compute_rank_sum_p_value

UNKNOWN_LABEL = -1
_MIN_PROBABILITY = 1e-9
_MIN_REFERENCE_COUNT = 10
_MIN_NOISY_COUNT = 3
_MIN_NOISY_FRACTION = 0.1
_NOISE_ALPHA = 0.01
_MIN_LIKELY_WRONG_ODDS = 50
_MIN_LIKELY_WRONG_CLASS_SIZE = 5
"""With fewer examples of a label, an out-of-fold classifier contradicts correct ones too."""


class Suspect(NamedTuple):
    """An example whose target may be wrong."""

    input: str
    expected: str
    suggested: str
    is_conflict: bool = False
    """Whether a near-duplicate of `input` has another target."""


class LabelEvidence:
    """The probabilities of some examples, from a classifier that was not fitted on them.

    Attributes:
        class_indices: The column of each example's target, or `UNKNOWN_LABEL`.
        log_odds: The log odds of the likeliest other label against the target. Positive for a disagreement.
    """

    def __init__(self, examples: Sequence[Example], labels: Sequence[str], probabilities: DenseMatrix) -> None:
        self.examples = examples
        self.labels = labels
        columns = {normalize_text(label): column for column, label in enumerate(labels)}
        self.class_indices: IndexArray = np.array(
            [columns.get(normalize_text(example.expected), UNKNOWN_LABEL) for example in examples], np.intp
        )
        self.predicted_indices: IndexArray = probabilities.argmax(axis=1)
        log_probabilities = np.log(np.maximum(probabilities, _MIN_PROBABILITY))
        target_cells = np.arange(len(examples)), self.class_indices
        target_log_probabilities = log_probabilities[target_cells]
        log_probabilities[target_cells] = -np.inf
        self.log_odds = log_probabilities.max(axis=1) - target_log_probabilities
        self.log_odds[self.class_indices == UNKNOWN_LABEL] = -np.inf

    def rank_suspects(self, groups: Sequence[int] = ()) -> list[Suspect]:
        """Return the examples that the classifier or a near-duplicate contradicts, the most doubtful first.

        `groups` holds the near-duplicate group of each example. The only example of a label is never a suspect,
        because no classifier can predict a label that it has not seen.
        """
        conflicts = self._find_conflicts(groups)
        is_suspect = self.log_odds > 0
        if groups:
            is_suspect &= np.bincount(self.class_indices)[self.class_indices] > 1
        is_suspect[list(conflicts)] = True
        suspects = []
        for index in np.argsort(-self.log_odds, kind="stable").tolist():
            if is_suspect[index]:
                example = self.examples[index]
                is_contradicted = self.log_odds[index] > 0
                suggested_index = self.predicted_indices[index] if is_contradicted else conflicts[index]
                suspects.append(
                    Suspect(example.input, example.expected, self.labels[suggested_index], index in conflicts)
                )
        return suspects

    def select_likely_wrong(self, suspects: Sequence[Suspect]) -> list[Suspect]:
        """Return the `suspects` that are conflicts, or that have high odds against a label with enough examples."""
        class_sizes = np.bincount(self.class_indices)[self.class_indices]
        is_likely = (self.log_odds >= np.log(_MIN_LIKELY_WRONG_ODDS)) & (class_sizes >= _MIN_LIKELY_WRONG_CLASS_SIZE)
        inputs = {self.examples[index].input for index in np.flatnonzero(is_likely).tolist()}
        return [suspect for suspect in suspects if suspect.is_conflict or suspect.input in inputs]

    def count_noisy_labels(self, reference: LabelEvidence) -> int:
        """Estimate how many of these labels are wrong, or return 0 unless they are noisier than those of `reference`.

        Only disagreements are compared, by a rank-sum test. The number of disagreements is no evidence, since a batch
        of corrections consists of them. A wrong label differs in being contradicted more confidently.
        """
        disagreements = self.log_odds[self.log_odds > 0]
        reference_count = max(int((reference.log_odds > 0).sum()), _MIN_REFERENCE_COUNT)
        reference_disagreements = np.sort(reference.log_odds)[-reference_count:]
        # Under the null hypothesis, as many disagreements are above the reference's median as below it.
        excess_count = int(np.sign(disagreements - np.median(reference_disagreements)).sum())
        if excess_count < max(_MIN_NOISY_COUNT, _MIN_NOISY_FRACTION * len(self.examples)):
            return 0
        return excess_count if compute_rank_sum_p_value(disagreements, reference_disagreements) <= _NOISE_ALPHA else 0

    def _find_conflicts(self, groups: Sequence[int]) -> dict[int, int]:
        """Map the index of each example whose group has several labels to the class index of another of them."""
        classes_by_group = defaultdict(set)
        class_indices = self.class_indices.tolist()
        for group, class_index in zip(groups, class_indices, strict=False):
            classes_by_group[group].add(class_index)
        return {
            index: min(classes_by_group[group] - {class_indices[index]})
            for index, group in enumerate(groups)
            if len(classes_by_group[group]) > 1
        }
