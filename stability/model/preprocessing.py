"""What happens to a patch before any cell sees it: window, whitening and contrast gain."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from capture import InputError
from capture.support import as_numbers

from .response import gain_divisor

OVERSHOOT = 0.1  # resampling takes images that run from 0 to 1 a little beyond both ends


def as_tensor(given: object, name: str) -> Tensor:
    """A tensor as it is, or anything else as a tensor. `name` begins the error if it holds no numbers."""
    return given if isinstance(given, Tensor) else torch.tensor(np.ascontiguousarray(as_numbers(given, name)))


def runs_from_0_to_1(patches: Tensor) -> bool:
    """Whether all the patches (..., y, x) lie between about 0 and 1, and some have a pattern.

    Grey levels stored as bytes are never taken so, however dark. Nor is noise about zero.
    """
    if patches.dtype == torch.uint8 or not patches.numel():
        return False
    values = torch.func.debug_unwrap(patches).detach().float()  # under vmap, no value could be read
    darkest, brightest = map(float, values.aminmax())
    if not (brightest <= 1 + OVERSHOOT and darkest >= -OVERSHOOT * brightest):
        return False
    return bool((values != values[..., :1, :1]).any())


def checked_patches(given: object, shape: tuple[int, ...]) -> Tensor:
    """Patches (..., eye, y, x) in grey levels whose (y, x) is `shape`, or an error that says why not."""
    patches = as_tensor(given, "The patches")
    if patches.shape[-3:] != (2, *shape):
        raise InputError(
            f"The patches must be shaped (..., eye, y, x) = (..., 2, {shape[0]}, {shape[1]}); "
            f"they are shaped {tuple(patches.shape)}."
        )
    if runs_from_0_to_1(patches):
        raise InputError(
            "The patches must be grey levels from 0 to 255, and these lie between 0 and 1. "
            "Multiply them by 255. If they really are so dark, give them as uint8."
        )
    return patches


class Preprocessing(torch.nn.Module):
    """From patch pairs in grey levels to the inputs that cells weigh.

    Parameters
    ----------
    basis
        Filters (component, y, x) that both eyes share. Each removes the mean, applies the window and
        gives one whitened component.
    window_sd_px
        The standard deviation of the window within `basis`, if it is known.
    contrast_gain
        Whether each pair's components are divided by their contrast.

    Notes
    -----
    All three are buffers, so `state_dict` carries them. An unknown window is NaN.
    """

    basis: Tensor
    window_sd_px: Tensor
    contrast_gain: Tensor

    checked = staticmethod(checked_patches)  # for other models that take the same patches

    def __init__(
        self, basis: Tensor | np.ndarray, window_sd_px: float | None = None, contrast_gain: bool = True
    ) -> None:
        super().__init__()
        basis = as_tensor(basis, "The basis")
        if basis.ndim != 3 or not basis.is_floating_point():
            raise InputError(
                f"The basis must be floats shaped (component, y, x); it is {basis.dtype}, "
                f"shaped {tuple(basis.shape)}."
            )
        self.register_buffer("basis", basis)
        self.register_buffer("window_sd_px", torch.tensor(window_sd_px or math.nan))
        self.register_buffer("contrast_gain", torch.tensor(bool(contrast_gain)))

    def extra_repr(self) -> str:
        return f"{len(self.basis)} components an eye, contrast_gain={bool(self.contrast_gain)}"

    def whiten(self, patches: Tensor, multiply: Callable[[Tensor, Tensor], Tensor] = torch.matmul) -> Tensor:
        """Components (..., eye, component) of patches (..., eye, y, x), before the gain."""
        rows = patches.flatten(-2).to(self.basis, copy=True)
        # The basis ignores a constant. Removing one is exact, and leaves rounding little to act on.
        middle = rows.shape[-1] // 2
        rows -= rows[..., middle, None].clone()
        return multiply(rows.flatten(0, -2), self.basis.flatten(1).T).view(*rows.shape[:-1], len(self.basis))

    def divisor(self, components: Tensor, dim: int | tuple[int, ...]) -> Tensor | float:
        """What the gain divides by: the size of both eyes' components, which lie along `dim`."""
        if not self.contrast_gain:
            return 1.0
        return gain_divisor(components.square().mean(dim, keepdim=True))

    def forward(self, patches: Tensor | np.ndarray) -> Tensor:
        """Inputs (..., input) for patches (..., eye, y, x) from 0 to 255. The left eye's come first."""
        components = self.whiten(checked_patches(patches, self.basis.shape[1:])).flatten(-2)
        return components / self.divisor(components, -1)

    def filters_of(self, weights: Tensor) -> Tensor:
        """Pixel filters (cell, subunit, eye, y, x) that act as these weights (subunit, cell, input) do."""
        by_eye = weights.unflatten(2, (2, -1))
        return torch.einsum("scek,kyx->cseyx", by_eye, self.basis)

    def weights_of(self, filters: Tensor) -> Tensor:
        """The weights (subunit, cell, input) that come nearest to filters (cell, subunit, eye, y, x)."""
        unmixing = torch.linalg.pinv(self.basis.flatten(1).double())
        by_eye = filters.flatten(-2).double() @ unmixing
        return by_eye.flatten(-2).transpose(0, 1).to(self.basis)

    def _load_from_state_dict(
        self, state_dict: dict[str, Any], prefix: str, *rest: Any, **options: Any
    ) -> None:
        # The number of components is learned, so it comes with the state.
        if (stored := state_dict.get(f"{prefix}basis")) is not None:
            self.basis = self.basis.new_empty(stored.shape)
        super()._load_from_state_dict(state_dict, prefix, *rest, **options)
