"""A second layer of units, which see only the cells' activities, and its file `units.npz`.

With A_i a cell's activity and m_i its mean in training, the units' inputs are the shares
s_i = (A_i / m_i) / mean_j(A_j / m_j), and a unit's response is softplus(sum_i w_i s_i + b).
"""

import json
from typing import Self

import numpy as np
import torch
from torch import Tensor

from capture import InputError
from capture.support import AnyPath, as_path, parse_provenance

from .cellfile import UNIT_WEIGHTS, as_arrays, from_arrays, holds_units, opened, write_arrays
from .history import UnitRun
from .population import Population

FORMAT, FORMAT_VERSION = "cyclopean units", 1
CELLS_PREFIX = "cells/"
SILENCE = 1e-3  # of the usual activity; keeps a blank patch from being divided by zero


def shares(activities: Tensor, means: Tensor) -> Tensor:
    """Each cell's part (..., cell) in the population's activity, which no longer depends on contrast."""
    relative = activities / means
    return relative / (relative.mean(-1, keepdim=True) + SILENCE)


class SecondLayer(torch.nn.Module):
    """Units that answer patch pairs in grey levels, through the cells that they learned from.

    Parameters
    ----------
    cells
        The first layer.
    means
        Each cell's mean activity (cell,) in training.
    weights, biases
        Shaped (unit, cell) and (unit,).
    run
        How the units were trained.
    """

    means: Tensor
    weights: Tensor
    biases: Tensor

    def __init__(
        self, cells: Population, means: Tensor, weights: Tensor, biases: Tensor, run: UnitRun
    ) -> None:
        super().__init__()
        if weights.shape != (*biases.shape, len(cells)) or means.shape != (len(cells),):
            raise InputError(f"Weights shaped {tuple(weights.shape)} do not join these cells to these units.")
        self.cells = cells
        self.register_buffer("means", means)
        self.register_buffer("weights", weights)
        self.register_buffer("biases", biases)
        self.run = run

    def __len__(self) -> int:
        return len(self.weights)

    def extra_repr(self) -> str:
        return f"{len(self)} units"

    def of_activities(self, activities: Tensor) -> Tensor:
        """Responses (..., unit) to the cells' activities (..., cell)."""
        return torch.nn.functional.softplus(shares(activities, self.means) @ self.weights.T + self.biases)

    def forward(self, patches: Tensor | np.ndarray) -> Tensor:
        """Responses (..., unit) to patches (..., eye, y, x) in grey levels from 0 to 255."""
        return self.of_activities(self.cells(patches))

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write both layers to an `.npz` file that `numpy.load` opens. One that exists needs `force`."""
        own = {
            "cell_means": self.means.numpy(force=True),
            UNIT_WEIGHTS: self.weights.numpy(force=True),
            "unit_biases": self.biases.numpy(force=True),
            "provenance": json.dumps(
                self.run.record() | {"format": FORMAT, "format_version": FORMAT_VERSION}
            ),
        }
        cells = {CELLS_PREFIX + name: array for name, array in as_arrays(self.cells.as_cell_file()).items()}
        write_arrays(own | cells, path, force)

    @classmethod
    def load(cls, path: AnyPath) -> Self:
        """Open a file that `save` wrote."""
        with opened(path) as arrays:
            record = parse_provenance(str(arrays["provenance"]), FORMAT, FORMAT_VERSION, as_path(path))
            names = [name.removeprefix(CELLS_PREFIX) for name in arrays if name.startswith(CELLS_PREFIX)]
            cells = from_arrays({name: arrays[CELLS_PREFIX + name] for name in names}, path)
            means, weights, biases = (
                torch.tensor(arrays[name], dtype=torch.float32)
                for name in ("cell_means", UNIT_WEIGHTS, "unit_biases")
            )
            return cls(Population.from_cell_file(cells), means, weights, biases, UnitRun.from_record(record))


def load(path: AnyPath) -> Population | SecondLayer:
    """Open learned cells or units as a torch module, from patches (..., eye, y, x) to responses.

    Parameters
    ----------
    path
        A `cells.npz` or a `units.npz`.

    Returns
    -------
    Population or SecondLayer
    """
    return SecondLayer.load(path) if holds_units(path) else Population.load(path)
