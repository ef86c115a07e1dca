"""Reading a GGUF file's metadata, and detecting a truncated file, without loading the model.

`gguf.GGUFReader` builds an array for each vocabulary entry, which is too slow for listing models.
"""

import math
import struct
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

lazy from gguf import GGML_QUANT_SIZES, GGMLQuantizationType

_MAGIC = b"GGUF"
_SIGNATURES = (_MAGIC + b"\x02\0\0\0", _MAGIC + b"\x03\0\0\0")
"""The first bytes of format versions 2 and 3."""
_DEFAULT_ALIGNMENT = 32
_STRING_TYPE = 8
_ARRAY_TYPE = 9
_SCALAR_SIZES = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
"""The size in bytes of each scalar value type."""
_UINT32_SIZE = 4
_UINT64_SIZE = 8
_LENGTH_STRUCT = struct.Struct("<Q")
_CHUNK_SIZE = 1 << 18


def has_gguf_magic(path: Path) -> bool:
    """Return whether the file starts with the GGUF magic number."""
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def is_truncated(path: Path) -> bool:
    """Return whether the file is shorter than its header declares. Other formats are left to the loader to reject."""
    stat = path.stat()
    return _is_truncated(path, stat.st_size, stat.st_mtime_ns)


def read_metadata_string(path: Path, key: str) -> str | None:
    """Return the string that a complete GGUF file stores under `key`, or None if there is none."""
    with path.open("rb") as file:
        file.seek(len(_SIGNATURES[0]))
        value = _HeaderReader(file, path.stat().st_size).read_metadata().get(key.encode())
    return None if value is None else value.decode()


@lru_cache(maxsize=64)
def _is_truncated(path: Path, file_size: int, _modified_ns: int) -> bool:
    """Read the header. `_modified_ns` only makes the cache key change when the file does."""
    try:
        with path.open("rb") as file:
            signature = file.read(len(_SIGNATURES[0]))
            if not any(expected.startswith(signature) for expected in _SIGNATURES):
                return False
            return _HeaderReader(file, file_size).read_declared_size() > file_size
    except EOFError:
        return True
    except OSError, KeyError, ValueError:
        return False


class _HeaderReader:
    """Reads the header that follows the signature. Raises `EOFError` if the file ends within it."""

    def __init__(self, file: BinaryIO, file_size: int) -> None:
        self._file = file
        self._file_size = file_size
        self._tensor_count = 0

    def read_metadata(self) -> dict[bytes, bytes]:
        self._tensor_count = self._read_integer(_UINT64_SIZE)
        metadata = {}
        for _ in range(self._read_integer(_UINT64_SIZE)):
            key = self._read_string()
            metadata[key] = self._read_value(self._read_integer(_UINT32_SIZE))
        return metadata

    def read_declared_size(self) -> int:
        alignment = int.from_bytes(self.read_metadata().get(b"general.alignment", b""), "little") or _DEFAULT_ALIGNMENT
        data_size = max((self._read_tensor_end() for _ in range(self._tensor_count)), default=0)
        return math.ceil(self._file.tell() / alignment) * alignment + data_size

    def _read_tensor_end(self) -> int:
        """Read one tensor's entry, and return the offset of its end within the data section."""
        self._read_string()  # The tensor's name.
        dimension_count = self._read_integer(_UINT32_SIZE)
        shape = [self._read_integer(_UINT64_SIZE) for _ in range(dimension_count)]
        block_length, block_bytes = GGML_QUANT_SIZES[GGMLQuantizationType(self._read_integer(_UINT32_SIZE))]
        offset = self._read_integer(_UINT64_SIZE)
        return offset + math.prod(shape) // block_length * block_bytes

    def _read_value(self, value_type: int) -> bytes:
        """Return the bytes of a scalar or a string. An array is skipped."""
        if value_type == _STRING_TYPE:
            return self._read_string()
        if value_type != _ARRAY_TYPE:
            return self._read_bytes(_SCALAR_SIZES[value_type])
        item_type = self._read_integer(_UINT32_SIZE)
        item_count = self._read_integer(_UINT64_SIZE)
        if item_type == _STRING_TYPE:
            self._skip_strings(item_count)
        else:
            self._read_bytes(item_count * _SCALAR_SIZES[item_type])
        return b""

    def _skip_strings(self, string_count: int) -> None:
        """A vocabulary has up to 250,000 strings, so this parses whole chunks instead of reading each length."""
        offset = 0
        chunk = b""
        max_offset = -1
        unpack_length = _LENGTH_STRUCT.unpack_from
        for _ in range(string_count):
            if offset > max_offset:
                self._seek_relative(offset - len(chunk))
                chunk, offset = self._file.read(_CHUNK_SIZE), 0
                max_offset = len(chunk) - _UINT64_SIZE
                if max_offset < 0:
                    raise EOFError
            offset += _UINT64_SIZE + unpack_length(chunk, offset)[0]
        self._seek_relative(offset - len(chunk))

    def _seek_relative(self, byte_count: int) -> None:
        position = self._file.tell() + byte_count
        if position > self._file_size:
            raise EOFError
        self._file.seek(position)

    def _read_string(self) -> bytes:
        return self._read_bytes(self._read_integer(_UINT64_SIZE))

    def _read_integer(self, byte_count: int) -> int:
        return int.from_bytes(self._read_bytes(byte_count), "little")

    def _read_bytes(self, byte_count: int) -> bytes:
        if byte_count > self._file_size:  # A corrupt length must not cause a huge allocation.
            raise EOFError
        content = self._file.read(byte_count)
        if len(content) < byte_count:
            raise EOFError
        return content
