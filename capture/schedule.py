"""Spread the samples over all the moments of all the recordings."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .messages import InputError, Progress
from .patchset import Batch
from .probes import spread
from .resuming import Checkpoint
from .sampling import Fate, Sampler
from .settings import PatchSettings

SAMPLES_A_MOMENT = 100
MIN_MOMENTS = 100
MOMENT_SPACING = 3  # neighbouring frames are near copies, so skip some where there are enough
ROUNDS = 6
CURES = {
    Fate.LOST: "were too blank or too fast to follow (try a smaller --scale)",
    Fate.SLOW: "hardly moved (try a longer --lag)",
    Fate.FAST: "moved too far (try a smaller --scale or --lag)",
    Fate.OUTSIDE: "lay outside the right eye's view",
    Fate.FLAT: "had too little contrast (try a lower --min-contrast)",
    Fate.UNMATCHED: "did not match between the eyes (try a lower --threshold)",
}


def shortfall(samplers: list[Sampler], settings: PatchSettings, found: int) -> InputError:
    """Say why there are too few samples."""
    fates = np.sum([sampler.fates for sampler in samplers], 0)
    cuts = sum(sampler.is_cut.sum() for sampler in samplers)
    if not any(sampler.survey.geometry.valid.any() for sampler in samplers):
        return InputError("The footage is black. Check the lens caps and the exposure.")
    if not any(len(sampler.sites) for sampler in samplers):
        return InputError(f"No patch of {settings.size_px} px fits in the picture. Use a smaller --size.")
    if not any(len(sampler.starts) for sampler in samplers):
        return InputError(
            f"No two frames lie {samplers[0].survey.lag} apart without a gap. Use a shorter --lag."
        )
    if cuts >= sum(np.count_nonzero(sampler.visited) for sampler in samplers):
        reason = "Most steps look like cuts: the frames are blank, out of order or very fast"
    else:
        worst = sorted(CURES, key=lambda fate: -fates[fate])[:2]
        reasons = [
            f"{share:.0%} {CURES[fate]}" for fate in worst if (share := fates[fate] / fates.sum()) > 0.02
        ]
        reason = f"Of the places tried, {' and '.join(reasons) or 'all passed'}"
    return InputError(
        f"Only {found:,} of {settings.samples:,} samples were found. {reason}. "
        "Ask for fewer --samples, or give more footage."
    )


class Schedule:
    """Gives each of many evenly spaced moments its share. Further rounds make up for barren ones."""

    def __init__(self, samplers: list[Sampler], settings: PatchSettings) -> None:
        self.samplers, self.settings = samplers, settings
        self.moments = np.array(
            [(i, start) for i, s in enumerate(samplers) for start in s.starts], int
        ).reshape(-1, 2)
        self.barren = np.zeros(len(self.moments), bool)
        self.chosen = np.empty(0, int)  # this round's moments
        self.rounds = self.step = self.done = self.done_before_round = 0

    def _begin_round(self) -> None:
        open_moments, needed = np.flatnonzero(~self.barren), self.settings.samples - self.done
        if self.rounds == ROUNDS or not len(open_moments):
            raise shortfall(self.samplers, self.settings, self.done)
        count = min(math.ceil(needed / SAMPLES_A_MOMENT), len(open_moments) // MOMENT_SPACING)
        self.chosen = spread(
            open_moments, max(count, math.ceil(MIN_MOMENTS * needed / self.settings.samples))
        )
        self.rounds, self.step, self.done_before_round = self.rounds + 1, 0, self.done

    def _quota(self) -> int:
        """What this moment is due, and as much again toward what earlier ones lacked."""
        share = (self.settings.samples - self.done_before_round) / len(self.chosen)
        due = (
            min(self.done_before_round + math.ceil(share * (self.step + 1)), self.settings.samples)
            - self.done
        )
        return min(due, 2 * math.ceil(share))

    def draw(self, progress: Progress, checkpoint: Checkpoint | None = None) -> Iterator[Batch]:
        while self.done < self.settings.samples:
            if self.step == len(self.chosen):
                self._begin_round()
            recordings, starts = self.moments[self.chosen[self.step :]].T
            for index, sampler in enumerate(self.samplers):
                for moment in sampler.moments(starts[recordings == index]):
                    pixels, records = sampler.sample(moment, quota := self._quota())
                    records["recording"] = index
                    self.barren[self.chosen[self.step]] = len(records) < quota
                    self.step, self.done = self.step + 1, self.done + len(records)
                    if len(records):
                        yield pixels, records
                    if checkpoint:
                        checkpoint.save_when_due(self.state)
                    progress("Extracting", self.done, self.settings.samples)

    def state(self) -> dict[str, Any]:
        return {
            "barren": self.barren,
            "chosen": self.chosen,
            "counts": [self.rounds, self.step, self.done, self.done_before_round],
            "generators": [sampler.rng.bit_generator.state for sampler in self.samplers],
            **{
                f"{name}{i}": getattr(s, name)
                for i, s in enumerate(self.samplers)
                for name in Sampler.TALLIES
            },
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.barren, self.chosen = state["barren"], state["chosen"]
        self.rounds, self.step, self.done, self.done_before_round = state["counts"]
        for index, sampler in enumerate(self.samplers):
            sampler.rng.bit_generator.state = state["generators"][index]
            for name in Sampler.TALLIES:
                getattr(sampler, name)[:] = state[f"{name}{index}"]
