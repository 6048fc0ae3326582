"""Drifting gratings: tuning to orientation and frequency, and how the response ripples with phase."""

from typing import NamedTuple

import numpy as np

from stability.model import activity

from ..fields.cells import Waves
from ..fields.columns import Columns, ratio

ORIENTATIONS_DEG = np.arange(0, 180, 5.0)
FREQUENCIES_CPP = np.geomspace(0.02, 0.45, 28)
DRIFT_STEPS = 32
DRIFT = np.exp(2j * np.pi * np.arange(DRIFT_STEPS) / DRIFT_STEPS)  # the phases of one cycle
F1_DECIMALS = 9  # an energy cell's F1 is zero but for rounding


class Gratings(NamedTuple):
    """Root-mean-square responses (cell, condition), each through the cell's best grating."""

    by_orientation: np.ndarray  # at ORIENTATIONS_DEG
    by_frequency: np.ndarray  # at FREQUENCIES_CPP
    columns: Columns


def grating_drives(cell: np.ndarray, orientation_deg: np.ndarray, frequency_cpp: np.ndarray) -> np.ndarray:
    """Complex drives (grating, subunit) of one cell (subunit, eye, y, x).

    The eyes see each grating at the phase difference that suits the cell best.
    """
    angle = np.radians(90 - orientation_deg)
    height, width = cell.shape[-2:]
    # A complex grating is the product of a wave along x and a wave along y.
    along_x = np.exp(2j * np.pi * np.outer(np.arange(width), frequency_cpp * np.cos(angle)))
    along_y = np.exp(2j * np.pi * np.outer(np.arange(height), frequency_cpp * np.sin(angle)))
    left, right = np.einsum("seyg,yg->egs", cell @ along_x, along_y)
    best_difference_rad = np.angle((left * right.conj()).sum(1, keepdims=True))
    return left + right * np.exp(1j * best_difference_rad)


def rms_response(drives: np.ndarray) -> np.ndarray:
    """Over a cycle of each grating, from complex drives (grating, subunit)."""
    return activity(abs(drives), subunit_axis=1, floor=0) / np.sqrt(2)


def response_over_cycle(drives: np.ndarray) -> np.ndarray:
    """At each step of `DRIFT`, from the complex drives (1, subunit) of one grating."""
    return activity((DRIFT[:, None] * drives).real, subunit_axis=1, floor=0)


def orientation_selectivity(by_orientation: np.ndarray) -> np.ndarray:
    """|sum R exp(2i orientation)| / sum R, which is 1 minus the circular variance.

    It is 1 for a response R (cell, orientation) to one orientation alone, and 0 for a flat curve.
    """
    resultant = by_orientation @ np.exp(2j * np.radians(ORIENTATIONS_DEG))
    return ratio(abs(resultant), by_orientation.sum(1))


def harmonic_ratio(cycles: np.ndarray, harmonic: int) -> np.ndarray:
    """F1/F0 or F2/F0: the amplitude of a harmonic of the responses (cell, step), over their mean."""
    spectrum = abs(np.fft.rfft(cycles))
    return ratio(2 * spectrum[:, harmonic], spectrum[:, 0])


def drifting_gratings(filters: np.ndarray, best: Waves) -> Gratings:
    """Vary the orientation, the frequency and the phase of each cell's `best` grating in turn."""
    count = len(filters)
    by_orientation = np.empty((count, len(ORIENTATIONS_DEG)))
    by_frequency = np.empty((count, len(FREQUENCIES_CPP)))
    cycles = np.empty((count, DRIFT_STEPS))
    for row, (cell, best_deg, best_cpp) in enumerate(zip(filters, best.orientation_deg, best.frequency_cpp)):
        by_orientation[row] = rms_response(grating_drives(cell, ORIENTATIONS_DEG, best_cpp))
        by_frequency[row] = rms_response(grating_drives(cell, best_deg, FREQUENCIES_CPP))
        cycles[row] = response_over_cycle(grating_drives(cell, best_deg, best_cpp))
    columns = {
        "grating_orientation_deg": best.orientation_deg,
        "grating_frequency_cpp": best.frequency_cpp,
        "orientation_selectivity": orientation_selectivity(by_orientation),
        "f1_f0": harmonic_ratio(cycles, 1).round(F1_DECIMALS),
        "f2_f0": harmonic_ratio(cycles, 2),
    }
    return Gratings(by_orientation, by_frequency, columns)
