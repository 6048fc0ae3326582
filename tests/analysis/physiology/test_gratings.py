import numpy as np
import planted
import pytest

from analysis.fields.cells import Waves
from analysis.physiology.gratings import drifting_gratings, harmonic_ratio, orientation_selectivity

ANGLES_RAD = np.radians(np.arange(0, 180, 5))
AT_120_DEG = Waves(0.15 * np.cos([-np.pi / 6]), 0.15 * np.sin([-np.pi / 6]))


def plain_rms(cell, orientation_deg, frequency_cpp):
    """Drift a grating through a cycle, at each phase difference between the eyes, and keep the best."""
    y, x = np.indices(cell.shape[-2:])
    across = x * np.sin(np.radians(orientation_deg)) + y * np.cos(np.radians(orientation_deg))
    phases = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    gratings = np.cos(2 * np.pi * frequency_cpp * across + phases[:, None, None])
    left, right = np.einsum("seyx,pyx->eps", cell, gratings)
    energies = [((left + np.roll(right, shift, 0)) ** 2).sum(1).mean() for shift in range(len(phases))]
    return np.sqrt(max(energies))


def test_tuning_curves_are_those_of_gratings_shown_pixel_by_pixel():
    cell = np.random.default_rng(0).normal(size=(3, 2, 7, 9))
    found = drifting_gratings(cell[None], AT_120_DEG)
    by_orientation = [plain_rms(cell, orientation, 0.15) for orientation in range(0, 180, 35)]
    by_frequency = [plain_rms(cell, 120, frequency) for frequency in np.geomspace(0.02, 0.45, 4)]
    assert found.by_orientation[0, ::7] == pytest.approx(by_orientation, rel=1e-4)
    assert found.by_frequency[0, ::9] == pytest.approx(by_frequency, rel=1e-4)
    assert found.columns["grating_orientation_deg"] == pytest.approx([120])
    assert found.columns["grating_frequency_cpp"] == pytest.approx([0.15])


def test_orientation_selectivity_is_one_minus_the_circular_variance():
    one_alone, flat, silent = 3 * np.eye(36)[7], np.ones(36), np.zeros(36)
    crossed = np.eye(36)[2] + np.eye(36)[20]
    cosine = 1 + np.cos(2 * ANGLES_RAD - 1)
    found = orientation_selectivity(np.array([one_alone, flat, crossed, cosine, silent]))
    assert found == pytest.approx([1, 0, 0, 0.5, np.nan], abs=1e-12, nan_ok=True)


def test_the_selectivity_of_an_energy_cell_follows_from_its_spectrum():
    # The spectrum is a Gaussian of SD 1 / (2 pi sd) at the wave vector and at its opposite.
    sharpness = (2 * np.pi * 3 * 0.15) ** 2
    tuning = np.sqrt(np.cosh(2 * sharpness * np.cos(ANGLES_RAD)))
    expected = tuning @ np.cos(2 * ANGLES_RAD) / tuning.sum()
    found = drifting_gratings(planted.small(-np.pi / 6)[None], AT_120_DEG)
    assert found.columns["orientation_selectivity"] == pytest.approx([expected], abs=1e-3)


def test_harmonics_are_amplitudes_over_the_mean():
    phases = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    cycles = (4 + 3 * np.sin(phases) + np.cos(2 * phases + 1))[None]
    assert [harmonic_ratio(cycles, 1), harmonic_ratio(cycles, 2)] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(("gap_rad", "f2_f0"), [(np.pi / 2, 0), (0, 2 / 3)])
def test_a_rectified_sine_ripples_at_twice_the_drift_and_a_quadrature_pair_does_not(gap_rad, f2_f0):
    found = drifting_gratings(planted.small(-np.pi / 6, gap_rad=gap_rad)[None], AT_120_DEG)
    assert found.columns["f1_f0"].tolist() == [0]
    assert found.columns["f2_f0"] == pytest.approx([f2_f0], abs=0.01)
