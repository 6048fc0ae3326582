"""Drifting gratings: each unit's best one, its tuning about that, and how it ripples with phase.

Responses are counted from the spontaneous one, and what falls below that counts as none.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..fields.columns import Columns, blank_unless, ratio
from ..stimuli.images import grating_images
from .peaks import circular_peak_position, peak_position
from .subjects import LEFT, RIGHT, Subject

ORIENTATION_STEP_DEG = 5.0
ORIENTATIONS_DEG = np.arange(0, 180, ORIENTATION_STEP_DEG)
FREQUENCIES_CPP = np.geomspace(0.02, 0.45, 28)
CYCLE_RAD = np.linspace(0, 2 * np.pi, 32, endpoint=False)
SEARCHED_PHASES_RAD = CYCLE_RAD[::4]
PHASE_DIFFERENCES_RAD = CYCLE_RAD[::8]  # between the eyes
LEAST_EVOKED = 1e-5  # of the spontaneous response; less is rounding
ORIENTATION_DECIMALS, F1_DECIMALS = 3, 5  # an energy cell's F1 is zero but for rounding


class Gratings(NamedTuple):
    """Responses (unit, condition), each through the unit's best grating."""

    by_orientation: np.ndarray  # at ORIENTATIONS_DEG: the root mean square over a cycle
    by_frequency: np.ndarray  # the same, at FREQUENCIES_CPP
    by_phase: np.ndarray  # at CYCLE_RAD
    columns: Columns


class Drifting:
    """Some gratings (...) as a subject sees them, ready to be shown at any phase."""

    def __init__(
        self, subject: Subject, orientation_deg: ArrayLike, frequency_cpp: ArrayLike, contrast: float
    ) -> None:
        self.subject = subject
        even = grating_images(subject.shape, orientation_deg, frequency_cpp, 0)
        odd = grating_images(subject.shape, orientation_deg, frequency_cpp, np.pi / 2)
        images = contrast * np.stack([even, odd], axis=-3)
        self.seen = [subject.see(images, eye) for eye in (LEFT, RIGHT)]

    def at(self, eye: int, phases_rad: np.ndarray) -> np.ndarray:
        """What one eye sees at each phase (..., phase, value): a sum of the even and the odd grating."""
        return np.stack([np.cos(phases_rad), np.sin(phases_rad)], axis=1, dtype=np.float32) @ self.seen[eye]

    def responses(self, phases_rad: np.ndarray, difference_rad: float) -> np.ndarray:
        """(..., phase, unit), with the left eye's phase ahead of the right's by `difference_rad`."""
        return self.subject.evoked(self.at(LEFT, phases_rad), self.at(RIGHT, phases_rad - difference_rad))

    def best_difference(self) -> tuple[np.ndarray, np.ndarray]:
        """The root mean square response (..., unit) at the best phase between the eyes, and that phase.

        The mean square is measured at four phases. A sinusoid through them gives its peak.
        """
        cycles = [self.responses(SEARCHED_PHASES_RAD, each) for each in PHASE_DIFFERENCES_RAD]
        mean_squares = np.mean(np.square(cycles), axis=-2)
        sinusoid = 2 * np.tensordot(np.exp(1j * PHASE_DIFFERENCES_RAD), mean_squares, 1) / len(cycles)
        return np.sqrt(mean_squares.mean(0) + abs(sinusoid)), np.angle(sinusoid)

    def monocular(self) -> list[np.ndarray]:
        """The root mean square response (..., unit) to the left eye alone, and to the right."""
        left, right = (self.at(eye, SEARCHED_PHASES_RAD) for eye in (LEFT, RIGHT))
        cycles = self.subject.evoked(left, 0 * right), self.subject.evoked(0 * left, right)
        return [np.sqrt(np.mean(cycle**2, axis=-2)) for cycle in cycles]


def search(subject: Subject, contrast: float) -> tuple[np.ndarray, np.ndarray]:
    """Show every orientation at every frequency. Returns each unit's two curves through the best of them."""

    def at_each_frequency(orientation_deg: float) -> np.ndarray:
        return Drifting(subject, orientation_deg, FREQUENCIES_CPP, contrast).best_difference()[0]

    rows = list(subject.map(at_each_frequency, ORIENTATIONS_DEG))
    surfaces = np.array(rows).transpose(2, 0, 1)  # (unit, orientation, frequency)
    units = np.arange(subject.units)
    best_row, best_column = np.divmod(surfaces.reshape(subject.units, -1).argmax(1), len(FREQUENCIES_CPP))
    return surfaces[units, :, best_column], surfaces[units, best_row]


def orientation_selectivity(by_orientation: np.ndarray) -> np.ndarray:
    """|sum R exp(2i orientation)| / sum R, which is 1 minus the circular variance.

    It is 1 for a response R (unit, orientation) to one orientation alone, and 0 for a flat curve.
    """
    resultant = by_orientation @ np.exp(2j * np.radians(ORIENTATIONS_DEG))
    return ratio(abs(resultant), by_orientation.sum(1))


def harmonic_ratio(cycles: np.ndarray, harmonic: int) -> np.ndarray:
    """F1/F0 or F2/F0: the amplitude of a harmonic of the responses (unit, step), over their mean."""
    spectrum = abs(np.fft.rfft(cycles))
    return ratio(2 * spectrum[:, harmonic], spectrum[:, 0])


def drifting_gratings(subject: Subject, contrast: float) -> Gratings:
    """Find each unit's best grating, then drift it through a cycle, and show it to each eye alone."""
    by_orientation, by_frequency = search(subject, contrast)
    best_deg = ORIENTATION_STEP_DEG * circular_peak_position(by_orientation)
    best_cpp = np.interp(peak_position(by_frequency), np.arange(len(FREQUENCIES_CPP)), FREQUENCIES_CPP)

    by_phase = np.empty((subject.units, len(CYCLE_RAD)))
    left, right = by_eye = np.empty((2, subject.units))
    for unit in range(subject.units):
        best = Drifting(subject.only([unit]), best_deg[unit], best_cpp[unit], contrast)
        _, (difference_rad,) = best.best_difference()
        by_phase[unit] = best.responses(CYCLE_RAD, difference_rad)[:, 0]
        by_eye[:, unit] = np.ravel(best.monocular())

    columns = {
        "grating_orientation_deg": best_deg.round(ORIENTATION_DECIMALS) % 180,
        "grating_frequency_cpp": best_cpp,
        "grating_ocular_dominance": ratio(left - right, left + right),
        "orientation_selectivity": orientation_selectivity(by_orientation),
        "f1_f0": harmonic_ratio(by_phase, 1).round(F1_DECIMALS),
        "f2_f0": harmonic_ratio(by_phase, 2),
    }
    responds = by_orientation.max(1) > LEAST_EVOKED * abs(subject.spontaneous)
    return Gratings(by_orientation, by_frequency, by_phase, blank_unless(responds, columns))
