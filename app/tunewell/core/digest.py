"""Content digests."""

import hashlib
import json

from pydantic_core import to_jsonable_python


def compute_digest(*parts: object) -> str:
    """Return the hexadecimal SHA-256 of `parts` as canonical JSON.

    The result must never change: stored approvals, cache keys and the audit log's hash chain depend on it.
    """
    text = json.dumps(to_jsonable_python(parts), sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()
