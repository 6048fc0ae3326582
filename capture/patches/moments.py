"""Moments: two stereo pairs one lag apart, ready to be cut, with coarse maps of motion and disparity."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..footage.source import StereoFrame
from ..support.concurrency import map_ahead
from ..survey.survey import Survey
from ..vision.disparity import disparity_map
from ..vision.motion import measure_motion
from ..vision.sizes import resize
from .array_files import EYES, TIMES
from .settings import PatchSettings

COARSE_PATCH_PX = 10  # about the side of a patch in the coarse maps


class View(NamedTuple):
    """A pair after the recording's transform. Its lists hold the left eye, then the right."""

    number: int
    windows: list[np.ndarray]  # (corner y, corner x, y, x): the patch at every corner, without a copy
    coarse: list[np.ndarray]

    def cut(self, records: np.ndarray) -> list[np.ndarray]:
        """Each eye's patches (patch, y, x) at the places that the records give."""
        y, left_x = records["y_px"], records["x_px"]
        right_x = left_x - records["vergence_px"]
        left, right = self.windows
        return [left[y, left_x], right[y, right_x]]


class Moment(NamedTuple):
    """Two views one lag apart, with coarse maps (y, x) of the first. Their values are in full-size pixels."""

    now: View
    later: View
    is_cut: bool
    speed_px: np.ndarray  # NaN where the scene could not be followed
    disparity_px: np.ndarray | None  # None where it is not needed

    def cut(self, records: np.ndarray) -> np.ndarray:
        """The samples (sample, time, eye, y, x) at the places that the records give."""
        patches = np.stack([*self.now.cut(records), *self.later.cut(records)], axis=1)
        return patches.reshape(len(records), TIMES, EYES, *patches.shape[2:])


def coarse_scale(size_px: int) -> float:
    """The power of a half by which the coarse maps are smaller than the frames."""
    halvings = round(np.log2(size_px / COARSE_PATCH_PX))
    return 0.5 ** max(0, halvings)


def at_centres(coarse: np.ndarray, corners: np.ndarray, size_px: int) -> np.ndarray:
    """A coarse map's value at the centre of each patch (patch, yx), or at the edge nearest to it."""
    centres = corners + size_px // 2
    y, x = (centres * coarse_scale(size_px)).astype(int).T
    height, width = coarse.shape
    return coarse[y.clip(0, height - 1), x.clip(0, width - 1)]


def prepare_view(survey: Survey, size_px: int, pair: StereoFrame) -> View:
    """Scale, align and balance a recorded pair."""
    eyes = survey.geometry.apply_to_both(pair.left, pair.right)
    windows = [sliding_window_view(image, (size_px, size_px)) for image in eyes]
    coarse = [resize(image, coarse_scale(size_px)) for image in eyes]
    return View(pair.number, windows, coarse)


def measure_moment(survey: Survey, settings: PatchSettings, views: tuple[View, View]) -> Moment:
    """Map the left eye's motion between two views and, for the default recipe, the first one's disparity."""
    now, later = views
    shrink = coarse_scale(settings.size_px)
    motion = measure_motion(now.coarse[0], later.coarse[0])
    disparity_px = None
    if settings.recipe == "default" and not motion.is_cut:
        low, high = np.array(survey.search_range_px) * survey.geometry.scale * shrink
        disparity_px = disparity_map(now.coarse[0], now.coarse[1], low, high) / shrink
    return Moment(now, later, motion.is_cut, motion.speed / shrink, disparity_px)


def one_lag_apart(views: Iterable[View], starts: set[int], lag: int) -> Iterator[tuple[View, View]]:
    """Join each view in `starts` with the one `lag` after it, holding only those still needed."""
    waiting = {}
    for view in views:
        if view.number in starts:
            waiting[view.number] = view
        start = view.number - lag
        if start in waiting:
            yield waiting.pop(start), view


def read_moments(survey: Survey, settings: PatchSettings, starts: np.ndarray) -> Iterator[Moment]:
    """The moments that begin at these pairs, in order of time."""
    pairs = survey.source.read(np.concatenate([starts, starts + survey.lag]))
    views = map_ahead(partial(prepare_view, survey, settings.size_px), pairs)
    joined = one_lag_apart(views, set(starts.tolist()), survey.lag)
    return map_ahead(partial(measure_moment, survey, settings), joined)
