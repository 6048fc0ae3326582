"""Where a tuning curve is centred, and its class by its symmetry about that centre."""

import numpy as np

from ..fields.columns import Columns
from .curve_fits import fit_curves, in_spans

EXCITATORY, NEAR, INHIBITORY, FAR = SHAPES = ("tuned-excitatory", "near", "tuned-inhibitory", "far")
WELL_FITTED = 0.9
PLACES = np.linspace(-1, 1, 2001)  # in spans of the tested range, which is the middle half of these
NOTABLE = 0.5  # of the highest peak; lower ones are not the centre of the tuning


def smooth_curves(disparities_px: np.ndarray, modulation: np.ndarray) -> np.ndarray:
    """Each curve at `PLACES`: its Gabor fit, which also goes on past the range, or else its interpolation."""
    fits = fit_curves(disparities_px, modulation, has_baseline=False)
    tested = in_spans(disparities_px)
    interpolated = modulation @ np.sinc((PLACES - tested[:, None]) / (tested[1] - tested[0]))
    return np.where(fits.r_squared[:, None] >= WELL_FITTED, fits.about_baseline(PLACES), interpolated)


def is_even(curve: np.ndarray, centre: float) -> bool:
    """Whether a curve is more like its mirror image about the centre than like the negative of that."""
    mirrored = np.interp(2 * centre - PLACES, PLACES, curve, left=0, right=0)
    return bool(curve @ mirrored >= 0)


def nearest_peak(curve: np.ndarray, centre: float) -> float:
    """The place of the notable peak that lies nearest to the centre, or NaN if there is none."""
    inner = curve[1:-1]
    is_peak = (inner > curve[:-2]) & (inner >= curve[2:]) & (inner >= NOTABLE * curve.max())
    peaks = PLACES[1:-1][is_peak]
    return float(min(peaks, key=lambda peak: abs(peak - centre), default=np.nan))


def centre_and_class(curve: np.ndarray) -> tuple[float, str]:
    """An even curve has a peak or a trough at its centre. An odd one is near or far, as its peak is."""
    if not curve.any():
        return np.nan, ""
    centre = float(np.average(PLACES, weights=curve**2))
    if not is_even(curve, centre):
        peak = nearest_peak(curve, centre)
        return peak, NEAR if peak > 0 else FAR
    if np.interp(centre, PLACES, curve) < 0:
        return nearest_peak(-curve, centre), INHIBITORY
    return nearest_peak(curve, centre), EXCITATORY


def centre_columns(disparities_px: np.ndarray, modulation: np.ndarray) -> Columns:
    """For curves (unit, disparity) about a baseline of 0, at disparities that are evenly spaced about 0."""
    places, classes = map(np.array, zip(*map(centre_and_class, smooth_curves(disparities_px, modulation))))
    centres_px = places * np.ptp(disparities_px)
    was_tested = abs(centres_px) <= disparities_px[-1]
    return {
        "preferred_disparity_px": np.where(was_tested, centres_px, np.nan),
        "preferred_polarity": np.where(was_tested, np.where(classes == INHIBITORY, "trough", "peak"), ""),
        "tuning_class": classes,
    }
