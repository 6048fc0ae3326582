"""Position disparity: how far the envelope is shifted, left eye minus right."""

from typing import NamedTuple

import numpy as np

from .binocular import EyePair
from .gabor import P


class Offset(NamedTuple):
    """The shift of each cell's envelope along some direction, and its standard error."""

    px: np.ndarray
    se_px: np.ndarray


def offset_along(eyes: EyePair, x: np.ndarray | float, y: np.ndarray | float) -> Offset:
    """The left centre minus the right centre, projected on the unit vector (x, y)."""
    slopes = np.zeros_like(eyes.difference)
    slopes[:, P.X] = x
    slopes[:, P.Y] = y
    return Offset(np.vecdot(eyes.difference, slopes), eyes.standard_error(slopes, -slopes))


def position_disparity(eyes: EyePair) -> Offset:
    """The horizontal shift. Positive is near."""
    return offset_along(eyes, 1, 0)


def vertical_position_disparity(eyes: EyePair) -> Offset:
    """The vertical shift. It is positive where the left eye's field lies lower."""
    return offset_along(eyes, 0, 1)


def across_position_disparity(eyes: EyePair) -> Offset:
    """The shift across the stripes, along the wave vector that points rightward."""
    return offset_along(eyes, np.cos(eyes.angle_rad), np.sin(eyes.angle_rad))


def corrected_position_disparity_px(position_px: np.ndarray, kept_share: float | None) -> np.ndarray:
    """The shift over the share of it that the preprocessing keeps; blank where that share is unknown."""
    return position_px / (kept_share or np.nan)
