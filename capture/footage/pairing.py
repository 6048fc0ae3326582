"""Pair the frames of two eyes by their times."""

from collections.abc import Iterator, Sequence

import numpy as np

from .track import ASSUMED_RATE_HZ, DerivedTrack, Track

PAIRING_PERIODS = 0.501  # a hair over half, so that rounding cannot part frames half a period apart
CLOSE_PERIODS = 0.25  # at unequal rates, about half of the pairs are this close
GAP_PERIODS = 1.5  # a longer step between frames means that one is missing


class RetimedTrack(DerivedTrack):
    """A track whose frames were taken at other times than they say."""

    def __init__(self, base: Track, times_s: np.ndarray) -> None:
        super().__init__(base)
        self.times_s = times_s

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        return self.base.read(frames, colour)


def nearest(times_s: np.ndarray, others_s: np.ndarray) -> np.ndarray:
    """For each time, the index of the nearest among `others_s`, which ascend."""
    midpoints_s = (others_s[1:] + others_s[:-1]) / 2
    return np.searchsorted(midpoints_s, times_s)


def period_s(times_s: np.ndarray) -> float:
    """The usual time between frames, true even where stamps are rounded to milliseconds."""
    steps_s = np.diff(times_s)
    steps_s = steps_s[steps_s > 0]
    if not len(steps_s):
        return 1 / ASSUMED_RATE_HZ
    median_s = np.quantile(steps_s, 0.5, method="lower")
    is_usual = abs(steps_s - median_s) <= 0.5 * median_s
    return float(steps_s[is_usual].mean())


def lacks_frames(times_s: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """For each of `frames` but the last, whether a track's times show a hole between it and the next."""
    is_hole = np.diff(times_s) > GAP_PERIODS * period_s(times_s)
    holes_before = np.concatenate([[0], np.cumsum(is_hole)])
    return np.diff(holes_before[frames]) > 0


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
