"""Eye movements: which sites keep the movie's own motion, and how the others drift.

Cells come out oriented along the motion that they see, and learn nothing from none. So where the
movie's motion is slight, mostly along one axis, or along a site's own stripes, both eyes drift
instead: the sample's second time is cut from the same pair as its first, with both patches moved
alike. Disparity stays as it is.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from ..survey.settings import SurveySettings
from ..survey.survey import Survey
from ..vision.orientation import Texture

AXES = 3  # horizontal, oblique and vertical, each 30 degrees of a quadrant
MOST_ALONG_ONE_AXIS = 0.5  # of all the samples
AMPLE_SHARE = 0.2  # of the view. Where so much of it moves usefully, what moves too fast is passed over.
LEAST_CROSSED = 0.25  # what pure stripes give, when they move 30 degrees off their own direction
LEAST_SHARE = 1e-3  # of the drifts, along an axis that has enough motion already


def axis_of(motion_px: np.ndarray) -> np.ndarray:
    """For each vector (..., xy): 0 if it is nearly horizontal, 1 if oblique, 2 if nearly vertical."""
    x, y = np.moveaxis(abs(np.nan_to_num(motion_px)), -1, 0)
    quarter_turns = np.arctan2(y, x) / (np.pi / 2)
    return np.minimum(AXES * quarter_turns, AXES - 1).astype(int)


def moves_usefully(speed_px: np.ndarray, settings: SurveySettings) -> np.ndarray:
    """Whether each speed is at least the shortest drift, and within the motion band."""
    shortest_px, _ = settings.drift_band_px
    _, fastest_px = settings.motion_band_px
    return (speed_px >= shortest_px) & (speed_px <= fastest_px)


def runs_along_stripes(flow_px: np.ndarray, texture: Texture) -> np.ndarray:
    """Whether each flow (site, xy) changes its site little, as it does along the edge of a road."""
    x_px, y_px = flow_px.T
    from_across_rad = np.arctan2(y_px, x_px) - texture.orientation_rad
    share_crossed = (1 + texture.coherence * np.cos(2 * from_across_rad)) / 2  # of the squared gradients
    return share_crossed < LEAST_CROSSED


@cache
def whole_drifts(shortest_px: float, longest_px: float) -> tuple[np.ndarray, np.ndarray]:
    """All drifts (drift, xy) by whole pixels within a band, and weights that make every length as likely.

    Whole pixels need no interpolation, which would blur one of the two times.
    """
    reach = np.arange(-int(longest_px), int(longest_px) + 1)
    drifts_px = np.dstack(np.meshgrid(reach, reach)).reshape(-1, 2)
    lengths_px = np.linalg.norm(drifts_px, axis=1)
    in_band = (lengths_px >= shortest_px) & (lengths_px <= longest_px)
    return drifts_px[in_band], 1 / lengths_px[in_band]


@dataclass(frozen=True, eq=False)
class DriftPlan:
    """How one recording's motion is made up.

    Attributes
    ----------
    is_ample
        Whether so much of the view moves usefully that sites which move too fast can be passed over.
        Otherwise they drift.
    own_chances
        By axis, the chance that a site which moves usefully keeps its own motion.
    own_shares
        By axis, the share of the samples that are expected to have their own motion.
    """

    is_ample: bool
    own_chances: np.ndarray
    own_shares: np.ndarray

    @classmethod
    def of(cls, survey: Survey, settings: SurveySettings) -> Self:
        """The plan for the motion that a survey has found."""
        flows_px = survey.flows_px * survey.scale
        speeds_px = np.linalg.norm(flows_px, axis=1)
        useful = moves_usefully(speeds_px, settings)
        is_ample = useful.sum() > AMPLE_SHARE * len(useful)
        _, fastest_px = settings.motion_band_px
        eligible = np.count_nonzero(speeds_px <= fastest_px) if is_ample else len(speeds_px)
        shares = np.bincount(axis_of(flows_px[useful]), minlength=AXES) / max(eligible, 1)
        chances = MOST_ALONG_ONE_AXIS / np.maximum(shares, MOST_ALONG_ONE_AXIS)
        return cls(bool(is_ample), chances, shares * chances)

    @property
    def simulated_share(self) -> float:
        """The share of the samples that are expected to drift for lack of speed or of direction."""
        return float(1 - self.own_shares.sum())

    def keeps_own_motion(
        self, flow_px: np.ndarray, settings: SurveySettings, rng: np.random.Generator
    ) -> np.ndarray:
        """For each site's flow (site, xy), whether it stands. The flow is NaN where it was not followed."""
        useful = moves_usefully(np.linalg.norm(flow_px, axis=1), settings)
        return useful & (rng.random(len(flow_px)) < self.own_chances[axis_of(flow_px)])

    def draw(self, count: int, settings: SurveySettings, rng: np.random.Generator) -> np.ndarray:
        """Random drifts (drift, xy) in whole pixels, mostly along the axes that lack motion."""
        drifts_px, weights = whole_drifts(*settings.drift_band_px)
        axes = axis_of(drifts_px)
        lacking = np.maximum(1 / AXES - self.own_shares, LEAST_SHARE)
        chances = lacking[axes] * weights / np.bincount(axes, weights)[axes]
        return rng.choice(drifts_px, count, p=chances / chances.sum())
