"""The objective of Onat, Kayser and König, written plainly. With N cells of activity A_i:

    stability     = -1/N       sum_i      mean[(A_i(t) - A_i(t+dt))^2] / (sd_i(t) sd_i(t+dt))
    decorrelation = -1/(N-1)^2 sum_{i!=j} correlation(A_i(t), A_j(t))^2

The poster prints the correlation unsquared, which would reward cells for being anticorrelated.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from capture import InputError

from ..model.preprocessing import as_tensor
from .base import Objective
from .closed_form import terms_and_gradient
from .terms import VARIANCE_FLOOR, Terms


def standard_deviation(activities: Tensor) -> Tensor:
    """Of each cell, over the samples."""
    return (activities.var(0, correction=0) + VARIANCE_FLOOR).sqrt()


def stability_term(now: Tensor, later: Tensor) -> Tensor:
    """Minus the mean squared change of a cell's activity, in units of its own variance."""
    squared_change = (now - later).square().mean(0)
    spread = standard_deviation(now) * standard_deviation(later)
    return -(squared_change / spread).mean()


def decorrelation_term(now: Tensor) -> Tensor:
    """Minus the mean squared correlation between two different cells."""
    samples, cells = now.shape
    standardised = (now - now.mean(0)) / standard_deviation(now)
    correlation = standardised.T @ standardised / samples
    between_cells = correlation - torch.diag(correlation.diagonal())
    return -between_cells.square().sum() / (cells - 1) ** 2


def objective(now: Tensor, later: Tensor) -> Terms:
    """The poster's two terms.

    Parameters
    ----------
    now, later
        Activities (sample, cell) at the two times, of at least two cells.

    Returns
    -------
    Terms
        Each is one number, through which gradients pass.

    Examples
    --------
    >>> unchanging = torch.tensor([[1.0, 1], [1, 3], [3, 1], [3, 3]])
    >>> float(objective(unchanging, unchanging).loss(1))
    0.0
    """
    now, later = as_tensor(now, "now"), as_tensor(later, "later")
    if now.shape != later.shape or now.ndim != 2 or now.shape[1] < 2 or not now.is_floating_point():
        raise InputError(
            "The activities must be floats that are both shaped (sample, cell), with 2 cells or more; "
            f"they are {now.dtype}, shaped {tuple(now.shape)} and {tuple(later.shape)}."
        )
    return Terms(stability_term(now, later), decorrelation_term(now))


class Stability(Objective):
    """The poster's objective. Training takes its gradient from `closed_form.py`.

    Parameters
    ----------
    decorrelation
        The weight of the decorrelation term. The poster's is 1.
    """

    terms = ("stability", "decorrelation", "loss")

    def __init__(self, decorrelation: float) -> None:
        self.decorrelation = decorrelation

    def loss(self, now: Tensor, later: Tensor) -> Tensor:
        return objective(now, later).loss(self.decorrelation)

    def evaluate(self, weights: Tensor, chunks: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        terms, gradient = terms_and_gradient(weights, chunks, self.decorrelation)
        return torch.stack([*terms, terms.loss(self.decorrelation)]), gradient
