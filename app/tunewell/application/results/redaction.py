"""Results of redaction. Only `RedactedTextsResult` has original text, which its caller supplied."""

from pathlib import Path

from pydantic import Field

from tunewell.application.results.base import ResultModel


class RedactedFileResult(ResultModel):
    row_count: int = Field(serialization_alias="rows")
    counts: dict[str, int]
    """The number of replaced spans, by category."""
    doubtful_count: int = Field(serialization_alias="doubtful")
    """The number of distinct terms that need review."""
    output_path: Path = Field(serialization_alias="out")
    key_path: Path | None = Field(serialization_alias="key")
    notes: list[str]


class DoubtfulTermResult(ResultModel):
    text: str
    category: str = Field(serialization_alias="type")
    placeholder: str
    """Empty if the term was not replaced."""


class RedactedTextsResult(ResultModel):
    texts: list[str]
    counts: dict[str, int]
    doubtful: list[DoubtfulTermResult]
    key: dict[str, str] | None
    """The original of each placeholder, or None unless it was requested."""
