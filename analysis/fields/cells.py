"""Receptive fields from whatever form the user has them in, and what their spectra show."""

from os import PathLike
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from stability.model import CellFile, checked_filters, read_cells

if TYPE_CHECKING:
    from stability import Population

Cells: TypeAlias = "Population | CellFile | np.ndarray | str | PathLike[str]"

MAX_CELLS = 1024
OVERSAMPLING = 3  # a spectrum is taken over this many times the patch's side
SMALLEST_ENERGY = 1e-30  # so that a blank cell is not divided by zero
ROUNDS_TO_180_DEG = 179.9995  # at the six significant digits of a table


def as_cells(cells: Cells) -> CellFile:
    """Accept a population, an array (cell, subunit, eye, y, x), or the path of a `cells.npz`."""
    if isinstance(cells, CellFile):
        return cells
    if isinstance(cells, str | PathLike):
        return read_cells(cells)
    # A population is known by its method, since naming its class would load torch.
    if hasattr(cells, "as_cell_file"):
        return cells.as_cell_file()
    return CellFile(checked_filters(cells))


def pixel_positions(shape: tuple[int, ...], dtype: type = np.float64) -> tuple[np.ndarray, np.ndarray]:
    """The x and the y of every pixel, each shaped (y, x), from the patch's middle. y runs down."""
    height, width = shape
    rows, columns = np.indices(shape, dtype)
    return columns - (width - 1) / 2, rows - (height - 1) / 2


def without_mean(fields: np.ndarray) -> np.ndarray:
    """Fields (..., y, x), each less its own mean."""
    return fields - fields.mean((-2, -1), keepdims=True)


class Waves(NamedTuple):
    """Wave vectors in cycles a pixel, pointing rightward. y runs down the image."""

    x_cpp: np.ndarray
    y_cpp: np.ndarray

    @property
    def frequency_cpp(self) -> np.ndarray:
        return np.hypot(self.x_cpp, self.y_cpp)

    @property
    def angle_rad(self) -> np.ndarray:
        """Of the wave vector, which lies across the stripes: 0 is rightward, and pi/2 downward."""
        return np.arctan2(self.y_cpp, self.x_cpp)

    @property
    def orientation_deg(self) -> np.ndarray:
        """Of the stripes, anticlockwise from horizontal as the image is seen. From 0 to below 180."""
        degrees = (90 - np.degrees(self.angle_rad)) % 180
        return np.where(degrees >= ROUNDS_TO_180_DEG, 0, degrees)


def spectral_peaks(fields: np.ndarray) -> Waves:
    """The strongest wave in each group of fields (group, ..., y, x)."""
    side = OVERSAMPLING * max(fields.shape[-2:])
    peaks = []
    for group in fields:
        spectra = np.fft.rfft2(without_mean(group), (side, side))
        power_by_field = (abs(spectra) ** 2).reshape(-1, *spectra.shape[-2:])
        power = power_by_field.sum(0)
        peaks.append(np.unravel_index(power.argmax(), power.shape))
    rows, columns = np.array(peaks).T
    return Waves(np.fft.rfftfreq(side)[columns], np.fft.fftfreq(side)[rows])


def interocular_correlation(filters: np.ndarray) -> np.ndarray:
    """(cell, vertical, horizontal disparity): how far white noise excites a cell above its baseline.

    At a disparity d it is 2 sum left(x + d) right(x) / sum (left^2 + right^2), over pixels and subunits.
    The mean energy is the baseline times one plus this. Zero disparity is at index (height, width).
    """
    filters = without_mean(filters)
    height, width = filters.shape[-2:]
    padded = 2 * height, 2 * width  # so that no shift wraps around
    spectra = np.fft.rfft2(filters, padded)
    cross_spectrum = (spectra[:, :, 0] * spectra[:, :, 1].conj()).sum(1)
    overlap = np.fft.fftshift(np.fft.irfft2(cross_spectrum, padded), (-2, -1))
    baseline = np.maximum((filters**2).sum((1, 2, 3, 4)), SMALLEST_ENERGY)
    return 2 * overlap / baseline[:, None, None]
