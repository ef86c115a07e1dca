"""Storage of the rows of catalogs, keyed by workflow id and content digest."""

import json
from functools import lru_cache, partial
from itertools import batched

from tunewell.core.errors import NotFoundError
from tunewell.datasets.catalog import CHUNK_ROW_COUNT, Catalog, CatalogHeader, CatalogRows
from tunewell.storage import Database

_MAX_CACHED_CATALOG_COUNT = 2


class CatalogRepository:
    """A train set stores the header of its catalog. The rows are stored here, once for all train sets."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._get_cached_catalog = lru_cache(_MAX_CACHED_CATALOG_COUNT)(self._create_catalog)

    def save_catalog(self, workflow_id: str, catalog: Catalog) -> None:
        key = [workflow_id, catalog.header.digest]
        connection = self._database.connection
        with self._database.open_transaction():
            if connection.execute("SELECT 1 FROM catalog_chunks WHERE owner = ? AND digest = ?", key).fetchone():
                return
            for position, chunk in enumerate(batched(catalog.rows, CHUNK_ROW_COUNT, strict=False)):
                chunk_json = json.dumps(chunk, ensure_ascii=False, separators=(",", ":"))
                connection.execute("INSERT INTO catalog_chunks VALUES (?, ?, ?, ?)", [*key, position, chunk_json])

    def get_catalog(self, workflow_id: str, header: CatalogHeader) -> Catalog:
        """Return the catalog of `header`. Its rows are read on first use."""
        return self._get_cached_catalog(workflow_id, header)

    def delete_unreferenced_catalogs(self, workflow_id: str) -> None:
        """Delete the workflow's catalogs that none of its stored train sets has."""
        statement = """
            DELETE FROM catalog_chunks WHERE owner = :owner AND digest NOT IN (
                SELECT coalesce(json_extract(body, '$.catalog_header.digest'), '')
                FROM practice_sets WHERE owner = :owner)
        """
        self._database.connection.execute(statement, {"owner": workflow_id})

    def _create_catalog(self, workflow_id: str, header: CatalogHeader) -> Catalog:
        return Catalog(header, partial(self._load_rows, workflow_id, header.digest))

    def _load_rows(self, workflow_id: str, digest: str) -> CatalogRows:
        query = "SELECT rows FROM catalog_chunks WHERE owner = ? AND digest = ? ORDER BY position"
        chunks = self._database.connection.execute(query, [workflow_id, digest])
        # The garbage collector stops tracking a tuple of strings, so a large catalog does not slow it down.
        rows = [tuple(cells) for (chunk_json,) in chunks for cells in json.loads(chunk_json)]
        if not rows:
            raise NotFoundError(
                f"Catalogue {digest} is no longer in the database.", code="catalog_not_found", digest=digest
            )
        return rows
