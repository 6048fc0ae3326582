"""Cells of more than two subunits, which are planted in pairs and then mixed."""

import numpy as np
import planted
import pytest
from scipy.stats import ortho_group

from analysis.fields.binocular import fit_cells
from analysis.fields.disparity import disparity_columns
from analysis.fields.pairing import linearise_pairs
from analysis.fields.shape import shape_columns
from analysis.fields.subunits import subunit_columns

PAIR = planted.cell(0.3, 0.15, 1, 2, sd_px=3)
OTHER_WAVE = planted.cell(-0.5, 0.22, -1, -3, sd_px=3)


def lower(fields, by_px):
    return np.roll(fields, by_px, -2)


COMPANIONS = {
    "at another place": 0.8 * lower(PAIR, 8),
    "overlapping": 0.8 * lower(PAIR, 4),
    "with another wave": 0.8 * OTHER_WAVE,
    "a lone subunit": 0.8 * lower(PAIR, 6)[:1],
    "two lone subunits": np.array([0.8 * lower(PAIR, 8)[0], 0.7 * OTHER_WAVE[1]]),
    "two pairs": np.concatenate([0.8 * lower(PAIR, -7), 0.7 * OTHER_WAVE]),
    "zeros": 0 * PAIR,
}


def mixed(*parts, seed=0):
    cell = np.concatenate(parts)
    return np.tensordot(ortho_group.rvs(len(cell), random_state=seed), cell, 1).astype(np.float32)


def row_of(cell):
    fits = fit_cells(cell[None])
    columns = {
        "left_r_squared": fits.left.r_squared,
        "right_r_squared": fits.right.r_squared,
        **shape_columns(fits.dominant),
        **disparity_columns(fits),
        **subunit_columns(cell[None], fits),
    }
    return {name: values.item() for name, values in columns.items()}


@pytest.mark.parametrize("companion", COMPANIONS)
def test_every_pair_is_fitted_and_the_strongest_is_described(companion):
    cell = 5 * mixed(PAIR, COMPANIONS[companion]) + 1
    fits = fit_cells(cell[None])
    assert np.allclose(np.stack([fits.left.fitted[0], fits.right.fitted[0]], 1), cell, atol=0.02)
    expected = {
        "left_r_squared": 1,
        "right_r_squared": 1,
        "orientation_deg": 90 - np.degrees(0.3),
        "y_px": 0,
        "sd_along_px": 3,
        "phase_disparity_rad": 1,
        "position_disparity_px": 2,
        "subunit_orientation_difference_deg": 0,
    }
    found = row_of(cell)
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=0.01)


def test_every_subunit_has_its_columns_with_the_strongest_pair_first():
    found = row_of(mixed(0.6 * lower(PAIR, 8)[:1], 0.8 * OTHER_WAVE, PAIR))
    for name, expected in [
        ("left_frequency_cpp", [0.15, 0.15, 0.22, 0.22, 0.15]),
        ("left_phase_rad", [0, np.pi / 2, 0, np.pi / 2, 0.5]),
        ("right_x_px", [-1, -1, 1.5, 1.5, -1]),
        ("right_y_px", [0, 0, 0, 0, 8]),
    ]:
        assert [found[f"subunit{number}_{name}"] for number in range(1, 6)] == pytest.approx(
            expected, abs=0.01
        )


def test_equal_pairs_that_overlap_are_split_by_place_and_the_upper_comes_first():
    pair = planted.cell(0.3, 0.12, 1, 2, sd_px=4)
    found = row_of(mixed(lower(pair, 3), lower(pair, -3)))
    assert [found["y_px"], found["subunit3_left_y_px"]] == pytest.approx([-3, 3], abs=0.01)


def test_r_squared_counts_the_misfit_of_every_pair_in_its_own_eye():
    cell = np.concatenate([PAIR, 0.8 * OTHER_WAVE])
    cell[3, 1] += 0.4 * cell[:, 1].std() * np.random.default_rng(0).choice([-1, 1], (40, 40))
    found = row_of(mixed(cell))
    assert [found["left_r_squared"], found["right_r_squared"]] == pytest.approx([1, 1 / 1.04], abs=1e-3)


def test_a_cell_whose_pairs_each_have_one_eye_has_no_disparity():
    found = row_of(mixed(planted.with_eyes(PAIR, 1, 0), planted.with_eyes(PAIR, 0, 0.9)))
    assert [found["right_r_squared"], found["x_px"], found["subunit3_right_x_px"]] == pytest.approx(
        [1, 1, -1], abs=0.01
    )
    assert np.isnan([found["phase_disparity_rad"], found["position_disparity_px"]]).all()


@pytest.mark.parametrize("value", [0, 3])
def test_a_blank_cell_is_blank(value):
    assert {str(each) for each in row_of(np.full((4, 2, 8, 8), value, np.float32)).values()} == {"nan", ""}


@pytest.mark.parametrize(
    "parts",
    [
        (PAIR, OTHER_WAVE),  # which tie in strength
        (lower(PAIR, 4), lower(PAIR, -4)),
        (PAIR, planted.cell(0.3, 0.15, -0.5, 2, sd_px=3)),  # any mixture of which is a Gabor
        (PAIR, 0 * PAIR),
        (planted.small()[:1], 0 * planted.small()[:1]),
        (
            np.concatenate([PAIR, lower(PAIR, 6)[:1]])
            + np.random.default_rng(0).normal(0, 0.03, (3, 2, 40, 40)),
        ),
    ],
)
def test_rotating_the_subunits_changes_no_column(parts):
    expected = row_of(np.concatenate(parts))
    for seed in range(3):
        assert row_of(mixed(*parts, seed=seed)) == pytest.approx(expected, abs=0.01, nan_ok=True)


def test_the_joint_problem_matches_finite_differences():
    rng = np.random.default_rng(0)
    cell = rng.normal(size=(3, 2, 7, 8))
    guess = np.eye(4, 3).reshape(2, 2, 3)
    row = np.append(np.tile([0, 0, 1, 1, 0.5, -2] + [0] * 6, 4), np.zeros(3)) + rng.normal(0, 0.2, 51)
    steps = 1e-3 * np.eye(len(row))

    def at(rows):
        return [linearise_pairs(cell, guess, each[None]) for each in rows]

    slopes = [
        (ahead.error - behind.error).item() / 2e-3 for ahead, behind in zip(at(row + steps), at(row - steps))
    ]
    assert -2 * at([row])[0].pull[0] == pytest.approx(slopes, abs=0.01)
