from dataclasses import replace

import numpy as np
import planted
import pytest

from analysis.fields.gabor import bounds, evaluate, gabor, pointed
from analysis.fields.gabor_fits import fit_gabors
from analysis.fields.gabor_solver import first_guess
from analysis.fields.shape import bandwidth_octaves, shape_columns

PARAMETERS = np.array([[1.2, -2, 1.4, 1.7, 0.6, -2.1, 0.8, -0.3, 0.1, 0.2, 0.9, 0]])


@pytest.mark.parametrize("orientation_deg", [120, 300])
def test_a_gabor_is_that_of_the_definition(orientation_deg):
    expected = planted.field(-np.pi / 6, 0.15, 0.7, 1, -2, sd_px=3, size_px=16)
    assert gabor(16, orientation_deg, 0.15, 3, 0.7, 1, -2) == pytest.approx(expected, abs=1e-6)
    assert gabor(8, 90, 0.1, 2) == pytest.approx(planted.field(0, 0.1, 0, sd_px=2, size_px=8), abs=1e-6)


def test_the_jacobian_matches_finite_differences():
    steps = 1e-3 * np.eye(12)
    numeric = (evaluate(PARAMETERS + steps, (20, 24))[0] - evaluate(PARAMETERS - steps, (20, 24))[0]) / 2e-3
    assert np.allclose(evaluate(PARAMETERS, (20, 24))[1][0], numeric, atol=1e-3)


@pytest.mark.parametrize(("toward_rad", "half_turns"), [(2, 0), (2.3, 1), (-1.1, -1), (7, 2)])
def test_turning_the_wave_vector_leaves_the_field_alone(toward_rad, half_turns):
    turned, _ = pointed(PARAMETERS, toward_rad)
    assert turned[0, 4] == pytest.approx(0.6 + half_turns * np.pi)
    assert np.allclose(evaluate(turned, (9, 9))[0], evaluate(PARAMETERS, (9, 9))[0], atol=1e-5)


def test_every_part_of_a_long_field_is_recovered():
    y, x = np.mgrid[-11.5:12, -13.5:14] - np.array([-1, 2])[:, None, None]
    u, v = 0.8 * x - 0.6 * y, 0.6 * x + 0.8 * y
    field = 7 * np.exp(-(u**2) / 8 - v**2 / 32) * np.cos(2 * np.pi * 0.2 * u - 1) + 0.5
    fits = fit_gabors(field[None, None])
    half_width_cpp = np.sqrt(np.log(4)) / (4 * np.pi)
    expected = {
        "orientation_deg": 90 + np.degrees(np.arctan(0.75)),
        "frequency_cpp": 0.2,
        "bandwidth_octaves": np.log2((0.2 + half_width_cpp) / (0.2 - half_width_cpp)),
        "x_px": 2,
        "y_px": -1,
        "sd_across_px": 2,
        "sd_along_px": 4,
    }
    assert {name: values[0] for name, values in shape_columns(fits).items()} == pytest.approx(expected, 1e-4)
    assert fits.amplitudes[0] == pytest.approx([7 * np.exp(1j) / (field.std() * field.size**0.5)], rel=1e-4)
    assert np.allclose(fits.fitted, field, atol=1e-4)


def test_the_first_guess_is_near():
    fields = planted.small(0.5, position_px=4, vertical_px=-2)[None, :, 0]
    expected = [2, -1, np.log(3), np.log(3), 0.5, np.log(0.15)] + [0] * 6
    assert first_guess(fields)[0] == pytest.approx(expected, abs=0.06)


def test_a_band_that_reaches_zero_has_no_width_in_octaves():
    sd_px = np.sqrt(np.log(4)) / (2 * np.pi * 0.1)
    found = bandwidth_octaves(np.array([0.3, 0.09]), np.full(2, sd_px))
    assert found == pytest.approx([1, np.nan], nan_ok=True)


def test_r_squared_is_the_share_of_variance_that_is_no_checkerboard():
    field = planted.small()[0, 0]
    checkerboard = field.std() * (-1.0) ** np.indices(field.shape).sum(0)
    fits = fit_gabors(np.array([field + 0.2 * checkerboard + 4, 0 * field, 0 * field + 3])[:, None])
    assert fits.r_squared == pytest.approx([1 / 1.04, np.nan, np.nan], abs=1e-4, nan_ok=True)
    assert fits.good.tolist() == [True, False, False]


def test_a_fit_fails_on_a_bound_or_below_half_the_variance():
    low, high = bounds((20, 24))
    assert low == pytest.approx([-12, -10, np.log(0.7), np.log(0.7), -np.inf, np.log(1 / 48)])
    assert high == pytest.approx([12, 10, np.log(24), np.log(24), np.inf, np.log(0.6)])
    parameters = PARAMETERS.repeat(4, 0)
    parameters[2, 0], parameters[3, 1] = -12, 10
    shares = np.array([0.5, 0.49, 1, 1])
    fits = replace(fit_gabors(np.zeros((4, 2, 20, 24))), parameters=parameters, own_r_squared=np.ones(4))
    fits = replace(fits, r_squared=shares)
    assert replace(fits, r_squared=np.ones(4), own_r_squared=shares).good.tolist() == fits.good.tolist()
    assert fits.good.tolist() == [True, False, False, False]
    assert np.isnan(shape_columns(fits)["x_px"]).tolist() == [False, True, True, True]
