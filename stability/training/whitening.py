"""Fit the one matrix that removes a patch's mean, applies the window and whitens."""

from collections.abc import Callable

import torch
from torch import Tensor

from capture import InputError

from ..model.products import product
from ..model.threads import map_tensors

RANK_TOLERANCE = 1e-4  # smaller singular values, as a share of the largest, are rounding
OVERSAMPLING, POWER_STEPS = 30, 2  # of the randomised decomposition
FAINT_SHARE = 0.01  # of the mean energy; fainter patches are mostly noise, and are not raised in full
TINY = 1e-12
FEWEST_COMPONENTS = 2
BLOCK_PATCHES = 750


def in_blocks(function: Callable[[Tensor], Tensor], rows: Tensor) -> list[Tensor]:
    """A function of each block of the rows. The cores share them."""
    return list(map_tensors(function, rows.split(BLOCK_PATCHES), rows.device))


def projected(rows: Tensor, axes: Tensor) -> Tensor:
    """`rows @ axes`"""
    return torch.cat(in_blocks(lambda block: product(block, axes), rows))


def power_step(rows: Tensor, axes: Tensor) -> Tensor:
    """`rows.T @ rows @ axes`, made orthonormal."""
    parts = in_blocks(lambda block: product(block.T, product(block, axes)), rows)
    return torch.linalg.qr(sum(parts)).Q


def leading_axes(rows: Tensor, count: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """Singular values and right vectors, without the shared generator that `svd_lowrank` uses."""
    axes = torch.randn(rows.shape[1], count, generator=generator)
    for _ in range(POWER_STEPS):
        axes = power_step(rows, axes)
    triangle = torch.linalg.qr(projected(rows, axes), mode="r").R  # it has the same singular values
    _, strengths, turn = torch.linalg.svd(triangle, full_matrices=False)
    return strengths, axes @ turn.T


def equalised(rows: Tensor) -> Tensor:
    """Patches (patch, pixel) brought to about one size."""
    energy = torch.linalg.vector_norm(rows, dim=1, keepdim=True).square()
    return rows / (energy + FAINT_SHARE * energy.mean() + TINY).sqrt()


def kept_components(strengths: Tensor, components: int, dropped: int) -> slice:
    """Which principal components to keep, of those that are more than rounding."""
    usable = int((strengths > RANK_TOLERANCE * strengths[0]).sum())
    needed = dropped + FEWEST_COMPONENTS
    if usable < needed:
        raise InputError(
            f"The patches vary in only {usable} independent ways, and training needs {needed}. "
            "Use more samples, larger patches or footage with more texture."
        )
    return slice(dropped, min(usable, dropped + components))


def fit_basis(
    patches: Tensor, window: Tensor, components: int, dropped: int, equalise: bool, generator: torch.Generator
) -> Tensor:
    """Filters whose outputs on `patches` have a mean square of 1.

    Parameters
    ----------
    patches
        Single eyes in grey levels, shaped (patch, y, x).
    window
        Weights (y, x).
    components, dropped
        How many principal components to keep, after leaving out the largest few.
    equalise
        Whether faint patches count as much as strong ones in choosing the components.
    generator
        Draws the start of the decomposition.

    Returns
    -------
    Tensor
        Shaped (component, y, x). Patches of too low a rank give fewer components.
    """
    taper = window.flatten()
    averaging = taper / taper.sum()
    pixels = patches.flatten(1).to(torch.float32, copy=True)
    pixels -= pixels[:, :1].clone()  # exact, so that a blank patch is exactly zero
    windowed = (pixels - (pixels @ averaging)[:, None]).mul_(taper)
    if equalise:
        windowed = equalised(windowed)

    count = min(components + dropped + OVERSAMPLING, *windowed.shape)
    strengths, axes = leading_axes(windowed, count, generator)
    kept = kept_components(strengths, components, dropped)
    whitening = (axes[:, kept] / strengths[kept]).T

    # Fold the window and the removal of the mean into the filters.
    basis = whitening * taper
    basis -= torch.outer(basis.sum(1), averaging)
    output_size = projected(pixels, basis.T).square().mean().sqrt()
    return (basis / output_size).unflatten(1, window.shape)
