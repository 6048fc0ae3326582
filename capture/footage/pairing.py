"""Pair the frames of two eyes by their times."""

import numpy as np

from .track import ASSUMED_RATE_HZ

PAIRING_PERIODS = 0.501  # a hair over half, so that rounding cannot part frames half a period apart


def nearest(times_s: np.ndarray, others_s: np.ndarray) -> np.ndarray:
    """For each time, the index of the nearest among `others_s`, which ascend."""
    midpoints_s = (others_s[1:] + others_s[:-1]) / 2
    return np.searchsorted(midpoints_s, times_s)


def period_s(times_s: np.ndarray) -> float:
    """The usual time between frames, true even where stamps are rounded to milliseconds."""
    steps_s = np.diff(times_s)
    if not len(steps_s):
        return 1 / ASSUMED_RATE_HZ
    median_s = np.quantile(steps_s, 0.5, method="lower")
    is_usual = abs(steps_s - median_s) <= 0.5 * median_s
    return float(steps_s[is_usual].mean())


def pair_by_time(left_s: np.ndarray, right_s: np.ndarray) -> np.ndarray:
    """Frame numbers (pair, eye) of the frames that are each other's nearest, within half a period."""
    left = np.arange(len(left_s))
    right = nearest(left_s, right_s)
    is_mutual = nearest(right_s, left_s)[right] == left
    tolerance_s = PAIRING_PERIODS * min(period_s(left_s), period_s(right_s))
    is_close = abs(left_s - right_s[right]) <= tolerance_s
    return np.stack([left, right], axis=1)[is_mutual & is_close]


def pair_in_order(left_count: int, right_count: int) -> np.ndarray:
    """Frame numbers (pair, eye) that join the first to the first, and so on until one eye ends."""
    numbers = np.arange(min(left_count, right_count))
    return np.stack([numbers, numbers], axis=1)
