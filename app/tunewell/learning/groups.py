"""Named groups of similar inputs."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import permutations

lazy import numpy as np

from tunewell.core.jobs import Job, ProgressEvent
from tunewell.core.text import normalize_text
from tunewell.features.base import DenseMatrix
from tunewell.features.embeddings import FieldEmbedder
from tunewell.features.input_layout import InputLayout
from tunewell.formats.tables.column_names import get_unique_name
from tunewell.learning.clustering import cluster_embeddings
from tunewell.learning.keywords import extract_keywords
from tunewell.llm.protocol import Encoder
from tunewell.serving.batch_run import BatchRow

_KEYWORDS_PER_NAME = 3
_MAX_PHRASE_TEXT_COUNT = 50
_MIN_PHRASE_COUNT = 2
_MIN_PHRASE_FRACTION = 0.5
"""Of the texts that contain the rarer part of the phrase."""
_DEFAULT_NAME = "Other"
_EMPTY_GROUP_NAME = "No text"


@dataclass(frozen=True, kw_only=True)
class Group:
    """Members are ordered from the most typical to the least."""

    name: str
    keywords: Sequence[str]
    indices: Sequence[int]
    """Into the texts that were grouped."""
    inputs: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Topic(Group):
    """A group of stored rows."""

    rows: Sequence[BatchRow]


def discover_groups(
    texts: Sequence[str], encoder: Encoder, job: Job, group_count: int | None = None, background: Sequence[str] = ()
) -> list[Group]:
    """Put each of `texts` in exactly one group. The largest group is first, and that of the empty texts is last.

    Embeddings are centered on `texts` and `background`. Centered on one topic alone, they would be mostly noise.
    """
    indices_by_key = defaultdict[str, list[int]](list)
    for index, text in enumerate(texts):
        indices_by_key[normalize_text(text)].append(index)
    empty_indices = indices_by_key.pop("", [])
    # A repeated text is clustered once, so that it cannot make a cluster of its own.
    duplicate_lists = list(indices_by_key.values())
    member_lists = []
    if duplicate_lists:
        distinct_texts = [texts[indices[0]] for indices in duplicate_lists]
        embeddings = FieldEmbedder(encoder, [*distinct_texts, *background], job).train_features[: len(distinct_texts)]
        job.report_event(ProgressEvent(message="Finding groups"))
        clusters = cluster_embeddings(embeddings, job, group_count)
        for cluster in np.unique(clusters):
            members = sort_by_centrality(embeddings, np.flatnonzero(clusters == cluster).tolist())
            member_lists.append([index for member in members for index in duplicate_lists[member]])
    groups = build_groups(texts, sorted(member_lists, key=len, reverse=True), used_names=[_EMPTY_GROUP_NAME])
    if empty_indices:
        groups.append(
            Group(name=_EMPTY_GROUP_NAME, keywords=(), indices=empty_indices, inputs=[""] * len(empty_indices))
        )
    return groups


def sort_by_centrality(embeddings: DenseMatrix, indices: Sequence[int]) -> list[int]:
    """Return `indices` by descending similarity to the mean of their rows of `embeddings`."""
    members = embeddings[indices]
    return [indices[rank] for rank in np.argsort(-members @ members.mean(axis=0), kind="stable").tolist()]


def build_groups(
    texts: Sequence[str], member_lists: Sequence[Sequence[int]], used_names: Collection[str] = ()
) -> list[Group]:
    """Name each list of indices into `texts` from its keywords. The names are unique, and not in `used_names`."""
    # Column names are part of every input, and describe no group.
    contents = [" ".join(parts) for parts in zip(*InputLayout.from_inputs(texts).split_texts(texts), strict=True)]
    grouped_indices = {index for indices in member_lists for index in indices}
    background = [content for index, content in enumerate(contents) if index not in grouped_indices]
    keyword_lists = extract_keywords([[contents[index] for index in indices] for indices in member_lists], background)
    normalized_names = set(map(normalize_text, used_names))
    groups = []
    for indices, keywords in zip(member_lists, keyword_lists, strict=True):
        name = _join_keywords(keywords[:_KEYWORDS_PER_NAME], [contents[index] for index in indices])
        name = get_unique_name(name.capitalize() or _DEFAULT_NAME, normalized_names)
        groups.append(Group(name=name, keywords=keywords, indices=indices, inputs=[texts[index] for index in indices]))
    return groups


def _join_keywords(keywords: Sequence[str], texts: Sequence[str]) -> str:
    """Separate `keywords` with commas, except those that form a phrase in `texts`, such as "exchange rate"."""
    normalized_texts = [normalize_text(text) for text in texts[:_MAX_PHRASE_TEXT_COUNT]]

    def is_phrase(first: str, second: str) -> bool:
        phrase_count = sum(f"{first} {second}" in text for text in normalized_texts)
        rarer_count = min(sum(part in text for text in normalized_texts) for part in (first, second))
        return phrase_count >= max(_MIN_PHRASE_COUNT, _MIN_PHRASE_FRACTION * rarer_count)

    phrases: list[str] = []
    for keyword in keywords:
        for index, phrase in enumerate(phrases):
            if pair := next((pair for pair in permutations((phrase, keyword)) if is_phrase(*pair)), None):
                phrases[index] = " ".join(pair)
                break
        else:
            phrases.append(keyword)
    return ", ".join(phrases)


def attach_rows(group: Group, rows: Sequence[BatchRow]) -> Topic:
    """Return `group` with the stored rows at its indices."""
    return Topic(**vars(group), rows=[rows[index] for index in group.indices])
