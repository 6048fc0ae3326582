"""The measured cells that the claims are judged on, and statistics of them with intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..fields.columns import Columns, defined
from ..intervals import RESAMPLES, Estimate, no_estimate

MIN_CELLS_A_SEED = 10  # on average; fewer give no statistic
MIN_SEEDS = 2  # fewer give no interval

CellValues = Callable[[Columns], np.ndarray]  # a number for each cell of a table, NaN if it does not count
Statistic = Callable[[np.ndarray], Any]


@dataclass(frozen=True)
class Evidence:
    """One group of runs: a recipe or a control.

    Attributes
    ----------
    confidence, random
        For each seed, the table of the cells learned in that condition. A control has none for `random`.
    lean
        The share of patches that are near, less the share that are far.
    patches_are_adapted
        Whether each patch pair was verged on a nearby point, and their orientations were evened out.
    rng
        Draws the resamplings.
    """

    confidence: list[Columns]
    random: list[Columns]
    lean: float
    patches_are_adapted: bool
    rng: np.random.Generator

    def estimate(self, values: CellValues, statistic: Statistic = np.mean, random: bool = False) -> Estimate:
        """A statistic of the pooled cells that count, in the confidence condition or the random one."""
        tables = self.random if random else self.confidence
        by_seed = [values(table) for table in tables]
        by_seed = [cells[defined(cells)] for cells in by_seed]
        counted = sum(len(cells) for cells in by_seed)
        if not by_seed or counted < MIN_CELLS_A_SEED * len(by_seed):
            return no_estimate()

        draws = np.full(RESAMPLES, np.nan)
        if len(by_seed) >= MIN_SEEDS:
            for draw in range(RESAMPLES):
                cells = resample(by_seed, self.rng)
                if len(cells):
                    draws[draw] = statistic(cells)
        return Estimate(float(statistic(np.concatenate(by_seed))), draws)


def resample(by_seed: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """Draw seeds with replacement, then cells within each, since the cells of one run are not independent."""
    drawn = []
    for seed in rng.integers(len(by_seed), size=len(by_seed)):
        cells = by_seed[seed]
        if len(cells):
            cells = cells[rng.integers(len(cells), size=len(cells))]
        drawn.append(cells)
    return np.concatenate(drawn)
