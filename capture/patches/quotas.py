"""Spread the samples over the moments of a recording."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..support.concurrency import map_ahead
from ..vision.sizes import spread
from .array_files import Batch
from .moments import Moment
from .sampling import Find, Sampler

SAMPLES_A_MOMENT = 100
MIN_MOMENTS = 100  # for all the samples; a later round takes its part of these
MOMENT_SPACING = 3  # neighbouring frames are near copies, so skip some where there are enough
MAX_ROUNDS = 6
MAX_SHARES_A_MOMENT = 2  # its own, and one toward what earlier moments lacked
JUMBLED_CUTS = 3  # for each usable step


def moments_to_visit(needed: int, samples: int, available: int) -> int:
    """Among how many moments a round would divide the `needed` samples that remain of all `samples`."""
    at_usual_quota = math.ceil(needed / SAMPLES_A_MOMENT)
    well_spaced = available // MOMENT_SPACING
    fewest = math.ceil(MIN_MOMENTS * needed / samples)
    return max(min(at_usual_quota, well_spaced), fewest)


def due_after(steps: int, moments: int, needed: int) -> int:
    """How many of the `needed` samples the first `steps` of a round's `moments` should give."""
    return math.ceil(needed * steps / moments)


def own_share(step: int, moments: int, needed: int) -> int:
    """The part of them that falls to the moment number `step`, from 0."""
    return due_after(step + 1, moments, needed) - due_after(step, moments, needed)


def quota_for(step: int, moments: int, needed: int, found: int) -> int:
    """How many samples to ask of a moment in all, when those before it have `found` so many."""
    most = MAX_SHARES_A_MOMENT * due_after(1, moments, needed)
    return min(due_after(step + 1, moments, needed) - found, most)


class Quotas:
    """Yields a recording's samples, a moment at a time, until it has given them all or has no more.

    A round gives each of many evenly spaced moments an equal share. A moment that falls short is
    barren, and further rounds over the others make up for it.

    Attributes
    ----------
    barren
        For each of the sampler's `starts`, whether it has fallen short.
    chosen, step
        This round's moments, as places in `starts`, and how many of them have had their turn.
    rounds
        How many rounds have begun.
    done, done_before_round
        The samples found so far, and when this round began.
    """

    def __init__(self, sampler: Sampler, samples: int) -> None:
        self.sampler = sampler
        self.samples = samples
        self.barren = np.zeros(len(sampler.starts), bool)
        self.chosen = np.empty(0, int)
        self.step = 0
        self.rounds = 0
        self.done = 0
        self.done_before_round = 0

    def __iter__(self) -> Iterator[Batch]:
        while self.done < self.samples:
            if self.step == len(self.chosen):
                if self._is_hopeless():
                    return
                self._begin_round()
            yield from self._finish_round()

    def state(self) -> dict[str, Any]:
        """All that is needed to carry on after the last batch, for a checkpoint."""
        counts = [self.samples, self.rounds, self.step, self.done, self.done_before_round]
        return {"barren": self.barren, "chosen": self.chosen, "counts": counts, **self.sampler.state()}

    def restore(self, state: dict[str, Any]) -> None:
        """Carry on from the `state` of quotas that were made in the same way, or for fewer samples."""
        self.barren = state["barren"]
        self.chosen = state["chosen"]
        samples, self.rounds, self.step, self.done, self.done_before_round = state["counts"]
        if samples < self.samples:  # the further samples get rounds of their own
            self.rounds, self.step = 0, len(self.chosen)
        self.sampler.restore(state)

    def _is_hopeless(self) -> bool:
        # The few steps that happen to join up in a jumble of frames cannot stand for a recording.
        is_jumbled = self.sampler.cuts > JUMBLED_CUTS * self.sampler.moments_tried
        return self.rounds == MAX_ROUNDS or bool(self.barren.all()) or is_jumbled

    def _begin_round(self) -> None:
        fertile = np.flatnonzero(~self.barren)
        count = moments_to_visit(self.samples - self.done, self.samples, len(fertile))
        if self.sampler.survey.source.stills:  # no photograph is a near copy of its neighbour
            count = min(len(fertile), self.samples - self.done)
        self.chosen = spread(fertile, count)
        self.step = 0
        self.rounds += 1
        self.done_before_round = self.done

    def _finish_round(self) -> Iterator[Batch]:
        """The cores find each moment's own share. What it then adds for earlier moments is found in turn."""
        moments, needed = len(self.chosen), self.samples - self.done_before_round

        def find_own_share(turn: tuple[int, Moment]) -> tuple[Moment, Find]:
            step, moment = turn
            return moment, self.sampler.find(moment, own_share(step, moments, needed))

        remaining = self.sampler.moments(self.sampler.starts[self.chosen[self.step :]])
        for moment, find in map_ahead(find_own_share, enumerate(remaining, self.step)):
            quota = quota_for(self.step, moments, needed, self.done - self.done_before_round)
            pixels, records = self.sampler.enter(find)
            if own_share(self.step, moments, needed) == len(records) < quota:
                more_pixels, more_records = self.sampler.sample(moment, quota - len(records))
                pixels = np.concatenate([pixels, more_pixels])
                records = np.concatenate([records, more_records])
            self.barren[self.chosen[self.step]] = len(records) < quota
            self.step += 1
            self.done += len(records)
            yield pixels, records
