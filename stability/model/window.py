"""The window that weights a patch toward its middle."""

from types import ModuleType
from typing import Any

import numpy as np


def gaussian_window(size_px: int, sd_px: float, arrays: ModuleType = np) -> Any:
    """A round Gaussian with a peak of 1 at the middle of a patch.

    Parameters
    ----------
    size_px
        The side of the patch.
    sd_px
        The Gaussian's standard deviation.
    arrays
        `numpy` or `torch`.

    Returns
    -------
    array or tensor
        Weights, shaped (y, x).
    """
    from_middle_px = arrays.arange(size_px) - (size_px - 1) / 2
    profile = arrays.exp(-0.5 * (from_middle_px / sd_px) ** 2)
    return arrays.outer(profile, profile)
