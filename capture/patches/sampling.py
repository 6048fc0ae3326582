"""Choose and cut the samples of one recording, a moment at a time."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..footage.source import StereoFrame
from ..support.concurrency import map_ahead
from ..survey.survey import Survey
from ..vision.matching import disparity_map, match_patches, resize
from ..vision.motion import measure_motion
from .array_files import RECORD
from .settings import PatchSettings

SITE_SPACING_PX = 2  # closer patches would be near copies
MAX_TRIES_A_SAMPLE = 100
MATCH_BATCH = 192  # keeps the correlation in the processor's cache


class Fate(IntEnum):
    """What became of a site."""

    KEPT = 0
    LOST = 1
    SLOW = 2
    FAST = 3
    OUTSIDE = 4
    FLAT = 5
    UNMATCHED = 6


class View(NamedTuple):
    """A pair after the recording's transform, in full and coarse."""

    number: int
    windows: list[np.ndarray]  # for each eye, the patch at every corner
    coarse: list[np.ndarray]


class Moment(NamedTuple):
    """Two views one lag apart, with coarse maps of the first, in full-size pixels."""

    now: View
    later: View
    is_cut: bool
    speed_px: np.ndarray
    disparity_px: np.ndarray | None


class Sampler:
    """Visits sites in a random order of its own for each moment, and so never repeats a sample."""

    TALLIES = ("visited", "kept", "is_cut", "fates")  # with its generator, all that sampling changes

    def __init__(self, survey: Survey, settings: PatchSettings, rng: np.random.Generator) -> None:
        self.survey, self.settings = survey, settings
        self.adapts = settings.recipe == "default"
        self.shrink = 0.5 ** max(0, round(np.log2(settings.size_px / 10)))
        self.vergence_px = round(survey.vergence_px * survey.geometry.scale)
        self.corners = survey.geometry.corners(settings.size_px)
        lattice = self.corners[0, ::SITE_SPACING_PX, ::SITE_SPACING_PX]
        self.sites = rng.permutation(np.argwhere(lattice) * SITE_SPACING_PX)
        self.starts = survey.source.unbroken(survey.lag) if len(self.sites) else np.empty(0, int)
        self.first_site = rng.integers(max(len(self.sites), 1), size=len(survey.source))
        self.visited = np.zeros(len(survey.source), int)
        self.is_cut = np.zeros(len(survey.source), bool)
        self.kept = np.zeros(len(survey.source), int)
        self.fates = np.zeros(len(Fate), int)
        self.rng = rng

    def _view(self, pair: StereoFrame) -> View:
        eyes = [self.survey.geometry.apply(image, eye) for eye, image in enumerate((pair.left, pair.right))]
        windows = [sliding_window_view(image, (self.settings.size_px,) * 2) for image in eyes]
        return View(pair.number, windows, [resize(image, self.shrink) for image in eyes])

    def _moment(self, views: tuple[View, View]) -> Moment:
        now, later = views
        motion = measure_motion(now.coarse[0], later.coarse[0])
        disparity_px = None
        if self.adapts and not motion.is_cut:
            low, high = np.array(self.survey.search_range_px) * self.survey.geometry.scale * self.shrink
            disparity_px = disparity_map(now.coarse[0], now.coarse[1], low, high) / self.shrink
        return Moment(now, later, motion.is_cut, motion.speed / self.shrink, disparity_px)

    def moments(self, starts: np.ndarray) -> Iterator[Moment]:
        """The moments that begin at these pairs, in order, holding only the frames still needed."""
        lag, wanted = self.survey.lag, set(starts.tolist())

        def view_pairs() -> Iterator[tuple[View, View]]:
            waiting = {}
            for view in map_ahead(self._view, self.survey.source.read(np.r_[starts, starts + lag])):
                if view.number in wanted:
                    waiting[view.number] = view
                if view.number - lag in waiting:
                    yield waiting.pop(view.number - lag), view

        return map_ahead(self._moment, view_pairs())

    def _look_up(self, coarse: np.ndarray, corners: np.ndarray) -> np.ndarray:
        """A coarse map's value at the centres of patches (patch, yx), or at the edge nearest to them."""
        y, x = ((corners + self.settings.size_px // 2) * self.shrink).astype(int).T
        return coarse[y.clip(0, coarse.shape[0] - 1), x.clip(0, coarse.shape[1] - 1)]

    def _vergence(self, moment: Moment, sites: np.ndarray) -> np.ndarray:
        """Verge on a scene point just outside each patch, so that the patch's own match has no say."""
        vergence_px = np.full(len(sites), float(self.vergence_px))
        if moment.disparity_px is not None:
            size_px = self.settings.size_px
            direction = self.rng.normal(size=sites.shape)
            away = direction / np.maximum(*abs(direction.T))[:, None] * size_px
            target = sites + size_px // 2 + away
            away[(target < 0) | (target >= self.corners.shape[1:])] *= -1
            fixated_px = self._look_up(moment.disparity_px, sites + away)
            vergence_px = np.where(np.isnan(fixated_px), vergence_px, fixated_px)
        return np.rint(vergence_px + self.settings.jitter_px * self.rng.uniform(-1, 1, len(sites)))

    def _place(self, moment: Moment, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each site's fate as far as it can be told without pixels, and records for those still open."""
        fates = np.full(len(sites), Fate.KEPT)
        speed_px = self._look_up(moment.speed_px, sites)
        if self.adapts:
            low, high = self.settings.motion_band_px
            fates[np.isnan(speed_px)], fates[speed_px < low], fates[speed_px > high] = (
                Fate.LOST,
                Fate.SLOW,
                Fate.FAST,
            )
        moving = np.flatnonzero(fates == Fate.KEPT)
        records = np.zeros(len(moving), RECORD)
        records["frame"] = moment.now.number
        records["time_s"] = self.survey.source.times_s[moment.now.number]
        records["y_px"], records["x_px"] = sites[moving].T
        records["vergence_px"], records["motion_px"] = self._vergence(moment, sites[moving]), speed_px[moving]
        right_x = records["x_px"] - records["vergence_px"]
        inside_x = right_x.clip(0, self.corners.shape[2] - 1)
        visible = (inside_x == right_x) & self.corners[1, records["y_px"], inside_x]
        fates[moving[~visible]] = Fate.OUTSIDE
        return fates, records[visible]

    def _cut(self, view: View, records: np.ndarray) -> list[np.ndarray]:
        y, x = records["y_px"], records["x_px"]
        return [view.windows[0][y, x], view.windows[1][y, x - records["vergence_px"]]]

    def _judge(self, moment: Moment, records: np.ndarray) -> np.ndarray:
        """Enter each candidate's match in its record, and return its fate under the condition."""
        left, right = self._cut(moment.now, records)
        records["confidence"], records["disparity_px"], contrast = match_patches(
            left, right, self.settings.search_px
        )
        fates = np.full(len(records), Fate.KEPT)
        if self.settings.condition == "confidence":
            fates[records["confidence"] <= self.settings.threshold] = Fate.UNMATCHED
            fates[contrast < self.settings.min_contrast] = Fate.FLAT
        return fates

    def _visit(self, moment: Moment, count: int, needed: int) -> np.ndarray:
        """Go through the moment's next `count` sites, stopping early at `needed` samples."""
        number = moment.now.number
        order = self.first_site[number] + self.visited[number] + np.arange(count)
        fates, candidates = self._place(moment, self.sites.take(order, 0, mode="wrap"))
        places, judged, found = np.flatnonzero(fates == Fate.KEPT), 0, 0
        while judged < len(places) and found < needed:
            batch = np.s_[judged : judged + min(int(1.15 * (needed - found)) + 8, MATCH_BATCH)]
            fates[places[batch]] = verdicts = self._judge(moment, candidates[batch])
            judged, found = batch.stop, found + int(np.count_nonzero(verdicts == Fate.KEPT))
        kept = np.flatnonzero(fates[places[:judged]] == Fate.KEPT)[:needed]
        used = places[kept[-1]] + 1 if len(kept) == needed else count
        self.visited[number] += used
        self.kept[number] += len(kept)
        self.fates += np.bincount(fates[:used], minlength=len(Fate))
        return candidates[kept]

    def sample(self, moment: Moment, quota: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `quota` new samples: pixels (sample, time, eye, y, x) and their records."""
        number, records = moment.now.number, np.zeros(0, RECORD)
        limit = min(len(self.sites), self.visited[number] + MAX_TRIES_A_SAMPLE * quota)
        self.is_cut[number] = moment.is_cut
        count = 4 * quota + 500
        while not moment.is_cut and len(records) < quota and self.visited[number] < limit:
            count = min(count, limit - self.visited[number])
            records = np.concatenate([records, self._visit(moment, count, quota - len(records))])
            rate = self.kept[number] / self.visited[number]
            if rate < 1 / MAX_TRIES_A_SAMPLE:  # what little passes would be a heap of near copies
                break
            count = int(1.2 * (quota - len(records)) / rate) + 16
        pixels = np.stack(self._cut(moment.now, records) + self._cut(moment.later, records), 1)
        return pixels.reshape(len(records), 2, 2, *pixels.shape[2:]), records

    def try_sites(self, moment: Moment, count: int) -> None:
        """Judge a moment's next `count` sites, only to learn how many pass."""
        self.is_cut[moment.now.number] = moment.is_cut
        if not moment.is_cut:
            self._visit(moment, min(count, len(self.sites)), count)

    @property
    def pass_share(self) -> float:
        """The share of sites that passed, averaged over the moments seen so far."""
        seen = (self.visited > 0) | self.is_cut
        return float((self.kept[seen] / np.maximum(self.visited[seen], 1)).sum() / max(seen.sum(), 1))
