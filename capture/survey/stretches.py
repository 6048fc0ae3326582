"""Stretches: runs of pairs that share one alignment. A photograph is a stretch of one pair."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..vision.agreement import EyeAgreement
from ..vision.borders import lit_area
from ..vision.geometry import Geometry
from ..vision.row_alignment import RowModel
from ..vision.sizes import resize
from .exposure import choose_gains, exposure_ratio
from .planning import percentiles

SEARCHED_PERCENTILES = [0.5, 99.5]  # of the disparities
FAR_ROOM, NEAR_ROOM = 0.1, 0.3  # beyond those, as shares of their range


@dataclass(frozen=True, eq=False)
class Stretch:
    """Successive pairs between which the cameras kept their places. Lengths are in recorded pixels.

    Attributes
    ----------
    pairs
        Their numbers in the recording.
    geometry
        The transform that they get before patches are cut.
    row_errors_px
        (2, match): the vertical mismatch of the matched points, before and after alignment.
    disparities_px
        `x_left - x_right` of the points that the alignment explains. Empty if the eyes disagree.
    """

    pairs: range
    geometry: Geometry
    row_errors_px: np.ndarray
    disparities_px: np.ndarray

    @classmethod
    def plan(cls, pairs: range, eyes: EyeAgreement, recorded_shape: tuple[int, ...], scale: float) -> Self:
        """The stretch that `eyes` stand for. Its frames, (y, x) as recorded, are to be resized by `scale`."""
        recorded_row_errors_px = eyes.matches.displacements_px[:, 1]
        return cls(
            pairs=pairs,
            geometry=plan_geometry(eyes, recorded_shape, scale),
            row_errors_px=np.array([recorded_row_errors_px, eyes.row_errors_px]) / eyes.scale,
            disparities_px=eyes.disparities_px / eyes.scale if eyes.eyes_agree else np.empty(0),
        )

    @property
    def vergence_px(self) -> float:
        """The one horizontal shift that centres the stretch's disparities."""
        return float(np.median(self.disparities_px)) if len(self.disparities_px) else 0.0

    @cached_property
    def search_range_px(self) -> tuple[float, float]:
        """Disparities to expect. Near surfaces match least often, so that end gets the most room."""
        far_px, near_px = percentiles(self.disparities_px, SEARCHED_PERCENTILES) or (0, 0)
        depth_px = near_px - far_px
        return far_px - FAR_ROOM * depth_px, near_px + NEAR_ROOM * depth_px


def plan_geometry(eyes: EyeAgreement, recorded_shape: tuple[int, ...], scale: float) -> Geometry:
    """The transform at this scale. Eyes that disagree give nothing to align or balance them by."""
    blank = np.zeros(recorded_shape, np.uint8)
    height, width = resize(blank, scale).shape  # as OpenCV rounds them
    lefts, rights = zip(*eyes.pairs)
    return Geometry(
        scale=scale,
        shape=(height, width),
        rows=eyes.rows if eyes.eyes_agree else RowModel(),
        gains=choose_gains(exposure_ratio(eyes)) if eyes.eyes_agree else (1, 1),
        lit=(lit_area(lefts) * ~eyes.burnt_in, lit_area(rights) * ~eyes.burnt_in),
    )
