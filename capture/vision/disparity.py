"""Disparity maps of pairs whose rows are aligned, from OpenCV's stereo matchers."""

import cv2
import numpy as np

from .sizes import resize

BLOCK_PX = 7  # the side of the block matcher's window
RANGE_MULTIPLE = 16  # OpenCV searches a multiple of this many disparities
STEPS_A_PIXEL = 16  # and gives each as a whole number of these steps
WIDE_RANGE_PX = 48


def make_matcher(first: int, count: int, smooth: bool) -> cv2.StereoMatcher:
    """A matcher that tries `count` disparities from `first` upward."""
    if smooth:
        return cv2.StereoSGBM.create(
            minDisparity=first,
            numDisparities=count,
            blockSize=5,
            P1=200,  # the cost of a step of one pixel between neighbours
            P2=800,  # and of a larger one
            disp12MaxDiff=1,
            uniquenessRatio=10,
            speckleWindowSize=60,
            speckleRange=1,
            mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
        )
    matcher = cv2.StereoBM.create(count, BLOCK_PX)
    matcher.setMinDisparity(first)
    return matcher


def disparity_map(
    left: np.ndarray, right: np.ndarray, low: float, high: float, smooth: bool = False
) -> np.ndarray:
    """Disparity (y, x) at each left pixel, sought from `low` to `high` px, or NaN where no match is clear.

    `smooth` takes semi-global matching, which fills blank surfaces and costs several times more.
    """
    # Search a pixel beyond each end, which leaves room to interpolate.
    first = int(np.floor(low)) - 1
    count = RANGE_MULTIPLE * int(np.ceil((high + 2 - first) / RANGE_MULTIPLE))

    # The matcher leaves blank a margin as wide as its search, so give it one to spare.
    before = max(first + count, 0) + BLOCK_PX
    after = max(-first, 0) + BLOCK_PX
    rim = BLOCK_PX // 2 + 1
    left = cv2.copyMakeBorder(left, rim, rim, before, after, cv2.BORDER_REPLICATE)
    right = cv2.copyMakeBorder(right, rim, rim, before, after, cv2.BORDER_REPLICATE)

    steps = make_matcher(first, count, smooth).compute(left, right)[rim:-rim, before:-after]
    is_matched = steps >= STEPS_A_PIXEL * first
    return np.where(is_matched, steps * np.float32(1 / STEPS_A_PIXEL), np.nan)


def dense_disparity(left: np.ndarray, right: np.ndarray, low: float, high: float) -> np.ndarray:
    """A full-size disparity map, by semi-global matching.

    Parameters
    ----------
    left, right
        uint8 images (y, x) whose rows are aligned.
    low, high
        The disparities to search between, in pixels. A wide range is matched at half size, where
        a pixel matters less.

    Returns
    -------
    numpy.ndarray
        `x_left - x_right` in pixels at each left pixel (y, x). It is NaN where no match is clear, or
        where the match would lie outside the right image.
    """
    height, width = left.shape
    scale = 0.5 if high - low > WIDE_RANGE_PX else 1
    scaled = disparity_map(resize(left, scale), resize(right, scale), low * scale, high * scale, smooth=True)
    disparity_px = cv2.resize(scaled / scale, (width, height), interpolation=cv2.INTER_NEAREST)
    right_x = np.arange(width) - disparity_px
    return np.where((right_x >= 0) & (right_x < width), disparity_px, np.nan)
