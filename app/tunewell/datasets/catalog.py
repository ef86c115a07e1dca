"""A catalog: the user's table of entries, among which a matching task selects its answers."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import batched
from typing import NamedTuple, Self

from tunewell.core.digest import compute_digest
from tunewell.core.model import FrozenModel
from tunewell.core.text import normalize_text
from tunewell.datasets.empty_targets import ABSENT_ANSWER
from tunewell.datasets.example import Example

type CatalogRows = Sequence[Sequence[str]]

CHUNK_ROW_COUNT = 2000
"""Rows are hashed and stored in chunks, because one call on all of them would hold the GIL for too long."""


class CatalogHeader(FrozenModel):
    """Describes a catalog, and identifies its rows by `digest`."""

    digest: str
    columns: tuple[str, ...]
    id_index: int
    title_index: int
    """The column that names an entry. It is `id_index` if there is no other."""
    entry_count: int
    source: str


class CatalogEntry(NamedTuple):
    id: str
    title: str
    attributes: tuple[tuple[str, str], ...]
    """The (column name, text) of each other cell that is not empty."""

    def format_label(self) -> str:
        return self.id if self.title in ("", self.id) else f"{self.id}: {self.title}"


class Catalog:
    """The rows of `header`, which `load_rows` supplies on first use. Ids are unique after `normalize_text`."""

    def __init__(self, header: CatalogHeader, load_rows: Callable[[], CatalogRows]) -> None:
        self.header = header
        self._load_rows = load_rows

    @classmethod
    def from_rows(cls, columns: Sequence[str], rows: CatalogRows, id_index: int, title_index: int, source: str) -> Self:
        chunk_digests = [compute_digest(chunk) for chunk in batched(rows, CHUNK_ROW_COUNT, strict=False)]
        header = CatalogHeader(
            digest=compute_digest(columns, id_index, title_index, chunk_digests),
            columns=tuple(columns),
            id_index=id_index,
            title_index=title_index,
            entry_count=len(rows),
            source=source,
        )
        return cls(header, lambda: rows)

    def __len__(self) -> int:
        return self.header.entry_count

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Catalog) and other.header.digest == self.header.digest

    def __hash__(self) -> int:
        return hash(self.header.digest)

    @cached_property
    def rows(self) -> CatalogRows:
        return self._load_rows()

    def load_entries(self) -> None:
        """Read and index the rows now. Otherwise the first lookup does."""
        self.find_index("")

    def get_id(self, index: int) -> str:
        return self.rows[index][self.header.id_index]

    def get_entry(self, index: int) -> CatalogEntry:
        header = self.header
        cells = self.rows[index]
        attributes = tuple(
            (name, text)
            for column, (name, text) in enumerate(zip(header.columns, cells, strict=True))
            if text and column not in (header.id_index, header.title_index)
        )
        return CatalogEntry(cells[header.id_index], cells[header.title_index], attributes)

    def find_index(self, entry_id: str) -> int | None:
        return self._indices_by_id.get(normalize_text(entry_id))

    def find_entry(self, entry_id: str) -> CatalogEntry | None:
        index = self.find_index(entry_id)
        return None if index is None else self.get_entry(index)

    def format_answer(self, answer: str) -> str:
        """Return the id and the title of the entry `answer`, or `answer` itself if there is no such entry."""
        entry = self.find_entry(answer)
        return entry.format_label() if entry else answer

    def resolve_answer(self, text: str) -> str | None:
        """Return the stored answer that `text` spells: an id, `ABSENT_ANSWER` for no entry, or None for neither."""
        if normalize_text(text) in ("", ABSENT_ANSWER):
            return ABSENT_ANSWER
        index = self.find_index(text)
        return None if index is None else self.get_id(index)

    def resolve_examples(self, examples: Iterable[Example]) -> tuple[list[Example], list[Example]]:
        """Return the `examples` whose target resolves, in its stored spelling, and the others."""
        resolved = []
        unresolved = []
        for example in examples:
            answer = self.resolve_answer(example.expected)
            if answer is None:
                unresolved.append(example)
            else:
                resolved.append(example.copy_with(expected=answer))
        return resolved, unresolved

    @cached_property
    def _indices_by_id(self) -> dict[str, int]:
        return {normalize_text(cells[self.header.id_index]): index for index, cells in enumerate(self.rows)}
