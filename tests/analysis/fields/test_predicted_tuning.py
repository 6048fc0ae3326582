"""The predicted disparity, against the centre of the tuning that the fields themselves give."""

import numpy as np
import planted
import pytest
from scipy.signal import hilbert, resample

from analysis.fields.binocular import fit_cells
from analysis.fields.cells import interocular_correlation
from analysis.fields.disparity import disparity_columns

SIZE_PX, STEPS_A_PIXEL = 48, 50


def centres_and_phases(cells):
    """Each horizontal tuning curve's central peak or trough, and the size of its phase at its middle."""
    curves = resample(interocular_correlation(cells)[:, SIZE_PX], 2 * SIZE_PX * STEPS_A_PIXEL, axis=1)
    found = []
    for curve in curves:
        analytic = hilbert(curve)
        middle = abs(analytic).argmax()
        phase_rad = abs(np.angle(analytic[middle]))
        upright = -curve if phase_rad > 3 * np.pi / 4 else curve
        peaks = np.flatnonzero((upright > np.roll(upright, 1)) & (upright > np.roll(upright, -1)))
        found.append((peaks[abs(peaks - middle).argmin()] / STEPS_A_PIXEL - SIZE_PX, phase_rad))
    return np.array(found).T


def predicted(cells):
    return disparity_columns(fit_cells(cells))["predicted_disparity_px"]


def long_pair(wave_rad, frequency_cpp, phase_rad, x_px, y_px, sd_across_px, sd_along_px):
    y, x = np.mgrid[:SIZE_PX, :SIZE_PX] - (SIZE_PX - 1) / 2 - np.array([y_px, x_px])[:, None, None]
    u, v = x * np.cos(wave_rad) + y * np.sin(wave_rad), y * np.cos(wave_rad) - x * np.sin(wave_rad)
    envelope = np.exp(-((u / sd_across_px) ** 2 + (v / sd_along_px) ** 2) / 2)
    wave = envelope * np.exp(1j * (2 * np.pi * frequency_cpp * u - phase_rad))
    return [wave.real, wave.imag]


@pytest.mark.parametrize("subunits", [1, 2])
def test_oblique_long_and_mismatched_cells_with_vertical_offsets(subunits):
    rng = np.random.default_rng(0)
    low, high = np.array([[-0.9, 0.13, -np.pi, -4, -2, 3, 3], [0.9, 0.2, np.pi, 4, 2, 4.5, 6]])
    left, right = rng.uniform(low, high, (2, 60, 7))
    right[:, :2] = left[:, :2] + rng.uniform(-1, 1, (60, 2)) * [0.08, 0.015]
    cells = np.array([[long_pair(*each) for each in eyes] for eyes in zip(left, right)])
    cells = cells.swapaxes(1, 2)[:, :subunits]
    centres_px, phases_rad = centres_and_phases(cells)
    clear = abs(phases_rad - 3 * np.pi / 4) > 0.05  # on the border, either answer is right
    assert clear.sum() > 50 and (phases_rad[clear] > 3 * np.pi / 4).sum() > 8
    assert predicted(cells)[clear] == pytest.approx(centres_px[clear], abs=0.05)


def test_even_cells_are_centred_on_their_position_disparity_whether_peak_or_trough():
    cells = np.array([planted.small(0.4, 0.15, phase_rad, -3) for phase_rad in (0, np.pi)])
    assert predicted(cells) == pytest.approx([-3, -3], abs=1e-3)


def test_a_vertical_offset_of_half_a_cycle_turns_a_peak_into_a_trough_at_the_same_place():
    half_cycle_px = 0.5 / (0.15 * np.sin(0.8))
    cell = planted.cell(0.8, 0.15, 0, 2, half_cycle_px, size_px=SIZE_PX)[None]
    assert interocular_correlation(cell)[0, SIZE_PX].argmin() - SIZE_PX == 2
    assert predicted(cell) == pytest.approx([2], abs=1e-3)
