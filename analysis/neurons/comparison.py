"""`compare_tuning`, and what it returns."""

from dataclasses import dataclass
from os import PathLike
from typing import Any, Protocol

import numpy as np

from capture import InputError
from capture.support import AnyPath, random_generator

from ..fields.columns import Columns
from ..intervals import RESAMPLES, Estimate, no_estimate
from ..physiology.curve_shapes import SHAPE_COLUMNS
from .distance import FEWEST_CURVES, Shapes, chance_distances, distances, resampled_distances
from .reading import read_neurons
from .recorded import AREAS, Neurons, macaque_neurons

CHANCE_QUANTILE = 0.95
PEAK_POLARITY = 0.2  # beyond this either way, a curve counts as a peak or as a trough
DECIMALS = 3


class Measured(Protocol):
    """`Measurements` or `Neurons`."""

    @property
    def table(self) -> Columns: ...


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def description(shapes: Shapes) -> dict[str, Any]:
    """What some curves are like on the whole, with orientations weighed evenly."""
    if not len(shapes.values):
        return {"curves": 0, "peaks": None, "troughs": None, "median_side_lobe": None, "median_cycles": None}
    polarity, side_lobe, cycles = shapes.values.T
    figures = {
        "peaks": shapes.weights @ (polarity > PEAK_POLARITY),
        "troughs": shapes.weights @ (polarity < -PEAK_POLARITY),
        "median_side_lobe": weighted_median(side_lobe, shapes.weights),
        "median_cycles": weighted_median(cycles, shapes.weights),
    }
    return {"curves": len(polarity)} | {
        name: round(float(value), DECIMALS) for name, value in figures.items()
    }


@dataclass(frozen=True, eq=False, repr=False)
class TuningComparison:
    """How far the shapes of one population's disparity tuning curves are from those of some neurons.

    Attributes
    ----------
    name
        The neurons'.
    shapes, reference
        The `values` (curve, measure) and `weights` of the population's fitted curves, and of the neurons'.
    distance
        Its `value`, from 0 (alike) to 1 (disjoint), and its 95% `interval`. It is NaN where either side has
        under ten curves.
    by_measure
        The three distances of which it is the mean.
    chance
        The distance that two samples of the neurons, of the same sizes, stay within 95% of the time.
    """

    name: str
    shapes: Shapes
    reference: Shapes
    distance: Estimate
    by_measure: dict[str, float]
    chance: float

    @property
    def alike(self) -> bool:
        """Whether the distance is no more than chance gives."""
        return bool(self.distance.value <= self.chance)

    def __repr__(self) -> str:
        if np.isnan(self.distance.value):
            counts = f"{len(self.shapes.values)} and {len(self.reference.values)} fitted curves"
            return f"No distance from {self.name}: there are {counts}, and it takes {FEWEST_CURVES} of each"
        low, high = self.distance.bounds
        figures = f"{self.distance.value:.2f} (95% interval {low:.2f} to {high:.2f})"
        return f"Distance from {self.name}: {figures}; chance gives up to {self.chance:.2f}"

    def summary(self) -> dict[str, Any]:
        """The distances, and what each side's curves are like, as JSON holds them."""

        def plain(value: float) -> float | None:
            return round(value, DECIMALS) if np.isfinite(value) else None

        return {
            "name": self.name,
            "message": repr(self),
            "distance": plain(self.distance.value),
            "interval": self.distance.interval and [plain(end) for end in self.distance.interval],
            "chance": plain(self.chance),
            "alike": self.alike,
            "by_measure": {name: plain(value) for name, value in self.by_measure.items()},
            "lacks_orientations": self.shapes.lacks_orientations,
            "cells": description(self.shapes),
            "neurons": description(self.reference),
        }


def allowing_for_bias(distance: float, draws: np.ndarray) -> Estimate:
    """Sampling noise lengthens a distance, as it does once more in each resampling.

    So the draws are centred on the distance, and the lower half reaches further down by that bias.
    """
    errors = draws - draws.mean()
    bias = max(draws.mean() - distance, 0)
    return Estimate(distance, (distance + errors - bias * (errors < 0)).clip(0, 1))


def as_neurons(given: "Neurons | AnyPath") -> Neurons:
    """Neurons as they are, those of an area of the macaque, or those in a CSV file."""
    if isinstance(given, Neurons):
        return given
    if not isinstance(given, str | PathLike):
        raise InputError(f"The neurons must be V1, V2, a CSV file or `Neurons`, not {type(given).__name__}.")
    return macaque_neurons(str(given).upper()) if str(given).upper() in AREAS else read_neurons(given)


def compare_tables(table: Columns, neurons: Neurons, seed: int = 0) -> TuningComparison:
    """`compare_tuning`, for a table of cells or neurons."""
    rng = random_generator(seed)
    shapes, reference = Shapes.of(table), Shapes.of(neurons.table)
    by_measure = distances(shapes, reference)
    distance, chance = no_estimate(), np.nan
    if np.isfinite(by_measure).all():
        draws = resampled_distances(shapes, reference, RESAMPLES, rng).mean(-1)
        distance = allowing_for_bias(float(by_measure.mean()), draws)
        chance = float(np.quantile(chance_distances(shapes, reference, RESAMPLES, rng), CHANCE_QUANTILE))
    named = dict(zip(SHAPE_COLUMNS, by_measure.tolist()))
    return TuningComparison(neurons.name, shapes, reference, distance, named, chance)


def compare_tuning(
    measured: Measured, neurons: "Neurons | AnyPath" = "V1", *, seed: int = 0
) -> TuningComparison:
    """Compare the shapes of disparity tuning curves with those of recorded neurons.

    Parameters
    ----------
    measured
        What `measure` returns, or some `Neurons`.
    neurons
        "V1" or "V2" of the macaque, the path of a CSV file for `read_neurons`, or some `Neurons`.
    seed
        Draws the resamplings, of both sides, behind the interval and the chance level.

    Returns
    -------
    TuningComparison

    Examples
    --------
    >>> v1 = macaque_neurons("V1")
    >>> compare_tuning(v1[::2], v1[1::2]).alike
    True
    """
    if not isinstance(getattr(measured, "table", None), dict):
        raise InputError(f"compare_tuning takes what `measure` returns, not {type(measured).__name__}.")
    return compare_tables(measured.table, as_neurons(neurons), seed)
