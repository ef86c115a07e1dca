"""A tokenizer for Excel's number format codes, such as `#,##0.00;[Red](#,##0.00)` and `dd/mm/yyyy`."""

import re
from functools import lru_cache

_TOKEN = re.compile(
    r"""
    "[^"]*"                     # quoted literal
    | \\.                       # escaped literal
    | [_*].                     # padding or fill
    | \[[^\]]*\]                # color, condition, currency or locale
    | AM/PM | y+ | m+ | d+ | h+ | s+
    | [#0?.,]*[#0?][#0?.,]*     # digit placeholders
    | .
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


@lru_cache(maxsize=512)
def tokenize_sections(number_format: str) -> list[list[str]]:
    """Return the tokens of each semicolon-separated section. The result is cached, so do not modify it."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def is_digit_pattern(token: str) -> bool:
    """Return whether `token` is a run of digit placeholders, such as `#,##0.00`."""
    return token[0] in "#0?.," and bool(token.strip(".,"))


def render_literal(token: str) -> str:
    """Return the text that a token other than a placeholder displays."""
    if token.startswith("[$"):
        # A currency symbol and an optional locale, as in [$€-407].
        return token[2:-1].partition("-")[0]
    if token.startswith(("[", "_", "*")):
        return ""
    if token.startswith("\\"):
        return token[1:]
    return token.strip('"')
