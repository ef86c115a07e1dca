"""Storage and lookup of workflow records and their versions."""

from tunewell.core.errors import InvalidInputError, InvalidStateError, NotFoundError
from tunewell.core.text import normalize_text
from tunewell.core.validation import format_unknown_name
from tunewell.datasets.hashing import compute_input_hash
from tunewell.storage import AuditLog, Database, Repository
from tunewell.versioning.dataset_repository import DatasetRepository
from tunewell.versioning.definition import WorkflowRecord
from tunewell.versioning.errors import MissingExtensionError, detect_missing_extension
from tunewell.versioning.locks import WorkflowLocks
from tunewell.versioning.summary import WorkflowSummary
from tunewell.versioning.version import WorkflowVersion

MAX_NAME_LENGTH = 100


class WorkflowRepository:
    """The stored workflows, with their `datasets` and `locks`.

    A `name` parameter takes a workflow's id, or its name in any letter case. Loading a record or a version that
    refers to an uninstalled extension raises `MissingExtensionError`; summaries always load.
    """

    def __init__(self, database: Database, audit_log: AuditLog) -> None:
        self._audit_log = audit_log
        self._records = Repository(database, "workflows", WorkflowRecord)
        self._summaries = Repository(database, "workflows", WorkflowSummary)
        self._versions = Repository(database, "versions", WorkflowVersion)
        self.locks = WorkflowLocks(database, self.get_workflow)
        self.datasets = DatasetRepository(database)
        self.datasets.add_reference_source(self.list_versions)

    def list_summaries(self) -> list[WorkflowSummary]:
        """Return a summary of every workflow, oldest first, with `missing_extension` filled in."""
        summaries = self._summaries.list_matching()
        return [summary.copy_with(missing_extension=self._find_missing_extension(summary)) for summary in summaries]

    def list_workflows(self) -> list[WorkflowRecord]:
        """Return the workflows whose extensions are all installed, oldest first."""
        usable = [
            summary for summary in self._summaries.list_matching() if self._find_missing_extension(summary) is None
        ]
        return [record for summary in usable if (record := self._load_record(summary))]

    def find_workflow(self, name: str) -> WorkflowRecord | None:
        summary = self._find_summary(name)
        return self._load_record(summary) if summary else None

    def get_workflow(self, name: str) -> WorkflowRecord:
        """Return the workflow `name`, or raise `NotFoundError`."""
        record = self.find_workflow(name)
        if record is None:
            raise self._build_lookup_error(name)
        return record

    def get_summary(self, name: str) -> WorkflowSummary:
        """Return the summary of `name`, without `missing_extension`, or raise `NotFoundError`."""
        summary = self._find_summary(name)
        if summary is None:
            raise self._build_lookup_error(name)
        return summary

    def save_workflow(self, record: WorkflowRecord) -> WorkflowRecord:
        return self._records.save_record(record.id, record, record.id)

    def list_versions(self, record: WorkflowRecord) -> list[WorkflowVersion]:
        """Return the versions of `record`, ordered by number."""
        with detect_missing_extension(record.name):
            versions = self._versions.list_by_owner(record.id)
        return sorted(versions, key=lambda version: version.number)

    def find_version(self, record: WorkflowRecord, number: int) -> WorkflowVersion | None:
        with detect_missing_extension(record.name):
            return self._versions.get_record(str(number), record.id)

    def list_lineage(self, record: WorkflowRecord, number: int | None) -> list[WorkflowVersion]:
        """Return version `number`, followed by the versions from which data updates derived it, newest first."""
        lineage = []
        while number is not None and (version := self.find_version(record, number)):
            lineage.append(version)
            number = version.replaced_version if version.data_update else None
        return lineage

    def save_version(self, record: WorkflowRecord, version: WorkflowVersion) -> WorkflowVersion:
        return self._versions.save_record(str(version.number), version, record.id)

    def log_event(
        self, workflow: WorkflowRecord | WorkflowSummary, summary: str, actor: str = "", /, **details: object
    ) -> None:
        """Append an entry about `workflow` to the audit log. The keys of `details` are stored."""
        self._audit_log.append_entry("workflow", workflow.id, summary, actor, **details)

    def get_used_train_hashes(self, record: WorkflowRecord) -> frozenset[str]:
        """Return the hashes of the inputs that tuning or a prompt may have read, which can never be held out."""
        hashes = set(record.used_train_hashes)
        for digest in filter(None, (record.draft.train.digest, record.draft.prompt_examples_digest)):
            train_set = self.datasets.get_train_set(record.id, digest)
            hashes.update(compute_input_hash(example.input) for example in train_set.examples)
        return frozenset(hashes)

    def generate_unique_name(self, base_name: str) -> str:
        """Return `base_name`, with a numeric suffix if a workflow already has that name."""
        name = base_name
        suffix = 1
        while self._find_summary(name) is not None:
            suffix += 1
            name = f"{base_name} {suffix}"
        return name

    def validate_name(self, name: str, workflow_id: str | None = None) -> str:
        """Return `name` with its whitespace collapsed. Only the workflow `workflow_id` may already have it."""
        name = " ".join(name.split())
        if not 1 <= len(name) <= MAX_NAME_LENGTH:
            raise InvalidInputError(
                f"A workflow needs a name of 1 to {MAX_NAME_LENGTH} characters, got {len(name)}.",
                code="workflow_name_invalid",
                length=len(name),
                max_length=MAX_NAME_LENGTH,
            )
        existing_summary = self._find_summary(name)
        if existing_summary is not None and existing_summary.id != workflow_id:
            raise InvalidStateError(
                f"There is already a workflow called “{existing_summary.name}”. Pick another name.",
                code="workflow_name_taken",
                workflow_name=existing_summary.name,
            )
        return name

    def _find_summary(self, name: str) -> WorkflowSummary | None:
        if summary := self._summaries.get_record(name, name):
            return summary
        normalized_name = normalize_text(name)
        for summary in self._summaries.list_matching():
            if normalize_text(summary.name) == normalized_name:
                return summary
        return None

    def _load_record(self, summary: WorkflowSummary) -> WorkflowRecord | None:
        """Return None if the workflow was deleted after `summary` was read."""
        with detect_missing_extension(summary.name):
            return self._records.get_record(summary.id, summary.id)

    def _find_missing_extension(self, summary: WorkflowSummary) -> str | None:
        try:
            record = self._load_record(summary)
            if record is not None and record.active_version is not None:
                self.find_version(record, record.active_version)
        except MissingExtensionError as error:
            return error.extension
        return None

    def _build_lookup_error(self, name: str) -> NotFoundError:
        known_names = [summary.name for summary in self._summaries.list_matching()]
        return NotFoundError(format_unknown_name("workflow", name, known_names), code="workflow_not_found", name=name)
