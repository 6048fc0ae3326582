"""Spread the samples over the moments of a recording."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..support.messages import InputError
from ..vision.sizes import spread
from .array_files import Batch
from .sampling import Fate, Sampler

SAMPLES_A_MOMENT = 100
MIN_MOMENTS = 100
MOMENT_SPACING = 3  # neighbouring frames are near copies, so skip some where there are enough
ROUNDS = 6
JUMBLED = 3  # cuts for each usable step
CURES = {
    Fate.LOST: "were too blank or too fast to follow (try a smaller --scale)",
    Fate.SLOW: "hardly moved (try a longer --lag)",
    Fate.FAST: "moved too far (try a smaller --scale or --lag)",
    Fate.OUTSIDE: "lay outside the right eye's view",
    Fate.FLAT: "had too little contrast (try a lower --min-contrast)",
    Fate.UNMATCHED: "did not match between the eyes (try a lower --threshold)",
}


def shortfall(sampler: Sampler, wanted: int, found: int) -> str:
    """Why there are too few samples."""
    if not sampler.survey.geometry.valid.any():
        return "The footage is black. Check the lens caps and the exposure."
    if not len(sampler.sites):
        return f"No patch of {sampler.settings.size_px} px fits in the picture. Use a smaller --size."
    if not len(sampler.starts):
        return f"No two frames lie {sampler.survey.lag} apart without a gap. Use a shorter --lag."
    if sampler.is_cut.sum() >= np.count_nonzero(sampler.visited):
        reason = "Most steps look like cuts: the frames are blank, out of order or very fast"
    else:
        shares = sampler.fates / sampler.fates.sum()
        worst = sorted(CURES, key=lambda fate: -shares[fate])[:2]
        reasons = [f"{shares[fate]:.0%} {CURES[fate]}" for fate in worst if shares[fate] > 0.02]
        reason = f"Of the places tried, {' and '.join(reasons) or 'all passed'}"
    cure = "Ask for fewer --samples, or give more footage."
    return f"Only {found:,} of {wanted:,} samples were found. {reason}. {cure}"


class Quotas:
    """Gives each of many evenly spaced moments its share. Further rounds make up for barren ones."""

    def __init__(self, sampler: Sampler, samples: int) -> None:
        self.sampler, self.samples = sampler, samples
        self.barren = np.zeros(len(sampler.starts), bool)
        self.chosen = np.empty(0, int)  # this round's moments
        self.rounds = self.step = self.done = self.done_before_round = 0

    def _begin_round(self) -> None:
        open_moments, needed = np.flatnonzero(~self.barren), self.samples - self.done
        # The few steps that happen to join up in a jumble of frames cannot stand for a recording.
        jumbled = self.sampler.is_cut.sum() > JUMBLED * np.count_nonzero(self.sampler.visited)
        if self.rounds == ROUNDS or not len(open_moments) or jumbled:
            raise InputError(
                f"{self.sampler.survey.source.name}: {shortfall(self.sampler, self.samples, self.done)}"
            )
        count = min(math.ceil(needed / SAMPLES_A_MOMENT), len(open_moments) // MOMENT_SPACING)
        self.chosen = spread(open_moments, max(count, math.ceil(MIN_MOMENTS * needed / self.samples)))
        self.rounds, self.step, self.done_before_round = self.rounds + 1, 0, self.done

    def _quota(self) -> int:
        """What this moment is due, and as much again toward what earlier ones lacked."""
        share = (self.samples - self.done_before_round) / len(self.chosen)
        due = min(self.done_before_round + math.ceil(share * (self.step + 1)), self.samples) - self.done
        return min(due, 2 * math.ceil(share))

    def __iter__(self) -> Iterator[Batch]:
        while self.done < self.samples:
            if self.step == len(self.chosen):
                self._begin_round()
            for moment in self.sampler.moments(self.sampler.starts[self.chosen[self.step :]]):
                pixels, records = self.sampler.sample(moment, quota := self._quota())
                self.barren[self.chosen[self.step]] = len(records) < quota
                self.step, self.done = self.step + 1, self.done + len(records)
                yield pixels, records

    def state(self) -> dict[str, Any]:
        return {
            "barren": self.barren,
            "chosen": self.chosen,
            "counts": [self.rounds, self.step, self.done, self.done_before_round],
            "generator": self.sampler.rng.bit_generator.state,
            **{name: getattr(self.sampler, name) for name in Sampler.TALLIES},
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.barren, self.chosen = state["barren"], state["chosen"]
        self.rounds, self.step, self.done, self.done_before_round = state["counts"]
        self.sampler.rng.bit_generator.state = state["generator"]
        for name in Sampler.TALLIES:
            setattr(self.sampler, name, state[name])
