"""Detection of high-stakes task prompts in English.

A task is high-stakes when it asks for a consequential action or judgment, not when it only names such a topic:
"Should we refund this order?" matches, and "Is the customer asking for a refund?" does not. Each clause is therefore
truncated where it starts to describe a text, and the rules match an action together with its object.
"""

import re

from tunewell.core.formatting import format_list
from tunewell.core.text import normalize_text
from tunewell.safety.risk_patterns import (
    CLAUSE_BOUNDARY,
    JUDGMENT_MARKER,
    NOT_MODIFIER,
    RULES_BY_CATEGORY,
    SUBJECTS_BY_CATEGORY,
    TOPIC_MARKER,
)


def describe_high_stakes(task_prompt: str) -> str | None:
    """Return a sentence that says why each run of `task_prompt` needs approval, or None if it is not high-stakes."""
    clauses = _split_instruction_clauses(task_prompt)
    findings = []
    for category in RULES_BY_CATEGORY:
        for clause in clauses:
            if trigger := _find_trigger(category, clause):
                findings.append(f"{category} (“{trigger}”)")
                break
    if not findings:
        return None
    return f"The wording is high-stakes: it speaks of {format_list(findings)}."


def _split_instruction_clauses(task_prompt: str) -> list[str]:
    """Return the normalized clauses of `task_prompt`, each without the part that only describes a text's topic."""
    clauses = []
    for line in task_prompt.splitlines():
        normalized_line = normalize_text(line).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
        for clause in re.split(CLAUSE_BOUNDARY, normalized_line):
            instruction = re.split(TOPIC_MARKER, clause, maxsplit=1)[0]
            clauses.append(instruction.strip())
    return clauses


def _find_trigger(category: str, clause: str) -> str | None:
    """Return the words of `clause` that put it in `category`, or None."""
    rule_pattern = "|".join(RULES_BY_CATEGORY[category])
    match = re.search(rf"\b(?:{rule_pattern})\b", clause)
    if match is None and category in SUBJECTS_BY_CATEGORY and re.search(JUDGMENT_MARKER, clause):
        match = re.search(rf"\b(?:{SUBJECTS_BY_CATEGORY[category]}){NOT_MODIFIER}", clause)
    return match[0].strip() if match else None
