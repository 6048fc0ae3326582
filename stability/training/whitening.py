"""Fit the one matrix that removes a patch's mean, applies the window and whitens."""

import torch
from torch import Tensor

from capture import InputError

RANK_TOLERANCE = 1e-4  # smaller singular values, as a share of the largest, are rounding
OVERSAMPLING, POWER_STEPS = 30, 2  # of the randomised decomposition
FAINT_SHARE = 0.01  # of the mean energy; fainter patches are mostly noise, and are not raised in full
TINY = 1e-12
FEWEST_COMPONENTS = 2


def leading_axes(rows: Tensor, count: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """Singular values and right vectors, without the shared generator that `svd_lowrank` uses."""
    axes = torch.randn(rows.shape[1], count, generator=generator)
    for _ in range(POWER_STEPS):
        axes = torch.linalg.qr(rows.T @ (rows @ axes)).Q
    _, strengths, turn = torch.linalg.svd(rows @ axes, full_matrices=False)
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
    output_size = (pixels @ basis.T).square().mean().sqrt()
    return (basis / output_size).unflatten(1, window.shape)
