"""The entrants that use no labels. Each turns patches (item, eye, y, x) into features."""

from collections.abc import Callable
from functools import partial
from itertools import cycle, product
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from capture import PatchSet
from stability import Population, TrainSettings, train, train_quadratic_features, train_units

from ..fields.gabor import gabor
from .readout import normalised
from .sharing import Shared
from .task import REACH_PX

BANK_ORIENTATIONS_DEG = (60, 90, 120)
BANK_FREQUENCIES_CPP = (0.09, 0.18)
BANK_REACH_PX = REACH_PX + 1
QUADRATURE_RAD = (0, np.pi / 2)
EYE_SHARES = (0.5, -0.5)  # of a disparity: left, then right

Encoder = Callable[[np.ndarray], Tensor]


def energy_features(population: Population) -> Encoder:
    """The cells' activities behind their own preprocessing, as shares of the population's."""
    return lambda patches: normalised(population(patches))


class Learned:
    """What is learned from some patches, by populations of so many `cells`. Each is trained once."""

    def __init__(self, patches: PatchSet, cells: int, glances: PatchSet | None) -> None:
        self.patches, self.cells, self.glances = patches, cells, glances
        self.population = Shared(partial(trained_cells, patches, cells))
        self.slow_features = Shared(partial(slow_features, patches, cells))

    def energy_cells(self, seed: int, **options: Any) -> Encoder:
        """Energy cells, trained with these options of `TrainSettings`."""
        return energy_features(self.population(seed, **options))

    def units(self, seed: int) -> Encoder:
        """A second layer on the default cells. The read-out sees its few units alone."""
        assert self.glances is not None
        return train_units(self.population(seed), self.glances, seed=seed)


def trained_cells(patches: PatchSet, cells: int, seed: int, **options: Any) -> Population:
    return train(patches, TrainSettings(cells=cells, **options), seed=seed)


def slow_features(patches: PatchSet, cells: int, seed: int, **options: Any) -> Encoder:
    """Classical slow feature analysis, over all quadratic functions."""
    settings = TrainSettings(cells=cells, contrast_gain=True, **options)
    return train_quadratic_features(patches, settings, seed=seed)


def gabor_bank(size_px: int, cells: int, seed: int, sd_px: float, phase_rad: float) -> Encoder:
    """Position-shifted energy cells that tile the disparities at three orientations and two frequencies."""
    shifts_px = np.linspace(-BANK_REACH_PX, BANK_REACH_PX, cells)
    kinds = cycle(product(BANK_ORIENTATIONS_DEG, BANK_FREQUENCIES_CPP))
    fields = []
    for shift_px, (orientation_deg, frequency_cpp) in zip(shifts_px, kinds):
        for subunit_rad, share in product(QUADRATURE_RAD, EYE_SHARES):
            eye_rad = subunit_rad + share * phase_rad
            fields.append(gabor(size_px, orientation_deg, frequency_cpp, sd_px, eye_rad, share * shift_px))
    filters = np.reshape(fields, (cells, len(QUADRATURE_RAD), len(EYE_SHARES), size_px, size_px))
    return energy_features(Population(filters))


class Entrant(NamedTuple):
    """How an encoder is made from a seed, and the options to choose from."""

    make: Callable[..., Encoder]
    options: list[dict[str, Any]]


ISA_OPTIONS = [{"objective": "isa", "components": kept, "dropped": 0} for kept in (12, 20, 35, 100)]
SFA_OPTIONS = [
    {"components": 16, "dropped": 2, "window": 0.12},
    {"components": 16, "dropped": 2, "window": 0.21},
    {"components": 27, "dropped": 5, "window": 0.12},
    {"components": 27, "dropped": 5, "window": 0.21},
]
GABOR_OPTIONS = [{"sd_px": sd, "phase_rad": phase} for sd, phase in product((3.0, 5.0), (0.0, np.pi))]


def entrants(learned: Learned) -> dict[str, Entrant]:
    """All of them by name. The second layer enters only if there are glances for it to learn from."""
    found = {
        "stability": Entrant(learned.energy_cells, [{}]),  # it plays with its defaults
        "isa": Entrant(learned.energy_cells, ISA_OPTIONS),
        "sfa": Entrant(learned.slow_features, SFA_OPTIONS),
        "gabor": Entrant(partial(gabor_bank, learned.patches.size_px, learned.cells), GABOR_OPTIONS),
        "untrained": Entrant(learned.energy_cells, [{"max_steps": 0}]),
    }
    if learned.glances is not None:
        found["units"] = Entrant(learned.units, [{}])
    return found
