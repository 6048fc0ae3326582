"""What the optimiser can minimise. Weights are (subunit, cell, input), and chunks (input, time, sample)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from capture import InputError

from .formula import activity
from .gradient import respond, terms_and_gradient

Loss = Callable[[Tensor, Tensor], Tensor]
"""A loss of the activities (sample, cell) at the two times."""


class Objective(ABC):
    terms: tuple[str, ...] = ("loss",)
    # Directions with less than this share of the mean variance get no longer steps. With a low floor,
    # noise alone drifts cells toward the eyes' difference, and time-shuffled controls come out tuned.
    variance_floor = 0.6

    @abstractmethod
    def evaluate(self, weights: Tensor, chunks: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """The values of `terms`, of which the last is the loss, and the loss's gradient."""

    def constrain(self, weights: Tensor) -> Tensor:
        """Cells of unit size, so that a step means the same throughout."""
        return weights / weights.square().sum((0, 2), keepdim=True).sqrt()

    def along_constraint(self, weights: Tensor, gradient: Tensor) -> Tensor:
        return gradient - weights * (weights * gradient).sum((0, 2), keepdim=True)

    def regroup(self, weights: Tensor, chunk: Tensor) -> Tensor | None:
        """An orthogonal remixing of all the subunits that helps, if this objective has a use for one."""
        return None


class Stability(Objective):
    """The poster's objective, with its closed-form gradient."""

    terms = ("stability", "decorrelation", "loss")

    def __init__(self, decorrelation: float) -> None:
        self.decorrelation = decorrelation

    def evaluate(self, weights: Tensor, chunks: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        terms, gradient = terms_and_gradient(weights, chunks, self.decorrelation)
        return torch.stack([*terms, terms.loss(self.decorrelation)]), gradient


def sparsest_turn(drive: Tensor) -> Tensor:
    """Turn each cell's first two subunits to their most independent axes, which leaves the cell as it is."""
    subunits, cells, _ = drive.shape
    turn = torch.eye(subunits * cells, device=drive.device)
    if subunits > 1:
        angle = (torch.complex(drive[0], drive[1]) ** 4).mean(1).angle() / 4
        cos, sin = angle.cos().diag(), angle.sin().diag()
        turn[: 2 * cells, : 2 * cells] = torch.cat([torch.cat([cos, sin], 1), torch.cat([-sin, cos], 1)])
    return turn


class Sparseness(Objective):
    """Independent subspace analysis: the least mean activity, with orthonormal subunits.

    With more subunits than inputs they form a tight frame instead.
    """

    variance_floor = 0.02  # orthonormal must mean uncorrelated, so the eyes are fully whitened together

    def regroup(self, weights: Tensor, chunk: Tensor) -> Tensor:
        """Trade subunits between cells wherever that lowers the loss. No gradient crosses that ridge."""
        drive = weights @ chunk[:, 0].to(weights.dtype)
        turn = sparsest_turn(drive)
        energy = (turn @ drive.flatten(0, 1)).view_as(drive).square()
        others = (energy.sum(0) - energy).clamp_min(0).flatten(0, 1)
        costs = torch.stack([(rest + energy.flatten(0, 1)).sqrt_().mean(1) for rest in others]).cpu()
        owner = torch.arange(len(costs)) % weights.shape[1]
        rises = (costs - costs.diagonal()[:, None]).masked_fill(owner[:, None] == owner, 0)
        change, partners = (rises + rises.T).min(1)
        order, cells, traded = torch.arange(len(costs)), weights.shape[1], set[int]()
        for own in change.argsort().tolist():
            other = int(partners[own])
            if change[own] < 0 and len((pair := {own % cells, other % cells}) - traded) == 2:
                order[own], order[other] = other, own
                traded |= pair
        return turn[order]

    def evaluate(self, weights: Tensor, chunks: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        total, gradient, count = weights.new_zeros(1), torch.zeros_like(weights).flatten(0, 1), 0
        for chunk in chunks:
            drive, active = respond(weights.to(chunk.dtype), chunk)
            total += active.sum(dtype=total.dtype)
            gradient += drive.div_(active).view(len(gradient), -1) @ chunk.flatten(1).T
            count += active.numel()
        return total / count, gradient.view_as(weights) / count

    def constrain(self, weights: Tensor) -> Tensor:
        left, _, right = torch.linalg.svd(super().constrain(weights).flatten(0, 1), full_matrices=False)
        return (left @ right).view_as(weights)

    def along_constraint(self, weights: Tensor, gradient: Tensor) -> Tensor:
        rows, slopes = weights.flatten(0, 1), gradient.flatten(0, 1)
        if len(rows) > rows.shape[1]:
            return (slopes - rows @ (rows.T @ slopes + slopes.T @ rows) / 2).view_as(weights)
        return (slopes - (slopes @ rows.T + rows @ slopes.T) @ rows / 2).view_as(weights)


class Custom(Objective):
    """A user's loss, through autograd."""

    def __init__(self, loss: Loss) -> None:
        self.loss = loss

    def evaluate(self, weights: Tensor, chunks: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        with torch.enable_grad():
            weights = weights.detach().requires_grad_()
            drives = (torch.einsum("sci,itn->tnsc", weights, chunk.to(weights.dtype)) for chunk in chunks)
            loss = self.loss(*torch.cat([activity(drive, 2) for drive in drives], 1))
            if loss.ndim:
                raise InputError(f"The loss must be one number, not a tensor shaped {tuple(loss.shape)}.")
            return loss.detach()[None], torch.autograd.grad(loss, weights)[0]
