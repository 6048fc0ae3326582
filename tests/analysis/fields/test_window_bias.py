import numpy as np
import planted
import pytest

from analysis.fields import window_bias
from analysis.fields.cells import Waves
from analysis.fields.window_bias import kept_share, planted_cell, preprocessed

WAVES = Waves(np.array([0.2, 0.16]), np.array([0.04, -0.18]))
EVERY_PIXEL = np.eye(256).reshape(256, 16, 16)


def test_the_planted_cell_is_an_energy_cell_with_an_eighth_of_the_patch_as_its_sd():
    expected = planted.small(-np.pi / 6, position_px=2)
    assert np.allclose(planted_cell(24, 120, 0.15, 2), expected, atol=1e-6)


def test_preprocessing_keeps_what_the_components_span_and_then_applies_the_window():
    first, second, outside = (
        np.tile(np.cos(np.pi * k * (np.arange(8) + 0.5) / 8), (8, 1)) for k in (1, 2, 3)
    )
    window = planted.field(0, 0, 0, sd_px=2.5, size_px=8)
    basis = np.array([5 * first, first + second]) * window
    found = preprocessed(np.array([first - 2 * second + outside]), basis, 2.5)
    assert np.allclose(found, (first - 2 * second) * window)


def test_a_window_alone_pulls_an_envelope_in_by_the_ratio_of_their_variances():
    assert kept_share(EVERY_PIXEL, 4, WAVES) == pytest.approx(4**2 / (4**2 + 2**2), abs=1e-4)


@pytest.mark.parametrize(("measurable", "expected"), [(6, 0.5), (5, None)])
def test_a_quarter_of_the_planted_cells_must_be_measurable(monkeypatch, measurable, expected):
    measured_px = np.linspace(-0.8, 0.8, 24)  # half of a tenth of the patch
    measured_px[measurable:] = np.nan
    monkeypatch.setattr(window_bias, "disparity_columns", lambda fits: {"position_disparity_px": measured_px})
    assert kept_share(EVERY_PIXEL, 4, WAVES) == pytest.approx(expected)
