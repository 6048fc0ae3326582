"""How much of a recording is looked at: how many frames, and how large."""

import cv2
import numpy as np

MAX_AREA_PX = 1_000_000
"""Larger frames are halved before anything is measured on them."""

MOTION_AREA_PX = 45_000
"""The largest frames on which a recording's pace is measured."""


def spread(items: np.ndarray, count: int) -> np.ndarray:
    """Choose evenly spaced items.

    Parameters
    ----------
    items
        An array, whose first axis is chosen from.
    count
        How many are wanted. If there are fewer, all are taken.

    Returns
    -------
    numpy.ndarray
        The middle item of each of `count` equal stretches.
    """
    count = min(count, len(items))
    middles = (np.arange(count) + 0.5) * len(items) / max(count, 1)
    return items[middles.astype(int)]


def halvings_to(area_px: float, width: float, height: float) -> float:
    """The scale that brings a frame within an area.

    Parameters
    ----------
    area_px
        The most pixels that the frame may have.
    width, height
        Its size in pixels.

    Returns
    -------
    float
        The largest of 1, 1/2, 1/4 and so on that is small enough.
    """
    excess = width * height / area_px
    halvings = int(np.ceil(np.log(excess) / np.log(4)))  # each leaves a quarter of the area
    return 0.5 ** max(0, halvings)


def resize(image: np.ndarray, scale: float) -> np.ndarray:
    """Shrink an image by averaging over areas.

    Parameters
    ----------
    image
        Shaped (y, x) or (y, x, channel).
    scale
        The factor on each side.

    Returns
    -------
    numpy.ndarray
        Of the same type. At a scale of 1 it is the image itself, not a copy.
    """
    if scale == 1:
        return image
    if scale < 0.5:  # OpenCV halves far faster than it averages other areas
        return resize(resize(image, 0.5), 2 * scale)
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
