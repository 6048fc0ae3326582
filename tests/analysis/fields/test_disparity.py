"""The disparity columns: from fits written down by hand, and from planted fields."""

import numpy as np
import planted
import pytest

from analysis.fields.binocular import CellFits, angle_between_deg, fit_cells
from analysis.fields.disparity import disparity_columns
from analysis.fields.gabor_fits import GaborFits

PHASE = {"phase_disparity_rad", "phase_disparity_se_rad"}
PREDICTION = {"predicted_disparity_px"}
ACROSS = {"across_position_disparity_px"}
CLASS = {"disparity_class"}


def eye(x=0, y=0, angle=0, frequency=0.1, phase=0, subunits=(1, 1j), se=(0,) * 12, r_squared=1, bends=0):
    """The fit of one eye. `se` is the standard error of each parameter."""
    row = [x, y, 1, 1, angle, np.log(frequency)]
    for amplitude in np.exp(1j * phase) * np.array(subunits):
        row += [amplitude.real, amplitude.imag, 0]
    covariance = np.diag(np.square(se))
    shares, fitted = np.array([r_squared]), np.zeros((1, 2, 40, 40))
    return GaborFits(np.array([row]), covariance[None], shares, fitted, np.zeros((1, 12)) + bends, shares)


def errors(x=0, y=0, angle=0, amplitude=0):
    return [x, y, 0, 0, angle, 0] + [amplitude, amplitude, 0] * 2


def row_of(left, right, dominance=0, kept_share=1):
    fits = CellFits(left, right, left, np.zeros(1, int), np.array([dominance]))
    return {name: values.item() for name, values in disparity_columns(fits, kept_share).items()}


def blanks(row):
    return {name for name, value in row.items() if str(value) in ("", "nan")}


def test_every_column_of_a_hybrid():
    angle = np.arctan2(0.6, 0.8)
    left = eye(2, 1, angle + 0.05, 0.11, 0.7, se=errors(x=0.3, y=0.05, amplitude=0.03))
    right = eye(-1, 3, angle - 0.05, 0.09, -0.3, (2, 2j), se=errors(x=0.4, y=0.12, amplitude=0.08))
    found = row_of(left, right, kept_share=0.75)
    # The envelope is narrow, and draws the peak in from where the stripes match.
    assert 3 < found.pop("predicted_disparity_px") < (1.2 + 1 / (2 * np.pi * 0.1)) / 0.8
    assert found == pytest.approx(
        {
            "phase_disparity_rad": 1,
            # A phase errs by the amplitude's error over its size, and two subunits are averaged.
            "phase_disparity_se_rad": np.hypot(0.03, 0.08 / 2) / np.sqrt(2),
            "position_disparity_px": 3,
            "position_disparity_se_px": 0.5,
            "vertical_position_disparity_px": -2,
            "vertical_position_disparity_se_px": 0.13,
            "across_position_disparity_px": 3 * 0.8 - 2 * 0.6,
            "across_position_disparity_se_px": np.hypot(0.5 * 0.8, 0.13 * 0.6),
            "corrected_position_disparity_px": 4,
            "eye_orientation_difference_deg": np.degrees(0.1),
            "eye_frequency_difference_octaves": np.log2(11 / 9),
            "disparity_class": "hybrid",
        }
    )


@pytest.mark.parametrize(
    ("right_bends", "expected_px"), [((2, 0), 0.1), ((0, 1), 0.5), ((-1, 0), 0.7), ((1, 3**0.5), 0.13**0.5)]
)
def test_an_error_that_the_eyes_share_cancels(right_bends, expected_px):
    left = eye(se=errors(x=0.3), bends=np.eye(12)[0])
    right = eye(se=errors(x=0.4), bends=np.pad(right_bends, (0, 10)))
    assert row_of(left, right)["position_disparity_se_px"] == pytest.approx(expected_px)


def test_a_tilt_that_the_eyes_share_is_no_surer_for_two_of_them():
    tilted = eye(angle=1.41, se=errors(angle=0.06), bends=1)
    assert blanks(row_of(tilted, tilted)) >= PHASE | CLASS


def test_the_phases_error_follows_its_slopes_where_errors_are_correlated():
    rng = np.random.default_rng(0)
    # The right eye's wave vector points leftward, so its fit is turned before use.
    eyes = [eye(phase=0.4, subunits=(1, 0.7j)), eye(angle=np.pi, phase=0.9, subunits=(0.8, -1j))]
    variance = 0
    for fit in eyes:
        direction = np.r_[np.zeros(6), rng.normal(0, 1e-6, 6)]
        before = row_of(*eyes)["phase_disparity_rad"]
        fit.parameters[0] += direction
        variance += (row_of(*eyes)["phase_disparity_rad"] - before) ** 2
        object.__setattr__(fit, "covariance", np.outer(direction, direction)[None])
    assert row_of(*eyes)["phase_disparity_se_rad"] / np.sqrt(variance) == pytest.approx(1, rel=1e-3)


def test_waves_on_either_side_of_vertical_are_compared_pointing_rightward():
    # Half a turn reverses every phase. The left wave is then at -1.68, and the mean of the two at -1.5.
    left = eye(y=-1, angle=np.pi - 1.68, phase=-0.5, subunits=(1, -1j))
    found = row_of(left, eye(angle=-1.32, phase=0.2))
    assert "phase_disparity_rad" in blanks(found)  # 0.36 rad apart, which is too far
    assert found["eye_orientation_difference_deg"] == pytest.approx(np.degrees(0.36))
    assert found["across_position_disparity_px"] == pytest.approx(np.sin(1.5))
    assert row_of(left, eye(angle=-1.4, phase=0.2))["phase_disparity_rad"] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("left", "kept_share", "expected"),
    [
        (eye(x=0.99, phase=0.39), None, "neither"),
        (eye(x=-1.01, phase=-0.40), None, "hybrid"),
        (eye(x=0.49, phase=0.40), 0.5, "phase"),
        (eye(x=0.51), 0.5, "position"),
        (eye(x=1.9, phase=1.05, se=errors(x=1, amplitude=0.5 * 2**0.5)), None, "phase"),
        (eye(x=2.1, phase=0.95, se=errors(x=1, amplitude=0.5 * 2**0.5)), None, "position"),
    ],
)
def test_a_disparity_counts_if_it_is_large_and_exceeds_two_errors(left, kept_share, expected):
    assert row_of(left, eye(), kept_share=kept_share)["disparity_class"] == expected


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (eye(frequency=0.117), eye(frequency=0.083), set()),
        (eye(frequency=0.118), eye(frequency=0.082), PHASE | CLASS | PREDICTION),
        # The coherence is the cosine of half the difference between the subunits' phase disparities.
        (eye(subunits=(3, 3 * np.exp(2.08j))), eye(subunits=(2, 2)), set()),
        (eye(subunits=(3, 3 * np.exp(2.11j))), eye(subunits=(2, 2)), PHASE | CLASS | PREDICTION),
        (eye(angle=np.radians(69.5)), eye(angle=np.radians(69.5)), set()),
        (eye(angle=np.radians(70.5)), eye(angle=np.radians(70.5)), PREDICTION),
        (eye(angle=np.pi / 2 - 1e-5), eye(angle=np.pi / 2 - 1e-5), PHASE | CLASS | ACROSS | PREDICTION),
        # The mean angle errs by 0.05, and three errors are 0.15.
        (eye(angle=1.41, se=errors(angle=0.06)), eye(angle=1.41, se=errors(angle=0.08)), PREDICTION),
        (
            eye(angle=1.43, se=errors(angle=0.06)),
            eye(angle=1.43, se=errors(angle=0.08)),
            PHASE | CLASS | ACROSS | PREDICTION,
        ),
    ],
)
def test_where_each_column_is_blank(left, right, expected):
    assert blanks(row_of(left, right)) == expected


def test_disparities_need_two_fitted_eyes_and_a_correction_needs_the_share():
    failed = eye(r_squared=0.4)
    for row in (row_of(failed, eye()), row_of(eye(), failed), row_of(eye(), eye(), dominance=-0.61)):
        assert blanks(row) == set(row)
    assert blanks(row_of(eye(), eye(), dominance=0.6, kept_share=None)) == {"corrected_position_disparity_px"}


def test_planted_disparities_are_recovered():
    found = disparity_columns(fit_cells(planted.small(0.5, 0.15, 1, 3, -2, start_rad=0.3)[None]))
    assert found["phase_disparity_rad"] == pytest.approx([1], abs=1e-4)
    assert found["position_disparity_px"] == pytest.approx([3], abs=1e-4)
    assert found["vertical_position_disparity_px"] == pytest.approx([-2], abs=1e-4)


def test_ocular_dominance_compares_norms_and_a_tie_goes_to_the_left():
    cell = planted.small(position_px=2)
    cells = np.array([planted.with_eyes(cell, 1, right) for right in (1 / 3, 4, 1.00001, 1.001)])
    cells[:, :, 0] += 5
    fits = fit_cells(cells)
    assert fits.ocular_dominance == pytest.approx([0.5, -0.6, 0, -0.0005], abs=1e-5)
    assert fits.dominant_eye.tolist() == [0, 1, 0, 1]
    assert fits.dominant.parameters[:, 0] == pytest.approx([1, -1, 1, -1], abs=1e-3)


def test_orientations_differ_the_short_way_round():
    assert angle_between_deg(np.array([175, 10, 100]), np.array([5, 40, 10])).tolist() == [10, 30, 90]


@pytest.mark.parametrize("start_rad", [0, 1])
def test_a_subunit_of_zero_changes_no_disparity_and_no_error(start_rad):
    alone = planted.small(0.5, 0.15, 1, 3, -2, start_rad=start_rad)[None, :1]
    alone += np.random.default_rng(0).normal(0, 0.02, alone.shape)
    expected = disparity_columns(fit_cells(alone))
    assert expected["phase_disparity_rad"] == pytest.approx([1], abs=0.2)
    assert expected["position_disparity_px"] == pytest.approx([3], abs=0.2)
    for zeros in (1, 3):
        found = disparity_columns(fit_cells(np.concatenate([alone] + [0 * alone] * zeros, 1)))
        for name, values in expected.items():
            assert found[name].tolist() == pytest.approx(values.tolist(), abs=1e-3, nan_ok=True), name
