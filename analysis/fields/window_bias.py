"""How much the preprocessing shrinks position disparity, measured on planted cells."""

import numpy as np

from stability.model import gaussian_window

from .binocular import fit_cells
from .cells import Waves
from .columns import defined
from .disparity import disparity_columns
from .gabor import gabor

PLANTED = 24
MIN_MEASURED = PLANTED / 4
PLANTED_SD = 1 / 8  # of the patch's side: 5 px in 40
LARGEST_DISPARITY = 1 / 10  # of the patch's side
SMALLEST_WEIGHT = 1e-12  # of the window, which is divided by


def planted_cell(size_px: int, orientation_deg: float, frequency_cpp: float, shift_px: float) -> np.ndarray:
    """(subunit, eye, y, x): a pair in quadrature, with a position disparity of `shift_px`."""
    sd_px = PLANTED_SD * size_px
    subunits = []
    for phase_rad in (0, np.pi / 2):
        left = gabor(size_px, orientation_deg, frequency_cpp, sd_px, phase_rad, x_px=shift_px / 2)
        right = gabor(size_px, orientation_deg, frequency_cpp, sd_px, phase_rad, x_px=-shift_px / 2)
        subunits.append([left, right])
    return np.array(subunits)


def preprocessed(fields: np.ndarray, basis: np.ndarray, window_px: float) -> np.ndarray:
    """The pixel filters (..., y, x) of cells that apply `fields` after the window and the whitening."""
    window = gaussian_window(basis.shape[-1], window_px).ravel()
    components = basis.reshape(len(basis), -1) / np.maximum(window, SMALLEST_WEIGHT)
    axes, _ = np.linalg.qr(components.T)
    within_components = fields.reshape(-1, len(window)) @ axes @ axes.T
    return (within_components * window).reshape(fields.shape)


def kept_share(basis: np.ndarray, window_px: float, waves: Waves) -> float | None:
    """The slope of measured against planted position disparity, or None if too few can be measured.

    The planted cells take the population's own orientations and frequencies, `waves`, in turn.
    """
    size_px = basis.shape[-1]
    planted_px = np.linspace(-1, 1, PLANTED) * LARGEST_DISPARITY * size_px
    orientations_deg = np.resize(waves.orientation_deg, PLANTED)
    frequencies_cpp = np.resize(waves.frequency_cpp, PLANTED)
    cells = [planted_cell(size_px, *tuning) for tuning in zip(orientations_deg, frequencies_cpp, planted_px)]

    fits = fit_cells(preprocessed(np.array(cells), basis, window_px))
    measured_px = disparity_columns(fits)["position_disparity_px"]
    seen = defined(measured_px)
    if seen.sum() < MIN_MEASURED:
        return None
    return float(measured_px[seen] @ planted_px[seen] / (planted_px[seen] ** 2).sum())
