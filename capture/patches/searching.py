"""Walk through the sites of one moment until enough have passed the rule in `selection.py`."""

from dataclasses import dataclass, field

import numpy as np

from ..vision.matching import match_patches
from ..vision.orientation import Texture
from .array_files import RECORD
from .drift import DriftPlan, runs_along_stripes
from .moments import Moment, at_centres
from .selection import Fate, judge_match, judge_motion, stays_in_view
from .settings import PatchSettings
from .vergence import choose_vergence

MAX_TRIES_A_SAMPLE = 100  # where fewer pass, they would be a heap of near copies

# Sites are tried in bulk. Their vergences are drawn at once, so these sizes decide what a seed gives.
FIRST_SITES_A_SAMPLE, FIRST_SPARE_SITES = 4, 500
FURTHER_MARGIN, FURTHER_SPARE_SITES = 1.2, 16

# Matching is the costly test, so little more is matched than is needed.
MATCH_MARGIN, SPARE_MATCHES = 1.15, 8
MATCH_BATCH = 192  # keeps the correlation in the processor's cache


@dataclass(eq=False)
class Search:
    """One turn of one moment. It changes nothing outside itself, so moments can be searched side by side.

    Attributes
    ----------
    moment, time_s, settings
        What is searched, when that was, and for what.
    drift
        How the recording's motion is made up, or None without eye movements.
    rng
        This turn's own random numbers.
    first_site, visited, kept
        Where the moment's round of the sites starts, and how many it has tried and kept in all its turns.
    fates
        How many of the sites of this turn have met each `Fate`.
    """

    moment: Moment
    time_s: float
    settings: PatchSettings
    drift: DriftPlan | None
    rng: np.random.Generator
    first_site: int
    visited: int
    kept: int
    fates: np.ndarray = field(default_factory=lambda: np.zeros(len(Fate), int))

    @property
    def is_cut(self) -> bool:
        """Whether the moment is a cut, which gives no samples unless the motion is made up throughout."""
        return self.moment.is_cut and self._passes_over_fast

    @property
    def _passes_over_fast(self) -> bool:
        return self.drift is None or self.drift.is_ample

    def find(self, quota: int, laps: int) -> np.ndarray:
        """The records of up to `quota` sites that pass. It gives up after `laps`, or if too few pass."""
        sites_in_all = laps * len(self.moment.now.ground.sites)
        limit = min(sites_in_all, self.visited + MAX_TRIES_A_SAMPLE * quota)
        count = FIRST_SITES_A_SAMPLE * quota + FIRST_SPARE_SITES
        records = np.zeros(0, RECORD)
        while len(records) < quota and self.visited < limit and not self.is_cut:
            count = min(count, limit - self.visited)
            found = self._visit(count, needed=quota - len(records))
            records = np.concatenate([records, found])
            pass_rate = self.kept / self.visited
            if pass_rate < 1 / MAX_TRIES_A_SAMPLE:
                break
            missing = quota - len(records)
            count = int(FURTHER_MARGIN * missing / pass_rate) + FURTHER_SPARE_SITES
        return records

    def among_next(self, count: int) -> np.ndarray:
        """The records of all that pass among the next `count` sites."""
        count = min(count, len(self.moment.now.ground.sites))
        return self._visit(count, needed=count) if count and not self.is_cut else np.zeros(0, RECORD)

    def _visit(self, count: int, needed: int) -> np.ndarray:
        """The records of those among the next `count` sites that pass, up to `needed` of them."""
        all_sites = self.moment.now.ground.sites
        visits = self.visited + np.arange(count)
        sites = all_sites[(self.first_site + visits) % len(all_sites)]

        fates, candidates = self._place(sites, is_repeat=visits >= len(all_sites))
        places = np.flatnonzero(fates == Fate.KEPT)  # of the candidates among the sites
        verdicts = self._match(candidates, needed)
        fates[places[: len(verdicts)]] = verdicts
        kept = np.flatnonzero(verdicts == Fate.KEPT)[:needed]

        # Sites beyond the last one that was needed stay untried, for a later visit.
        used = int(places[kept[-1]]) + 1 if len(kept) == needed else count
        self.visited += used
        self.kept += len(kept)
        self.fates += np.bincount(fates[:used], minlength=len(Fate))
        return candidates[kept]

    def _place(self, sites: np.ndarray, is_repeat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Apply the tests that need no pixels: each site's fate so far, and records of those that pass."""
        flow_px = at_centres(self.moment.flow_px, sites, self.settings.size_px)
        fates = self._judge_place(sites, flow_px)
        passing = np.flatnonzero(fates == Fate.KEPT)
        records = self._records(sites[passing], flow_px[passing])
        self._add_drifts(records, flow_px[passing], is_repeat[passing])
        visible = stays_in_view(self.moment.now.ground.corners, records)
        fates[passing[~visible]] = Fate.OUTSIDE
        return fates, records[visible]

    def _judge_place(self, sites: np.ndarray, flow_px: np.ndarray) -> np.ndarray:
        """Each site's fate by its motion (site, xy) and its orientation."""
        fates = judge_motion(np.hypot(*flow_px.T), self.settings)
        if self.drift:
            fates[(fates == Fate.SLOW) | (not self._passes_over_fast)] = Fate.KEPT  # these will drift
        if self.moment.chance is not None:
            chances = at_centres(self.moment.chance, sites, self.settings.size_px)
            fates[self.rng.random(len(sites)) >= chances] = Fate.COMMON
        return fates

    def _records(self, sites: np.ndarray, flow_px: np.ndarray) -> np.ndarray:
        """Records that say when and where these sites' patches are cut. Their match is entered later."""
        records = np.zeros(len(sites), RECORD)
        records["frame"] = self.moment.now.number
        records["time_s"] = self.time_s
        records["y_px"], records["x_px"] = sites.T
        records["vergence_px"] = choose_vergence(self.settings, self.moment, sites, self.rng)
        records["motion_px"] = np.hypot(*flow_px.T)
        return records

    def _add_drifts(self, records: np.ndarray, flow_px: np.ndarray, is_repeat: np.ndarray) -> None:
        """Enter a drift for each site whose own motion (site, xy) will not do, or has been used before."""
        if self.drift is None:
            return
        drifts = is_repeat | ~self.drift.keeps_own_motion(flow_px, self.settings, self.rng)
        if self.moment.texture:
            sites = np.column_stack([records["y_px"], records["x_px"]])
            texture = Texture(
                *(at_centres(each, sites, self.settings.size_px) for each in self.moment.texture)
            )
            drifts |= runs_along_stripes(flow_px, texture)
        x_px, y_px = self.drift.draw(drifts.sum(), self.settings, self.rng).T
        records["drift_x_px"][drifts] = x_px
        records["drift_y_px"][drifts] = y_px
        records["motion_px"][drifts] = 0

    def _match(self, candidates: np.ndarray, needed: int) -> np.ndarray:
        """Match the eyes of the first candidates until `needed` pass, and return the fates of those matched.

        Each one's confidence and disparity are entered in its record, in either condition.
        """
        fates = np.empty(len(candidates), int)
        matched = passed = 0
        while matched < len(candidates) and passed < needed:
            size = min(int(MATCH_MARGIN * (needed - passed)) + SPARE_MATCHES, MATCH_BATCH)
            batch = candidates[matched : matched + size]
            left, right = self.moment.now.cut(batch)
            match = match_patches(left, right, self.settings.search_px)
            batch["confidence"] = match.confidence
            batch["disparity_px"] = match.disparity_px
            verdicts = judge_match(batch["confidence"], match.contrast, self.settings)
            fates[matched : matched + size] = verdicts
            matched += len(batch)
            passed += int(np.count_nonzero(verdicts == Fate.KEPT))
        return fates[:matched]
