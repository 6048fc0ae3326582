"""Receptive fields from whatever form the user has them in, and what their spectra show."""

from os import PathLike
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from stability.model import CellFile, checked_filters, read_cells

if TYPE_CHECKING:
    from stability import Population

Cells: TypeAlias = "Population | CellFile | np.ndarray | str | PathLike[str]"

MAX_CELLS = 1024
OVERSAMPLING = 3


def as_cells(cells: Cells) -> CellFile:
    """Accept a population, an array (cell, subunit, eye, y, x), or the path of a `cells.npz`."""
    if isinstance(cells, CellFile):
        return cells
    if isinstance(cells, str | PathLike):
        return read_cells(cells)
    if isinstance(cells, np.ndarray) or not hasattr(cells, "filters"):
        return CellFile(checked_filters(cells))
    return cells.as_cell_file()


class Waves(NamedTuple):
    """Wave vectors in cycles a pixel, pointing rightward. y runs down the image."""

    x_cpp: np.ndarray
    y_cpp: np.ndarray

    @property
    def frequency_cpp(self) -> np.ndarray:
        return np.hypot(self.x_cpp, self.y_cpp)

    @property
    def orientation_deg(self) -> np.ndarray:
        """Of the stripes, anticlockwise from horizontal as the image is seen."""
        return (90 - np.degrees(np.arctan2(self.y_cpp, self.x_cpp))) % 180


def spectral_peaks(fields: np.ndarray) -> Waves:
    """The strongest wave in each group of fields (group, ..., y, x)."""
    side = OVERSAMPLING * max(fields.shape[-2:])
    peaks = []
    for group in fields:
        spectra = np.fft.rfft2(group - group.mean((-2, -1), keepdims=True), (side, side))
        power = (abs(spectra) ** 2).reshape(-1, *spectra.shape[-2:]).sum(0)
        peaks.append(np.unravel_index(power.argmax(), power.shape))
    rows, columns = np.array(peaks).T
    return Waves(np.fft.rfftfreq(side)[columns], np.fft.fftfreq(side)[rows])


def interocular_correlation(filters: np.ndarray) -> np.ndarray:
    """(cell, vertical, horizontal disparity): how far white noise excites a cell above its baseline.

    The mean energy is the baseline times one plus this. Zero disparity is at index (height, width).
    """
    filters = filters - filters.mean((-2, -1), keepdims=True)
    shape = 2 * filters.shape[-2], 2 * filters.shape[-1]
    spectra = np.fft.rfft2(filters, shape)
    overlap = np.fft.irfft2((spectra[:, :, 0] * spectra[:, :, 1].conj()).sum(1), shape)
    baseline = np.maximum((filters**2).sum((1, 2, 3, 4)), 1e-30)
    return 2 * np.fft.fftshift(overlap, (-2, -1)) / baseline[:, None, None]


def best_disparity_px(filters: np.ndarray) -> np.ndarray:
    """The whole-pixel horizontal disparity of noise that excites each cell most."""
    height, width = filters.shape[-2:]
    return interocular_correlation(filters)[:, height].argmax(1) - width
