"""Selection of the answer that a completion asserts, among the candidate answers that it mentions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

# The maximum number of characters around a mention that the patterns below examine.
_CONTEXT_LENGTH = 80
# Words that may separate a negation from the mention that it negates.
_NEGATION_FILLER = (
    "a|an|the|very|really|that|so|at all|be|been|about|related|to|in|under|as|of|for|considered|classified|"
    "seem|appear|look|like|think|believe|say|it|it['’]s|this|is|option|ein|eine|un|une|de|es"
)
_NEGATION_BEFORE = re.compile(
    r"(?:(?:\b(?:not|cannot|never|no|non|neither|nor|rather than|instead of|nothing to do with|"
    rf"nicht|keine?|pas|não|niet)|n['’]t)(?: (?:{_NEGATION_FILLER})){{0,5}} "
    r"|(?:不|并非|非|没有|沒有|无关)(?:是|属于|屬於|太|算)? ?|ไม่(?:ใช่)? ?)[*\"'“‘「(`$€£]*\Z"
)
_NEGATION_AFTER = re.compile(
    r"[*\"'”’」)`]*(?: (?:is|was|would be) (?:wrong|incorrect|ruled out)\b"
    r"| (?:is not|isn['’]t) (?:it|right|correct|the (?:answer|right|correct))\b"
    r"| (?:does not|doesn['’]t) (?:apply|fit)\b|\? no\b| ?(?:では|じゃ)(?:な[いく]|ありません))"
)
_QUOTES = r"[\s*\"'“”‘’「」()`$€£]*"
_DISJUNCTION = re.compile(
    rf"{_QUOTES},? ?(?:n?or(?: maybe| perhaps| possibly)?|oder|ou|或者?|还是|または|หรือ){_QUOTES}"
)
_ENUMERATION = re.compile(rf"{_QUOTES}(?:[,;/|&、和と]|,? ?(?:and|und|et)|\n[-•\d.) ]*){_QUOTES}")
_PREDICATE_BEFORE = re.compile(
    rf"(?:\A|[\n.!:。是为為は]|\b(?:is|be|as|under|about|so|therefore|thus|say|choose|but)|['’]s),?"
    rf"(?: an?| the| really| clearly| option)?{_QUOTES}\Z"
)
_PREDICATE_AFTER = re.compile(
    r"[*\"'”’」`]*(?: *(?:\Z|[\n.,;:!)(。–—]|- |です)| (?:because|since|as|is (?:correct|right))\b)"
)
_EMPHASIS_MARKS = ("*", '"', "“", "「", "`")


class AnswerSpan(NamedTuple):
    """The offsets in a text at which `answer` occurs, possibly in another spelling."""

    start: int
    end: int
    answer: str


@dataclass(frozen=True)
class Mention:
    """An occurrence of `answer` in a case-folded completion.

    Attributes:
        before: The text between the previous mention and this one.
        after: The text between this mention and the next one.
        is_enumerated: Whether a separator or conjunction joins it to a different answer.
        is_alternative: Whether "or" joins it to a different answer.
    """

    answer: str
    before: str
    after: str
    is_negated: bool
    is_enumerated: bool
    is_alternative: bool

    @property
    def is_conclusive(self) -> bool:
        """Whether it is emphasized, or is the whole predicate of a clause, as X is in "It is X"."""
        is_predicate = _PREDICATE_BEFORE.search(self.before[-_CONTEXT_LENGTH:]) and _PREDICATE_AFTER.match(self.after)
        return bool(is_predicate) or self.before.endswith(_EMPHASIS_MARKS)


def is_negated_at(text: str, start: int) -> bool:
    """Return whether a negation directly precedes index `start` of the case-folded `text`."""
    return bool(_NEGATION_BEFORE.search(text, max(start - _CONTEXT_LENGTH, 0), start))


def build_mentions(text: str, spans: Sequence[AnswerSpan]) -> list[Mention]:
    """Return a mention for each of `spans`, which must be ordered and must not overlap."""
    gap_starts = [0, *(span.end for span in spans)]
    gap_ends = [*(span.start for span in spans), len(text)]
    # `gaps[i]` precedes `spans[i]`, and `gaps[i + 1]` follows it.
    gaps = [text[start:end] for start, end in zip(gap_starts, gap_ends, strict=True)]
    negations = _detect_negations(gaps)
    mentions = []
    for index, span in enumerate(spans):
        # The gaps that separate this span from an adjacent, different answer that is not negated.
        joining_gaps = []
        for neighbor_index in (index - 1, index + 1):
            if not 0 <= neighbor_index < len(spans) or negations[neighbor_index]:
                continue
            if spans[neighbor_index].answer != span.answer:
                joining_gaps.append(gaps[max(index, neighbor_index)])
        is_alternative = any(_is_separator(gap, _DISJUNCTION) for gap in joining_gaps)
        mention = Mention(
            answer=span.answer,
            before=gaps[index],
            after=gaps[index + 1],
            is_negated=negations[index],
            is_enumerated=is_alternative or any(_is_separator(gap, _ENUMERATION) for gap in joining_gaps),
            is_alternative=is_alternative,
        )
        mentions.append(mention)
    return mentions


def select_answer(mentions: Sequence[Mention], *, prefer_last: bool = False) -> str | None:
    """Return the one answer that `mentions` assert, or None if they assert none or several.

    Set `prefer_last` for step-by-step reasoning, which mentions several answers and ends with its conclusion.
    """
    asserted_mentions = [mention for mention in mentions if not mention.is_negated]
    if not asserted_mentions:
        return None
    if len({mention.answer for mention in asserted_mentions}) == 1:
        return asserted_mentions[0].answer
    if prefer_last:
        return None if asserted_mentions[-1].is_enumerated else asserted_mentions[-1].answer
    conclusions = {
        mention.answer for mention in asserted_mentions if mention.is_conclusive and not mention.is_enumerated
    }
    return conclusions.pop() if len(conclusions) == 1 else None


def _detect_negations(gaps: list[str]) -> list[bool]:
    """Return whether the mention between each two consecutive `gaps` is negated."""
    negations: list[bool] = []
    for before, after in pairwise(gaps):
        # In "not A or B", the negation of A extends to B.
        is_inherited = negations and negations[-1] and _DISJUNCTION.fullmatch(before)
        negations.append(bool(is_inherited or is_negated_at(before, len(before)) or _NEGATION_AFTER.match(after)))
    return negations


def _is_separator(gap: str, separator: re.Pattern[str]) -> bool:
    return len(gap) <= _CONTEXT_LENGTH and bool(separator.fullmatch(gap))
