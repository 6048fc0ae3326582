import numpy as np
import planted
import pytest

from analysis.measures.surfaces import disparity_surface, peak_columns


def test_the_surface_peaks_at_the_planted_offset():
    surface = disparity_surface(planted.small(0.7, position_px=3, vertical_px=-2)[None], 10)
    assert surface.shape == (1, 21, 21) and surface[0, 10 - 2, 10 + 3] == pytest.approx(1, abs=1e-3)
    assert np.ravel(list(peak_columns(surface).values())) == pytest.approx([3, -2], abs=0.01)


def test_a_low_peak_or_one_at_the_edge_has_no_position():
    vertical, horizontal = np.mgrid[-2:3, -4:5]
    dome = -0.01 * ((horizontal - 2.25) ** 2 + (vertical + 1) ** 2)
    found = peak_columns(np.array([dome + 0.31, dome + 0.29, dome + horizontal]))
    assert found["peak_horizontal_disparity_px"] == pytest.approx([2.25, np.nan, np.nan], nan_ok=True)
    assert found["peak_vertical_disparity_px"] == pytest.approx([-1, np.nan, -1], nan_ok=True)


def test_the_surface_of_a_narrow_field_stays_within_it():
    assert disparity_surface(np.ones((1, 1, 2, 3, 6)), 8).shape == (1, 5, 11)
