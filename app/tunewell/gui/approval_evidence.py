"""The evidence of an approval request, as the dialog, the Approvals page and History display it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QSyntaxHighlighter, QTextCharFormat
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

from tunewell.core.formatting import truncate_text
from tunewell.gui.design import Spacing, get_color
from tunewell.gui.text import translate_text
from tunewell.gui.widgets.controls import create_label
from tunewell.gui.widgets.disclosure import DetailsSection
from tunewell.gui.widgets.layouts import STRETCH, create_column, create_frame, create_scroll_area
from tunewell.gui.widgets.paged_text import PagedTextView
from tunewell.safety.approvals import (
    EXTERNAL_REQUEST_KIND,
    SCORES_EVIDENCE_TITLE,
    TECHNICAL_EVIDENCE_TITLES,
    ApprovalRequest,
    Evidence,
)

_MAX_HEADING_CHARACTERS = 200
_MAX_LABEL_CHARACTERS = 2000
_LONG_WORD = re.compile(r"[^\s/]{60}")
"""A label wraps only at a space or a slash, so it would clip such a word."""
_CHARACTERS_PER_LINE = 80
_MAX_VISIBLE_LINES = 12
_DIFF_HEADER = "--- now\n+++ after\n"
_DIFF_COLORS = {"+": "success_background", "-": "error_background"}


class _GroupedEvidence(NamedTuple):
    headline: str
    primary: list[Evidence]
    technical: list[Evidence]


class _DiffHighlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        color_name = _DIFF_COLORS.get(text[:1])
        if color_name and not (
            self.currentBlock().position() < len(_DIFF_HEADER) and text in _DIFF_HEADER.splitlines()
        ):
            text_format = QTextCharFormat()
            text_format.setBackground(get_color(color_name))
            self.setFormat(0, self.currentBlock().length(), text_format)


def format_heading(summary: str) -> str:
    """Shorten `summary`, so that it cannot push a dialog's buttons off the screen. The evidence view has all of it."""
    return truncate_text(summary, _MAX_HEADING_CHARACTERS)


def create_evidence_view(request: ApprovalRequest, *extra_sections: QWidget) -> QScrollArea:
    """Create the scrollable view of `request`: its headline, rationale, `extra_sections`, evidence and details."""
    evidence = _group_evidence(request)
    sections: list[QWidget | QLayout] = []
    if evidence.headline:
        sections.append(create_frame(create_column(create_label(evidence.headline, "title")), "notice"))
    if len(request.summary) > _MAX_HEADING_CHARACTERS or not _fits_label(request.summary):
        sections.append(_create_section(Evidence(title=translate_text("What will happen"), text=request.summary)))
    sections.append(_create_section(Evidence(title=translate_text("Why you are asked"), text=request.rationale)))
    sections += [*extra_sections, *map(_create_section, evidence.primary)]
    digest_title = translate_text("You approve only what is shown here. This code (its digest) identifies it")
    digest = Evidence(title=digest_title, text=request.digest, exact=True)
    details = create_column(*map(_create_section, [*evidence.technical, digest]), spacing=Spacing.M)
    sections.append(DetailsSection(translate_text("Details"), details))
    scroll_area = create_scroll_area(create_column(*sections, STRETCH, spacing=Spacing.L))
    scroll_area.setAccessibleName(translate_text("Evidence"))
    scroll_area.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    return scroll_area


def _group_evidence(request: ApprovalRequest) -> _GroupedEvidence:
    if request.kind == EXTERNAL_REQUEST_KIND:  # Another program chose the titles, so they select no special treatment.
        return _GroupedEvidence("", list(request.evidence), [])
    headline = ""
    primary = []
    technical = []
    for evidence in request.evidence:
        if evidence.exact:
            primary.append(evidence)
        elif evidence.title == SCORES_EVIDENCE_TITLE and not headline:
            headline, _, remainder = evidence.text.partition("\n")
            if remainder:
                technical.append(evidence.copy_with(text=remainder))
        elif evidence.title in TECHNICAL_EVIDENCE_TITLES:
            technical.append(evidence)
        else:
            primary.append(evidence)
    return _GroupedEvidence(headline, primary, technical)


def _create_section(evidence: Evidence) -> QLayout:
    section = create_column(create_label(evidence.title, "strong"), spacing=Spacing.XS)
    text = evidence.text
    if not evidence.exact and _fits_label(text):
        section.addWidget(create_label(text))
        return section
    line_count = _estimate_line_count(text.split("\n", _MAX_VISIBLE_LINES))
    text_view = PagedTextView(evidence.title, text, line_count, "monospace" if evidence.exact else "")
    if text.startswith(_DIFF_HEADER):
        _DiffHighlighter(text_view.text_edit.document())
        legend = translate_text("Lines that start with + are added. Lines that start with - are removed.")
        section.addWidget(create_label(legend, "muted"))
    section.addWidget(text_view)
    return section


def _fits_label(text: str) -> bool:
    return len(text) <= _MAX_LABEL_CHARACTERS and not _LONG_WORD.search(text)


def _estimate_line_count(lines: Sequence[str]) -> int:
    return min(sum(1 + len(line) // _CHARACTERS_PER_LINE for line in lines), _MAX_VISIBLE_LINES)
