"""The user's settings for reviewing a workflow's predictions."""

from typing import Literal

from pydantic import Field

from tunewell.core.model import FrozenModel

DEFAULT_ACCURACY = 0.9
_FLOOR_MARGIN = 0.05
_MIN_FLOOR = 0.01
_FLOOR_DIGITS = 4

Tier = Literal["check-all", "check-unsure", "spot-check"]
TIER_TITLES: dict[Tier, str] = {
    "check-all": "Check every answer",
    "check-unsure": "Check the unsure ones",
    "spot-check": "Spot-check only",
}
"""In order of decreasing review."""


def get_adjacent_tier(tier: Tier, step: int) -> Tier:
    """Return the next tier up (`step` is 1) or down (`step` is -1), or `tier` itself if there is none."""
    tiers = list(TIER_TITLES)
    index = tiers.index(tier) + step
    return tiers[min(max(index, 0), len(tiers) - 1)]


class ReviewPolicy(FrozenModel):
    """Determines which predictions the user reviews. It claims no gain, so a change needs no confirmation."""

    target: float | None = Field(default=None, gt=0, lt=1)
    """The required accuracy of the rows that are not reviewed. None means `DEFAULT_ACCURACY`."""
    review_share: float | None = Field(default=None, ge=0, le=1)
    """The fraction of rows that the user can review. It applies only if `target` is None."""
    marked_labels: tuple[str, ...] = ()
    """Labels that must not be missed. Review and the gate both protect their recall."""
    floor: float | None = Field(default=None, gt=0, lt=1)
    """The accuracy below which the monitor raises an alarm."""
    tier: Tier = "check-unsure"
    since: int = 0
    """The review sequence number of the last spot check before the tier was lowered. Only later checks count."""
    notice: str = ""
    """A description of the monitor's last automatic action, until the user has seen it."""

    @property
    def required_accuracy(self) -> float:
        return DEFAULT_ACCURACY if self.target is None else self.target

    @property
    def review_budget(self) -> float | None:
        """The fraction of rows that the user can review, or None if the policy sets an accuracy instead."""
        return self.review_share if self.target is None else None

    @property
    def user_floor(self) -> float | None:
        """`floor`, or else `target` less `_FLOOR_MARGIN`. None if the user has set neither."""
        if self.floor is not None:
            return self.floor
        if self.target is None:
            return None
        return max(round(self.target - _FLOOR_MARGIN, _FLOOR_DIGITS), _MIN_FLOOR)
