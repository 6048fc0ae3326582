"""A field's shape, from its Gabor fit: orientation, frequency, bandwidth and envelope."""

import numpy as np

from .columns import Columns, blank_unless
from .gabor import P
from .gabor_fits import GaborFits

HALF_WIDTH_IN_SDS = np.sqrt(2 * np.log(2))  # where a Gaussian has fallen to half


def bandwidth_octaves(frequency_cpp: np.ndarray, sd_across_px: np.ndarray) -> np.ndarray:
    """log2((f + w) / (f - w)), where w is the spectrum's half width at half amplitude.

    It is blank where the band reaches zero frequency.
    """
    half_width_cpp = HALF_WIDTH_IN_SDS / (2 * np.pi * sd_across_px)
    upper_cpp = frequency_cpp + half_width_cpp
    lower_cpp = np.where(frequency_cpp > half_width_cpp, frequency_cpp - half_width_cpp, np.nan)
    return np.log2(upper_cpp / lower_cpp)


def shape_columns(fits: GaborFits) -> Columns:
    """Each fit's shape, blank where the fit failed."""
    waves = fits.waves
    sd_across_px = np.exp(fits.parameters[:, P.LOG_SD_ACROSS])
    shape = {
        "orientation_deg": waves.orientation_deg,
        "frequency_cpp": waves.frequency_cpp,
        "bandwidth_octaves": bandwidth_octaves(waves.frequency_cpp, sd_across_px),
        "x_px": fits.parameters[:, P.X],
        "y_px": fits.parameters[:, P.Y],
        "sd_across_px": sd_across_px,
        "sd_along_px": np.exp(fits.parameters[:, P.LOG_SD_ALONG]),
    }
    return blank_unless(fits.good, shape)
