import numpy as np
import pytest

from analysis.physiology.disparity_tuning import (
    anticorrelated_ratio,
    ddi,
    phase_at_centre,
    preferred_disparity_px,
    tuning_class,
)

DISPARITIES_PX = np.arange(-16, 17)


def gabor_curves(phases_rad, centre_px=2.5):
    from_centre = DISPARITIES_PX - centre_px
    return np.exp(-(from_centre**2) / 32) * np.cos(0.7 * from_centre - np.array(phases_rad)[:, None])


def test_ddi_sets_the_range_against_twice_the_rms_error():
    means = np.array([[1, 4, 2], [5, 5, 5], [1, 2, 1], [0, 0, 0]])
    variances = np.array([[1, 2, 9], [1, 1, 1], [0, 0, 0], [0, 0, 0]])
    assert ddi(means, variances) == pytest.approx([3 / 7, 0, 1, np.nan], nan_ok=True)


def test_the_preferred_disparity_is_a_parabolas_vertex_and_is_blank_at_an_end():
    vertices_px = np.array([2.3, -15.2, 14.6, -16, 16])
    curves = 7 - (DISPARITIES_PX - vertices_px[:, None]) ** 2
    expected = [2.3, -15.2, 14.6, np.nan, np.nan]
    assert preferred_disparity_px(curves, DISPARITIES_PX) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("centre_px", [-4, 2.5])
def test_a_curves_phase_is_taken_at_its_own_centre(centre_px):
    phases_rad = [0, 1, -2]
    assert phase_at_centre(0.01 * gabor_curves(phases_rad, centre_px)) == pytest.approx(phases_rad, abs=0.02)


def test_each_class_spans_a_quarter_cycle():
    phases_deg = [-40, 40, 50, 130, 140, -140, -130, -50]
    responses = np.sqrt(9 + 8 * gabor_curves(np.radians(phases_deg)))
    expected = np.repeat(["tuned-excitatory", "near", "tuned-inhibitory", "far"], 2)
    assert tuning_class(responses, np.full(8, 3)).tolist() == expected.tolist()


def test_the_anticorrelated_ratio_compares_depths_of_modulation():
    modulation = gabor_curves([0, 1, 2])
    correlated = 5 + modulation * np.array([[1], [2], [0]])
    found = anticorrelated_ratio(3 - 0.6 * modulation, correlated)
    assert found == pytest.approx([0.6, 0.3, np.nan], nan_ok=True)


def test_the_phase_of_a_curve_that_runs_off_the_range():
    curve = np.exp(-0.5 * ((np.arange(33) - 28) / 4) ** 2) * np.cos(0.9 * (np.arange(33) - 28) - 1)
    # The analytic signal in plain form: the curve, with nothing beyond its ends, by the Hilbert kernel.
    offsets = np.subtract.outer(np.arange(33), np.arange(33))
    analytic = curve + 1j * (offsets % 2 * 2 / np.pi / np.where(offsets, offsets, 1)) @ curve
    centre = np.average(np.arange(33), weights=abs(analytic) ** 2)
    expected_rad = -np.angle(np.interp(centre, np.arange(33), analytic))
    assert phase_at_centre(curve[None]) == pytest.approx([expected_rad], abs=0.005)
