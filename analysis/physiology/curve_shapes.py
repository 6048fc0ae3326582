"""Three measures of a tuning curve's shape. They need no scale, so pixels and degrees can be compared."""

import numpy as np

from ..fields.columns import Columns, blank_unless, ratio
from .curve_fits import fit_curves

SHAPE_COLUMNS = ("tuning_polarity", "tuning_side_lobe", "tuning_cycles")
MIN_R_SQUARED = 0.75
PLACES = np.linspace(-0.5, 0.5, 257)  # all through the tested range


def polarity(curves: np.ndarray) -> np.ndarray:
    """(peak - trough) / (peak + trough) about a baseline of 0. A pure peak has 1, and a pure trough -1."""
    peak, trough = curves.max(1, initial=0), -curves.min(1, initial=0)
    return ratio(peak - trough, peak + trough)


def side_lobe(curve: np.ndarray) -> np.ndarray:
    """The third largest lobe over the largest. A lobe runs from one crossing of 0 to the next."""
    starts = np.flatnonzero(np.diff(curve > 0, prepend=curve[0] <= 0))
    heights = np.sort([*np.maximum.reduceat(abs(curve), starts), 0, 0])
    return ratio(heights[-3], heights[-1])


def shape_columns(disparities: np.ndarray, rates: np.ndarray) -> Columns:
    """The measures of a Gabor fit to the square root of each curve (curve, disparity).

    The root evens out the noise of spike counts. A curve that goes below zero is first raised to it.
    """
    roots = np.sqrt(rates - rates.min(1, keepdims=True, initial=0))
    fits = fit_curves(disparities, roots)
    fitted = fits.about_baseline(PLACES)
    measures = polarity(fitted), np.array([side_lobe(curve) for curve in fitted]), fits.cycles
    shapes = dict(zip(SHAPE_COLUMNS, measures))
    return {"tuning_r_squared": fits.r_squared, **blank_unless(fits.r_squared >= MIN_R_SQUARED, shapes)}
