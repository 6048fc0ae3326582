"""A cell's response to its subunits. It serves numpy and torch alike, and so loads neither."""

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from torch import Tensor

Array = TypeVar("Array", "np.ndarray", "Tensor")

ENERGY_FLOOR = 1e-8  # keeps the root differentiable where a cell is silent
GAIN_FLOOR = 0.1  # of the mean energy; keeps faint patches from being blown up to noise


def activity(drive: Array, subunit_axis: int, floor: float = ENERGY_FLOOR) -> Array:
    """The energy model: the root of the summed squares of a cell's subunits.

    Parameters
    ----------
    drive
        Each subunit's drive: the dot product of its filters with both eyes' patches.
    subunit_axis
        The axis of `drive` along which a cell's subunits lie.
    floor
        Added to the sum. Pass 0 where no gradient is needed and a silent cell must give 0.

    Returns
    -------
    array or tensor
        Activities, shaped like `drive` without that axis.
    """
    energy = (drive * drive).sum(subunit_axis)
    return (energy + floor) ** 0.5


def gain_divisor(mean_energy: Array) -> Array:
    """What the contrast gain divides by.

    Parameters
    ----------
    mean_energy
        The mean square of both eyes' whitened components.

    Returns
    -------
    array or tensor
        Of the same shape.
    """
    return (mean_energy + GAIN_FLOOR) ** 0.5
