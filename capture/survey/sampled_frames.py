"""Measurements on a few frames spread over a recording, which stand for the whole of it."""

from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from ..footage.source import SAMPLED_PAIRS, StereoSource
from ..support.concurrency import map_ahead
from ..support.messages import Progress, silent
from ..vision.agreement import EyeAgreement
from ..vision.motion import measure_motion
from ..vision.sizes import MOTION_AREA_PX, halvings_to, resize, spread

PLACE_SPACING = 2  # in a map of speeds, whose neighbours are near copies


def read_resized(
    source: StereoSource, numbers: np.ndarray, scale: float, progress: Progress
) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """The left and right images of these distinct pairs, by number."""
    pairs = {}
    for pair in source.read(numbers):
        pairs[pair.number] = resize(pair.left, scale), resize(pair.right, scale)
        progress("Surveying", len(pairs), len(numbers))
    return pairs


@dataclass(frozen=True, eq=False)
class SampledFrames(EyeAgreement):
    """Pairs from all through a recording, resized by `scale`. Lengths are in their pixels."""

    numbers: np.ndarray  # of the pairs, in the recording
    later: dict[int, dict[int, np.ndarray]]  # by lag, then by a pair's number: the left frame that follows
    _flows_px: dict[int, np.ndarray] = field(default_factory=dict)  # by lag, once measured

    @classmethod
    def take(cls, source: StereoSource, scale: float, lags: list[int], progress: Progress = silent) -> Self:
        """Read evenly spaced pairs, and the frame that follows each at every lag that spans no gap."""
        starts = source.unbroken(min(lags, default=1))
        if not len(starts):
            starts = np.arange(len(source))
        numbers = spread(starts, SAMPLED_PAIRS)
        starts_by_lag = {lag: np.intersect1d(numbers, source.unbroken(lag)) for lag in lags}
        ends = [firsts + lag for lag, firsts in starts_by_lag.items()]
        pairs = read_resized(source, np.unique(np.concatenate([numbers, *ends])), scale, progress)

        later = {}
        for lag, firsts in starts_by_lag.items():
            if len(firsts):
                later[lag] = {first: pairs[first + lag][0] for first in firsts}
        return cls(scale, [pairs[number] for number in numbers], numbers, later)

    def flows_px(self, lag: int) -> np.ndarray:
        """(pair, place, xy): how textured places move in `lag` frames; NaN if blank, inf if lost."""
        if lag not in self._flows_px:
            self._flows_px[lag] = np.array(list(map_ahead(partial(self._flow_px, lag), self.later[lag])))
        return self._flows_px[lag]

    def speeds_px(self, lag: int) -> np.ndarray:
        """(pair, place): the length of each of the `flows_px`."""
        return np.linalg.norm(self.flows_px(lag), axis=-1)

    def _flow_px(self, lag: int, number: int) -> np.ndarray:
        shrink = halvings_to(MOTION_AREA_PX, *self.shape)
        now, _ = self.pairs[np.searchsorted(self.numbers, number)]
        motion = measure_motion(resize(now, shrink), resize(self.later[lag][number], shrink))
        places = np.s_[::PLACE_SPACING, ::PLACE_SPACING]
        lost_or_blank = np.where(motion.textured[places], np.inf, np.nan)
        flow_px = np.where(motion.followed[places][..., None], motion.flow[places], lost_or_blank[..., None])
        return flow_px.reshape(-1, 2) / shrink
