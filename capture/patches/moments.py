"""Moments: two stereo pairs one lag apart, ready to be cut, with coarse maps of what the first one shows."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..footage.source import StereoFrame
from ..support.concurrency import map_ahead
from ..survey.stretches import Stretch
from ..survey.survey import Survey
from ..vision.disparity import disparity_map
from ..vision.motion import measure_motion
from ..vision.orientation import Texture, measure_texture
from ..vision.sizes import resize
from .array_files import EYES, TIMES, drifts_of
from .selection import chances_by_orientation
from .settings import PatchSettings
from .sites import Ground, Grounds

COARSE_PATCH_PX = 10  # about the side of a patch in the coarse maps
TEXTURE_WINDOW_PX = 6  # in those maps: the middle of a patch, which is what cells weigh most


class View(NamedTuple):
    """A pair after its stretch's transform. Its lists hold the left eye, then the right."""

    number: int
    stretch: Stretch
    ground: Ground
    images: tuple[np.ndarray, np.ndarray]
    windows: list[np.ndarray]  # (corner y, corner x, y, x): the patch at every corner, without a copy
    coarse: list[np.ndarray]

    def cut(self, records: np.ndarray, drifted: bool = False) -> list[np.ndarray]:
        """Each eye's patches (patch, y, x) at the places that the records give, or to which they drift."""
        y, left_x = records["y_px"], records["x_px"]
        if drifted:
            y, left_x = y + records["drift_y_px"], left_x + records["drift_x_px"]
        right_x = left_x - records["vergence_px"]
        left, right = self.windows
        return [left[y, left_x], right[y, right_x]]


class Moment(NamedTuple):
    """Two views one lag apart, with coarse maps (y, x) of the first. Lengths are in full-size pixels."""

    now: View
    later: View
    is_cut: bool
    flow_px: np.ndarray  # (y, x, xy); NaN where the scene could not be followed
    disparity_px: np.ndarray | None  # None where it is not needed
    chance: np.ndarray | None = None  # of being tried, by the texture's orientation; None for all alike
    texture: Texture | None = None  # None without eye movements

    def cut(self, records: np.ndarray) -> np.ndarray:
        """The samples (sample, time, eye, y, x) that the records describe."""
        pixels = np.empty((len(records), TIMES, EYES, *self.now.windows[0].shape[2:]), np.uint8)
        drifts = drifts_of(records).any(axis=1)
        first, second = pixels.swapaxes(0, 1)
        first[:] = np.stack(self.now.cut(records), axis=1)
        second[drifts] = np.stack(self.now.cut(records[drifts], drifted=True), axis=1)
        second[~drifts] = np.stack(self.later.cut(records[~drifts]), axis=1)
        return pixels


def coarse_scale(size_px: int) -> float:
    """The power of a half by which the coarse maps are smaller than the frames."""
    halvings = round(np.log2(size_px / COARSE_PATCH_PX))
    return 0.5 ** max(0, halvings)


def at_centres(coarse: np.ndarray, corners: np.ndarray, size_px: int) -> np.ndarray:
    """A coarse map's value at the centre of each patch (patch, yx), or at the edge nearest to it."""
    centres = corners + size_px // 2
    y, x = (centres * coarse_scale(size_px)).astype(int).T
    height, width = coarse.shape[:2]
    return coarse[y.clip(0, height - 1), x.clip(0, width - 1)]


def prepare_view(survey: Survey, grounds: Grounds, size_px: int, pair: StereoFrame) -> View:
    """Scale, align and balance a recorded pair."""
    stretch = survey.stretch_of(pair.number)
    ground = grounds.of(stretch)
    eyes = ground.geometry.apply_to_both(pair.left, pair.right)
    windows = [sliding_window_view(image, (size_px, size_px)) for image in eyes]
    coarse = [resize(image, coarse_scale(size_px)) for image in eyes]
    return View(pair.number, stretch, ground, eyes, windows, coarse)


def map_flow(now: View, later: View, shrink: float) -> tuple[np.ndarray, bool]:
    """The left eye's flow (y, x, xy), and whether a cut lies between the views."""
    if later is now:
        return np.zeros((*now.coarse[0].shape, 2), np.float32), False
    motion = measure_motion(now.coarse[0], later.coarse[0])
    followed = motion.followed & (not motion.is_cut)
    return np.where(followed[..., None], motion.flow / shrink, np.nan), bool(motion.is_cut)


def map_disparity(view: View, shrink: float) -> np.ndarray:
    """The disparity (y, x) at each place in the left eye, or NaN where no match is clear."""
    low, high = np.array(view.stretch.search_range_px) * view.stretch.geometry.scale * shrink
    return disparity_map(view.coarse[0], view.coarse[1], low, high) / shrink


def map_texture(view: View, shrink: float) -> Texture:
    """The orientation at each place, from the left eye alone."""
    finer = resize(view.images[0], min(2 * shrink, 1))  # the coarse frame lacks the finer stripes
    return measure_texture(finer, TEXTURE_WINDOW_PX, view.coarse[0].shape)


def measure_moment(settings: PatchSettings, views: tuple[View, View]) -> Moment:
    """Make those maps of two views that the settings call for."""
    now, later = views
    shrink = coarse_scale(settings.size_px)
    flow_px, is_cut = map_flow(now, later, shrink)
    disparity_px = map_disparity(now, shrink) if settings.adapts else None
    if not settings.drifts:
        return Moment(now, later, is_cut, flow_px, disparity_px)
    texture = map_texture(now, shrink)
    chance = chances_by_orientation(texture) if settings.evens_orientations else None
    return Moment(now, later, is_cut, flow_px, disparity_px, chance, texture)


def one_lag_apart(views: Iterable[View], starts: set[int], lag: int) -> Iterator[tuple[View, View]]:
    """Join each view in `starts` with the one `lag` after it, holding only those still needed."""
    waiting = {}
    for view in views:
        if view.number in starts:
            waiting[view.number] = view
        start = view.number - lag
        if start in waiting:
            yield waiting.pop(start), view


def read_moments(
    survey: Survey, grounds: Grounds, settings: PatchSettings, starts: np.ndarray
) -> Iterator[Moment]:
    """The moments that begin at these pairs, in order of time."""
    pairs = survey.source.read(np.concatenate([starts, starts + survey.lag]))
    views = map_ahead(partial(prepare_view, survey, grounds, settings.size_px), pairs)
    joined = one_lag_apart(views, set(starts.tolist()), survey.lag)
    return map_ahead(partial(measure_moment, settings), joined)
