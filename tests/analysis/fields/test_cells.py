import numpy as np
import pytest
from scipy.signal import correlate2d

from analysis.fields.cells import Waves, interocular_correlation, spectral_peaks
from analysis.tables import field_text


def test_the_spectral_peak_is_that_of_the_whole_group_whatever_its_mean():
    y, x = np.mgrid[:10, :12]
    strong = np.exp(2j * np.pi * (5 * x - 7 * y) / 36)
    group = np.array([1.2 * np.cos(2 * np.pi * x / 3), strong.real, strong.imag]) + 9
    found = spectral_peaks(group[None])
    assert (found.x_cpp[0], found.y_cpp[0]) == pytest.approx((5 / 36, -7 / 36))
    assert found.frequency_cpp == pytest.approx([np.sqrt(74) / 36])
    assert found.orientation_deg == pytest.approx([90 + np.degrees(np.arctan(7 / 5))])


def test_the_interocular_correlation_is_the_overlap_of_the_eyes_over_their_mean_power():
    cell = np.random.default_rng(0).normal(size=(2, 2, 4, 5))
    cell -= cell.mean((2, 3), keepdims=True)
    overlap = sum(correlate2d(left, right) for left, right in cell)
    found = interocular_correlation(np.array([cell + 3, 0 * cell]))
    assert found[0, 1:, 1:] == pytest.approx(2 * overlap / (cell**2).sum())
    assert not found[1].any()


def test_an_orientation_is_never_written_as_180():
    angles_rad = np.radians([-90, -89.9999, -89.99949, 90.0001, 90])
    written = map(field_text, Waves(np.cos(angles_rad), np.sin(angles_rad)).orientation_deg)
    assert list(written) == ["0", "0", "179.999", "0", "0"]
