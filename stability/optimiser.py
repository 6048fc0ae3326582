"""Descend on a sample that grows, until the exact objective over all samples stops improving."""

from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice

import torch
from torch import Tensor

from .formula import Terms
from .gradient import terms_and_gradient

# Each stage is (chunks a step, step size, steps between checks); None takes every chunk.
STAGES = ((1, 0.03, 44), (2, 0.012, 22), (4, 0.005, 11), (None, 0.002, 2))
MOMENTUM, MEMORY = 0.9, 0.99


def unit_cells(weights: Tensor) -> Tensor:
    """The objective ignores a cell's size, so fix it: a step then means the same throughout."""
    return weights / weights.square().sum((0, 2), keepdim=True).sqrt()


def descend(
    weights: Tensor, chunks: Sequence[Tensor], weight: float, tolerance: float
) -> Iterator[tuple[Tensor, Terms]]:
    """Yield the weights after each step, and the terms before it, until they converge.

    The step is Adam's. `torch.optim` would take longer to import than a run takes to converge.
    """
    mean, square = torch.zeros_like(weights), torch.zeros_like(weights)
    steps, supply = count(1), cycle(chunks)
    for width, size, patience in STAGES:
        previous = float("inf")
        while True:
            total = 0.0
            for step in islice(steps, patience):
                sample = list(islice(supply, min(width or len(chunks), len(chunks))))
                terms, gradient = terms_and_gradient(weights, sample, weight)
                mean.lerp_(gradient, 1 - MOMENTUM)
                square.lerp_(gradient.square(), 1 - MEMORY)
                direction = mean / (1 - MOMENTUM**step) / ((square / (1 - MEMORY**step)).sqrt() + 1e-12)
                weights = unit_cells(weights - size * direction)
                total += float(terms.loss(weight))
                yield weights, terms
            if not total < previous * (1 - tolerance):
                break
            previous = total
