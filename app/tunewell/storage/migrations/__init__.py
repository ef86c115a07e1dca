"""The schema migrations, in order. A released migration is never edited or renamed."""

from sqlite_utils import Migrations

from tunewell.storage.migrations.format_1 import create_schema
from tunewell.storage.migrations.format_2_catalogs import create_catalog_chunks_table
from tunewell.storage.migrations.format_2_fitted_states import create_fitted_states_table
from tunewell.storage.migrations.format_2_jobs import create_jobs_table
from tunewell.storage.migrations.format_2_monitor import migrate_monitor
from tunewell.storage.migrations.format_2_ownership import migrate_ownership
from tunewell.storage.migrations.format_2_rows import migrate_rows

FORMAT_VERSION = 2

migrations = Migrations("tunewell")
migrations(name="m001_first_format")(create_schema)
migrations(name="m002_rows")(migrate_rows)
migrations(name="m003_monitor")(migrate_monitor)
migrations(name="m004_ownership")(migrate_ownership)
migrations(name="m005_jobs")(create_jobs_table)
migrations(name="m006_fitted_states")(create_fitted_states_table)
migrations(name="m007_catalogs")(create_catalog_chunks_table)
