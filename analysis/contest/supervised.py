"""The entrants that learn from labels: the curriculum models in 2-D, and our own cells."""

import copy
from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn

from stability.model import activity

from ..curriculum.energy import BANDS_CPP, CYCLES_PER_SD
from ..curriculum.schedules import stage_masks
from ..fields.gabor import gabor
from .readout import CLASSES_PX, HELD_OUT, normalised

BANDS_2D_CPP = np.r_[BANDS_CPP[0] / 2, BANDS_CPP]
GRID_PX = np.arange(-3, 4) * 2.0
GROUP_SIDE, GROUP_STRIDE = 5, 2
PHASES, HIDDEN = 8, 32
BATCH, CHECK_EVERY, PATIENCE, MAX_CHECKS = 256, 20, 3, 40
# Each model's bands at each stage, coarsest as 0, and whether they are scrambled.
CURRICULA = {
    "C2M": ([[0], [0, 1], [0, 1, 2], [0, 1, 2, 3]], False),
    "F2M": ([[3], [2, 3], [1, 2, 3], [0, 1, 2, 3]], False),
    "RD": ([[0], [0, 1], [0, 1, 2], [0, 1, 2, 3]], True),
    "ND": ([[0, 1, 2, 3]], False),
}

Scorer = Callable[[Tensor], Tensor]


@cache
def vertical_gabors(size_px: int) -> Tensor:
    """(location, band, cosine and sine, pixel), free of the mean so that brightness does not swamp them."""
    fields = [
        [
            [gabor(size_px, 90, band, CYCLES_PER_SD / band, phase, x, y) for phase in (0, np.pi / 2)]
            for band in BANDS_2D_CPP
        ]
        for y, x in product(GRID_PX, repeat=2)
    ]
    even, odd = torch.tensor(np.array(fields)).float().flatten(3).unbind(2)
    envelope = torch.hypot(even, odd)
    return torch.stack(
        [part - envelope * (part.sum(-1) / envelope.sum(-1))[..., None] for part in (even, odd)], 2
    )


def phase_energies(patches: np.ndarray) -> Tensor:
    """Energies (item, location, band, phase offset), each divided by their mean over the offsets."""
    responses = torch.einsum(
        "nep,lbqp->enlbq", torch.tensor(patches).float().flatten(2), vertical_gabors(patches.shape[-1])
    )
    left, right = torch.view_as_complex(responses.contiguous())[..., None]
    energy = (left + right * torch.exp(2j * torch.pi * torch.arange(PHASES) / PHASES)).abs().square()
    return energy / (energy.mean(-1, keepdim=True) + 1)


def fit_until_stale(model: nn.Module, inputs: Tensor, targets: Tensor, rate: float, decay: float) -> None:
    """Train until the loss on a held-out fifth of the labels stops falling, and keep the best weights."""
    split = max(1, round(HELD_OUT * len(inputs)))
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=decay)
    best, kept, stale = np.inf, model.state_dict(), 0
    for _ in range(MAX_CHECKS):
        with torch.no_grad():
            loss = float(nn.functional.cross_entropy(model(inputs[:split]), targets[:split]))
        best, kept, stale = (
            (loss, copy.deepcopy(model.state_dict()), 0) if loss < best else (best, kept, stale + 1)
        )
        if stale == PATIENCE:
            break
        for _ in range(CHECK_EVERY):
            batch = split + torch.randperm(len(inputs) - split)[:BATCH]
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(inputs[batch]), targets[batch]).backward()
            optimiser.step()
    model.load_state_dict(kept)


class SharedNetwork(nn.Module):
    """Logistic units whose weights are the same for every group of locations."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden, self.output = (
            nn.Linear(len(BANDS_2D_CPP) * PHASES, HIDDEN),
            nn.Linear(HIDDEN, len(CLASSES_PX)),
        )

    def forward(self, groups: Tensor) -> Tensor:
        return self.output(self.hidden(groups).sigmoid().sum(1))


def grouped(energies: Tensor) -> Tensor:
    """(item, group, input): the mean over each square of locations."""
    grid = energies.flatten(2).unflatten(1, (len(GRID_PX),) * 2).permute(0, 3, 1, 2)
    return nn.functional.avg_pool2d(grid, GROUP_SIDE, GROUP_STRIDE).flatten(2).mT


def fit_curriculum(
    model: str, energies: Tensor, targets: Tensor, rng: np.random.Generator, rate: float, decay: float
) -> Scorer:
    mean, spread = energies.mean(0), grouped(energies).std((0, 1)) + 1e-6
    network = SharedNetwork()
    for mask in stage_masks(*CURRICULA[model], energies.shape[1:], rng):
        fit_until_stale(
            network, grouped((energies - mean) * torch.from_numpy(mask)) / spread, targets, rate, decay
        )
    return lambda energies: network(grouped(energies - mean) / spread)


class LabelledCells(nn.Module):
    """The stability cells' architecture and read-out, trained together."""

    def __init__(self, inputs: int, cells: int) -> None:
        super().__init__()
        self.subunits, self.output = (
            nn.Linear(inputs, 2 * cells, bias=False),
            nn.Linear(cells, len(CLASSES_PX)),
        )

    def forward(self, inputs: Tensor) -> Tensor:
        return self.output(normalised(activity(self.subunits(inputs).unflatten(1, (2, -1)), 1)) - 1)


def fit_cells(cells: int, inputs: Tensor, targets: Tensor, rate: float, decay: float) -> Scorer:
    network = LabelledCells(inputs.shape[1], cells)
    fit_until_stale(network, inputs, targets, rate, decay)
    return network


OPTIONS = [{"rate": rate, "decay": decay} for rate in (0.01, 0.03) for decay in (0.03, 0.3)]
