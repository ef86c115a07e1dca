"""Hashes that identify inputs whose text must not be stored.

The stored error budget depends on these values, so they must never change.
"""

from tunewell.core.digest import compute_digest
from tunewell.core.text import normalize_text
from tunewell.datasets.deduplication import compute_duplicate_key

_HASH_LENGTH = 16


def compute_input_hash(text: str) -> str:
    """Return a hash that is equal for texts that differ only in case, spacing or Unicode form."""
    return compute_digest(normalize_text(text))[:_HASH_LENGTH]


def compute_case_hashes(text: str) -> frozenset[str]:
    """Return the hashes under which held-out tests of `text` are recorded. One of them ignores punctuation."""
    return frozenset({compute_input_hash(text), compute_input_hash(compute_duplicate_key(text))})
