"""Use cases that replace personal data with placeholders. They store no text, except the user's corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tunewell.application.results.redaction import DoubtfulTermResult, RedactedFileResult, RedactedTextsResult
from tunewell.core.errors import InvalidInputError
from tunewell.core.files import check_replaceable
from tunewell.core.formatting import format_count
from tunewell.core.jobs import Job
from tunewell.datasets.loading import TableReadOptions
from tunewell.formats.tables.column_inference import find_column
from tunewell.formats.tables.reader import read_table
from tunewell.formats.tables.table import Table
from tunewell.formats.tables.writer import check_destination, write_table
from tunewell.llm.model_manager import ModelManager
from tunewell.redaction.detection import Category, compute_term_key
from tunewell.redaction.names import NameDetector
from tunewell.redaction.plan import Corrections, RedactionPlan, build_plan
from tunewell.redaction.scan import TableScan, scan_table
from tunewell.safety.authorization import Authorizer
from tunewell.storage import SettingRepository

_AUDIT_SUBJECT = "redaction"
_TEXT_COLUMN = "input"


@dataclass(frozen=True, kw_only=True)
class RedactionUseCases:
    model_manager: ModelManager
    authorizer: Authorizer
    corrections: SettingRepository[Corrections]

    def scan_file(self, path: Path, options: TableReadOptions, job: Job) -> TableScan:
        """Scan every column of one sheet. `options.inputs` name columns of text, which are never replaced whole."""
        table = read_table(path, options.sheet, header=options.header)
        text_columns = [table.columns[find_column(table, name)] for name in options.inputs]
        return scan_table(table, path, text_columns, NameDetector(self.model_manager, job).detect_names, job)

    def build_plan(self, scan: TableScan, job: Job) -> RedactionPlan:
        """Apply the stored corrections to `scan`."""
        return build_plan(scan, self.corrections.get_value(), job)

    def redact_texts(self, texts: Sequence[str], job: Job, *, include_key: bool = False) -> RedactedTextsResult:
        """Redact `texts`, with placeholders that are consistent among them."""
        table = Table([_TEXT_COLUMN], [[text] for text in texts], list(range(1, len(texts) + 1)))
        scan = scan_table(table, None, [_TEXT_COLUMN], NameDetector(self.model_manager, job).detect_names, job)
        plan = self.build_plan(scan, job)
        return RedactedTextsResult(
            texts=[text for (text,) in plan.table.rows],
            counts=plan.count_replacements(),
            doubtful=[
                DoubtfulTermResult(
                    text=finding.text, category=finding.category.lower(), placeholder=finding.placeholder
                )
                for finding in plan.findings
                if finding.needs_review
            ],
            key=plan.build_key() if include_key else None,
        )

    def check_output_paths(self, source: Path | None, output_path: Path | None, key_path: Path | None) -> None:
        """Raise if either file could not be saved, or if they are the same file."""
        for path in filter(None, (output_path, key_path)):
            check_destination(path, source)
            check_replaceable(path)
        if output_path and key_path and _normalize_path(key_path) == _normalize_path(output_path):
            raise InvalidInputError(
                f"The key must be saved apart from the redacted sheet, but both are {key_path.name}.",
                code="key_is_output",
                file_name=key_path.name,
            )

    def save_plan(self, plan: RedactionPlan, output_path: Path, key_path: Path | None = None) -> RedactedFileResult:
        """Write the redacted table as a new file, and the key only if `key_path` is given."""
        self.check_output_paths(plan.scan.source, output_path, key_path)
        write_table(output_path, plan.table, {})
        row_count = len(plan.table.get_data_rows())
        self.authorizer.log_user_action(
            _AUDIT_SUBJECT, f"Saved {format_count(row_count, 'redacted row')} as {output_path.absolute()}."
        )
        if key_path:
            self.save_key(plan, key_path, output_path)
        return RedactedFileResult(
            row_count=row_count,
            counts=plan.count_replacements(),
            doubtful_count=sum(finding.needs_review for finding in plan.findings),
            output_path=output_path.absolute(),
            key_path=key_path.absolute() if key_path else None,
            notes=plan.list_notes(),
        )

    def save_key(self, plan: RedactionPlan, key_path: Path, output_path: Path | None) -> None:
        """Write the original of each placeholder, with mode 0600. `output_path` is the saved table, if any."""
        self.check_output_paths(plan.scan.source, output_path, key_path)
        rows = [list(pair) for pair in plan.build_key().items()]
        table = Table(["placeholder", "original"], rows, list(range(2, len(rows) + 2)), sheet="Key")
        write_table(key_path, table, {}, is_private=True)
        self.authorizer.log_user_action(_AUDIT_SUBJECT, f"Saved the key of a redacted sheet as {key_path.absolute()}.")

    def record_corrections(self, decisions: Mapping[str, Category | None], actor: str = "") -> None:
        """Store the category under which each text is always replaced, or None if it is always kept."""
        corrections = self.corrections.get_value()
        for text in decisions:
            if not compute_term_key(text):
                raise InvalidInputError(
                    f"A term to hide or keep needs a letter or a digit, got {text!r}.", code="redaction_term_empty"
                )
        self.corrections.save_value(corrections.add_decisions(decisions))
        # The audit log cannot be edited, so it must not quote the terms.
        summary = f"Recorded {format_count(len(decisions), 'correction')} of redaction."
        self.authorizer.log_user_action(_AUDIT_SUBJECT, summary, actor)

    def clear_corrections(self, actor: str = "") -> None:
        self.corrections.save_value(Corrections())
        self.authorizer.log_user_action(_AUDIT_SUBJECT, "Deleted all corrections of redaction.", actor)


def _normalize_path(path: Path) -> str:
    """Ignore case, as the default file systems of Windows and macOS do."""
    return str(path.resolve()).casefold()
