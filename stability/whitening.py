"""Remove the mean, apply a Gaussian window, and whiten: all as one matrix that both eyes share."""

import torch
from torch import Tensor

from capture import InputError

GAIN_FLOOR = 0.1  # of the mean energy; keeps faint patches from being blown up to noise
RANK_TOLERANCE = 1e-4  # smaller singular values, as a share of the largest, are rounding
OVERSAMPLING, POWER_STEPS = 30, 2


def gaussian_window(size_px: int, sd_px: float) -> Tensor:
    taper = torch.exp(-0.5 * ((torch.arange(size_px) - (size_px - 1) / 2) / sd_px) ** 2)
    return torch.outer(taper, taper)


def leading_axes(rows: Tensor, count: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """Singular values and right vectors, without the shared generator that `svd_lowrank` uses."""
    axes = torch.randn(rows.shape[1], count, generator=generator)
    for _ in range(POWER_STEPS):
        axes = torch.linalg.qr(rows.T @ (rows @ axes)).Q
    _, strengths, turn = torch.linalg.svd(rows @ axes, full_matrices=False)
    return strengths, axes @ turn.T


def fit_basis(
    patches: Tensor, window: Tensor, components: int, dropped: int, equalise: bool, generator: torch.Generator
) -> Tensor:
    """Filters (component, y, x) whose outputs on `patches` (patch, y, x) have a mean square of 1.

    With `equalise`, faint patches count as much as strong ones in choosing the directions.
    Fewer components come back where the patches have too low a rank.
    """
    taper = window.flatten()
    average = taper / taper.sum()
    pixels = patches.flatten(1).to(torch.float32, copy=True)
    pixels -= pixels[:, :1].clone()  # exact, so that a blank patch is exactly zero
    windowed = (pixels - (pixels @ average)[:, None]).mul_(taper)
    if equalise:
        energy = torch.linalg.vector_norm(windowed, dim=1, keepdim=True).square()
        windowed /= (energy + 0.01 * energy.mean() + 1e-12).sqrt()
    strengths, axes = leading_axes(
        windowed, min(components + dropped + OVERSAMPLING, *windowed.shape), generator
    )
    usable = int((strengths > RANK_TOLERANCE * strengths[0]).sum())
    if usable < dropped + 2:
        raise InputError(
            f"The patches vary in only {usable} independent ways, and training needs {dropped + 2}. "
            "Use more samples, larger patches or footage with more texture."
        )
    kept = slice(dropped, min(usable, dropped + components))
    basis = (axes[:, kept] / strengths[kept]).T * taper
    basis -= torch.outer(basis.sum(1), average)
    return (basis / (pixels @ basis.T).square().mean().sqrt()).unflatten(1, window.shape)


def contrast(components: Tensor, dim: int | tuple[int, ...]) -> Tensor:
    """What the contrast gain divides by: the size of both eyes' components, which lie along `dim`."""
    return (components.square().mean(dim, keepdim=True) + GAIN_FLOOR).sqrt()
