"""The entrants that use no labels. Each turns patches (item, eye, y, x) into features."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from torch import Tensor

from capture import PatchSet
from stability import Population, TrainSettings, train, train_quadratic_features

from ..fields.gabor import gabor
from .readout import normalised
from .scenes import REACH_PX

Encoder = Callable[[np.ndarray], Tensor]


def energy_features(population: Population) -> Encoder:
    return lambda patches: normalised(population(patches))


def learned_cells(patches: PatchSet, cells: int, seed: int, **options: Any) -> Encoder:
    return energy_features(train(patches, TrainSettings(cells=cells, **options), seed=seed))


def slow_features(patches: PatchSet, cells: int, seed: int, **options: Any) -> Encoder:
    return train_quadratic_features(
        patches, TrainSettings(cells=cells, contrast_gain=True, **options), seed=seed
    )


def gabor_bank(patches: PatchSet, cells: int, seed: int, sd_px: float, phase_rad: float) -> Encoder:
    """Position-shifted energy cells that tile the disparities at three orientations and two frequencies."""
    kinds = list(product((60, 90, 120), (0.09, 0.18)))
    filters = [
        [
            [
                gabor(
                    patches.size_px, *kinds[cell % len(kinds)], sd_px, start + side * phase_rad, side * shift
                )
                for side in (0.5, -0.5)
            ]
            for start in (0, np.pi / 2)
        ]
        for cell, shift in enumerate(np.linspace(-REACH_PX - 1, REACH_PX + 1, cells))
    ]
    return energy_features(Population(np.array(filters)))


# Each entrant, and the settings that it may choose from. Stability plays with its defaults.
ENTRANTS: dict[str, tuple[Callable[..., Encoder], list[dict[str, Any]]]] = {
    "stability": (learned_cells, [{}]),
    "isa": (
        learned_cells,
        [{"objective": "isa", "components": kept, "dropped": 0} for kept in (12, 20, 35, 100)],
    ),
    "sfa": (
        slow_features,
        [
            {"components": kept, "dropped": dropped, "window": window}
            for kept, dropped in ((16, 2), (27, 5))
            for window in (0.12, 0.21)
        ],
    ),
    "gabor": (gabor_bank, [{"sd_px": sd, "phase_rad": phase} for sd in (3.0, 5.0) for phase in (0.0, np.pi)]),
    "untrained": (learned_cells, [{"max_steps": 0}]),
}
