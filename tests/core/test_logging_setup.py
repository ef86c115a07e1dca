import logging
import os
import re
import stat
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from tunewell.core import logging_setup
from tunewell.core.errors import InvalidInputError
from tunewell.core.logging_setup import LogFile

ROW_TEXT = "Priya Raman owes 40 pounds"
WRITER_SCRIPT = """
import logging, sys
from pathlib import Path
from tunewell.core import logging_setup

logging_setup.MAX_LOG_BYTES = 40_000
logging_setup._LOCK_TIMEOUT_SECONDS = 60
logging_setup.LogFile(Path(sys.argv[1]))
for index in range(300):
    logging.getLogger("tunewell.test").info("writer=%s index=%d", sys.argv[2], index)
"""

logger = logging.getLogger("tunewell.test")


@pytest.fixture
def log_file(tmp_path):
    with closing(LogFile(tmp_path)) as log_file:
        yield log_file


def raise_chained_error():
    try:
        int("Priya Raman owes 40 pounds")  # A literal, so that the source line has the text too.
    except ValueError as cause:
        error = InvalidInputError(f"Bad row: {ROW_TEXT}", code="invalid_row", text=ROW_TEXT)
        error.add_note(ROW_TEXT)
        raise ExceptionGroup(ROW_TEXT, [error, KeyError(ROW_TEXT)]) from cause


def test_traceback_has_frames_types_and_codes_but_no_message(log_file):
    try:
        raise_chained_error()
    except ExceptionGroup:
        logger.exception("Row %d failed.", 7)
    content = log_file.path.read_text()
    assert "Priya" not in content
    assert "Row 7 failed." in content
    assert re.search(r'test_logging_setup.py", line \d+, in raise_chained_error', content)
    assert "InvalidInputError (code invalid_row)" in content
    assert "ValueError (code internal_error)" in content


def test_exception_as_argument_or_message_is_redacted(log_file):
    error = OSError(2, ROW_TEXT, ROW_TEXT)
    logger.warning("Failed: %s %r", error, error)
    logger.warning("Failed: %(error)s", {"error": error})
    logger.warning(error)
    content = log_file.path.read_text()
    assert "Priya" not in content
    assert content.count("FileNotFoundError (code os_error)") == 4


@pytest.mark.skipif(os.name != "posix", reason="POSIX modes")
def test_rotation_keeps_one_private_older_file(log_file, tmp_path, monkeypatch):
    monkeypatch.setattr(logging_setup, "MAX_LOG_BYTES", 500)
    for index in range(50):
        logger.info("Record %d.", index)
    paths = sorted(tmp_path.glob("tunewell.log*"))
    assert [path.name for path in paths] == ["tunewell.log", "tunewell.log.1", "tunewell.log.lock"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600}
    assert max(path.stat().st_size for path in paths) <= 500
    assert log_file.path.read_text().endswith("Record 49.\n")


def test_concurrent_processes_lose_no_record_in_a_rotation(tmp_path):
    with ExitStack() as stack:
        for writer_name in "abc":
            stack.enter_context(subprocess.Popen([sys.executable, "-c", WRITER_SCRIPT, tmp_path, writer_name]))
    content = (tmp_path / "tunewell.log.1").read_text() + (tmp_path / "tunewell.log").read_text()
    for writer_name in "abc":
        indices = re.findall(rf"writer={writer_name} index=(\d+)\n", content)
        assert list(map(int, indices)) == list(range(300))


def test_instances_for_one_directory_write_each_record_once(log_file, tmp_path):
    second_log_file = LogFile(tmp_path)
    logger.info("both")
    second_log_file.close()
    second_log_file.close()
    logger.info("first")
    log_file.close()
    logger.info("neither")
    assert [line.split()[-1] for line in log_file.path.read_text().splitlines()] == ["both", "first"]


def test_unwritable_file_does_not_fail_the_caller(log_file, capsys):
    log_file.path.mkdir()
    logger.error("Dropped.")
    assert capsys.readouterr().err == ""
