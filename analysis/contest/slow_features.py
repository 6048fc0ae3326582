"""Quadratic slow feature analysis, on pairs of times rather than on a sequence."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor

RANK_TOLERANCE = 1e-6


def expand(inputs: Tensor) -> Tensor:
    """Inputs (input, ...) and the products of every two."""
    first, second = torch.triu_indices(len(inputs), len(inputs))
    return torch.cat([inputs, inputs[first] * inputs[second]])


def fit_slow_features(chunks: Iterable[Tensor], count: int) -> Callable[[Tensor], Tensor]:
    """The slowest unit-variance, uncorrelated quadratic functions of chunks (input, time, sample).

    The result maps inputs (sample, input) to features (sample, feature), slowest first.
    """
    total = second = change = torch.zeros((), dtype=torch.float64)
    samples = 0
    for chunk in chunks:
        now, later = expand(chunk).unbind(1)
        step = later - now
        total, second, change = (
            total + now.sum(1).double(),
            second + (now @ now.T).double(),
            change + (step @ step.T).double(),
        )
        samples += now.shape[1]
    mean = total / samples
    variances, axes = torch.linalg.eigh(second / samples - torch.outer(mean, mean))
    kept = variances > RANK_TOLERANCE * variances[-1]
    sphere = axes[:, kept] / variances[kept].sqrt()
    weights = sphere @ torch.linalg.eigh(sphere.T @ change @ sphere)[1][:, :count]
    return lambda inputs: (expand(inputs.T).T - mean.to(inputs)) @ weights.to(inputs)
