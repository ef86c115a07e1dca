"""The detections in every cell of a table. This is the slow stage, which corrections do not repeat."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from tunewell.core.jobs import Job, ProgressEvent
from tunewell.formats.tables.table import Table, get_column_cells
from tunewell.redaction.columns import classify_cells, classify_heading
from tunewell.redaction.detection import CONFIDENT_SCORE, Category, Detection
from tunewell.redaction.identifiers import UNVERIFIED_SCORE, detect_identifiers
from tunewell.redaction.sanitization import sanitize_table

type _DetectNames = Callable[[Sequence[str], Job], list[list[Detection]]]

_NON_LATIN_LETTER = r"[^\W\d_\0-\u036f\u1e00-\u2bff]"
NON_LATIN_TEXT = re.compile(rf"{_NON_LATIN_LETTER}(?:[ \u0900-\u0eff]*{_NON_LATIN_LETTER})*[\u0900-\u0eff]*")
"""The recognizers cannot find names in other scripts, so such text is replaced whole. The range has vowel signs."""

_BATCH_TEXT_COUNT = 64


@dataclass(frozen=True, kw_only=True)
class TableScan:
    table: Table
    """The result of `sanitize_table`."""
    source: Path | None
    other_sheets: Sequence[str]
    """The names of the visible sheets of `source` that were not read."""
    detections: Mapping[str, Sequence[Detection]]
    """By the text of a cell or a heading. They may overlap, and may be under their threshold."""
    column_categories: Mapping[int, Category]
    """By column index: the columns whose cells are replaced whole."""


def scan_table(
    table: Table, source: Path | None, text_columns: Collection[str], detect_names: _DetectNames, job: Job
) -> TableScan:
    """Scan every visible cell and heading. The columns named in `text_columns` are never replaced whole."""
    other_sheets = [name for name in table.sheets if name != table.sheet]
    table = sanitize_table(table)
    cells = dict.fromkeys(str(cell) for row in table.rows for cell in row)
    detections = _detect_in_texts(list(cells | dict.fromkeys(table.columns)), detect_names, job)
    for heading in set(table.columns) - cells.keys():
        # A heading has no context, so a recognizer takes many for names. It may also be a misread row of data.
        is_label = classify_heading(heading) is not None
        detections[heading] = [
            *detect_identifiers(heading),
            *(item for item in detections[heading] if item.score >= CONFIDENT_SCORE and not is_label),
        ]
    redacted = {text: [item for item in items if item.is_over_threshold] for text, items in detections.items()}
    column_categories = {}
    for index, heading in enumerate(table.columns):
        category = classify_heading(heading) or classify_cells(set(get_column_cells(table.rows, index)), redacted)
        if category and heading not in text_columns:
            column_categories[index] = category
    return TableScan(
        table=table,
        source=source,
        other_sheets=other_sheets,
        detections=detections,
        column_categories=column_categories,
    )


def _detect_in_texts(texts: Sequence[str], detect_names: _DetectNames, job: Job) -> dict[str, list[Detection]]:
    detections: dict[str, list[Detection]] = {}
    for batch in batched(texts, _BATCH_TEXT_COUNT, strict=False):
        job.raise_if_cancelled()
        job.report_event(ProgressEvent(message="Looking for personal data", fraction=len(detections) / len(texts)))
        detections |= {text: detect_identifiers(text) for text in batch}
        worded_texts = [text for text in batch if any(map(str.isalpha, text))]
        for text, names in zip(worded_texts, detect_names(worded_texts, job) if worded_texts else (), strict=True):
            identifiers = list(detections[text])
            names += [
                Detection(*match.span(), Category.OTHER, UNVERIFIED_SCORE) for match in NON_LATIN_TEXT.finditer(text)
            ]
            detections[text] += [
                name
                for name in names
                if not any(item.start <= name.start and name.end <= item.end for item in identifiers)
            ]
    return detections
