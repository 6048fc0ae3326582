"""Measurements on a few frames spread over a recording, which stand for the whole of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from .footage.source import StereoSource
from .geometry import half_widths
from .matching import Matches, match_points, resize
from .motion import measure_motion
from .rows import MIN_MATCHES, RowModel
from .support.concurrency import map_ahead
from .support.messages import Progress, silent

PROBES = 16
MAX_AREA_PX = 1_000_000
INLIER_PX = 2.0
AROUND, CLIPPED = np.ones((9, 9), np.uint8), 245
MOTION_AREA_PX = 45_000


def spread(items: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` of the items, evenly spaced."""
    count = min(count, len(items))
    return items[((np.arange(count) + 0.5) * len(items) / max(count, 1)).astype(int)]


def halvings_to(area_px: float, width: float, height: float) -> float:
    """The power of a half that brings a frame to at most about this area."""
    return 0.5 ** max(0, int(np.ceil(np.log(width * height / area_px) / np.log(4))))


@dataclass(frozen=True, eq=False)
class Probes:
    """Pairs from all through a recording, resized by `scale`. Lengths are in their pixels."""

    numbers: np.ndarray
    scale: float
    pairs: list[tuple[np.ndarray, np.ndarray]]
    later: dict[int, dict[int, np.ndarray]]  # for each lag, the left frame that follows each probe

    @classmethod
    def take(cls, source: StereoSource, scale: float, lags: list[int], progress: Progress = silent) -> Self:
        starts = source.unbroken(min(lags, default=1))
        numbers = spread(starts if len(starts) else np.arange(len(source)), PROBES)
        reach = {lag: np.intersect1d(numbers, source.unbroken(lag)) for lag in lags}
        wanted = np.unique(np.concatenate([numbers, *(firsts + lag for lag, firsts in reach.items())]))
        frames = {}
        for pair in source.read(wanted):
            frames[pair.number] = resize(pair.left, scale), resize(pair.right, scale)
            progress("Surveying", len(frames), len(wanted))
        later = {lag: {n: frames[n + lag][0] for n in firsts} for lag, firsts in reach.items() if len(firsts)}
        return cls(numbers, scale, [frames[number] for number in numbers], later)

    @classmethod
    def of_pairs(cls, pairs: list[tuple[np.ndarray, np.ndarray]]) -> Self:
        scale = halvings_to(MAX_AREA_PX, *pairs[0][0].shape)
        return cls(np.arange(len(pairs)), scale, [(resize(a, scale), resize(b, scale)) for a, b in pairs], {})

    @classmethod
    def glance(cls, source: StereoSource) -> Self:
        """Enough pairs to tell whether the eyes' rows agree."""
        return cls.of_pairs(
            [(pair.left, pair.right) for pair in source.read(spread(np.arange(len(source)), 6))]
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.pairs[0][0].shape

    @property
    def pixel(self) -> float:
        """A pixel's length in the units of `RowModel`."""
        return 2 / self.shape[1]

    @cached_property
    def _matches(self) -> list[Matches]:
        return list(map_ahead(lambda pair: match_points(*pair), self.pairs))

    @cached_property
    def matches(self) -> Matches:
        return Matches.join(self._matches)

    @cached_property
    def _points(self) -> np.ndarray:
        return half_widths(self.matches.points, self.shape)

    @cached_property
    def rows(self) -> RowModel:
        return RowModel.fit(self._points, self.pixel)

    @cached_property
    def row_errors_px(self) -> np.ndarray:
        """The vertical mismatch of each match after alignment."""
        return self.rows.errors(self._points) / self.pixel

    @cached_property
    def inliers(self) -> np.ndarray:
        return abs(self.row_errors_px) < INLIER_PX

    @property
    def eyes_agree(self) -> bool:
        """Whether one fixed geometry explains both views, as it does for a rigid rig at one instant."""
        agreeing = self.inliers.sum()
        return agreeing >= max(MIN_MATCHES, 0.02 * self.matches.features) and self.inliers.mean() > 0.4

    @cached_property
    def disparities_px(self) -> np.ndarray:
        """Of the inliers, after alignment."""
        return self.rows.disparities(self._points[self.inliers]) / self.pixel

    @cached_property
    def keystone(self) -> tuple[float, float]:
        """The vertical mismatch that toe-in gives, positive if toed in; and the median of the rest, in px."""
        (left_x, left_y), (right_x, right_y) = self._points[self.inliers].transpose(1, 2, 0)
        design = np.stack([left_y * (left_x + right_x) / 2, left_x, left_y, np.ones_like(left_x)], 1)
        strength = np.linalg.lstsq(design, right_y - left_y)[0][0]
        return float(strength), float(np.median(abs(right_y - left_y - strength * design[:, 0])) / self.pixel)

    @cached_property
    def brightness_ratio(self) -> float:
        """Right over left, around the matched points that neither eye has clipped."""
        levels = []
        for pair, matches in zip(self.pairs, self._matches):
            places = matches.points.astype(int).transpose(1, 2, 0)
            peaks = [cv2.dilate(image, AROUND)[y, x] for image, (x, y) in zip(pair, places)]
            means = np.array(
                [cv2.blur(image, AROUND.shape)[y, x] for image, (x, y) in zip(pair, places)], float
            )
            levels.append(means[:, np.max(peaks, 0) < CLIPPED].sum(1))
        left, right = np.sum(levels, 0)
        return float(right / left) if left and right else 1.0

    def speeds_px(self, lag: int) -> np.ndarray:
        """(probe, place): how far textured places move in `lag` frames; NaN if blank, inf if lost."""
        shrink = halvings_to(MOTION_AREA_PX, *self.shape)

        def measure(number: int) -> np.ndarray:
            now = self.pairs[np.searchsorted(self.numbers, number)][0]
            motion = measure_motion(resize(now, shrink), resize(self.later[lag][number], shrink))
            speed = np.where(
                motion.followed, motion.speed / shrink, np.where(motion.textured, np.inf, np.nan)
            )
            return speed[::2, ::2].ravel()

        return np.array(list(map_ahead(measure, self.later[lag])))
