"""Offering the model a few catalog entries for each row, since it cannot be shown the whole catalog."""

from collections.abc import Sequence

from tunewell.core.formatting import truncate_text
from tunewell.core.jobs import Job
from tunewell.datasets.catalog import Catalog, CatalogEntry
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.predictors.matching.catalog_index import get_catalog_index
from tunewell.workflows.row_state import RowState

_CANDIDATE_COUNT = 3
_MAX_TITLE_CHARACTERS = 120
_INSTRUCTION_NOTE = f"Reply with the id of the entry below that matches, or with {ABSENT_ANSWER}."
"""It precedes the entries, so that it is part of the prefix that all prompts share."""


def attach_catalog_candidates(rows: Sequence[RowState], catalog: Catalog, job: Job) -> None:
    """Restrict each row to its shortlist, by default the most similar entries, and describe those in its prompt."""
    pending_rows = [row for row in rows if not row.prompt.shortlist]
    if pending_rows:
        texts = [row.input for row in pending_rows]
        retrievals = get_catalog_index(catalog).retrieve_documents(texts, _CANDIDATE_COUNT, job)
        for row, retrieval in zip(pending_rows, retrievals, strict=True):
            row.prompt.shortlist = (*map(catalog.get_id, retrieval.indices.tolist()), ABSENT_ANSWER)
    for row in rows:
        row.prompt.is_constrained = True
        entries = filter(None, map(catalog.find_entry, row.prompt.shortlist))
        row.prompt.notes = [_INSTRUCTION_NOTE, *map(_describe_entry, entries), *row.prompt.notes]


def _describe_entry(entry: CatalogEntry) -> str:
    return entry._replace(title=truncate_text(entry.title, _MAX_TITLE_CHARACTERS)).format_label()
