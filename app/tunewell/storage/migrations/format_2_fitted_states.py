"""Format 2: the cache of fitted predictors."""

from sqlite_utils import Database


def create_fitted_states_table(db: Database) -> None:
    db.execute(
        "CREATE TABLE fitted_states ("
        " owner TEXT NOT NULL, key TEXT NOT NULL, arrays BLOB NOT NULL, PRIMARY KEY (owner, key))"
    )
