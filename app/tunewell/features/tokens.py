"""Hashed lexical features of each token and its neighbors."""

import re
import zlib
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

lazy import numpy as np
lazy from numpy.typing import NDArray


class _Form(IntEnum):
    LOWERCASE = 0
    SHAPE = 1
    MASKED_DIGITS = 2
    PREFIX = 3
    SUFFIX = 4


_TEMPLATES: tuple[tuple[tuple[_Form, int], ...], ...] = (
    *(((form, 0),) for form in (_Form.MASKED_DIGITS, _Form.PREFIX, _Form.SUFFIX)),
    *(((form, offset),) for form in (_Form.LOWERCASE, _Form.SHAPE) for offset in (-2, -1, 0, 1, 2)),
    *(((form, offset), (form, offset + 1)) for form in (_Form.MASKED_DIGITS, _Form.SHAPE) for offset in (-1, 0)),
    *(((_Form.SHAPE, 0), (_Form.MASKED_DIGITS, offset)) for offset in (-1, 1)),
)
"""Each feature is a conjunction of (form, token offset) pairs."""
_MAX_OFFSET = 2
_MAX_SHAPE_LENGTH = 12
_AFFIX_LENGTH = 3
_HASH_MULTIPLIER = 0x1F3D5B79A2C4E681


def hash_token_features(token_lists: Sequence[Sequence[str]]) -> NDArray[np.int64]:
    """Return the feature hashes of the concatenated tokens, with shape (token_count, template_count)."""
    text_indices = np.repeat(np.arange(len(token_lists)), [len(tokens) for tokens in token_lists])
    # Rows of zeros separate the texts, so that no feature spans two of them.
    positions = np.arange(len(text_indices)) + _MAX_OFFSET * (text_indices + 1)
    form_hashes = np.zeros((len(positions) + _MAX_OFFSET * (len(token_lists) + 1), len(_Form)), np.int64)
    if len(positions):
        form_hashes[positions] = [_hash_forms(token) for tokens in token_lists for token in tokens]
    hashes = np.tile(np.arange(len(_TEMPLATES)), (len(positions), 1))
    for column, template in enumerate(_TEMPLATES):
        for form, offset in template:
            hashes[:, column] = hashes[:, column] * _HASH_MULTIPLIER + form_hashes[positions + offset, form]
    return hashes


@lru_cache(maxsize=100_000)
def _hash_forms(token: str) -> tuple[int, ...]:
    """Return a nonzero hash of each `_Form` of `token`."""
    lowercase = token.casefold()
    shape = "".join(map(_get_character_class, token[:_MAX_SHAPE_LENGTH]))
    collapsed_shape = re.sub(r"([aA])\1+", r"\1\1", shape)
    masked = re.sub(r"\d", "0", lowercase)
    forms = (lowercase, collapsed_shape, masked, masked[:_AFFIX_LENGTH], masked[-_AFFIX_LENGTH:])
    return tuple(zlib.crc32(form.encode(errors="replace")) + 1 for form in forms)


def _get_character_class(character: str) -> str:
    if character.isdigit():
        return "0"
    if character.isupper():
        return "A"
    return "a" if character.isalpha() else character
