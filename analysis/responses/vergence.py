"""Vergence as in training, with nothing left to chance.

In training, the eyes verge on a scene point one patch away in a random direction, so that a patch's own
match has no say (`capture/patches/vergence.py`). A map takes the median over eight directions instead.
"""

import numpy as np

from capture import PatchSettings
from capture.patches import View, at_centres, coarse_scale, map_disparity

DIRECTIONS = np.array([(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x])


def disparities_around(view: View, corners: np.ndarray, size_px: int) -> np.ndarray:
    """(direction, patch): the disparity at the centre of each adjoining patch, or NaN where it is unknown."""
    disparity_px = map_disparity(view, coarse_scale(size_px))
    around_px = []
    for direction in DIRECTIONS:
        adjoining = corners + size_px * direction
        centres = adjoining + size_px // 2
        in_frame = ((centres >= 0) & (centres < view.stretch.geometry.shape)).all(axis=1)
        around_px.append(np.where(in_frame, at_centres(disparity_px, adjoining, size_px), np.nan))
    return np.array(around_px)


def lower_median(values: np.ndarray) -> np.ndarray:
    """The middle one of each column's known values, or NaN if it has none.

    Of two in the middle it takes the lower, since their mean could lie between two surfaces.
    """
    known = np.isfinite(values).sum(axis=0)
    ascending = np.sort(values, axis=0)  # NaN comes last
    return ascending[(known - 1) // 2, np.arange(values.shape[1])]


def vergence_at(view: View, corners: np.ndarray, settings: PatchSettings) -> np.ndarray:
    """The vergence, in whole pixels, of the left patches with these corners (patch, yx).

    The poster's recipe has one for the whole stretch. It also serves where no disparity is clear.
    """
    usual_px = view.stretch.vergence_px * view.stretch.geometry.scale
    fixated_px = np.full(len(corners), np.nan)
    if settings.adapts and len(view.stretch.disparities_px):
        fixated_px = lower_median(disparities_around(view, corners, settings.size_px))
    return np.rint(np.nan_to_num(fixated_px, nan=usual_px)).astype(int)
