"""The catalog of downloadable models, and the selection of those that suit this computer."""

import math
import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Literal

from pydantic import Field
lazy import chardet
lazy import psutil

from tunewell.core.model import FrozenModel
from tunewell.core.resources import get_bundled_path
lazy from tunewell.llm.worker.thread_allocation import count_physical_cores

ModelRole = Literal["chat", "encoder"]

BYTES_PER_GB = 1e9

_PREFILL_TOKENS_PER_SECOND = 40
"""Per core, for one billion parameters. It is only an estimate before download: rounds measure the actual speed."""
_TOKENS_PER_ROW = 40
_ROUND_OVERHEAD_MINUTES = 1
_MIN_ROUND_ROW_COUNT = 300
"""The model calls of a short race and of the smallest held-out sample that can show a significant gain."""
_LANGUAGE_SAMPLE_TEXT_COUNT = 100
_LANGUAGE_SAMPLE_CHARACTERS = 200
_MIN_DETECTABLE_BYTES = 40
_MIN_MIXED_FRACTION = 0.25
"""Informal English is misdetected in up to about 15% of texts."""
_MIN_MIXED_COUNT = 8


class CatalogEntry(FrozenModel):
    """One model of `models/catalogue.toml`."""

    name: str
    title: str
    description: str = Field(alias="about")
    role: ModelRole = "chat"
    repo: str
    """The Hugging Face repository that holds `files`."""
    files: tuple[str, ...]
    convert_to: str | None = None
    """The GGUF quantization type to convert `files` to, or None if the first file is a GGUF file already."""
    prefix: str = ""
    """The text that an encoder expects before each input."""
    is_static: bool = Field(alias="static", default=False)
    """Whether an encoder only averages token vectors."""
    is_recognizer: bool = Field(alias="recognizer", default=False)
    """Whether an encoder was trained for named-entity recognition, and so has a `TokenClassifierHead`."""
    relative_cost: float = 1
    """An encoder's time per token, as a multiple of MiniLM L6's."""
    languages: Literal["english", "many"] = "english"
    license: str = Field(alias="licence")
    download_gb: float
    memory_gb: float
    parameters: float
    """The parameter count, in billions."""

    def fits_in_memory(self) -> bool:
        return psutil.virtual_memory().total >= self.memory_gb * BYTES_PER_GB

    def estimate_seconds_per_row(self) -> float:
        """Estimate the latency for one short input on this computer's CPU."""
        return _TOKENS_PER_ROW * self.parameters / (_PREFILL_TOKENS_PER_SECOND * count_physical_cores())

    def estimate_round_minutes(self) -> int:
        """Estimate the minimum duration of a tuning round."""
        inference_minutes = _MIN_ROUND_ROW_COUNT / 60 * self.estimate_seconds_per_row()
        return math.ceil(_ROUND_OVERHEAD_MINUTES + inference_minutes)


@cache
def load_catalog() -> dict[str, CatalogEntry]:
    """Return the entries by name, best first."""
    document = tomllib.loads(get_bundled_path("models", "catalogue.toml").read_text(encoding="utf-8"))
    return {entry["name"]: CatalogEntry.model_validate(entry) for entry in document["models"]}


def list_suitable_entries(role: ModelRole = "chat") -> list[CatalogEntry]:
    """Return the entries with `role` that fit in this computer's memory, best first."""
    return [entry for entry in load_catalog().values() if entry.role == role and entry.fits_in_memory()]


def list_recognizer_names() -> list[str]:
    return [entry.name for entry in load_catalog().values() if entry.is_recognizer]


def select_encoders(texts: Sequence[str], *, uses_recognizers: bool = False) -> tuple[str, ...]:
    """Return the names of the encoders that suit the languages of `texts`, the cheapest first.

    With `uses_recognizers`, the recognizers replace the sentence encoders that cost as much as one of them.
    """
    stride = 1 + len(texts) // _LANGUAGE_SAMPLE_TEXT_COUNT
    sample = [text[:_LANGUAGE_SAMPLE_CHARACTERS] for text in texts[::stride]]
    languages = {"english" if _is_english(" ".join(sample)) else "many"}
    # The language of a shorter text cannot be detected reliably.
    is_english = [_is_english(text) for text in sample if len(text.encode()) >= _MIN_DETECTABLE_BYTES]
    minority_count = min(is_english.count(True), is_english.count(False))
    if minority_count >= max(_MIN_MIXED_FRACTION * len(is_english), _MIN_MIXED_COUNT):
        languages = {"english", "many"}
    entries = [entry for entry in list_suitable_entries("encoder") if entry.languages in languages]
    if uses_recognizers:
        max_cost = min((entry.relative_cost for entry in entries if entry.is_recognizer), default=math.inf)
        entries = [entry for entry in entries if entry.is_recognizer or entry.relative_cost < max_cost]
    else:
        entries = [entry for entry in entries if not entry.is_recognizer]
    return tuple(entry.name for entry in sorted(entries, key=lambda entry: entry.relative_cost))


def _is_english(text: str) -> bool:
    return bool(chardet.detect(text.encode())["language"] == "en")
