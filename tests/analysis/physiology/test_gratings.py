import numpy as np
import planted
import pytest
from subjects import any_model, linear, mean_free

from analysis.physiology.gratings import Drifting, drifting_gratings, harmonic_ratio, orientation_selectivity

ANGLES_RAD = np.radians(np.arange(0, 180, 5))


def plain_rms(cell, orientation_deg, frequency_cpp):
    """Drift a grating through a cycle, at each phase difference between the eyes, and keep the best."""
    y, x = np.indices(cell.shape[-2:])
    across = x * np.sin(np.radians(orientation_deg)) + y * np.cos(np.radians(orientation_deg))
    phases = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    gratings = np.cos(2 * np.pi * frequency_cpp * across + phases[:, None, None])
    left, right = np.einsum("seyx,pyx->eps", cell, gratings)
    energies = [((left + np.roll(right, shift, 0)) ** 2).sum(1).mean() for shift in range(len(phases))]
    return np.sqrt(max(energies))


def test_responses_are_those_to_gratings_shown_pixel_by_pixel():
    cell, orientations_deg = mean_free(3, 2, 7, 9), np.arange(0, 180, 35)
    found, _ = Drifting(linear(cell), orientations_deg, 0.15, contrast=0.5).best_difference()
    assert found[:, 0] == pytest.approx(
        [plain_rms(cell, each, 0.15) / 2 for each in orientations_deg], rel=1e-4
    )


def test_the_search_finds_each_units_grating_between_the_points_of_its_grid():
    rng = np.random.default_rng(0)
    orientations_deg, frequencies_cpp = np.r_[178.5, 1, rng.uniform(0, 180, 6)], rng.uniform(0.14, 0.3, 8)
    waves = zip(np.radians(90 - orientations_deg), frequencies_cpp, rng.uniform(-3, 3, 8))
    found = drifting_gratings(linear(*(planted.small(*wave) for wave in waves)), 1).columns
    assert found["grating_orientation_deg"] == pytest.approx(orientations_deg, abs=0.3)
    assert found["grating_frequency_cpp"] == pytest.approx(frequencies_cpp, rel=0.01)
    assert found["f2_f0"].max() < 0.01


def test_the_phase_between_the_eyes_is_the_cells_own():
    _, phase_rad = Drifting(linear(planted.small(phase_rad=1.1)), 90, 0.15, 1).best_difference()
    assert phase_rad == pytest.approx([1.1], abs=0.01)


def test_each_eye_is_tested_alone():
    found = drifting_gratings(linear(planted.with_eyes(planted.small(), 3, 1)), 1)
    assert found.columns["grating_ocular_dominance"] == pytest.approx([0.5], abs=1e-4)


def test_orientation_selectivity_is_one_minus_the_circular_variance():
    one_alone, flat, silent = 3 * np.eye(36)[7], np.ones(36), np.zeros(36)
    crossed = np.eye(36)[2] + np.eye(36)[20]
    cosine = 1 + np.cos(2 * ANGLES_RAD - 1)
    found = orientation_selectivity(np.array([one_alone, flat, crossed, cosine, silent]))
    assert found == pytest.approx([1, 0, 0, 0.5, np.nan], abs=1e-12, nan_ok=True)


def test_the_selectivity_of_an_energy_cell_follows_from_its_spectrum():
    # The spectrum is a Gaussian of SD 1 / (2 pi sd) at the wave vector and at its opposite.
    frequency_cpp = np.geomspace(0.02, 0.45, 28)[19]
    sharpness = (2 * np.pi * 3 * frequency_cpp) ** 2
    tuning = np.sqrt(np.cosh(2 * sharpness * np.cos(ANGLES_RAD)))
    expected = tuning @ np.cos(2 * ANGLES_RAD) / tuning.sum()
    found = drifting_gratings(linear(planted.small(-np.pi / 6, frequency_cpp)), 1)
    assert found.columns["orientation_selectivity"] == pytest.approx([expected], abs=1e-3)


def test_harmonics_are_amplitudes_over_the_mean():
    phases = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    cycles = (4 + 3 * np.sin(phases) + np.cos(2 * phases + 1))[None]
    assert [harmonic_ratio(cycles, 1), harmonic_ratio(cycles, 2)] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(("gap_rad", "f2_f0"), [(np.pi / 2, 0), (0, 2 / 3)])
def test_a_rectified_sine_ripples_at_twice_the_drift_and_a_quadrature_pair_does_not(gap_rad, f2_f0):
    found = drifting_gratings(linear(planted.small(-np.pi / 6, gap_rad=gap_rad)), 1)
    assert found.columns["f1_f0"].tolist() == [0]
    assert found.columns["f2_f0"] == pytest.approx([f2_f0], abs=0.01)


@pytest.mark.parametrize("spontaneous", [0, 50, -50])
def test_a_half_wave_has_pi_over_two_whatever_the_spontaneous_response(spontaneous):
    simple = planted.simple_model([planted.small(0.4, 0.15, 1)])
    found = drifting_gratings(any_model(lambda patches: simple(patches) + spontaneous), 1)
    assert found.columns["f1_f0"] == pytest.approx([np.pi / 2], abs=0.01)
