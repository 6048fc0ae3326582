"""Slow feature analysis (Wiskott and Sejnowski 2002), on pairs of times rather than on a sequence.

It seeks the least mean squared change among features that are uncorrelated and of unit variance.
That is a constraint here, where the poster's objective makes it a penalty. `Slowness` asks it of
mixtures of energy cells. `QuadraticFeatures` is the classical form, over all quadratic functions.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from ..model.preprocessing import Preprocessing
from ..model.products import product
from ..model.threads import map_tensors
from .base import Objective

RIDGE = 1e-4  # of the mean variance; keeps the loss finite while two cells are alike
RANK_TOLERANCE = 1e-6  # smaller variances, as a share of the largest, are rounding


class Slowness(Objective):
    """The mean squared change of the activities after they have been whitened.

    It is 0 where nothing changes and 2 where the two times are unrelated. Only mixtures of the cells
    must be uncorrelated, so the cells themselves need not be.
    """

    def loss(self, now: Tensor, later: Tensor) -> Tensor:
        samples, cells = now.shape
        step = later - now
        change = step.T @ step / samples
        covariance = torch.cat([now, later]).T.cov(correction=0)
        ridge = RIDGE * covariance.diagonal().mean() * torch.eye(cells, device=now.device)
        return torch.linalg.solve(covariance + ridge, change).trace() / cells


def expand(inputs: Tensor) -> Tensor:
    """Inputs (input, ...), followed by the product of every two."""
    return torch.cat([inputs, *(inputs[first] * inputs[first:] for first in range(len(inputs)))])


def expanded_sums(chunk: Tensor) -> list[Tensor]:
    """Of one chunk's expanded inputs: the sums and products at the first time, and the change's products."""
    now, later = (expand(inputs) for inputs in chunk.unbind(1))
    step = later - now
    return [now.sum(1), product(now, now.T), product(step, step.T)]


def expanded_moments(chunks: Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    """Of the expanded inputs: the mean and covariance at the first time, and the summed squared change."""
    parts = map_tensors(expanded_sums, chunks, chunks[0].device)
    total, products, change = sums = [first.double() for first in next(parts)]
    for part in parts:
        for summed, more in zip(sums, part):
            summed += more
    samples = sum(chunk.shape[-1] for chunk in chunks)
    mean = total / samples
    return mean, products / samples - torch.outer(mean, mean), change


def slowest_mixtures(covariance: Tensor, change: Tensor, count: int) -> Tensor:
    """Weights (input, feature) of the uncorrelated mixtures of unit variance that change least."""
    variances, axes = torch.linalg.eigh(covariance)
    kept = variances > RANK_TOLERANCE * variances[-1]
    whitening = axes[:, kept] / variances[kept].sqrt()
    _, slowest_first = torch.linalg.eigh(product(whitening.T, product(change, whitening)))
    return whitening @ slowest_first[:, :count]


class QuadraticFeatures(torch.nn.Module):
    """The slowest quadratic functions of preprocessed patches. They are signed, and are no energy cells.

    Parameters
    ----------
    preprocessing
        What gives the inputs.
    chunks
        The inputs to learn from, each chunk shaped (input, time, sample).
    count
        How many features to keep, at most.
    """

    mean: Tensor
    weights: Tensor

    def __init__(self, preprocessing: Preprocessing, chunks: Iterable[Tensor], count: int) -> None:
        super().__init__()
        mean, covariance, change = expanded_moments(list(chunks))
        self.preprocessing = preprocessing
        self.register_buffer("mean", mean.float())
        self.register_buffer("weights", slowest_mixtures(covariance, change, count).float())

    def of_inputs(self, inputs: Tensor) -> Tensor:
        """Features (..., feature) of inputs (..., input)."""
        expanded = expand(inputs.movedim(-1, 0)).movedim(0, -1)
        return (expanded - self.mean) @ self.weights

    def forward(self, patches: Tensor | np.ndarray) -> Tensor:
        """Features (..., feature), slowest first, for patches (..., eye, y, x) in grey levels."""
        return self.of_inputs(self.preprocessing(patches))
