"""The replacement of a scan's detections with placeholders, under the user's corrections."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tunewell.core.formatting import format_count
from tunewell.core.jobs import Job
from tunewell.core.model import FrozenModel
from tunewell.formats.list_formatting import format_quoted_list
from tunewell.formats.tables.column_names import get_unique_name
from tunewell.formats.tables.table import Table
from tunewell.redaction.columns import is_single_value
from tunewell.redaction.detection import (
    CONFIDENT_SCORE,
    Category,
    Detection,
    compute_term_key,
    merge_detections,
)
from tunewell.redaction.identifiers import canonicalize_number, detect_identifiers
from tunewell.redaction.scan import NON_LATIN_TEXT, TableScan
from tunewell.redaction.terms import TermIndex

_PLACEHOLDER = re.compile(rf"\[(?:{'|'.join(Category)})_\d+\]")
_NUMBER_CATEGORIES = (Category.PHONE, Category.IBAN, Category.CARD)
_PREFIX_LENGTH = 15
_SUFFIX_LENGTH = 200
_MIN_PROPAGATED_SCORE = 0.45


class Corrections(FrozenModel):
    """The user's decisions, by `compute_term_key`. They apply to every later file."""

    hidden_terms: dict[str, Category] = {}
    kept_terms: frozenset[str] = frozenset()

    def add_decisions(self, decisions: Mapping[str, Category | None]) -> Corrections:
        """Return a copy in which each text is always replaced under its category, or never if that is None."""
        merged = {**dict.fromkeys(self.kept_terms), **self.hidden_terms}
        merged |= {compute_term_key(text): category for text, category in decisions.items()}
        return Corrections(
            hidden_terms={key: category for key, category in merged.items() if category},
            kept_terms=frozenset(key for key, category in merged.items() if not category),
        )


@dataclass(kw_only=True)
class Finding:
    """The occurrences of one term. `text`, `row_number` and `context` are those of the first."""

    text: str
    category: Category
    score: float
    placeholder: str
    """Empty if the term stays in the output."""
    row_number: int | None
    """None for a heading."""
    context: str
    is_decided: bool
    """Whether the user has corrected or confirmed it."""
    count: int = 0

    @property
    def needs_review(self) -> bool:
        return not self.is_decided and self.score < CONFIDENT_SCORE


@dataclass(frozen=True)
class RedactionPlan:
    scan: TableScan
    table: Table
    """The redacted table."""
    findings: Sequence[Finding]
    """Those that need review come first."""

    def count_replacements(self) -> dict[str, int]:
        """Return the number of replaced spans of each category that has any."""
        counts = Counter[str]()
        for finding in self.findings:
            if finding.placeholder:
                counts[finding.category] += finding.count
        return {category.value.lower(): counts[category] for category in Category if counts[category]}

    def build_key(self) -> dict[str, str]:
        """Return the original of each placeholder, as it was first spelled."""
        return {finding.placeholder: finding.text for finding in self.findings if finding.placeholder}

    def list_notes(self) -> list[str]:
        """Return sentences on what was omitted, replaced whole, or kept because of a correction."""
        notes = list(self.table.notes)
        if self.scan.other_sheets:
            notes.append(f"Left out: {format_count(len(self.scan.other_sheets), 'other sheet')}.")
        if names := [self.table.columns[index] for index in self.scan.column_categories]:
            notes.append(f"Replaced in every row: {format_quoted_list(names)}.")
        if any(NON_LATIN_TEXT.fullmatch(finding.text) for finding in self.findings if finding.needs_review):
            notes.append("Text that is not in Latin letters is replaced whole, because names in it cannot be found.")
        if kept_count := sum(finding.is_decided and not finding.placeholder for finding in self.findings):
            notes.append(f"Kept because you chose so: {format_count(kept_count, 'term')}.")
        return notes


def build_plan(scan: TableScan, corrections: Corrections, job: Job) -> RedactionPlan:
    """Replace the detections of `scan`, and every other occurrence of the likely ones."""
    redactor = _Redactor(scan, corrections)
    used_names: set[str] = set()
    columns = [get_unique_name(redactor.redact_cell(name, None, None), used_names) for name in scan.table.columns]
    rows = []
    for row, row_number in zip(scan.table.rows, scan.table.row_numbers, strict=True):
        job.raise_if_cancelled()
        rows.append([redactor.redact_cell(cell, index, row_number) for index, cell in enumerate(row)])
    findings = sorted(redactor.findings.values(), key=lambda finding: not finding.needs_review)
    return RedactionPlan(scan, replace(scan.table, columns=columns, rows=rows), findings)


def _exclude_placeholders(text: str, detections: Sequence[Detection]) -> list[Detection]:
    """Omit the detections inside the placeholders of a text that was redacted before."""
    spans = [match.span() for match in _PLACEHOLDER.finditer(text)]
    return [item for item in detections if not any(start <= item.start and item.end <= end for start, end in spans)]


def _extract_context(text: str, start: int, end: int) -> str:
    """Start shortly before the span, so that it is visible in a narrow column."""
    if start <= _PREFIX_LENGTH:
        return text[: end + _SUFFIX_LENGTH]
    return f"…{text[start - _PREFIX_LENGTH : start].split(' ', 1)[-1]}{text[start : end + _SUFFIX_LENGTH]}"


class _Redactor:
    def __init__(self, scan: TableScan, corrections: Corrections) -> None:
        self._scan = scan
        self._corrections = corrections
        self.findings: dict[tuple[str, bool], Finding] = {}
        self._placeholder_counts = Counter[Category]()
        self._source_placeholders = {match for text in scan.detections for match in _PLACEHOLDER.findall(text)}
        self._term_index = TermIndex()
        for text, category, score in self._iterate_terms():
            if compute_term_key(text) not in corrections.kept_terms:
                self._term_index.add_term(text, category, score)
        for key, category in corrections.hidden_terms.items():
            self._term_index.add_term(key, category, 1, is_user_defined=True)

    def _iterate_terms(self) -> Iterator[tuple[str, Category, float]]:
        for index, category in self._scan.column_categories.items():
            for cell in dict.fromkeys(row[index] for row in self._scan.table.rows):
                if is_single_value(cell):
                    yield cell, category, 1
        for text, detections in self._scan.detections.items():
            for start, end, category, score in _exclude_placeholders(text, detections):
                if score >= _MIN_PROPAGATED_SCORE:
                    yield text[start:end], category, score

    def redact_cell(self, cell: str, column_index: int | None, row_number: int | None) -> str:
        """Return `cell` itself, which may be typed, if nothing in it is replaced."""
        replaced: list[Detection] = []
        retained: list[Detection] = []
        for detection in self._list_detections(cell, column_index):
            is_kept = compute_term_key(cell[detection.start : detection.end]) in self._corrections.kept_terms
            is_replaced = detection.is_over_threshold and not is_kept
            (replaced if is_replaced else retained).append(detection)
        replaced = merge_detections(replaced)
        for detection in merge_detections(retained):
            if not any(item.start <= detection.start and detection.end <= item.end for item in replaced):
                self._record_finding(cell, detection, row_number, is_replaced=False)
        parts = []
        offset = 0
        for detection in replaced:
            finding = self._record_finding(cell, detection, row_number, is_replaced=True)
            parts += [cell[offset : detection.start], finding.placeholder]
            offset = detection.end
        return "".join([*parts, cell[offset:]]) if parts else cell

    def _list_detections(self, cell: str, column_index: int | None) -> list[Detection]:
        category = None if column_index is None else self._scan.column_categories.get(column_index)
        if category and is_single_value(cell) and not _PLACEHOLDER.fullmatch(cell):
            start, end = len(cell) - len(cell.lstrip()), len(cell.rstrip())
            # A "Contact" column may hold e-mail addresses as well as names.
            category = next((item.category for item in detect_identifiers(cell) if item[:2] == (start, end)), category)
            whole_cell = [Detection(start, end, category)]
            if compute_term_key(cell) not in self._corrections.kept_terms:
                return whole_cell
        else:
            whole_cell = []
        detections = [*whole_cell, *self._scan.detections[cell], *self._term_index.find_terms(cell)]
        return _exclude_placeholders(cell, detections)

    def _record_finding(self, cell: str, detection: Detection, row_number: int | None, *, is_replaced: bool) -> Finding:
        start, end, category, score = detection
        text = cell[start:end]
        key = compute_term_key(text)
        identity = key
        if category in _NUMBER_CATEGORIES:
            identity = canonicalize_number(text)
        elif category in (Category.EMAIL, Category.LINK, Category.USERNAME):
            identity = text.casefold()
        if (identity, is_replaced) not in self.findings:
            self.findings[identity, is_replaced] = Finding(
                text=text,
                category=category,
                score=score,
                placeholder=self._generate_placeholder(category) if is_replaced else "",
                row_number=row_number,
                context=_extract_context(cell, start, end),
                is_decided=key in self._corrections.kept_terms or key in self._corrections.hidden_terms,
            )
        finding = self.findings[identity, is_replaced]
        finding.score = max(finding.score, score)
        finding.count += 1
        return finding

    def _generate_placeholder(self, category: Category) -> str:
        while True:
            self._placeholder_counts[category] += 1
            placeholder = f"[{category}_{self._placeholder_counts[category]}]"
            if placeholder not in self._source_placeholders:
                return placeholder
