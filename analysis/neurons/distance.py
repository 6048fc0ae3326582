"""The distance between two populations' tuning shapes.

For each of the three measures in `curve_shapes.py`, it is the Kolmogorov-Smirnov distance: the largest
gap between the two cumulative distributions. The whole distance is their mean. 0 is alike, and 1 is disjoint.
"""

from typing import NamedTuple, Self

import numpy as np

from ..fields.columns import Columns, defined
from ..physiology.curve_shapes import SHAPE_COLUMNS

ORIENTATION_BINS = 4  # the first is centred on horizontal stripes
FULL_BIN = 5  # curves. A bin with fewer has less weight, or else one cell could stand for a quarter of all.
FEWEST_CURVES = 10


class Shapes(NamedTuple):
    """The curves of a population that a Gabor function fits."""

    values: np.ndarray  # (curve, measure)
    bins: np.ndarray  # of each one's orientation. Recorded neurons, whose orientation is unknown, share one.

    @classmethod
    def of(cls, table: Columns) -> Self:
        """From a table of cells or of neurons."""
        values = np.column_stack([table[column] for column in SHAPE_COLUMNS])
        unknown = np.full(len(values), np.nan)
        of_fit, of_grating = (
            table.get(name, unknown) for name in ("orientation_deg", "grating_orientation_deg")
        )
        orientations_deg = np.where(defined(of_fit), of_fit, of_grating)
        bins = np.round(orientations_deg / 180 * ORIENTATION_BINS) % ORIENTATION_BINS
        fitted = defined(values).all(1)
        return cls(values[fitted], np.nan_to_num(bins[fitted], nan=ORIENTATION_BINS).astype(int))

    @property
    def weights(self) -> np.ndarray:
        """Each curve's share, such that all orientations weigh the same.

        Horizontal stripes give a plain peak whatever their bandwidth, so a surfeit would look like cortex.
        """
        weights = 1 / np.maximum(np.bincount(self.bins)[self.bins], FULL_BIN)
        return weights / weights.sum()

    @property
    def lacks_orientations(self) -> bool:
        """Whether they have orientations, and too few have some one of them."""
        counts = np.bincount(self.bins, minlength=ORIENTATION_BINS)[:ORIENTATION_BINS]
        return bool(counts.any() and counts.min() < FULL_BIN)

    def resampled_weights(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """(resampling, curve): the weights after the curves of each bin are drawn again, with replacement."""
        times_drawn = np.zeros((count, len(self.values)))
        for each in np.unique(self.bins):
            members = np.flatnonzero(self.bins == each)
            times_drawn[:, members] = drawn_counts(len(members), len(members), count, rng)
        return times_drawn * self.weights


def drawn_counts(items: int, draws: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """(resampling, item): how often each item comes up in some draws with replacement."""
    drawn = rng.integers(items, size=(count, draws)) + items * np.arange(count)[:, None]
    return np.bincount(drawn.ravel(), minlength=count * items).reshape(count, items)


def largest_gaps(values: np.ndarray, signed_weights: np.ndarray) -> np.ndarray:
    """(..., measure), from both sides' values (curve, measure) and weights (..., curve) of opposite signs."""
    gaps = []
    for measure in values.T:
        order = np.argsort(measure)
        ends_a_tie = np.diff(measure[order], append=np.inf) > 0
        gaps.append(abs(np.cumsum(signed_weights[..., order], axis=-1)[..., ends_a_tie]).max(-1))
    return np.stack(gaps, axis=-1)


def distances(first: Shapes, second: Shapes) -> np.ndarray:
    """(measure,): the distance by each measure, or NaN if either population has too few curves."""
    if min(len(first.values), len(second.values)) < FEWEST_CURVES:
        return np.full(len(SHAPE_COLUMNS), np.nan)
    return largest_gaps(np.vstack([first.values, second.values]), np.hstack([first.weights, -second.weights]))


def resampled_distances(first: Shapes, second: Shapes, count: int, rng: np.random.Generator) -> np.ndarray:
    """(resampling, measure): the same, after both populations are drawn again."""
    weights = np.hstack([first.resampled_weights(count, rng), -second.resampled_weights(count, rng)])
    return largest_gaps(np.vstack([first.values, second.values]), weights)


def chance_distances(first: Shapes, second: Shapes, count: int, rng: np.random.Generator) -> np.ndarray:
    """(resampling,): the whole distance between two samples, of their sizes, of the second alone."""
    weights = []
    for population in (first, second):
        effective_size = round(1 / (population.weights**2).sum())
        weights.append(rng.multinomial(effective_size, second.weights, count) / effective_size)
    return largest_gaps(second.values, weights[0] - weights[1]).mean(-1)


def nearest(table: Columns, neurons: Columns) -> np.ndarray:
    """For each cell, the name of the neuron whose three measures are closest, in SDs of the neurons'."""
    cells, candidates = (np.column_stack([each[name] for name in SHAPE_COLUMNS]) for each in (table, neurons))
    fitted = defined(candidates).all(1)
    scale = candidates[fitted].std(0)
    squared_distances = (((cells[:, None] - candidates[fitted]) / scale) ** 2).sum(-1)
    return np.where(defined(cells).all(1), neurons["neuron"][fitted][squared_distances.argmin(1)], "")
