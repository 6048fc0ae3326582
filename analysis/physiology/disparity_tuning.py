"""Measures of disparity tuning curves (cell, disparity), wherever the curves come from."""

import numpy as np
from scipy.signal import hilbert

from ..fields.columns import ratio

SHAPES = np.array(["tuned-excitatory", "near", "tuned-inhibitory", "far"])  # a quarter cycle apart
HILBERT_PADDING = 4  # times a curve's length, so that its two ends do not meet
SMALLEST_WEIGHT = 1e-30  # so that a flat curve is not divided by zero


def ddi(root_means: np.ndarray, root_variances: np.ndarray) -> np.ndarray:
    """The disparity discrimination index: (max - min) / (max - min + 2 RMS error).

    It takes the mean and the variance over trials of the square root of the response.
    """
    depth = np.ptp(root_means, axis=1)
    rms_error = np.sqrt(root_variances.mean(1))
    return ratio(depth, depth + 2 * rms_error)


def peak_position(curves: np.ndarray) -> np.ndarray:
    """The index of each row's maximum, refined by a parabola; NaN where it lies at an end."""
    rows = np.arange(len(curves))
    best = curves.argmax(1)
    inner = best.clip(1, curves.shape[1] - 2)
    before = curves[rows, inner - 1]
    top = curves[rows, inner]
    after = curves[rows, inner + 1]
    to_vertex = ratio(after - before, 2 * (2 * top - before - after))
    return np.where(best == inner, best + to_vertex, np.nan)


def preferred_disparity_px(curves: np.ndarray, disparities_px: np.ndarray) -> np.ndarray:
    """The peak of each curve, for disparities that rise in steps of one pixel."""
    return disparities_px[0] + peak_position(curves)


def phase_at_centre(modulation: np.ndarray) -> np.ndarray:
    """Each curve's phase in radians, as in cos(2 pi f d - phase), at the centroid of its squared envelope."""
    length = modulation.shape[1]
    places = np.arange(length)
    analytic = hilbert(modulation, HILBERT_PADDING * length)[:, :length]
    weight = abs(analytic) ** 2
    centres = (weight @ places) / np.maximum(weight.sum(1), SMALLEST_WEIGHT)
    at_centre = [np.interp(centre, places, curve) for centre, curve in zip(centres, analytic)]
    return -np.angle(at_centre)


def tuning_class(correlated: np.ndarray, uncorrelated: np.ndarray) -> np.ndarray:
    """One of `SHAPES` for each curve, by the symmetry of its energy about its own centre.

    `uncorrelated` (cell,) is the baseline.
    """
    modulation = correlated**2 - uncorrelated[:, None] ** 2
    quarter_cycles = np.round(phase_at_centre(modulation) / (np.pi / 2)).astype(int)
    return SHAPES[quarter_cycles % len(SHAPES)]


def anticorrelated_ratio(anticorrelated: np.ndarray, correlated: np.ndarray) -> np.ndarray:
    """The SD over disparity of the tuning to anticorrelated dots, over that to correlated dots."""
    return ratio(anticorrelated.std(1), correlated.std(1))
