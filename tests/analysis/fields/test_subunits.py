import numpy as np
import planted
import pytest

from analysis.fields.binocular import fit_cells
from analysis.fields.subunits import agreement_columns, quadrature, subunit_columns


def columns_of(cell):
    return {name: values[0] for name, values in subunit_columns(cell[None], fit_cells(cell[None])).items()}


def test_quadrature_is_the_sine_of_the_phase_between_equal_subunits():
    amplitudes = np.exp(0.4j) * np.array([[3, 3j], [2, 2 * np.exp(1j * np.pi / 6)], [1, -1], [2, 1j], [0, 0]])
    assert quadrature(amplitudes) == pytest.approx([1, 0.5, 0, 0.8, np.nan], abs=1e-7, nan_ok=True)


def test_subunits_are_fitted_even_and_odd_in_the_dominant_eye():
    found = columns_of(planted.with_eyes(planted.small(0.5, 0.15, 0.6, 2, start_rad=1), 1, 2))
    for name, phase_rad, x_px in [
        ("subunit1_left", 0.6, 1),
        ("subunit1_right", 0, -1),
        ("subunit2_left", np.pi / 2 + 0.6, 1),
        ("subunit2_right", np.pi / 2, -1),
    ]:
        measured = [found[f"{name}_{column}"] for column in ("phase_rad", "x_px", "r_squared")]
        assert measured == pytest.approx([phase_rad, x_px, 1], abs=1e-3)
    assert found["subunit_orientation_difference_deg"] == pytest.approx(0, abs=1e-3)


def test_agreement_is_judged_in_the_dominant_eye():
    by_field = {
        "orientation_deg": np.array([[[10, 175], [40, 5]]] * 2),
        "frequency_cpp": np.array([[[0.1, 0.4], [0.2, 0.1]]] * 2),
    }
    found = agreement_columns(by_field, np.array([0, 1]))
    assert found["subunit_orientation_difference_deg"].tolist() == [30, 10]
    assert found["subunit_frequency_difference_octaves"].tolist() == [1, 2]


def test_a_single_subunit_keeps_its_phase_and_agrees_with_none():
    found = columns_of(planted.small(start_rad=2.5)[:1])
    assert found["subunit1_left_phase_rad"] == pytest.approx(2.5, abs=1e-3)
    assert "subunit2_left_phase_rad" not in found
    assert np.isnan(found["subunit_orientation_difference_deg"])
    assert np.isnan(found["subunit_frequency_difference_octaves"])


def test_a_field_of_noise_has_an_r_squared_and_nothing_else():
    cell = planted.small()
    cell[:, 1] = np.random.default_rng(0).normal(0, 0.01, (2, 24, 24))
    found = columns_of(cell)
    assert 0 < found["subunit1_right_r_squared"] < 0.2
    assert np.isnan([found["subunit1_right_phase_rad"], found["subunit1_right_x_px"]]).all()
