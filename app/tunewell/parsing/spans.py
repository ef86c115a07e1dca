"""Search and enumeration of the spans of an input text."""

import re
from collections.abc import Iterator, Sequence

lazy from rapidfuzz.distance import SmithWaterman

from tunewell.parsing.completions import trim_answer
from tunewell.parsing.mentions import is_negated_at
from tunewell.parsing.words import CHUNK_PATTERN, UNSPACED_CLUSTER, WORD_END, WORD_PATTERN, WORD_START

TOKEN_PATTERN = re.compile(rf"{WORD_PATTERN}|[^\w\s]")
"""A word, or one punctuation character."""

_WORD_START = re.compile(WORD_START)
_WORD_END = re.compile(WORD_END)
_STOP_WORD = re.compile(r"an?|the|is|are|was|be|in|on|at|of|to|for|and|or|it|i|you|this|that|there|not?|\W")
# A span may end with a word, or with one of these symbols.
_SPAN_END_PATTERN = rf"{WORD_PATTERN}|[%)$€£]"


def find_span(text: str, query: str) -> str | None:
    """Return the first whole-word occurrence of `query` as `text` spells it, ignoring case and whitespace."""
    return next((text[start:end] for start, end in find_span_offsets(text, query)), None)


def find_span_offsets(text: str, query: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each whole-word occurrence of `query`, ignoring case and whitespace."""
    words = query.split()
    if not words:
        return
    # The boundaries are matched separately, because compiling their character classes for each `query` is slow.
    pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
    offset = 0
    while match := pattern.search(text, offset):
        if _WORD_START.match(text, match.start()) and _WORD_END.match(text, match.end()):
            yield match.span()
        offset = match.start() + 1


def find_longest_shared_span(text: str, completion: str) -> str | None:
    """Return the longest span of `text` that `completion` repeats, and the first one if several are as long.

    Return None if `completion` negates it, or if it may be a coincidence: only stop words, or one character of an
    unspaced script.
    """
    folded_completion = completion.casefold()
    completion_tokens = list(TOKEN_PATTERN.finditer(folded_completion))
    text_tokens = list(TOKEN_PATTERN.finditer(text))
    # If a mismatch or gap costs more than all matches can earn, the best alignment is the longest common substring.
    penalty = -len(completion_tokens) - 1
    alignment = SmithWaterman.alignment(
        [token[0] for token in completion_tokens],
        [token[0].casefold() for token in text_tokens],
        weights=(1, penalty, penalty),
    )
    if alignment is None:
        return None
    repeated_tokens = completion_tokens[alignment.src_start : alignment.src_end]
    if all(_STOP_WORD.fullmatch(token[0]) for token in repeated_tokens):
        return None
    if is_negated_at(folded_completion, repeated_tokens[0].start()):
        return None
    span_tokens = text_tokens[alignment.dest_start : alignment.dest_end]
    span = trim_answer(text[span_tokens[0].start() : span_tokens[-1].end()])
    return None if UNSPACED_CLUSTER.fullmatch(span) else span


def enumerate_spans(text: str, max_words: int) -> Sequence[str]:
    """Return each distinct single-line span of up to `max_words` words, with and without its attached symbols."""
    starts = {match.start() for pattern in (WORD_PATTERN, CHUNK_PATTERN) for match in re.finditer(pattern, text)}
    window_pattern = re.compile(rf"(?:(?:{CHUNK_PATTERN})[^\S\n]*){{1,{max_words}}}")
    spans = []
    for start in sorted(starts):
        window = window_pattern.match(text, start)
        assert window is not None, "Every start is the start of a chunk, or inside one."
        spans += [window[0][: match.end()] for match in re.finditer(_SPAN_END_PATTERN, window[0])]
    return list(dict.fromkeys(spans))
