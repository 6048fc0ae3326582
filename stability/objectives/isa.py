"""Independent subspace analysis (Hyvärinen and Hoyer 2000): cells that are seldom active.

Subunits are numbered as in `weights.flatten(0, 1)`, so subunit n belongs to cell n % cells.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..model.products import product
from ..model.threads import blocks_of, map_tensors
from .base import Objective
from .closed_form import NOW, respond

ORTHONORMALISING_ROUNDS = 32  # enough for singular values down to 1e-4 of the largest


class Sparseness(Objective):
    """The least mean activity, with orthonormal subunits. It makes no use of the order of time.

    With more subunits than inputs they form a tight frame instead.
    """

    variance_floor = 0.02  # orthonormal must mean uncorrelated, so the eyes are fully whitened together

    def loss(self, now: Tensor, later: Tensor) -> Tensor:
        return (now.mean() + later.mean()) / 2

    def evaluate(self, weights: Tensor, chunks: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        fast_weights = weights.to(chunks[0].dtype)

        def sums_over(block: Tensor) -> tuple[int, Tensor, Tensor]:
            drive, active = respond(fast_weights, block)
            slope_by_drive = drive.div_(active).flatten(2).flatten(0, 1)
            part = product(slope_by_drive, block.flatten(1).T)
            return active.numel(), active.sum(dtype=weights.dtype), part

        count, total, gradient = 0, weights.new_zeros(1), torch.zeros_like(weights)
        for activities, summed, part in map_tensors(sums_over, blocks_of(chunks), weights.device):
            count += activities
            total += summed
            gradient += part.view_as(weights)
        return total / count, gradient / count

    def constrain(self, weights: Tensor) -> Tensor:
        """The nearest orthonormal subunits: those with every singular value set to 1."""
        rows = super().constrain(weights).flatten(0, 1)
        if not rows.is_cpu:
            return orthonormal_by_products(rows).reshape_as(weights)
        left, _, right = torch.linalg.svd(rows, full_matrices=False)
        return (left @ right).view_as(weights)

    def along_constraint(self, weights: Tensor, gradient: Tensor) -> Tensor:
        """The gradient, less the part that would change the subunits' lengths or angles."""
        rows, slopes = weights.flatten(0, 1), gradient.flatten(0, 1)
        subunits, inputs = rows.shape
        if subunits > inputs:
            outward = rows @ (rows.T @ slopes + slopes.T @ rows) / 2
        else:
            outward = (slopes @ rows.T + rows @ slopes.T) @ rows / 2
        return (slopes - outward).view_as(weights)

    def regroup(self, weights: Tensor, chunk: Tensor) -> Tensor:
        """Trade subunits between cells wherever that lowers the loss. No gradient crosses that ridge."""
        drive = weights @ chunk[:, NOW].to(weights.dtype)
        turn = sparsest_turn(drive)
        turned = (turn @ drive.flatten(0, 1)).view_as(drive)
        order = best_trades(trade_costs(turned), cells=weights.shape[1])
        return turn[order]


def orthonormal_by_products(rows: Tensor) -> Tensor:
    """The same as by decomposition, for which a card would wait for the host: Newton-Schulz iteration.

    Each round takes every singular value s, from at most 1, to s (3 - s^2) / 2.
    """
    if len(rows) > rows.shape[1]:
        return orthonormal_by_products(rows.T).T
    rows = rows / torch.linalg.matrix_norm(rows @ rows.T).sqrt()
    for _ in range(ORTHONORMALISING_ROUNDS):
        rows = torch.addmm(rows, rows @ rows.T, rows, beta=3 / 2, alpha=-1 / 2)
    return rows


def sparsest_turn(drive: Tensor) -> Tensor:
    """Turn each cell's first two subunits to their most independent axes, which leaves the cell as it is.

    `drive` is (subunit, cell, sample). The result is a matrix over all the subunits.
    """
    subunits, cells, _ = drive.shape
    turn = torch.eye(subunits * cells, device=drive.device)
    if subunits > 1:
        # Sparse drives lie along two axes, and the fourth power brings their four ends together.
        fourth_moment = (torch.complex(drive[0], drive[1]) ** 4).mean(1)
        angle_rad = fourth_moment.angle() / 4
        cos, sin = angle_rad.cos().diag(), angle_rad.sin().diag()
        turn[: 2 * cells, : 2 * cells] = torch.cat([torch.cat([cos, sin], 1), torch.cat([-sin, cos], 1)])
    return turn


def trade_costs(drive: Tensor) -> Tensor:
    """For drives (subunit, cell, sample): the change in summed mean activity if two subunits trade."""
    energy = drive.square()
    each = energy.flatten(0, 1)
    rest_of_cell = (energy.sum(0) - energy).clamp_min(0).flatten(0, 1)
    # Entry (n, m) is the mean activity of subunit n's cell, with subunit m in the place of n.
    mean_activity = torch.stack([(rest + each).sqrt_().mean(1) for rest in rest_of_cell]).cpu()
    rise = mean_activity - mean_activity.diagonal()[:, None]
    cell = torch.arange(len(each)) % drive.shape[1]
    rise = rise.masked_fill(cell[:, None] == cell, 0)
    return rise + rise.T


def best_trades(costs: Tensor, cells: int) -> Tensor:
    """The order of the subunits after the trades that gain most, with each cell in one at most."""
    best_cost, best_partner = costs.min(1)
    order = torch.arange(len(costs))
    have_traded: set[int] = set()
    for own in best_cost.argsort().tolist():
        other = int(best_partner[own])
        their_cells = {own % cells, other % cells}
        if best_cost[own] < 0 and have_traded.isdisjoint(their_cells):
            order[own], order[other] = other, own
            have_traded |= their_cells
    return order
