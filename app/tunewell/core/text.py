"""Text normalization."""

import unicodedata


def normalize_text(text: str) -> str:
    """Return `text` in NFKC form, case-folded, with each run of whitespace replaced by one space.

    Texts with equal results count as duplicates. The result must never change: stored input hashes depend on it.
    """
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
