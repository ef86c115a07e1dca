"""Format 2: the rows of catalogs."""

from sqlite_utils import Database


def create_catalog_chunks_table(db: Database) -> None:
    db.execute("""
        CREATE TABLE catalog_chunks (
            owner TEXT NOT NULL, digest TEXT NOT NULL, position INTEGER NOT NULL, rows TEXT NOT NULL,
            PRIMARY KEY (owner, digest, position))
    """)
