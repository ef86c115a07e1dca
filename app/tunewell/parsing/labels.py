"""Search for labels in a completion, and selection of the one that it asserts."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tunewell.core.text import normalize_text
from tunewell.parsing.completions import extract_final_answer, trim_answer
from tunewell.parsing.mentions import AnswerSpan, Mention, build_mentions, select_answer
from tunewell.parsing.words import WORD_END, WORD_START

# Text that contains a label without mentioning it: "4 out of 5", "A kettle boils" and "I have no idea".
_RATING_SCALE = re.compile(r"(?<=\d)(?: stars?)?(?: out of |/)(?:5|10|100)\b|\bscale (?:of|from) -?\d+(?: to |-)\d+")
_ARTICLE_A = re.compile(
    r"(?:^|(?<=[.!?:] ))A(?= (?!(?:is|was|and|or|because|since|would|seems|does)\b)[a-z]{2})", re.MULTILINE
)
_DETERMINER_NO = re.compile(r"(?<=\w )no(?= (?!(?:or|and|because|since|as)\b)\w)")
_LOWERCASE_LETTER = re.compile(r"\b[a-z]\b")
_MASK_CHARACTER = "·"
# The hyphen of "-1" or "B-" is part of the label, and does not match.
_WORD_JOINER = re.compile(r"_|(?<=\w)-(?=\w)")
_NEGATION_PREFIXES = ("not", "non")


class _LabelIndex(NamedTuple):
    """The normalized spellings of a set of labels, and a pattern that matches any of them as whole words."""

    labels_by_spelling: dict[str, str]
    pattern: re.Pattern[str]


def find_labels(completion: str, labels: tuple[str, ...]) -> list[str]:
    """Return the `labels` that occur in `completion`, in order, ignoring case, underscores and hyphens."""
    if label := _match_whole_label(completion, labels):
        return [label]
    index = _build_label_index(labels)
    text = _normalize_joiners(_mask_lowercase_letters(completion, labels))
    return [index.labels_by_spelling[spelling] for spelling in index.pattern.findall(text)]


def parse_label(completion: str, labels: tuple[str, ...], *, prefer_last: bool) -> str | None:
    """Return the label that `completion` asserts. A negated label is not asserted, and an ambiguity gives None.

    The text after a marker such as "Answer:" takes precedence. `prefer_last` is as in `select_answer`.
    """
    if label := _match_whole_label(completion, labels):
        return label

    final_answer = extract_final_answer(completion) or ""
    if label := _match_whole_label(final_answer, labels):
        return label
    final_mentions = [mention for mention in _find_label_mentions(final_answer, labels) if not mention.is_negated]
    if final_mentions:
        first_mention = final_mentions[0]
        is_leading = not re.search(r"\w", first_mention.before) and not first_mention.is_enumerated
        return first_mention.answer if is_leading else select_answer(final_mentions)

    mentions = _find_label_mentions(completion, labels)
    first_line_label = _match_whole_label(completion.partition("\n")[0], labels)
    starts_with_list = bool(mentions) and mentions[0].is_enumerated
    if first_line_label and not prefer_last and not starts_with_list:
        return first_line_label
    # The final answer asserts no label, so it rejects any that it contains.
    rejected_labels = find_labels(final_answer, labels)
    label = select_answer(mentions, prefer_last=prefer_last)
    return None if label in rejected_labels else label


def _normalize_joiners(text: str) -> str:
    """Apply `normalize_text`, treating underscores and the hyphens between words as spaces."""
    return normalize_text(_WORD_JOINER.sub(" ", text))


@lru_cache(maxsize=32)
def _build_label_index(labels: tuple[str, ...]) -> _LabelIndex:
    labels_by_spelling = {_normalize_joiners(label): label for label in labels}
    labels_by_spelling |= {normalize_text(label): label for label in labels}
    # Longest first, so that a label does not match the start of another.
    spellings = sorted(filter(None, labels_by_spelling), key=len, reverse=True)
    # "(?!)" never matches.
    alternatives = "|".join(map(re.escape, spellings)) or "(?!)"
    # The label 1 is not part of 1.5, and 1.1 is not part of 1.1.2.
    pattern = re.compile(rf"{WORD_START}(?!(?<=\d\.)\d)(?:{alternatives})(?!(?<=\d)\.\d){WORD_END}")
    return _LabelIndex(labels_by_spelling, pattern)


def _match_whole_label(text: str, labels: tuple[str, ...]) -> str | None:
    """Return the label that `text` equals, apart from case, whitespace and surrounding punctuation."""
    labels_by_spelling = _build_label_index(labels).labels_by_spelling
    return labels_by_spelling.get(normalize_text(text)) or labels_by_spelling.get(normalize_text(trim_answer(text)))


def _mask_lowercase_letters(text: str, labels: tuple[str, ...]) -> str:
    """Mask one-letter lowercase words if all `labels` are single characters, because "a" is also an article."""
    if all(len(label) == 1 for label in labels):
        return _LOWERCASE_LETTER.sub(_MASK_CHARACTER, text)
    return text


def _find_label_mentions(completion: str, labels: tuple[str, ...]) -> list[Mention]:
    text = _mask_lowercase_letters(completion, labels)
    if "A" in labels:
        text = _ARTICLE_A.sub(_MASK_CHARACTER, text)
    if all(label.lstrip("-").isdigit() for label in labels):
        text = _RATING_SCALE.sub("", text)
    text = "\n".join(map(_normalize_joiners, text.splitlines()))
    index = _build_label_index(labels)
    spans = []
    for match in index.pattern.finditer(text):
        is_determiner = match[0] == "no" and _DETERMINER_NO.match(text, match.start())
        if not is_determiner:
            spans.append(AnswerSpan(match.start(), match.end(), index.labels_by_spelling[match[0]]))
    return [_resolve_negation(mention, index) for mention in build_mentions(text, spans)]


def _resolve_negation(mention: Mention, index: _LabelIndex) -> Mention:
    """Convert a negated mention to its opposite label, if one exists: "It isn't urgent" asserts "Not urgent"."""
    if mention.is_negated:
        for prefix in _NEGATION_PREFIXES:
            if opposite_label := index.labels_by_spelling.get(f"{prefix} {_normalize_joiners(mention.answer)}"):
                return replace(mention, answer=opposite_label, is_negated=False)
    return mention
