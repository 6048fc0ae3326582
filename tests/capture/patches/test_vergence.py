"""Where the eyes verge, and the error that `jitter_px` adds."""

from types import SimpleNamespace

import numpy as np
import pytest
from planted_sites import moment_of, noise, small, survey_of

from capture.patches.vergence import choose_vergence, neighbours


def heading(*directions):
    """A generator that draws these directions (yx), and no error."""
    return SimpleNamespace(normal=lambda size: np.reshape(directions, size), uniform=lambda *_: 0)


@pytest.mark.parametrize(
    ("site", "direction", "neighbour"),
    [
        ((12, 20), (1, 2), (16, 28)),
        ((12, 20), (-4, 1), (4, 22)),
        ((12, 20), (0.1, -0.4), (14, 12)),
        ((4, 20), (-2, 1), (-4, 24)),  # its centre is on the first row
        ((3, 20), (-2, 1), (11, 24)),
        ((12, 37), (1, 2), (16, 45)),  # its centre is on the last column
        ((12, 38), (1, 2), (16, 30)),
        ((18, 20), (2, 1), (10, 24)),
    ],
)
def test_a_neighbour_lies_one_patch_away_and_within_the_frame(site, direction, neighbour):
    assert neighbours(np.array([site]), 8, (30, 50), heading(direction)).tolist() == [list(neighbour)]


def test_the_usual_vergence_is_the_median_disparity_at_the_scale_of_the_patches():
    survey = survey_of(noise(2, 32, 32), disparities_px=[0, 9.4, 50], scale=0.5)
    sites = np.zeros((2, 2), int)
    assert choose_vergence(small(), moment_of(survey), sites, heading()).tolist() == [5, 5]


def test_the_eyes_verge_on_the_neighbour_or_else_as_usual():
    survey = survey_of(noise(2, 30, 30), disparities_px=[2])
    disparity_px = np.full((30, 30), 99.0)
    disparity_px[14, 22], disparity_px[14, 6], disparity_px[22, 14] = 6.6, -3.4, np.nan
    moment = moment_of(survey, disparity_px=disparity_px)
    rng = heading((0, 1), (0, -1), (1, 0))
    assert choose_vergence(small(), moment, np.full((3, 2), 10), rng).tolist() == [7, -3, 2]


def test_jitter_is_even_up_to_its_size_either_way():
    survey = survey_of(noise(2, 8, 8), disparities_px=[10])
    sites, rng = np.zeros((5000, 2), int), np.random.default_rng(0)
    vergence_px = choose_vergence(small(jitter_px=2.5), moment_of(survey), sites, rng)
    values, counts = np.unique(vergence_px, return_counts=True)
    assert values.tolist() == [8, 9, 10, 11, 12]
    assert counts == pytest.approx([1000] * 5, rel=0.1)


def test_jitter_is_added_before_rounding():
    survey = survey_of(noise(2, 8, 8), disparities_px=[10.4])
    rng = SimpleNamespace(uniform=lambda *_: np.array([-1, 0.1, 0.2, 1]))
    vergence_px = choose_vergence(small(jitter_px=3), moment_of(survey), np.zeros((4, 2), int), rng)
    assert vergence_px.tolist() == [7, 10, 11, 13]


def test_each_site_looks_in_a_direction_of_its_own():
    steps_px = neighbours(np.full((50, 2), 100), 8, (300, 300), np.random.default_rng(0)) - 100
    assert len(np.unique(steps_px, axis=0)) == 50 and abs(steps_px).max(1) == pytest.approx(8)
