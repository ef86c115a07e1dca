import copy
import errno
import pickle
import sqlite3

import pytest

from tunewell.core.errors import JobCancelledError, NotFoundError, TunewellError, format_error, get_error_code


class CustomSignatureError(TunewellError):
    def __init__(self, row_count, limit):
        super().__init__(f"{row_count} rows exceed {limit}.", code="too_many_rows", row_count=row_count)
        self.limit = limit


def pickle_and_unpickle(error):
    return pickle.loads(pickle.dumps(error))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle_and_unpickle])
@pytest.mark.parametrize(
    "error",
    [NotFoundError("No row 3.", code="row_not_found", index=3), JobCancelledError(), CustomSignatureError(9, 5)],
)
def test_copy_keeps_type_message_and_attributes(error, duplicate):
    copied = duplicate(error)
    assert type(copied) is type(error)
    assert str(copied) == str(error)
    assert vars(copied) == vars(error)


def test_extension_can_pass_only_a_message():
    error = TunewellError("The diary is locked.")
    assert format_error(error) == "The diary is locked."
    assert error.code == "error"
    assert error.details == {}


@pytest.mark.parametrize(
    ("error", "expected_code", "expected_text"),
    [
        (JobCancelledError(), "job_cancelled", "Stopped."),
        (OSError(errno.EACCES, "Permission denied", "rows.csv"), "os_error", "permission denied (rows.csv)"),
        (sqlite3.OperationalError("database is locked"), "database_error", "database is locked"),
        (MemoryError(), "out_of_memory", "out of memory"),
        (KeyError("label"), "internal_error", "KeyError: 'label'"),
    ],
)
def test_any_exception_has_a_code_and_a_message(error, expected_code, expected_text):
    assert get_error_code(error) == expected_code
    assert expected_text in format_error(error)
