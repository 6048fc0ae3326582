"""Image motion between two coarse frames, and whether a cut lies between them."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

MIN_SIDE_PX = 32  # the flow needs room for its pyramid
HALF_SIZE_SIDE_PX = 96  # from this size, flow that is found at half size is fine enough
BACKGROUND_WINDOW = (5, 5)
NEIGHBOURHOOD = (9, 9)
MIN_DETAIL = 1.0  # in grey levels; below it there is only noise to follow
MIN_LIKENESS = 0.6  # the correlation of a neighbourhood with the place that it moved to
ROUNDING = 1e-3  # keeps a blank second frame from counting as alike
MIN_FOLLOWED_SHARE = 0.2


class Motion(NamedTuple):
    """Maps over the first frame."""

    flow: np.ndarray  # (y, x, xy), in pixels
    textured: np.ndarray  # (y, x): the place has detail to follow
    followed: np.ndarray  # (y, x): and was found again in the second frame

    @property
    def speed(self) -> np.ndarray:
        """Length of the flow in pixels, or NaN where it could not be followed."""
        flow_x, flow_y = cv2.split(self.flow)
        return np.where(self.followed, cv2.magnitude(flow_x, flow_y), np.nan)

    @property
    def is_cut(self) -> bool:
        """Whether too little of the first frame was found again for the two to be one shot."""
        return self.followed.sum() <= MIN_FOLLOWED_SHARE * self.textured.sum()


@cache
def pixel_grid(height: int, width: int) -> np.ndarray:
    """(y, x, xy): each pixel's own position."""
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    return np.dstack([x, y])


def padded(image: np.ndarray) -> np.ndarray:
    """An image extended below and to the right, if it is too small for the flow."""
    height, width = image.shape
    below, beside = max(MIN_SIDE_PX - height, 0), max(MIN_SIDE_PX - width, 0)
    return cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REPLICATE)


def optical_flow(now: np.ndarray, later: np.ndarray) -> np.ndarray:
    """(y, x, xy): how far each pixel moves, by dense inverse search."""
    height, width = now.shape
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    estimator.setFinestScale(1 if min(height, width) >= HALF_SIZE_SIDE_PX else 0)
    flow = estimator.calc(padded(now), padded(later), None)  # type: ignore[call-overload]
    return flow[:height, :width]


def detail_of(image: np.ndarray) -> np.ndarray:
    """An image less its local mean, as float32."""
    return cv2.subtract(image, cv2.blur(image, BACKGROUND_WINDOW), dtype=cv2.CV_32F)


def measure_motion(now: np.ndarray, later: np.ndarray) -> Motion:
    """Find the optical flow, and check it by moving the later frame back onto the first.

    Parameters
    ----------
    now, later
        uint8 images (y, x) of one size.

    Returns
    -------
    Motion
        Its `flow` (y, x, xy) and `speed` (y, x) are in pixels, and `is_cut` tells a change of shot.
    """
    flow = optical_flow(now, later)
    brought_back = cv2.remap(later, flow + pixel_grid(*now.shape), None, cv2.INTER_LINEAR)
    first, second = detail_of(now), detail_of(brought_back)
    covariance = cv2.blur(first * second, NEIGHBOURHOOD)
    first_variance = cv2.blur(first * first, NEIGHBOURHOOD)
    second_variance = cv2.blur(second * second, NEIGHBOURHOOD)
    textured = first_variance > MIN_DETAIL**2
    alike = covariance > MIN_LIKENESS * np.sqrt(abs(first_variance * second_variance)) + ROUNDING
    return Motion(flow, textured, followed=textured & alike)
