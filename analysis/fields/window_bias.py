"""How much the preprocessing shrinks position disparity, measured on planted cells."""

import numpy as np

from .binocular import disparity_columns, fit_cells
from .cells import Waves
from .gabor import gabor

PLANTED = 24
PLANTED_SD = 1 / 8  # of the patch's side: 5 px in 40
LARGEST_DISPARITY = 1 / 10


def preprocessed(fields: np.ndarray, basis: np.ndarray, window_px: float) -> np.ndarray:
    """The pixel filters (..., y, x) of cells that apply `fields` after the window and the whitening."""
    offsets = np.arange(basis.shape[-1]) - (basis.shape[-1] - 1) / 2
    window = np.exp(-0.5 * np.add.outer(offsets**2, offsets**2) / window_px**2).ravel()
    axes = np.linalg.qr((basis.reshape(len(basis), -1) / np.maximum(window, 1e-12)).T)[0]
    return (fields.reshape(-1, len(window)) @ axes @ axes.T * window).reshape(fields.shape)


def kept_share(basis: np.ndarray, window_px: float, waves: Waves) -> float | None:
    """The share of a planted position disparity that is left to measure.

    The planted cells take the population's own orientations and frequencies.
    """
    size_px = basis.shape[-1]
    planted_px = np.linspace(-1, 1, PLANTED) * LARGEST_DISPARITY * size_px
    tunings = zip(
        np.resize(waves.orientation_deg, PLANTED), np.resize(waves.frequency_cpp, PLANTED), planted_px
    )
    fields = [
        [
            [gabor(size_px, angle, wave, PLANTED_SD * size_px, phase, side * shift) for side in (0.5, -0.5)]
            for phase in (0, np.pi / 2)
        ]
        for angle, wave, shift in tunings
    ]
    fits = fit_cells(preprocessed(np.array(fields), basis, window_px))
    measured_px = disparity_columns(fits)["position_disparity_px"]
    seen = np.isfinite(measured_px)
    if seen.sum() < PLANTED / 4:
        return None
    return float(measured_px[seen] @ planted_px[seen] / (planted_px[seen] ** 2).sum())
