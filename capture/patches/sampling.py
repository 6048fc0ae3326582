"""Walk through the sites of a moment until enough have passed the rule in `selection.py`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..survey.survey import Survey
from ..vision.matching import match_patches
from .array_files import RECORD, Batch
from .moments import Moment, at_centres, read_moments
from .selection import Fate, judge_match, judge_motion, right_eye_sees
from .settings import PatchSettings
from .vergence import choose_vergence

SITE_SPACING_PX = 2  # closer patches would be near copies
MAX_TRIES_A_SAMPLE = 100  # where fewer pass, they would be a heap of near copies

# Sites are tried in bulk. Their vergences are drawn at once, so these sizes decide what a seed gives.
FIRST_SITES_A_SAMPLE, FIRST_SPARE_SITES = 4, 500
FURTHER_MARGIN, FURTHER_SPARE_SITES = 1.2, 16

# Matching is the costly test, so little more is matched than is needed.
MATCH_MARGIN, SPARE_MATCHES = 1.15, 8
MATCH_BATCH = 192  # keeps the correlation in the processor's cache


def lattice_sites(valid_corners: np.ndarray) -> np.ndarray:
    """The sites (site, yx): those of the left eye's valid corners (y, x) that lie on a lattice."""
    lattice = valid_corners[::SITE_SPACING_PX, ::SITE_SPACING_PX]
    return np.argwhere(lattice) * SITE_SPACING_PX


class Sampler:
    """Draws the samples of one recording, and never repeats one.

    The sites are shuffled once. Each moment goes round them from a random start of its own, and
    carries on from where it stopped if it is asked again.

    Attributes
    ----------
    sites
        The corners (site, yx) of the left patches, shuffled.
    starts
        The pairs at which a moment can begin.
    first_site, visited, kept, is_cut
        For each pair: where its round of the sites starts, how many it has tried and kept, and whether
        a cut was found to follow it.
    fates
        How many of all the sites tried have met each `Fate`.
    """

    TALLIES = ("visited", "kept", "is_cut", "fates")

    def __init__(self, survey: Survey, settings: PatchSettings, rng: np.random.Generator) -> None:
        self.survey = survey
        self.settings = settings
        self.rng = rng
        left_corners, self._right_corners = survey.geometry.corners(settings.size_px)
        self.sites = rng.permutation(lattice_sites(left_corners))
        self.starts = survey.source.unbroken(survey.lag) if len(self.sites) else np.empty(0, int)

        pairs = len(survey.source)
        self.first_site = rng.integers(max(len(self.sites), 1), size=pairs)
        self.visited = np.zeros(pairs, int)
        self.kept = np.zeros(pairs, int)
        self.is_cut = np.zeros(pairs, bool)
        self.fates = np.zeros(len(Fate), int)

    def moments(self, starts: np.ndarray) -> Iterator[Moment]:
        """The moments that begin at these pairs, in order of time."""
        return read_moments(self.survey, self.settings, starts)

    def sample(self, moment: Moment, quota: int) -> Batch:
        """Up to `quota` new samples: their pixels (sample, time, eye, y, x) and their records."""
        self.is_cut[moment.now.number] = moment.is_cut
        records = np.zeros(0, RECORD) if moment.is_cut else self._search(moment, quota)
        return moment.cut(records), records

    def try_sites(self, moment: Moment, count: int) -> None:
        """Judge a moment's next `count` sites, only to learn how many pass."""
        self.is_cut[moment.now.number] = moment.is_cut
        if not moment.is_cut:
            self._visit(moment, min(count, len(self.sites)), needed=count)

    @property
    def cuts(self) -> int:
        """How many of the moments seen so far were cuts."""
        return int(self.is_cut.sum())

    @property
    def moments_tried(self) -> int:
        """At how many moments sites have been tried."""
        return int(np.count_nonzero(self.visited))

    @property
    def pass_share(self) -> float:
        """The share of sites that passed, averaged over the moments seen so far. At a cut none does."""
        seen = (self.visited > 0) | self.is_cut
        if not seen.any():
            return 0.0
        shares = self.kept[seen] / np.maximum(self.visited[seen], 1)
        return float(shares.mean())

    def state(self) -> dict[str, Any]:
        """All that sampling changes, for a checkpoint."""
        tallies = {name: getattr(self, name) for name in self.TALLIES}
        return {"generator": self.rng.bit_generator.state, **tallies}

    def restore(self, state: dict[str, Any]) -> None:
        """Carry on from the `state` of a sampler that was made in the same way."""
        self.rng.bit_generator.state = state["generator"]
        for name in self.TALLIES:
            setattr(self, name, state[name])

    def _search(self, moment: Moment, quota: int) -> np.ndarray:
        """The records of up to `quota` sites that pass. It gives up if sites run out or too few pass."""
        number = moment.now.number
        limit = min(len(self.sites), self.visited[number] + MAX_TRIES_A_SAMPLE * quota)
        count = FIRST_SITES_A_SAMPLE * quota + FIRST_SPARE_SITES
        records = np.zeros(0, RECORD)
        while len(records) < quota and self.visited[number] < limit:
            count = min(count, limit - self.visited[number])
            found = self._visit(moment, count, needed=quota - len(records))
            records = np.concatenate([records, found])
            pass_rate = self.kept[number] / self.visited[number]
            if pass_rate < 1 / MAX_TRIES_A_SAMPLE:
                break
            missing = quota - len(records)
            count = int(FURTHER_MARGIN * missing / pass_rate) + FURTHER_SPARE_SITES
        return records

    def _visit(self, moment: Moment, count: int, needed: int) -> np.ndarray:
        """The records of those among the moment's next `count` sites that pass, up to `needed` of them."""
        number = moment.now.number
        order = self.first_site[number] + self.visited[number] + np.arange(count)
        sites = self.sites.take(order, axis=0, mode="wrap")

        fates, candidates = self._place(moment, sites)
        places = np.flatnonzero(fates == Fate.KEPT)  # of the candidates among the sites
        verdicts = self._match(moment, candidates, needed)
        fates[places[: len(verdicts)]] = verdicts
        kept = np.flatnonzero(verdicts == Fate.KEPT)[:needed]

        # Sites beyond the last one that was needed stay untried, for a later visit.
        used = places[kept[-1]] + 1 if len(kept) == needed else count
        self.visited[number] += used
        self.kept[number] += len(kept)
        self.fates += np.bincount(fates[:used], minlength=len(Fate))
        return candidates[kept]

    def _place(self, moment: Moment, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Apply the tests that need no pixels: each site's fate so far, and records of those that pass."""
        speed_px = at_centres(moment.speed_px, sites, self.settings.size_px)
        fates = judge_motion(speed_px, self.settings)
        moving = np.flatnonzero(fates == Fate.KEPT)
        records = self._records(moment, sites[moving], speed_px[moving])
        right_x_px = records["x_px"] - records["vergence_px"]
        visible = right_eye_sees(self._right_corners, records["y_px"], right_x_px)
        fates[moving[~visible]] = Fate.OUTSIDE
        return fates, records[visible]

    def _records(self, moment: Moment, sites: np.ndarray, speed_px: np.ndarray) -> np.ndarray:
        """Records that say when and where these sites' patches are cut. Their match is entered later."""
        records = np.zeros(len(sites), RECORD)
        records["frame"] = moment.now.number
        records["time_s"] = self.survey.source.times_s[moment.now.number]
        records["y_px"], records["x_px"] = sites.T
        records["vergence_px"] = choose_vergence(self.survey, self.settings, moment, sites, self.rng)
        records["motion_px"] = speed_px
        return records

    def _match(self, moment: Moment, candidates: np.ndarray, needed: int) -> np.ndarray:
        """Match the eyes of the first candidates until `needed` pass, and return the fates of those matched.

        Each one's confidence and disparity are entered in its record, in either condition.
        """
        fates = np.empty(len(candidates), int)
        matched = passed = 0
        while matched < len(candidates) and passed < needed:
            size = min(int(MATCH_MARGIN * (needed - passed)) + SPARE_MATCHES, MATCH_BATCH)
            batch = candidates[matched : matched + size]
            left, right = moment.now.cut(batch)
            match = match_patches(left, right, self.settings.search_px)
            batch["confidence"] = match.confidence
            batch["disparity_px"] = match.disparity_px
            verdicts = judge_match(batch["confidence"], match.contrast, self.settings)
            fates[matched : matched + size] = verdicts
            matched += len(batch)
            passed += int(np.count_nonzero(verdicts == Fate.KEPT))
        return fates[:matched]
