"""The SQLite database, with its repositories, locks, backups and audit log."""

from tunewell.storage.audit_log import AuditEntry, AuditLog
from tunewell.storage.database import Database, DatabaseCorruptError
from tunewell.storage.job_repository import JobKind, JobRepository
from tunewell.storage.repository import FieldFilter, Repository, SettingRepository

__all__ = [
    "AuditEntry",
    "AuditLog",
    "Database",
    "DatabaseCorruptError",
    "FieldFilter",
    "JobKind",
    "JobRepository",
    "Repository",
    "SettingRepository",
]
