"""Measurements on a few frames spread over a recording, which stand for the whole of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..footage.source import StereoSource
from ..support.concurrency import map_ahead
from ..support.messages import Progress, silent
from ..vision.agreement import EyeAgreement
from ..vision.matching import resize
from ..vision.motion import measure_motion
from ..vision.sizes import MOTION_AREA_PX, halvings_to, spread

PROBES = 16


@dataclass(frozen=True, eq=False)
class SampledFrames(EyeAgreement):
    """Pairs from all through a recording, resized by `scale`. Lengths are in their pixels."""

    numbers: np.ndarray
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
        return cls(scale, [frames[number] for number in numbers], numbers, later)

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
