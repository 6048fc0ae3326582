import numpy as np
import planted
import pytest

from analysis.physiology.stereograms import dot_responses, peak_columns, random_dots


def shown(filters):
    return random_dots(filters, np.random.default_rng(0))


def two_pixels(right_weight=1):
    """A cell that adds one dot of each eye. It is the same dot at a disparity of 2 px."""
    cell = np.zeros((1, 2, 6, 10))
    cell[0, 0, 3, 5], cell[0, 1, 3, 3] = 1, right_weight
    return cell


def test_responses_are_those_to_dots_shown_pixel_by_pixel():
    cells = np.random.default_rng(1).normal(size=(2, 3, 2, 4, 6))
    found = dot_responses(cells, np.arange(-2, 3), np.random.default_rng(0))
    dots = np.random.default_rng(0).choice([-1, 1], (1000, 4, 9))

    def response(left, right):
        return np.linalg.norm(np.einsum("cseyx,etyx->cts", cells, [left, right]), axis=2)

    for place, (left_start, right_start) in enumerate([(2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]):
        left, right = dots[..., left_start:][..., :6], dots[..., right_start:][..., :6]
        roots = np.sqrt(response(left, right))
        assert found.correlated[:, place] == pytest.approx(response(left, right).mean(1))
        assert found.anticorrelated[:, place] == pytest.approx(response(left, -right).mean(1))
        assert found.unrelated[:, place] == pytest.approx(response(left, np.roll(right, 1, 0)).mean(1))
        assert found.root_mean[:, place] == pytest.approx(roots.mean(1))
        assert found.root_variance[:, place] == pytest.approx(roots.var(1, ddof=1))


def test_a_cell_of_two_pixels_has_the_tuning_that_coins_give():
    # Two dots sum to 2 or to 0, equally often unless they are the same dot.
    found = shown(two_pixels()[None])
    assert found.disparities_px.tolist() == list(range(-4, 5))
    assert (found.correlated[0, 6], found.anticorrelated[0, 6]) == (2, 0)
    assert np.delete(found.correlated[0], 6) == pytest.approx(1, abs=0.1)
    assert found.uncorrelated == pytest.approx([1], abs=0.05)
    depth, rms_error = np.sqrt(2) / 2, np.sqrt(0.5 * 8 / 9)
    assert found.columns["ddi"] == pytest.approx([depth / (depth + 2 * rms_error)], abs=0.02)
    assert found.columns["preferred_disparity_px"] == pytest.approx([2], abs=0.05)
    assert found.columns["anticorrelated_ratio"] == pytest.approx([1])
    assert found.columns["tuning_class"].tolist() == ["tuned-excitatory"]


def test_a_cell_is_tuned_from_a_ddi_of_a_fifth():
    cell = planted.small()
    found = shown(np.array([planted.with_eyes(cell, 1, right) for right in (0.15, 0.18)])).columns
    assert 0.16 < found["ddi"][0] < 0.2 < found["ddi"][1] < 0.24
    assert found["tuning_class"].tolist() == ["", "tuned-excitatory"]
    assert np.isnan(found["preferred_disparity_px"]).tolist() == [True, False]
    assert np.isnan(found["anticorrelated_ratio"]).tolist() == [True, False]


def test_the_surface_peaks_at_the_planted_offset():
    found = shown(planted.small(0.7, position_px=3, vertical_px=-2)[None])
    assert found.surface.shape == (1, 21, 21)
    assert found.surface[0, 10 - 2, 10 + 3] == pytest.approx(1, abs=1e-3)
    assert found.columns["peak_horizontal_disparity_px"] == pytest.approx([3], abs=0.01)
    assert found.columns["peak_vertical_disparity_px"] == pytest.approx([-2], abs=0.01)


def test_a_low_peak_has_no_position():
    vertical, horizontal = np.mgrid[-2:3, -4:5]
    dome = -0.01 * ((horizontal - 2.25) ** 2 + (vertical + 1) ** 2)
    found = peak_columns(np.array([dome + 0.31, dome + 0.29]))
    assert found["peak_horizontal_disparity_px"] == pytest.approx([2.25, np.nan], nan_ok=True)
    assert found["peak_vertical_disparity_px"] == pytest.approx([-1, np.nan], nan_ok=True)


@pytest.mark.parametrize(("shape", "surface"), [((3, 20), (5, 17)), ((6, 3), (5, 5))])
def test_the_surface_of_a_narrow_field_stays_within_it(shape, surface):
    assert shown(np.ones((1, 1, 2, *shape))).surface.shape[1:] == surface
