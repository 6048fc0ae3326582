"""The part of the patch settings that a survey plans for."""

from dataclasses import dataclass
from typing import Literal

from ..support.settings import Settings, setting

Recipe = Literal["default", "poster"]
"""Whether to adapt to the footage, or to follow the poster's fixed method."""

SEARCHES_A_SIDE = 4  # the search reaches a quarter of a patch either way
SLOWEST_LAGS_A_SIDE = 40  # the slowest motion that counts crosses a patch in this many lags
FASTEST_SIDES_A_LAG = 0.3


@dataclass(frozen=True, kw_only=True)
class SurveySettings(Settings):
    """The patches that a recording must suit."""

    recipe: Recipe = setting(
        "default", "default adapts to the footage patch by patch; poster uses one fixed transform."
    )
    size_px: int = setting(40, "Side of a patch.", (8, 128))
    lag: int | None = setting(
        None, "Frames between a sample's two times. Unset: from the motion, or 1 for the poster.", (1, 1000)
    )
    scale: float | None = setting(None, "Resize the footage by this. Unset: from the footage.", (0.02, 1))

    @property
    def search_px(self) -> int:
        """How far the confidence measure looks either way."""
        return self.size_px // SEARCHES_A_SIDE

    @property
    def motion_band_px(self) -> tuple[float, float]:
        """Motion that teaches a cell something: enough to change its input, too little to replace it."""
        return self.size_px / SLOWEST_LAGS_A_SIDE, self.size_px * FASTEST_SIDES_A_LAG
