"""Image motion between two coarse frames, and whether a cut lies between them."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

MIN_SIDE = 32  # the flow needs room for its pyramid
NEIGHBOURHOOD = (9, 9)
MIN_DETAIL = 1.0  # in grey levels; below it there is only noise to follow
MIN_LIKENESS = 0.6
MIN_FOLLOWED_SHARE = 0.2


class Motion(NamedTuple):
    """Maps over the first frame."""

    flow: np.ndarray  # (y, x, xy)
    textured: np.ndarray
    followed: np.ndarray  # the place was found again in the second frame

    @property
    def speed(self) -> np.ndarray:
        """Length of the flow, or NaN where it could not be followed."""
        return np.where(self.followed, cv2.magnitude(*cv2.split(self.flow)), np.nan)

    @property
    def is_cut(self) -> bool:
        return self.followed.sum() <= MIN_FOLLOWED_SHARE * self.textured.sum()


@cache
def pixel_grid(height: int, width: int) -> np.ndarray:
    return np.dstack(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)))


def optical_flow(now: np.ndarray, later: np.ndarray) -> np.ndarray:
    height, width = now.shape
    padding = 0, max(MIN_SIDE - height, 0), 0, max(MIN_SIDE - width, 0)
    now, later = (cv2.copyMakeBorder(image, *padding, cv2.BORDER_REPLICATE) for image in (now, later))
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    estimator.setFinestScale(1 if min(now.shape) >= 3 * MIN_SIDE else 0)
    return estimator.calc(now, later, None)[:height, :width]  # type: ignore[call-overload]


def measure_motion(now: np.ndarray, later: np.ndarray) -> Motion:
    flow = optical_flow(now, later)
    brought_back = cv2.remap(later, flow + pixel_grid(*now.shape), None, cv2.INTER_LINEAR)
    first, second = (cv2.subtract(i, cv2.blur(i, (5, 5)), dtype=cv2.CV_32F) for i in (now, brought_back))
    shared, own, other = (
        cv2.blur(product, NEIGHBOURHOOD) for product in (first * second, first * first, second * second)
    )
    textured = own > MIN_DETAIL**2
    return Motion(flow, textured, textured & (shared > MIN_LIKENESS * np.sqrt(abs(own * other)) + 1e-3))
