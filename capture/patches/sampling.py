"""The samples of one recording, and the tally of the sites that each of its moments has tried."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..support.seeds import random_generator
from ..survey.survey import Survey
from .array_files import Batch
from .drift import DriftPlan
from .moments import Moment, read_moments
from .searching import Search
from .selection import Fate
from .settings import PatchSettings
from .sites import Grounds

MAX_LAPS = 32  # of the sites, with eye movements. So a single small photograph can give enough.


class Find(NamedTuple):
    """What a search gave, before it is entered in the tally."""

    search: Search
    batch: Batch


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
        self.grounds = Grounds(survey.stretches, settings.size_px, rng)
        self.drift = DriftPlan.of(survey, settings) if settings.drifts else None
        self.starts = survey.starts(survey.lag) if self.grounds.most_sites else np.empty(0, int)

        pairs = len(survey.source)
        self.first_site = rng.integers(max(self.grounds.most_sites, 1), size=pairs)
        self.seed = int(rng.integers(2**63))
        self.visited = np.zeros(pairs, int)
        self.kept = np.zeros(pairs, int)
        self.is_cut = np.zeros(pairs, bool)
        self.fates = np.zeros(len(Fate), int)

    def moments(self, starts: np.ndarray) -> Iterator[Moment]:
        """The moments that begin at these pairs, in order of time."""
        return read_moments(self.survey, self.grounds, self.settings, starts)

    def find(self, moment: Moment, quota: int) -> Find:
        """Up to `quota` new samples. It changes nothing here, so any thread may call it."""
        search = self._search_at(moment)
        records = search.find(quota, self.laps)
        return Find(search, (moment.cut(records), records))

    def enter(self, find: Find) -> Batch:
        """Tally a find, and return its pixels (sample, time, eye, y, x) and its records."""
        search = find.search
        number = search.moment.now.number
        self.is_cut[number] = search.is_cut
        self.visited[number] = search.visited
        self.kept[number] = search.kept
        self.fates += search.fates
        return find.batch

    def sample(self, moment: Moment, quota: int) -> Batch:
        """Find up to `quota` new samples, and enter them."""
        return self.enter(self.find(moment, quota))

    def try_sites(self, moment: Moment, count: int) -> Batch:
        """The samples among a moment's next `count` sites."""
        search = self._search_at(moment)
        records = search.among_next(count)
        return self.enter(Find(search, (moment.cut(records), records)))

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
        return {name: getattr(self, name) for name in self.TALLIES}

    def restore(self, state: dict[str, Any]) -> None:
        """Carry on from the `state` of a sampler that was made in the same way."""
        for name in self.TALLIES:
            setattr(self, name, state[name])

    def _search_at(self, moment: Moment) -> Search:
        """A moment's next turn. Its random numbers do not depend on which other moments came before."""
        number = moment.now.number
        visited = int(self.visited[number])
        return Search(
            moment=moment,
            time_s=self.survey.source.times_s[number],
            settings=self.settings,
            drift=self.drift,
            rng=random_generator(self.seed, number, visited),
            first_site=self.first_site[number],
            visited=visited,
            kept=int(self.kept[number]),
        )
