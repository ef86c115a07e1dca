"""The `exact` task type."""

from typing import Literal, override

from tunewell.core.formatting import truncate_text
from tunewell.core.text import normalize_text
from tunewell.tasks.base import Detection, TaskType
lazy from tunewell.tasks.target_profile import TargetProfile
lazy from tunewell.tasks.unsupported_targets import MAX_QUOTED_LENGTH, UnsupportedTarget, find_free_text_target

_SCORING_RULE = "counts an answer as right only if the whole text matches"
_MAX_QUOTED_VALUE_LENGTH = 40


class ExactMatch(TaskType[str]):
    """The target is a short text, which the whole answer must match."""

    name: Literal["exact"] = "exact"
    title = "Exact text"
    description = "The whole reply must match, apart from capitals and spacing."
    detection_priority = 0
    is_verbatim = True

    @classmethod
    @override
    def detect_from_profile(cls, profile: TargetProfile) -> Detection:
        """Match whatever no other task type did, always with a note, unless exact matching would be meaningless."""
        unsupported_target = profile.composite_target or find_free_text_target(profile.sample)
        if unsupported_target is not None:
            return Detection(None, cls._format_unsupported_note(unsupported_target))
        answers = [example.expected for example in profile.sample]
        rarest_answer = min(answers, key=lambda answer: profile.answer_counts[normalize_text(answer)])
        quotation = truncate_text(rarest_answer, _MAX_QUOTED_VALUE_LENGTH)
        return Detection(
            cls(),
            f"The answers were taken to be short values with one right spelling, such as “{quotation}”. "
            f"“{cls.title}” {_SCORING_RULE}. If that is not the job, choose another kind of answer.",
        )

    @classmethod
    def _format_unsupported_note(cls, unsupported_target: UnsupportedTarget) -> str:
        quotation = truncate_text(unsupported_target.answer, MAX_QUOTED_LENGTH)
        return (
            f"The answers {unsupported_target.observation}, for example “{quotation}”. "
            f"Tunewell has no kind of answer for that yet, and “{cls.title}” {_SCORING_RULE}. "
            f"{unsupported_target.advice}"
        )
