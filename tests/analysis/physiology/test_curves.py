"""The one fit of a tuning curve, and the measures of its centre and its shape."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from analysis.physiology.curve_centres import centre_columns
from analysis.physiology.curve_fits import fit_curves
from analysis.physiology.curve_shapes import polarity, shape_columns, side_lobe
from analysis.physiology.peaks import circular_peak_position, peak_position

DISPARITIES_PX = np.arange(-16, 17)


def gabor(disparities, centre, sd, frequency, phase_rad, amplitude=1, baseline=0):
    offset = disparities - centre
    wave = np.cos(2 * np.pi * frequency * offset - phase_rad)
    return baseline + amplitude * np.exp(-(offset**2) / (2 * sd**2)) * wave


def test_a_peak_is_a_parabolas_vertex_and_stays_at_an_end():
    vertices = np.array([2.3, 0.8, 7.6, -1, 9])
    assert peak_position(7 - (np.arange(9) - vertices[:, None]) ** 2) == pytest.approx([2.3, 0.8, 8, 0, 8])
    assert circular_peak_position(np.array([[4, 1, 0, 3]])) == pytest.approx([3.75])


def test_the_fit_is_as_good_as_scipys_from_the_truth():
    rng = np.random.default_rng(0)
    truths = rng.uniform([-6, 3, 0.05, -3, 2, 4], [6, 7, 0.15, 3, 3, 5], (20, 6))
    curves = np.array([gabor(DISPARITIES_PX, *truth) for truth in truths]) + rng.normal(0, 0.1, (20, 33))
    fits = fit_curves(DISPARITIES_PX, curves)
    for curve, truth, r_squared, cycles in zip(curves, truths, fits.r_squared, fits.cycles):
        best, _ = curve_fit(gabor, DISPARITIES_PX, curve, truth)
        assert r_squared == pytest.approx(
            1 - (curve - gabor(DISPARITIES_PX, *best)).var() / curve.var(), abs=0.005
        )
        assert cycles == pytest.approx(best[1] * best[2], rel=0.1)


def test_polarity_and_side_lobe_of_curves_written_by_hand():
    curves = np.array([[0, 1, 4, 1, 0], [-1, -2, -1, 0, 0], [1, -1, 3, -2, 0.6], [0, 0, 0, 0, 0]])
    assert polarity(curves) == pytest.approx([1, -1, 0.2, np.nan], nan_ok=True)
    assert [side_lobe(curve) for curve in curves[:3]] == pytest.approx([0, 0, 1 / 3])


def test_shapes_are_of_the_root_and_need_no_scale():
    root = gabor(DISPARITIES_PX, 1, 5, 0.1, 0, baseline=2)
    found = shape_columns(DISPARITIES_PX, root[None] ** 2)
    fine = gabor(np.linspace(-16, 16, 999), 1, 5, 0.1, 0)
    expected = [1, (1 + fine.min()) / (1 - fine.min()), -fine.min(), 0.5]
    assert np.ravel(list(found.values())) == pytest.approx(expected, abs=0.01)
    rescaled = shape_columns(0.03 * DISPARITIES_PX + 1, 40 * root[None, ::-1] ** 2)
    assert np.ravel(list(rescaled.values())) == pytest.approx(expected, abs=0.01)


def test_a_flat_or_a_ragged_curve_has_no_shape():
    curves = np.array([np.ones(33), np.random.default_rng(0).uniform(1, 2, 33)])
    assert np.isnan(shape_columns(DISPARITIES_PX, curves)["tuning_cycles"]).all()


@pytest.mark.parametrize(("sd_px", "frequency_cpp"), [(7, 0.12), (3, 0.1), (3, 0)])
def test_even_curves_are_centred_and_classed_over_the_whole_range(sd_px, frequency_cpp):
    centres_px = np.arange(-14, 14.1, 0.7)
    peaks = gabor(DISPARITIES_PX, centres_px[:, None], sd_px, frequency_cpp, 0)
    for curves, kind, name in ((peaks, "peak", "tuned-excitatory"), (-peaks, "trough", "tuned-inhibitory")):
        found = centre_columns(DISPARITIES_PX, curves)
        assert found["preferred_disparity_px"] == pytest.approx(centres_px, abs=0.1)
        assert (set(found["preferred_polarity"]), set(found["tuning_class"])) == ({kind}, {name})


def test_each_class_spans_a_quarter_cycle():
    phases_rad = np.radians([-40, 40, 50, 130, 140, -140, -130, -50])
    found = centre_columns(DISPARITIES_PX, gabor(DISPARITIES_PX, 0, 5, 0.11, phases_rad[:, None]))
    expected = np.repeat(["tuned-excitatory", "near", "tuned-inhibitory", "far"], 2)
    assert found["tuning_class"].tolist() == expected.tolist()


def test_near_means_near_wherever_an_odd_curve_lies():
    curves = gabor(DISPARITIES_PX, np.arange(-11.3, 11)[:, None], 4, 0.1, np.pi / 2)
    found = centre_columns(DISPARITIES_PX, np.vstack([curves, -curves]))
    assert (
        found["tuning_class"].tolist()
        == np.where(found["preferred_disparity_px"] > 0, "near", "far").tolist()
    )


def test_a_curve_that_no_gabor_fits_is_interpolated():
    two_peaks = gabor(DISPARITIES_PX, 2.4, 1.2, 0, 0) + 0.4 * gabor(DISPARITIES_PX, -11, 1.2, 0, 0)
    assert centre_columns(DISPARITIES_PX, two_peaks[None])["preferred_disparity_px"] == pytest.approx(
        [2.4], abs=0.05
    )
