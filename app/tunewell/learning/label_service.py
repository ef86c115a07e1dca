"""Listing, analyzing, describing, splitting and retiring a workflow's labels."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tunewell.core.errors import InvalidInputError
from tunewell.core.jobs import Job
from tunewell.core.text import normalize_text
from tunewell.core.validation import build_unknown_name_error
from tunewell.datasets.example import Example
from tunewell.datasets.hashing import compute_input_hash
from tunewell.datasets.label_spelling import normalize_label
from tunewell.datasets.train_set import TrainSet
from tunewell.learning.classifier_provider import ClassifierProvider, compute_train_evidence, require_closed_label_set
from tunewell.learning.groups import Group, discover_groups
from tunewell.learning.label_noise import Suspect
from tunewell.serving.label_repository import HumanLabelRepository
from tunewell.storage import Database
from tunewell.versioning.builder import MAX_LABEL_COUNT
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.example_service import ExampleService, replace_examples
from tunewell.versioning.repository import WorkflowRepository

MAX_LABEL_LENGTH = 200
_MAX_DESCRIPTION_LENGTH = 1000
_SPLIT_GROUP_COUNT = 2


@dataclass(frozen=True)
class LabelInfo:
    """`count` is of train examples. `precision` and `recall` are out of fold, and None if they are not known."""

    label: str
    count: int
    description: str
    precision: float | None = None
    recall: float | None = None


class LabelAnalysis(NamedTuple):
    labels: Sequence[LabelInfo]
    confusion: Mapping[tuple[str, str], Sequence[int]]
    """The train indices of each pair of an expected and a predicted label."""
    suspects: Sequence[Suspect]
    likely_wrong: Sequence[Suspect] = ()
    """The subset of `suspects` with strong evidence."""


def validate_label(label: str) -> str:
    """Return `label` with its whitespace collapsed, or raise `InvalidInputError`."""
    label = " ".join(label.split())
    if not 1 <= len(label) <= MAX_LABEL_LENGTH:
        raise InvalidInputError(
            f"A label needs 1 to {MAX_LABEL_LENGTH} characters, got {len(label)}.",
            code="label_invalid",
            length=len(label),
            max_length=MAX_LABEL_LENGTH,
        )
    return label


@dataclass(frozen=True, kw_only=True)
class LabelService:
    """Changes go to the draft's examples, so they take effect with the next data update."""

    database: Database
    workflow_repository: WorkflowRepository
    example_service: ExampleService
    label_repository: HumanLabelRepository
    classifier_provider: ClassifierProvider

    def list_labels(self, record: WorkflowRecord) -> list[LabelInfo]:
        """Return the labels of the train set and the declared ones, the most frequent first."""
        require_closed_label_set(record)
        train_set = self.example_service.get_train_set(record)
        counts = Counter(normalize_text(example.expected) for example in train_set.examples)
        descriptions = {normalize_text(label): text for label, text in train_set.descriptions.items()}
        labels = [*train_set.descriptions, *record.draft.task.task_type.get_labels(train_set.examples)]
        spellings = {normalize_text(label): label for label in labels}
        keys = sorted(spellings, key=lambda key: (-counts[key], key))
        return [LabelInfo(spellings[key], counts[key], descriptions.get(key, "")) for key in keys]

    def find_label(self, record: WorkflowRecord, label: str) -> str | None:
        """Return the workflow's spelling of `label`, or None if it has no such label."""
        return {normalize_label(name): name for name in self._list_names(record)}.get(normalize_label(label))

    def get_label(self, record: WorkflowRecord, label: str) -> str:
        """Like `find_label`, but raise `NotFoundError` for an unknown label."""
        known_label = self.find_label(record, label)
        if known_label is None:
            raise build_unknown_name_error("label", label, self._list_names(record))
        return known_label

    def analyze_labels(self, record: WorkflowRecord, job: Job) -> LabelAnalysis:
        """Compare each train example with its out-of-fold prediction."""
        labels = self.list_labels(record)
        train_set = self.example_service.get_train_set(record)
        if not train_set.examples:
            return LabelAnalysis(labels, {}, [])
        evidence = compute_train_evidence(self.classifier_provider.select_config(record, job), job)
        confusion = defaultdict[tuple[str, str], list[int]](list)
        for index, pair in enumerate(
            zip(evidence.class_indices.tolist(), evidence.predicted_indices.tolist(), strict=True)
        ):
            confusion[evidence.labels[pair[0]], evidence.labels[pair[1]]].append(index)
        predicted_counts = Counter(evidence.labels[column] for column in evidence.predicted_indices.tolist())

        def add_scores(info: LabelInfo) -> LabelInfo:
            correct_count = len(confusion.get((info.label, info.label), ()))
            predicted_count = predicted_counts[info.label]
            return replace(
                info,
                precision=correct_count / predicted_count if predicted_count else None,
                recall=correct_count / info.count if info.count else None,
            )

        verified_hashes = set(record.verified_hashes)
        suspects = [
            suspect
            for suspect in evidence.rank_suspects(train_set.groups)
            if _compute_example_hash(suspect.input, suspect.expected) not in verified_hashes
        ]
        return LabelAnalysis(
            list(map(add_scores, labels)), dict(confusion), suspects, evidence.select_likely_wrong(suspects)
        )

    def keep_label(self, name: str, text: str, label: str, *, is_kept: bool) -> None:
        """Set whether the user has checked the example, so that it is no longer a suspect."""
        with self.database.open_transaction():
            record = self.workflow_repository.get_workflow(name)
            example_hash = _compute_example_hash(text, label)
            hashes = tuple(other for other in record.verified_hashes if other != example_hash)
            hashes += (example_hash,) if is_kept else ()
            self.workflow_repository.save_workflow(record.copy_with(verified_hashes=hashes))
            self.workflow_repository.log_event(record, f"Checked the label of an example of “{record.name}”.")

    def describe_label(self, name: str, label: str, description: str) -> None:
        """Set the description of `label`, and declare the label if it is new."""
        record = self.workflow_repository.get_workflow(name)
        label = self.find_label(record, label) or validate_label(label)
        if len(description) > _MAX_DESCRIPTION_LENGTH:
            raise InvalidInputError(
                f"A description takes up to {_MAX_DESCRIPTION_LENGTH:,} characters, got {len(description):,}.",
                code="label_description_too_long",
                max_length=_MAX_DESCRIPTION_LENGTH,
            )
        revision = self.example_service.load_revision(record)
        descriptions = _remove_description(revision.train_set, label) | {label: description.strip()}
        if len(descriptions) > MAX_LABEL_COUNT:
            raise InvalidInputError(
                f"A workflow takes up to {MAX_LABEL_COUNT:,} labels.",
                code="too_many_labels",
                label_count=len(descriptions),
                max_count=MAX_LABEL_COUNT,
            )
        self.example_service.save_revision(
            replace(revision, train_set=revision.train_set.copy_with(descriptions=descriptions))
        )

    def propose_split(self, name: str, label: str, job: Job) -> list[Group]:
        """Cluster the examples of `label` into two groups, after moving its held-out examples to the train set.

        Those may belong to either group, and cannot be relabeled without being opened.
        """
        record = self.workflow_repository.get_workflow(name)
        key = normalize_text(self.get_label(record, label))
        self.example_service.reveal_held_out_label(record, key)
        record = self.workflow_repository.get_workflow(record.id)
        examples = self.example_service.get_train_set(record).examples
        inputs = [example.input for example in examples if normalize_text(example.expected) == key]
        background = [example.input for example in examples if normalize_text(example.expected) != key]
        encoder = self.classifier_provider.load_encoder(record, job)
        return discover_groups(inputs, encoder, job, _SPLIT_GROUP_COUNT, background)

    def retire_label(self, name: str, label: str, actor: str) -> list[Example]:
        """Remove `label` and its examples from the draft, and return them. Earlier versions and results keep it."""
        with self.database.open_transaction():
            record = self.workflow_repository.get_workflow(name)
            label = self.get_label(record, label)
            key = normalize_text(label)
            self.example_service.reveal_held_out_label(record, key)
            revision = self.example_service.load_revision(self.workflow_repository.get_workflow(record.id))
            examples = revision.train_set.examples
            removed = [example for example in examples if normalize_text(example.expected) == key]
            train_set = replace_examples(
                revision.train_set, [example for example in examples if normalize_text(example.expected) != key]
            ).copy_with(descriptions=_remove_description(revision.train_set, label))
            removed_hashes = frozenset(compute_input_hash(example.input) for example in removed)
            self.example_service.save_revision(replace(revision, train_set=train_set, removed_hashes=removed_hashes))

            pending_rows = self.label_repository.list_labeled_rows(record.id, include_adopted=False)
            self.label_repository.mark_adopted([row for row in pending_rows if normalize_text(row.human_label) == key])
            record = self.workflow_repository.get_workflow(record.id)
            policy = record.review_policy
            marked_labels = tuple(marked for marked in policy.marked_labels if normalize_text(marked) != key)
            self.workflow_repository.save_workflow(
                record.copy_with(
                    retired_labels=(*record.retired_labels, key),
                    review_policy=policy.copy_with(marked_labels=marked_labels),
                )
            )
            self.workflow_repository.log_event(record, f"Retired a label of “{record.name}”.", actor)
        return removed

    def _list_names(self, record: WorkflowRecord) -> list[str]:
        """Return every label: of held-out examples, of pending human labels, and of `list_labels`."""
        held_out_labels = self.example_service.list_held_out_labels(record)
        pending_rows = self.label_repository.list_labeled_rows(record.id, include_adopted=False)
        labels = [*held_out_labels, *(row.human_label for row in pending_rows)]
        return list(dict.fromkeys([*labels, *(info.label for info in self.list_labels(record))]))


def _compute_example_hash(text: str, label: str) -> str:
    return compute_input_hash(f"{compute_input_hash(text)} {label}")


def _remove_description(train_set: TrainSet, label: str) -> dict[str, str]:
    key = normalize_text(label)
    return {name: text for name, text in train_set.descriptions.items() if normalize_text(name) != key}
