"""The entrants that learn from labels: the curriculum models in 2-D, and our own cells."""

import copy
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from capture.support import AnyPath
from stability import Preprocessing
from stability.model import activity

from ..curriculum.archives import Arrays, arrays_within, chosen, names_within, open_archive
from ..curriculum.energy import BANDS_CPP, CYCLES_PER_SD
from ..curriculum.schedules import Curriculum, paper_curricula
from ..fields.gabor import gabor
from .networks import FORMAT, Network
from .readout import CLASSES_PX, SPREAD_FLOOR, Scorer, held_out_count, normalised

BANDS_2D_CPP = np.r_[BANDS_CPP[0] / 2, BANDS_CPP]  # one coarser than the paper's, to reach 8 px
CURRICULA = paper_curricula(len(BANDS_2D_CPP))
VERTICAL_DEG = 90
GRID_PX = np.arange(-3, 4) * 2.0  # the Gabors' places, across and down
GROUP_SIDE, GROUP_STRIDE = 5, 2  # in places
PHASES, HIDDEN, SUBUNITS, EYES = 8, 32, 2, 2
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


def phase_energies(patches: Tensor) -> Tensor:
    """Energies (item, location, band, phase offset), each divided by their mean over the offsets."""
    pixels = patches.flatten(2)
    responses = torch.einsum("nep,lbqp->enlbq", pixels, vertical_gabors(patches.shape[-1]).to(pixels))
    left, right = torch.view_as_complex(responses.contiguous())[..., None]
    offsets = torch.exp(2j * torch.pi * torch.arange(PHASES, device=pixels.device) / PHASES)
    summed = left + right * offsets
    energy = summed.real.square() + summed.imag.square()
    return energy / (energy.mean(-1, keepdim=True) + ENERGY_FLOOR)


class Trained(NamedTuple):
    """A network that has learned, and its log-odds for features such as it learned from."""

    scorer: Scorer
    network: Network


def undrawn(inputs: int, outputs: int, bias: bool = True) -> nn.Linear:
    """A layer with no weights yet. torch would draw them from a generator that all threads share."""
    return nn.utils.skip_init(nn.Linear, inputs, outputs, bias)


def draw_weights(network: Network, rng: np.random.Generator) -> None:
    """Uniform within one over the root of a layer's inputs, as torch draws them."""
    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            for values in layer.parameters():
                drawn = rng.uniform(-1, 1, values.shape) / np.sqrt(layer.in_features)
                values.detach().copy_(torch.from_numpy(drawn))


def fit_until_stale(
    model: Network, inputs: Tensor, targets: Tensor, rng: np.random.Generator, rate: float, decay: float
) -> None:
    """Train until the loss on a held-out fifth of the labels stops falling, and keep the best weights."""
    held = held_out_count(len(inputs))
    known = len(inputs) - held
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=decay, fused=True)
    best_loss = np.inf
    best_weights = model.state_dict()
    stale_checks = 0
    for _ in range(MAX_CHECKS):
        with torch.no_grad():
            loss = float(functional.cross_entropy(model.scores(inputs[:held]), targets[:held]))
        if loss < best_loss:
            best_loss = loss
            best_weights = copy.deepcopy(model.state_dict())
            stale_checks = 0
        else:
            stale_checks += 1
        if stale_checks == PATIENCE:
            break
        for _ in range(CHECK_EVERY):
            batch = held + torch.from_numpy(rng.choice(known, min(known, BATCH), replace=False))
            optimiser.zero_grad()
            functional.cross_entropy(model.scores(inputs[batch]), targets[batch]).backward()
            optimiser.step()
    model.load_state_dict(best_weights)


def grouped(energies: Tensor) -> Tensor:
    """(item, group, input): the mean of `phase_energies` over each square of locations."""
    side = len(GRID_PX)
    grid = energies.flatten(2).unflatten(1, (side, side)).permute(0, 3, 1, 2)  # (item, input, y, x)
    return functional.avg_pool2d(grid, GROUP_SIDE, GROUP_STRIDE).flatten(2).mT


class SharedNetwork(Network):
    """Logistic units whose weights are the same for every group of locations, and which sum over them."""

    mean: Tensor
    spread: Tensor

    def __init__(self, size_px: int) -> None:
        super().__init__()
        self.size_px = size_px
        self.hidden = undrawn(len(BANDS_2D_CPP) * PHASES, HIDDEN)
        self.output = undrawn(HIDDEN, len(CLASSES_PX))
        self.register_buffer("mean", torch.zeros(len(GRID_PX) ** 2, len(BANDS_2D_CPP), PHASES))
        self.register_buffer("spread", torch.ones(len(BANDS_2D_CPP) * PHASES))

    def standardised(self, energies: Tensor, switched_on: Tensor | bool = True) -> Tensor:
        """Inputs (item, group, input) from those `phase_energies` that a stage has switched on."""
        return grouped((energies - self.mean) * switched_on) / self.spread

    def inputs(self, patches: Tensor) -> Tensor:
        return self.standardised(phase_energies(patches.to(self.mean)))

    def units(self, inputs: Tensor) -> Tensor:
        return self.hidden(inputs).sigmoid().sum(1)


def fit_curriculum(
    curriculum: Curriculum,
    size_px: int,
    energies: Tensor,
    targets: Tensor,
    rng: np.random.Generator,
    rate: float,
    decay: float,
) -> Trained:
    """Train one network through the stages, each until it is stale."""
    network = SharedNetwork(size_px)
    draw_weights(network, rng)
    network.mean = energies.mean(0)
    network.spread = grouped(energies).std((0, 1)) + SPREAD_FLOOR
    for mask in curriculum.masks(energies.shape[1:], rng):
        inputs = network.standardised(energies, torch.from_numpy(mask))
        fit_until_stale(network, inputs, targets, rng, rate, decay)
    return Trained(lambda unseen: network.scores(network.standardised(unseen)), network)


class LabelledCells(Network):
    """The stability cells' architecture and read-out, trained together."""

    def __init__(self, preprocessing: Preprocessing, cells: int) -> None:
        super().__init__()
        components, self.size_px, _ = preprocessing.basis.shape
        self.preprocessing = preprocessing
        self.subunits = undrawn(EYES * components, SUBUNITS * cells, bias=False)
        self.output = undrawn(cells, len(CLASSES_PX))

    def inputs(self, patches: Tensor) -> Tensor:
        return self.preprocessing(patches)

    def units(self, inputs: Tensor) -> Tensor:
        drive = self.subunits(inputs).unflatten(1, (SUBUNITS, -1))
        return activity(drive, subunit_axis=1)

    def scores(self, inputs: Tensor) -> Tensor:
        centred = normalised(self.units(inputs)) - 1
        return self.output(centred)


def fit_cells(
    preprocessing: Preprocessing,
    cells: int,
    inputs: Tensor,
    targets: Tensor,
    rng: np.random.Generator,
    rate: float,
    decay: float,
) -> Trained:
    """Train `LabelledCells` on preprocessed patches (item, input)."""
    network = LabelledCells(preprocessing, cells)
    draw_weights(network, rng)
    fit_until_stale(network, inputs, targets, rng, rate, decay)
    return Trained(network.scores, network)


def from_arrays(arrays: Arrays) -> Network:
    """The inverse of `Network.as_arrays`."""
    state = {key: torch.tensor(value) for key, value in arrays.items()}
    size_px = int(state.pop("size_px"))
    if "subunits.weight" in state:
        cells = state["output.weight"].shape[1]
        network: Network = LabelledCells(Preprocessing(state["preprocessing.basis"].float()), cells)
    else:
        network = SharedNetwork(size_px)
    network.load_state_dict(state)
    return network.requires_grad_(False)


def load_network(path: AnyPath, name: str | None = None) -> Network:
    """Open one of the contest's trained networks.

    Parameters
    ----------
    path
        The `networks.npz` that `compare` wrote, or a file from a network's `save`.
    name
        `C2M`, `F2M`, `RD`, `ND` or `supervised`. It may be left out if the file holds only one.

    Returns
    -------
    Network
        A torch module from patches (n, eye, y, x) in grey levels to log-odds (n, 17), for the disparities
        from -8 to 8 px. It also gives its `hidden_units` and its estimate `disparity_px`.
    """
    with open_archive(path, FORMAT) as (archive, record):
        name = chosen(name, names_within(archive, ""), "network")
        network = from_arrays(arrays_within(archive, f"{name}/"))
    network.provenance = {"name": name} | record
    return network
