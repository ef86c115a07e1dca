"""Selecting the skills that apply to each row."""

from collections.abc import Sequence

from tunewell.workflows.component_context import ComponentContext
from tunewell.workflows.config import Skill
from tunewell.workflows.row_state import RowState

_MAX_SKILLS_PER_ROW = 2
_MIN_COSINE = 0.2


def attach_skills(rows: Sequence[RowState], skills: Sequence[Skill], context: ComponentContext) -> None:
    """Add to each row's prompt the skills whose condition is most similar to its input."""
    if not rows or not skills:
        return
    index = context.neighbor_index
    condition_embeddings = index.embed_texts([f"{skill.title}. {skill.when}" for skill in skills], context.job)
    input_embeddings = index.embed_texts([row.input for row in rows], context.job)
    for row, cosines in zip(rows, input_embeddings @ condition_embeddings.T, strict=True):
        for skill_index in (-cosines).argsort()[:_MAX_SKILLS_PER_ROW]:
            if cosines[skill_index] >= _MIN_COSINE:
                row.prompt.notes.append(str(skills[skill_index]))
                row.skill_titles.append(skills[skill_index].title)
