"""The measured cells that the claims are judged on, and statistics of them with intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..fields.columns import Columns, defined
from ..intervals import SeedEstimate

MIN_CELLS_A_SEED = 10  # on average; fewer give no statistic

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
    """

    confidence: list[Columns]
    random: list[Columns]
    lean: float
    patches_are_adapted: bool

    def estimate(
        self, values: CellValues, statistic: Statistic = np.mean, random: bool = False
    ) -> SeedEstimate:
        """A statistic of the pooled cells that count, in the confidence condition or the random one.

        The cells of one run are not independent, so the interval rests on how the seeds differ.
        """
        tables = self.random if random else self.confidence
        by_seed = [values(table) for table in tables]
        by_seed = [cells[defined(cells)] for cells in by_seed]
        counted = sum(len(cells) for cells in by_seed)
        if not by_seed or counted < MIN_CELLS_A_SEED * len(by_seed):
            return SeedEstimate(np.nan, np.full(len(self.confidence), np.nan))

        without_each = [by_seed[:seed] + by_seed[seed + 1 :] for seed in range(len(by_seed))]
        draws = np.array([pooled(statistic, others) for others in without_each])
        return SeedEstimate(pooled(statistic, by_seed), draws)


def pooled(statistic: Statistic, by_seed: list[np.ndarray]) -> float:
    """The statistic of these seeds' cells together, or NaN if they have none."""
    if not any(len(cells) for cells in by_seed):
        return np.nan
    return float(statistic(np.concatenate(by_seed)))


def joined(tables: list[Columns]) -> Columns:
    """Several seeds' cells as one table."""
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
