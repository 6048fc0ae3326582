"""Spread the samples over the moments of a recording."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..vision.sizes import spread
from .array_files import Batch
from .sampling import Sampler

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


def quota_for(step: int, moments: int, needed: int, found: int) -> int:
    """How many samples to ask of the moment number `step`, from 0, among a round's `moments`.

    The round set out to find `needed` samples, and has `found` some of them.
    """
    share = needed / moments
    due_by_now = min(math.ceil(share * (step + 1)), needed)
    return min(due_by_now - found, MAX_SHARES_A_MOMENT * math.ceil(share))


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
        needed = self.samples - self.done_before_round
        remaining = self.chosen[self.step :]
        for moment in self.sampler.moments(self.sampler.starts[remaining]):
            quota = quota_for(self.step, len(self.chosen), needed, self.done - self.done_before_round)
            pixels, records = self.sampler.sample(moment, quota)
            self.barren[self.chosen[self.step]] = len(records) < quota
            self.step += 1
            self.done += len(records)
            yield pixels, records
