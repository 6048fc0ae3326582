"""Train a second layer by the same objective, on pairs in which the texture changes and depth does not."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from capture import InputError, PatchSet
from capture.support import (
    AnyPath,
    Progress,
    check_progress,
    checked_seed,
    checked_settings,
    library_versions,
    random_generator,
    silent,
)

from ..model.history import UnitRun
from ..model.population import Population
from ..model.second_layer import SecondLayer, shares
from ..model.threads import map_tensors, torch_on_one_thread
from ..objectives.base import Objective
from ..objectives.formula import objective
from ..settings import UnitSettings
from .arguments import as_patch_sets
from .chunks import Chunks
from .descent import Descent
from .holdout import split_by_time
from .inputs import LATER, RIGHT_EYE, deal, take
from .trainer import descend, score

DRIVE_SD = 4.0  # of a unit's drive, against the softplus's soft part of about 1
TOLERANCE = 1e-3
BLOCK_SAMPLES = 512
NO_ACTIVITY = 1e-12


class UnitStability(Objective):
    """The poster's objective, for softplus units. Weights are (1, unit, input), and the last input is 1."""

    terms = ("stability", "decorrelation", "loss")
    variance_floor = 0.05

    def __init__(self, decorrelation: float) -> None:
        self.decorrelation = decorrelation

    def loss(self, now: Tensor, later: Tensor) -> Tensor:
        return objective(now, later).loss(self.decorrelation)

    def evaluate(self, weights: Tensor, chunks: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        with torch.enable_grad():
            weights = weights.detach().requires_grad_()
            drives = torch.cat([chunk.permute(1, 2, 0) @ weights[0].T for chunk in chunks], 1)
            terms = objective(*torch.nn.functional.softplus(DRIVE_SD * drives))
            loss = terms.loss(self.decorrelation)
            (gradient,) = torch.autograd.grad(loss, weights)
        return torch.stack([*terms, loss]).detach(), gradient


def activities_of(cells: Population, patches: PatchSet, samples: np.ndarray, shuffle: str) -> Tensor:
    """(sample, time, cell), for samples in random order. A control takes a part of each from the next one."""

    def respond(block: np.ndarray) -> Tensor:
        pixels = take([patches], np.sort(block))[block.argsort().argsort()]
        if shuffle == "eyes":
            pixels[:, :, RIGHT_EYE] = pixels[:, :, RIGHT_EYE].roll(1, 0)
        elif shuffle == "time":
            pixels[:, LATER] = pixels[:, LATER].roll(1, 0)
        return cells(pixels).cpu()

    blocks = np.array_split(samples, max(len(samples) // BLOCK_SAMPLES, 1))
    return torch.cat(list(map_tensors(respond, blocks, cells.filters.device)))


class Standardising(NamedTuple):
    """Brings the cells' shares to a mean of 0 and an SD of about 1, which suits the optimiser."""

    means: Tensor  # of the activities
    centre: Tensor  # of the shares
    spread: Tensor

    @classmethod
    def fit(cls, activities: Tensor) -> Self:
        means = activities.mean((0, 1)) + NO_ACTIVITY
        found = shares(activities, means).flatten(0, 1)
        return cls(means, found.mean(0), found.var(0).mean().sqrt() + NO_ACTIVITY)

    def chunks(self, parts: list[Tensor]) -> Chunks:
        """Inputs (input, time, sample) from each part's activities. A last input of 1 carries the bias."""
        chunks = Chunks()
        for activities in parts:
            inputs = (shares(activities, self.means) - self.centre) / self.spread
            chunks.append(torch.nn.functional.pad(inputs, (0, 1), value=1).permute(2, 1, 0))
        return chunks

    def on_shares(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        """Weights (unit, input) on these inputs, as weights (unit, cell) on the shares, and biases."""
        on_shares = weights[:, :-1] / self.spread
        return on_shares, weights[:, -1] - on_shares @ self.centre


@torch_on_one_thread()
def train_units(
    cells: Population | AnyPath,
    patches: PatchSet | AnyPath,
    settings: UnitSettings | None = None,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> SecondLayer:
    """Learn a second layer from random weights, by making its units stable over time and uncorrelated.

    Parameters
    ----------
    cells
        The first layer, or its file. It stays as it is.
    patches
        A patch set or its folder, as a rule cut with the settings that `unit_patches` gives.
    settings
        How many units, and whether this is a control.
    seed
        Draws the first weights and the order of the samples.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    SecondLayer
        A torch module from patches (..., eye, y, x) to responses (..., unit).
    """
    check_progress(progress)
    settings, seed = checked_settings(settings, UnitSettings), checked_seed(seed)
    cells = cells if isinstance(cells, Population) else Population.load(cells)
    (patches,) = as_patch_sets([patches])
    if cells.filters.shape[-2:] != (patches.size_px,) * 2:
        raise InputError(
            f"The cells do not take patches of {patches.size_px} px. Extract them at one --size."
        )

    progress("Training a second layer", 0, None)
    rng = random_generator(seed)
    training, held_out = (
        [activities_of(cells, patches, samples, settings.shuffle) for samples in deal(members, rng)]
        for members in split_by_time(patches)
    )
    standardising = Standardising.fit(torch.cat(training))
    goal = UnitStability(settings.decorrelation)
    start = torch.from_numpy(rng.standard_normal((1, settings.units, len(cells) + 1), np.float32))
    descent = Descent(start, standardising.chunks(training), goal, TOLERANCE)
    descend(descent, settings.max_steps, None, silent)
    run = UnitRun(
        settings=settings,
        seed=seed,
        patches=patches.origin,
        versions=library_versions("torch"),
        steps=len(descent.history),
        converged=descent.converged,
        training=score(goal, descent.weights, descent.chunks),
        held_out=score(goal, descent.weights, standardising.chunks(held_out)) if held_out else None,
    )
    weights, biases = standardising.on_shares(DRIVE_SD * descent.weights[0])
    return SecondLayer(cells, standardising.means, weights, biases, run)
