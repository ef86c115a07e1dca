import errno
import os
import shutil
import stat

import pytest

from tunewell.core.errors import FileAccessError
from tunewell.core.files import open_atomic_writer, write_atomically


def raise_disk_full(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(("module", "function_name"), [(os, "fsync"), (shutil, "copyfile")], ids=["write", "copy"])
def test_full_disk_leaves_only_the_original_file(tmp_path, monkeypatch, module, function_name):
    path = tmp_path / "note.txt"
    path.write_text("old")
    monkeypatch.setattr(module, function_name, raise_disk_full)
    with pytest.raises(FileAccessError) as error:
        write_atomically(path, b"new")
    assert error.value.code == "disk_full"
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="POSIX modes")
def test_private_file_is_private_while_it_is_written(tmp_path):
    with open_atomic_writer(tmp_path / "new", is_private=True) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o600
