"""The part of the patch settings that a survey plans for."""

from dataclasses import dataclass
from typing import Literal

from ..support.settings import Settings, setting

Recipe = Literal["default", "poster", "cortex"]
"""To adapt to the footage; to follow the poster's fixed method; or to adapt, and learn as behind a retina."""

EyeMovements = Literal["auto", "none", "only"]

SEARCHES_A_SIDE = 4  # the search reaches a quarter of a patch either way
SLOWEST_LAGS_A_SIDE = 40  # the slowest motion that counts crosses a patch in this many lags
FASTEST_SIDES_A_LAG = 0.3
LONGEST_DRIFT_SIDES = {"default": 0.2, "poster": 0.2, "cortex": 0.35}
DRIFT_RATIO = 4  # of the longest drift to the shortest


@dataclass(frozen=True, kw_only=True)
class SurveySettings(Settings):
    """The patches that a recording must suit."""

    recipe: Recipe = setting(
        "default",
        "default adapts to the footage patch by patch; poster uses one fixed transform; "
        "cortex adds noise and scales, for fields with fewer lobes.",
    )
    eye_movements: EyeMovements = setting(
        "auto",
        "Simulated drift of both eyes: auto makes up what the movie's own motion lacks, and is none for "
        "the poster; only uses nothing else.",
    )
    drift: float | None = setting(
        None, "Longest eye movement, as a share of a patch's side. Unset: 0.2, or 0.35 for cortex.", (0.15, 2)
    )
    size_px: int = setting(40, "Side of a patch.", (8, 128))
    lag: int | None = setting(
        None, "Frames between a sample's two times. Unset: from the motion, or 1 for the poster.", (1, 1000)
    )
    scale: float | None = setting(None, "Resize the footage by this. Unset: from the footage.", (0.02, 1))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.recipe == "poster" and self.eye_movements == "auto":
            object.__setattr__(self, "eye_movements", "none")

    @property
    def adapts(self) -> bool:
        """Whether each patch is chosen by its motion and verged on its own. The poster's are not."""
        return self.recipe != "poster"

    @property
    def drifts(self) -> bool:
        """Whether any motion may be simulated."""
        return self.eye_movements != "none"

    @property
    def drift_band_px(self) -> tuple[float, float]:
        """The shortest and the longest drift. Slower motion of the movie's own is replaced by one."""
        longest_px = self.size_px * (self.drift or LONGEST_DRIFT_SIDES[self.recipe])
        return longest_px / DRIFT_RATIO, longest_px

    @property
    def search_px(self) -> int:
        """How far the confidence measure looks either way."""
        return self.size_px // SEARCHES_A_SIDE

    @property
    def motion_band_px(self) -> tuple[float, float]:
        """Motion that teaches a cell something: enough to change its input, too little to replace it."""
        return self.size_px / SLOWEST_LAGS_A_SIDE, self.size_px * FASTEST_SIDES_A_LAG
