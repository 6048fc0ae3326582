"""Walk through the sites of a moment until enough have passed the rule in `selection.py`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..survey.survey import Survey
from ..vision.matching import match_patches
from ..vision.orientation import Texture
from .array_files import RECORD, Batch
from .drift import DriftPlan, runs_along_stripes
from .moments import Moment, at_centres, read_moments
from .selection import Fate, judge_match, judge_motion, stays_in_view
from .settings import PatchSettings
from .sites import Grounds
from .vergence import choose_vergence

MAX_LAPS = 32  # of the sites, with eye movements. So a single small photograph can give enough.
MAX_TRIES_A_SAMPLE = 100  # where fewer pass, they would be a heap of near copies

# Sites are tried in bulk. Their vergences are drawn at once, so these sizes decide what a seed gives.
FIRST_SITES_A_SAMPLE, FIRST_SPARE_SITES = 4, 500
FURTHER_MARGIN, FURTHER_SPARE_SITES = 1.2, 16

# Matching is the costly test, so little more is matched than is needed.
MATCH_MARGIN, SPARE_MATCHES = 1.15, 8
MATCH_BATCH = 192  # keeps the correlation in the processor's cache


class Sampler:
    """Draws the samples of one recording.

    The sites are shuffled once. Each moment goes round them from a random start of its own, and
    carries on from where it stopped if it is asked again. It goes round again only with eye
    movements, which give each site a new drift.

    Attributes
    ----------
    grounds
        Each stretch's sites.
    drift
        How the recording's motion is made up, or None without eye movements.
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
        self.grounds = Grounds(survey.stretches, settings.size_px, rng)
        self.drift = DriftPlan.of(survey, settings) if settings.drifts else None
        self.starts = survey.starts(survey.lag) if self.grounds.most_sites else np.empty(0, int)

        pairs = len(survey.source)
        self.first_site = rng.integers(max(self.grounds.most_sites, 1), size=pairs)
        self.visited = np.zeros(pairs, int)
        self.kept = np.zeros(pairs, int)
        self.is_cut = np.zeros(pairs, bool)
        self.fates = np.zeros(len(Fate), int)

    def moments(self, starts: np.ndarray) -> Iterator[Moment]:
        """The moments that begin at these pairs, in order of time."""
        return read_moments(self.survey, self.grounds, self.settings, starts)

    def sample(self, moment: Moment, quota: int) -> Batch:
        """Up to `quota` new samples: their pixels (sample, time, eye, y, x) and their records."""
        records = self._search(moment, quota) if self._opens(moment) else np.zeros(0, RECORD)
        return moment.cut(records), records

    def try_sites(self, moment: Moment, count: int) -> Batch:
        """The samples among a moment's next `count` sites."""
        count = min(count, len(moment.now.ground.sites))
        is_open = self._opens(moment) and count > 0
        records = self._visit(moment, count, needed=count) if is_open else np.zeros(0, RECORD)
        return moment.cut(records), records

    @property
    def laps(self) -> int:
        """How many times a moment may go round its sites."""
        return MAX_LAPS if self.drift else 1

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

    def _opens(self, moment: Moment) -> bool:
        """Whether a moment can give samples. A cut cannot, unless the motion is made up throughout."""
        is_skipped = moment.is_cut and self._passes_over_fast
        self.is_cut[moment.now.number] = is_skipped
        return not is_skipped

    @property
    def _passes_over_fast(self) -> bool:
        return self.drift is None or self.drift.is_ample

    def _search(self, moment: Moment, quota: int) -> np.ndarray:
        """The records of up to `quota` sites that pass. It gives up if sites run out or too few pass."""
        number = moment.now.number
        sites_in_all = self.laps * len(moment.now.ground.sites)
        limit = min(sites_in_all, self.visited[number] + MAX_TRIES_A_SAMPLE * quota)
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
        all_sites = moment.now.ground.sites
        visits = self.visited[number] + np.arange(count)
        sites = all_sites[(self.first_site[number] + visits) % len(all_sites)]

        fates, candidates = self._place(moment, sites, is_repeat=visits >= len(all_sites))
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

    def _place(
        self, moment: Moment, sites: np.ndarray, is_repeat: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Apply the tests that need no pixels: each site's fate so far, and records of those that pass."""
        flow_px = at_centres(moment.flow_px, sites, self.settings.size_px)
        fates = self._judge_place(moment, sites, flow_px)
        passing = np.flatnonzero(fates == Fate.KEPT)
        records = self._records(moment, sites[passing], flow_px[passing])
        self._add_drifts(moment, records, flow_px[passing], is_repeat[passing])
        visible = stays_in_view(moment.now.ground.corners, records)
        fates[passing[~visible]] = Fate.OUTSIDE
        return fates, records[visible]

    def _judge_place(self, moment: Moment, sites: np.ndarray, flow_px: np.ndarray) -> np.ndarray:
        """Each site's fate by its motion (site, xy) and its orientation."""
        fates = judge_motion(np.hypot(*flow_px.T), self.settings)
        if self.drift:
            fates[(fates == Fate.SLOW) | (not self._passes_over_fast)] = Fate.KEPT  # these will drift
        if moment.chance is not None:
            chances = at_centres(moment.chance, sites, self.settings.size_px)
            fates[self.rng.random(len(sites)) >= chances] = Fate.COMMON
        return fates

    def _records(self, moment: Moment, sites: np.ndarray, flow_px: np.ndarray) -> np.ndarray:
        """Records that say when and where these sites' patches are cut. Their match is entered later."""
        records = np.zeros(len(sites), RECORD)
        records["frame"] = moment.now.number
        records["time_s"] = self.survey.source.times_s[moment.now.number]
        records["y_px"], records["x_px"] = sites.T
        records["vergence_px"] = choose_vergence(self.settings, moment, sites, self.rng)
        records["motion_px"] = np.hypot(*flow_px.T)
        return records

    def _add_drifts(
        self, moment: Moment, records: np.ndarray, flow_px: np.ndarray, is_repeat: np.ndarray
    ) -> None:
        """Enter a drift for each site whose own motion (site, xy) will not do, or has been used before."""
        if self.drift is None:
            return
        drifts = is_repeat | ~self.drift.keeps_own_motion(flow_px, self.settings, self.rng)
        if moment.texture:
            sites = np.column_stack([records["y_px"], records["x_px"]])
            texture = Texture(*(at_centres(each, sites, self.settings.size_px) for each in moment.texture))
            drifts |= runs_along_stripes(flow_px, texture)
        x_px, y_px = self.drift.draw(drifts.sum(), self.settings, self.rng).T
        records["drift_x_px"][drifts] = x_px
        records["drift_y_px"][drifts] = y_px
        records["motion_px"][drifts] = 0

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
