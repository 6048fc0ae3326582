"""The entrants that learn from labels: the curriculum models in 2-D, and our own cells."""

import copy
from functools import cache
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stability.model import activity

from ..curriculum.energy import BANDS_CPP, CYCLES_PER_SD
from ..curriculum.schedules import Curriculum, paper_curricula
from ..fields.gabor import gabor
from .readout import CLASSES_PX, SPREAD_FLOOR, Scorer, held_out_count, normalised

BANDS_2D_CPP = np.r_[BANDS_CPP[0] / 2, BANDS_CPP]  # one coarser than the paper's, to reach 8 px
CURRICULA = paper_curricula(len(BANDS_2D_CPP))
VERTICAL_DEG = 90
GRID_PX = np.arange(-3, 4) * 2.0  # the Gabors' places, across and down
GROUP_SIDE, GROUP_STRIDE = 5, 2  # in places
PHASES, HIDDEN, SUBUNITS = 8, 32, 2
ENERGY_FLOOR = 1  # in squared grey levels; a blank patch favours no offset

BATCH = 256
CHECK_EVERY, PATIENCE, MAX_CHECKS = 20, 3, 40  # steps between checks, and counts of checks
OPTIONS = [{"rate": rate, "decay": decay} for rate, decay in product((0.01, 0.03), (0.03, 0.3))]


def quadrature_pair(size_px: int, frequency_cpp: float, x_px: float, y_px: float) -> list[np.ndarray]:
    """A vertical cosine and sine Gabor, with the paper's bandwidth."""
    sd_px = CYCLES_PER_SD / frequency_cpp
    return [gabor(size_px, VERTICAL_DEG, frequency_cpp, sd_px, phase, x_px, y_px) for phase in (0, np.pi / 2)]


@cache
def vertical_gabors(size_px: int) -> Tensor:
    """(location, band, cosine and sine, pixel), free of the mean so that brightness does not swamp them."""
    fields = []
    for y_px, x_px in product(GRID_PX, repeat=2):
        fields.append([quadrature_pair(size_px, band, x_px, y_px) for band in BANDS_2D_CPP])
    even, odd = torch.tensor(np.array(fields)).float().flatten(3).unbind(2)
    envelope = torch.hypot(even, odd)

    def without_mean(field: Tensor) -> Tensor:
        return field - envelope * (field.sum(-1) / envelope.sum(-1))[..., None]

    return torch.stack([without_mean(even), without_mean(odd)], 2)


def phase_energies(patches: np.ndarray) -> Tensor:
    """Energies (item, location, band, phase offset), each divided by their mean over the offsets."""
    pixels = torch.tensor(patches).float().flatten(2)
    responses = torch.einsum("nep,lbqp->enlbq", pixels, vertical_gabors(patches.shape[-1]))
    left, right = torch.view_as_complex(responses.contiguous())[..., None]
    offsets = torch.exp(2j * torch.pi * torch.arange(PHASES) / PHASES)
    energy = (left + right * offsets).abs().square()
    return energy / (energy.mean(-1, keepdim=True) + ENERGY_FLOOR)


def fit_until_stale(model: nn.Module, inputs: Tensor, targets: Tensor, rate: float, decay: float) -> None:
    """Train until the loss on a held-out fifth of the labels stops falling, and keep the best weights."""
    held = held_out_count(len(inputs))
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=decay)
    best_loss = np.inf
    best_weights = model.state_dict()
    stale_checks = 0
    for _ in range(MAX_CHECKS):
        with torch.no_grad():
            loss = float(functional.cross_entropy(model(inputs[:held]), targets[:held]))
        if loss < best_loss:
            best_loss = loss
            best_weights = copy.deepcopy(model.state_dict())
            stale_checks = 0
        else:
            stale_checks += 1
        if stale_checks == PATIENCE:
            break
        for _ in range(CHECK_EVERY):
            batch = held + torch.randperm(len(inputs) - held)[:BATCH]
            optimiser.zero_grad()
            functional.cross_entropy(model(inputs[batch]), targets[batch]).backward()
            optimiser.step()
    model.load_state_dict(best_weights)


class SharedNetwork(nn.Module):
    """Logistic units whose weights are the same for every group of locations."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(len(BANDS_2D_CPP) * PHASES, HIDDEN)
        self.output = nn.Linear(HIDDEN, len(CLASSES_PX))

    def forward(self, groups: Tensor) -> Tensor:
        return self.output(self.hidden(groups).sigmoid().sum(1))


def grouped(energies: Tensor) -> Tensor:
    """(item, group, input): the mean of `phase_energies` over each square of locations."""
    side = len(GRID_PX)
    grid = energies.flatten(2).unflatten(1, (side, side)).permute(0, 3, 1, 2)  # (item, input, y, x)
    return functional.avg_pool2d(grid, GROUP_SIDE, GROUP_STRIDE).flatten(2).mT


def fit_curriculum(
    curriculum: Curriculum,
    energies: Tensor,
    targets: Tensor,
    rng: np.random.Generator,
    rate: float,
    decay: float,
) -> Scorer:
    """Train one network through the stages, each until it is stale."""
    mean = energies.mean(0)
    spread = grouped(energies).std((0, 1)) + SPREAD_FLOOR
    network = SharedNetwork()
    for mask in curriculum.masks(energies.shape[1:], rng):
        switched_on = (energies - mean) * torch.from_numpy(mask)
        fit_until_stale(network, grouped(switched_on) / spread, targets, rate, decay)
    return lambda unseen: network(grouped(unseen - mean) / spread)


class LabelledCells(nn.Module):
    """The stability cells' architecture and read-out, trained together."""

    def __init__(self, inputs: int, cells: int) -> None:
        super().__init__()
        self.subunits = nn.Linear(inputs, SUBUNITS * cells, bias=False)
        self.output = nn.Linear(cells, len(CLASSES_PX))

    def forward(self, inputs: Tensor) -> Tensor:
        drive = self.subunits(inputs).unflatten(1, (SUBUNITS, -1))
        centred = normalised(activity(drive, subunit_axis=1)) - 1
        return self.output(centred)


def fit_cells(cells: int, inputs: Tensor, targets: Tensor, rate: float, decay: float) -> Scorer:
    """Train `LabelledCells` on preprocessed patches (item, input)."""
    network = LabelledCells(inputs.shape[1], cells)
    fit_until_stale(network, inputs, targets, rate, decay)
    return network
