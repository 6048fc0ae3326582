"""The objective, written plainly. Training maximises `stability + weight * decorrelation`."""

from typing import NamedTuple

import torch
from torch import Tensor

ENERGY_FLOOR = 1e-8  # keeps the root differentiable where a cell is silent
VARIANCE_FLOOR = 1e-12


class Terms(NamedTuple):
    """Both terms are at most 0. A stability of -2 means that the two times are unrelated."""

    stability: Tensor
    decorrelation: Tensor

    def loss(self, decorrelation_weight: float) -> Tensor:
        return -(self.stability + decorrelation_weight * self.decorrelation)


def activity(drive: Tensor, dim: int) -> Tensor:
    """The root of the summed squares of the subunits, which lie along `dim`."""
    return (drive.square().sum(dim) + ENERGY_FLOOR).sqrt()


def objective(now: Tensor, later: Tensor) -> Terms:
    """The terms for activities (sample, cell) at the two times."""
    variances = [times.var(0, correction=0) + VARIANCE_FLOOR for times in (now, later)]
    change = (now - later).square().mean(0) / (variances[0] * variances[1]).sqrt()
    standard = (now - now.mean(0)) / variances[0].sqrt()
    correlation = standard.T @ standard / len(now)
    between_cells = correlation - torch.diag(correlation.diagonal())
    return Terms(-change.mean(), -between_cells.square().sum() / (now.shape[1] - 1) ** 2)
