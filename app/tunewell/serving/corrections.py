"""Human labels that override the prediction for the same input."""

from tunewell.core.text import normalize_text
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.hashing import compute_input_hash
from tunewell.safety.origin import get_current_surface
from tunewell.serving.label_repository import HumanLabelRepository
from tunewell.versioning.dataset_repository import DatasetRepository
from tunewell.versioning.definition import WorkflowRecord


def load_corrections(
    label_repository: HumanLabelRepository, datasets: DatasetRepository, record: WorkflowRecord
) -> dict[str, str]:
    """Return the latest human label of each normalized input, from reviews and from corrected train examples.

    A label that has become a train example follows that example, which the user may have edited since.
    An external client gets no label of a spot check, because those become held-out targets.
    """
    rows = label_repository.list_labeled_rows(record.id)
    if get_current_surface() is not None:
        rows = [row for row in rows if not row.is_spot_check]
    latest_rows = {normalize_text(row.input): row for row in rows}
    corrections = {
        key: row.human_label
        for key, row in latest_rows.items()
        if not (row.is_adopted and normalize_text(row.human_label) in record.retired_labels)
    }
    if corrections and (catalog := datasets.get_catalog(record)):
        # A removed entry is no answer, and a later catalog may have a match where a label said that there is none.
        corrections = {
            key: label
            for key, label in corrections.items()
            if catalog.find_index(label) is not None or (label == ABSENT_ANSWER and not latest_rows[key].is_adopted)
        }
    corrected_hashes = set(record.corrected_hashes)
    if not corrected_hashes and not any(row.is_adopted for row in rows):
        return corrections
    for example in datasets.get_train_set(record.id, record.draft.train.digest).examples:
        key = normalize_text(example.input)
        row = latest_rows.get(key)
        if row.is_adopted if row else compute_input_hash(example.input) in corrected_hashes:
            corrections[key] = example.expected
    return corrections
