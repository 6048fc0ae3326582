"""`measure` and its table, on a few small planted cells."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import planted
import pytest

from analysis import StimulusSettings, measure
from analysis.fields.binocular import EyePair, fit_cells
from analysis.fields.columns import defined
from analysis.measures.table import pixel_angle_deg
from capture import InputError, Recording
from stability.model import CellFile, read_cells

STORED = Path(__file__).parents[2] / "stored/cells-v1.npz"
DISPARITIES = [(0, 0), (np.pi / 2, 0), (0, 3), (-np.pi / 2, -2), (3.1, 0)]


@pytest.fixture(scope="module")
def ideal():
    return measure(np.array([planted.small(0, 0.15, *pair) for pair in DISPARITIES]))


@pytest.fixture(scope="module")
def awkward():
    """Zero, constant, noise, nearly monocular, and with horizontal stripes."""
    monocular = planted.with_eyes(planted.small(), 0.1, 1)
    noise = np.random.default_rng(0).normal(size=monocular.shape)
    return measure(np.array([0 * noise, 0 * noise + 3, noise, monocular, planted.small(np.pi / 2, 0.15, 1)]))


def learned_from(filters, *recordings):
    run = read_cells(STORED).run
    return CellFile(filters, run=replace(run, patches=(replace(run.patches[0], recordings=recordings),)))


def test_the_columns_keep_their_names_and_order(ideal):
    shape = "orientation_deg frequency_cpp bandwidth_octaves x_px y_px sd_across_px sd_along_px"
    expected = f"""
        cell r_squared {shape} ocular_dominance quadrature phase_disparity_rad phase_disparity_se_rad
        position_disparity_px position_disparity_se_px vertical_position_disparity_px
        vertical_position_disparity_se_px across_position_disparity_px across_position_disparity_se_px
        corrected_position_disparity_px eye_orientation_difference_deg eye_frequency_difference_octaves
        disparity_class predicted_disparity_px left_r_squared right_r_squared grating_orientation_deg
        grating_frequency_cpp grating_ocular_dominance orientation_selectivity f1_f0 f2_f0
        position_invariance ddi tuning_depth rate_exponent preferred_disparity_px preferred_polarity
        tuning_class anticorrelated_ratio
        tuning_r_squared tuning_polarity tuning_side_lobe tuning_cycles nearest_neuron
        peak_horizontal_disparity_px
        peak_vertical_disparity_px subunit_orientation_difference_deg subunit_frequency_difference_octaves
    """.split()
    for field in ("subunit1_left", "subunit1_right", "subunit2_left", "subunit2_right"):
        expected += [f"{field}_{name}" for name in f"{shape} phase_rad r_squared".split()]
    assert list(ideal) == expected


def test_fits_and_experiments_agree_on_ideal_cells(ideal):
    assert ideal["disparity_class"].tolist() == ["neither", "phase", "position", "hybrid", "phase"]
    shapes = ["tuned-excitatory", "near", "tuned-excitatory", "far", "tuned-inhibitory"]
    assert ideal["tuning_class"].tolist() == shapes
    expected_px = [0, 1.569, 3, -3.569, 0]  # the envelope pulls a quarter cycle of 1.667 px inward
    assert ideal["predicted_disparity_px"][:4] == pytest.approx(expected_px[:4], abs=0.01)
    assert ideal["preferred_disparity_px"] == pytest.approx(expected_px, abs=0.3)
    assert ideal["quadrature"] == pytest.approx(1, abs=1e-4)
    assert ideal["grating_frequency_cpp"] == pytest.approx(0.15, abs=1e-3)
    assert ideal["anticorrelated_ratio"] == pytest.approx(-1, abs=1e-4)


def test_the_experiments_ignore_a_cells_scale_and_mean_and_follow_the_seed():
    cell = planted.small(size_px=12, sd_px=2)
    cell -= cell.mean((2, 3), keepdims=True)
    found = measure(np.array([cell, 1e-20 * cell, cell + 5]))
    sizes = 127.5 * np.array([1, 1e-20, 1])
    curves = found.stereograms.correlated / sizes[:, None]
    assert np.allclose(curves, curves[0], rtol=1e-4)
    # White dots give each subunit a Gaussian drive, so the response is nearly Rayleigh distributed.
    drive_sd = np.sqrt((cell**2).sum() / 2)
    assert found.stereograms.uncorrelated / sizes == pytest.approx(drive_sd * np.sqrt(np.pi / 2), rel=0.05)
    assert measure(cell[None], seed=0)["ddi"] == pytest.approx(found["ddi"][0], abs=1e-5)
    assert measure(cell[None], seed=1)["ddi"] != pytest.approx(found["ddi"][0], abs=1e-5)


def test_each_eye_has_its_own_r_squared():
    cell = planted.with_eyes(planted.small(), 1, 2)
    cell[:, 0] += 0.2 * cell[:, 0].std() * (-1.0) ** np.indices((24, 24)).sum(0)
    found = measure(cell[None])
    measured = [found[name][0] for name in ("left_r_squared", "right_r_squared", "r_squared")]
    assert measured == pytest.approx([1 / 1.04, 1, 1], abs=1e-3)


def test_what_cannot_be_measured_is_blank_and_counted(awkward):
    for name in ("orientation_deg", "quadrature", "subunit1_right_r_squared"):
        assert defined(awkward[name]).tolist() == [False, False, False, True, True], name
    for name in ("ddi", "f2_f0", "position_invariance"):
        assert defined(awkward[name]).tolist() == [False, False, True, True, True], name
    assert defined(awkward["position_disparity_px"]).tolist() == [False] * 4 + [True]
    assert not defined(awkward["phase_disparity_rad"]).any()  # horizontal stripes have no rightward wave
    assert [name for name in awkward if defined(awkward[name][:2]).any()] == ["cell"]
    summary = awkward.summary()
    assert (summary["failed_fits"], summary["nearly_monocular"]) == (3, 1)
    assert summary["blank"]["disparity_class"] == 5
    assert summary["prediction"] == {"cells": 0, "median_error_px": None, "within_1px": None}
    assert repr(awkward).startswith("5 cells, 2 fitted. Columns: cell, r_squared, ")


def test_the_summary_of_a_table_written_by_hand(ideal):
    numbers = {
        "predicted_disparity_px": [1, 2, 3, 4, 5],
        "preferred_disparity_px": [2, 0.5, 2.75, 9, np.nan],
        "left_r_squared": [0.8, 1, 1, 1, 1],
        "right_r_squared": [1, 1, 1, 0.79, 1],
        "ocular_dominance": [0.6, -0.61, 0.7, 0, np.nan],
        "ddi": [0.1, np.nan, 0.2, 0.9, np.nan],
        "f1_f0": [np.nan] * 5,
    }
    table = ideal.table | {name: np.array(values) for name, values in numbers.items()}
    summary = replace(ideal, table=table, position_share_kept=0.7).summary()
    medians, blank = summary.pop("median"), summary.pop("blank")
    assert summary.pop("stimuli")["trials"] == 2000 and summary.pop("beside_v1")["distance"] is None
    assert summary.pop("verdict")["binocular"] == 2 / 5
    assert summary == {
        "cells": 5,
        "synthetic": False,
        "fields_estimated": False,
        "failed_fits": 0,
        "nearly_monocular": 2,
        "disparity_classes": {"neither": 1, "phase": 2, "position": 1, "hybrid": 1},
        "tuning_classes": {"tuned-excitatory": 2, "near": 1, "far": 1, "tuned-inhibitory": 1},
        "prediction": {"cells": 3, "median_error_px": 1, "within_1px": 2 / 3},
        "position_share_kept": 0.7,
    }
    assert (len(medians), medians["ddi"], medians["f1_f0"]) == (8, 0.2, None)
    assert (len(blank), blank["ddi"], blank["cell"]) == (47, 2, 0)


def test_the_shrinkage_by_the_window_is_undone():
    window = planted.field(0, 0, 0, sd_px=4, size_px=16)
    filters = planted.small(0.3, 0.2, 0, 2, sd_px=2, size_px=16)[None] * window
    cells = CellFile(filters, np.eye(256).reshape(256, 16, 16) * window, window_sd_px=4)
    found = measure(cells)
    assert found.position_share_kept == pytest.approx(4**2 / (4**2 + 2**2), abs=1e-3)
    assert found["position_disparity_px"] == pytest.approx([1.6], abs=1e-3)
    assert found["corrected_position_disparity_px"] == pytest.approx([2], abs=1e-3)
    for unknown in ({"basis": None}, {"window_sd_px": None}, {"filters": 0 * filters}):
        assert measure(replace(cells, **unknown)).position_share_kept is None


def test_a_calibration_adds_degrees():
    filters = planted.small(position_px=2, vertical_px=-1)[None]
    found = measure(learned_from(filters, Recording(name="a", deg_per_px=0.05, scale=0.5)))
    assert found["position_disparity_deg"] == pytest.approx([0.2], rel=1e-3)
    assert found["vertical_position_disparity_deg"] == pytest.approx([-0.1], rel=1e-3)
    assert found["preferred_disparity_deg"] == pytest.approx([0.2], abs=0.02)
    assert found["frequency_cpd"] == pytest.approx([1.5], rel=1e-3)


@pytest.mark.parametrize(
    ("angles", "expected"), [([0.1, 0.1018], 0.1009), ([0.1, 0.1022], None), ([0.1, None], None), ([], None)]
)
def test_degrees_need_every_recording_to_agree_within_two_percent(angles, expected):
    assert pixel_angle_deg([Recording(name="a", deg_per_px=angle) for angle in angles]) == pytest.approx(
        expected
    )


def test_columns_are_found_by_name(ideal):
    assert "ddi" in ideal and "dddi" not in ideal and 0 not in ideal
    assert isinstance(ideal["ddi"], np.ndarray) and len(ideal) == 5
    with pytest.raises(KeyError) as caught:
        ideal["phase_disparity"]
    assert isinstance(caught.value, InputError)
    assert str(caught.value) == "There is no column 'phase_disparity'. The nearest is 'phase_disparity_rad'."
    with pytest.raises(InputError, match="The nearest is 'ddi'"):
        ideal.values("DDI")
    with pytest.raises(InputError, match="a column's name, such as 'ddi', not int"):
        ideal[0]


def test_the_frame_and_the_file_hold_the_table(awkward, ideal, tmp_path, monkeypatch):
    frame = awkward.to_frame()
    assert list(frame) == [*awkward, "footage", "synthetic", "fields_estimated"]
    assert np.array_equal(frame["ddi"], awkward["ddi"], equal_nan=True)
    assert frame["tuning_class"].isna().all() and ideal.to_frame()["tuning_class"][1] == "near"
    assert frame[["footage", "synthetic"]].isna().all(axis=None)

    cells = learned_from(awkward.cells.filters, Recording(name="a"), Recording(name="b", synthetic=True))
    named = replace(awkward, cells=cells)
    monkeypatch.setenv("HOME", str(tmp_path))
    awkward.to_csv("~/cells.csv")
    with pytest.raises(InputError, match="force"):
        named.to_csv("~/cells.csv")
    named.to_csv("~/cells.csv", force=True)
    rows = list(csv.DictReader((tmp_path / "cells.csv").read_text().splitlines()))
    assert [(row["cell"], row["frequency_cpp"]) for row in rows[2:4]] == [("2", ""), ("3", "0.15")]
    assert (rows[0]["footage"], rows[0]["synthetic"], named.summary()["synthetic"]) == ("a; b", "true", True)


@pytest.mark.parametrize(
    "shape", [(1025, 1, 2, 6, 6), (1, 17, 2, 6, 6), (1, 1, 2, 5, 6), (1, 1, 2, 6, 5), (1, 1, 2, 6, 257)]
)
def test_fields_past_the_limits_are_refused(shape):
    with pytest.raises(InputError, match="1024 cells, 16 subunits, and sides of 6 to 256 px"):
        measure(np.zeros(shape))


@pytest.mark.parametrize("shape", [(1024, 16, 2, 6, 6), (1, 1, 2, 256, 256)])
def test_fields_at_the_limits_pass_on_to_the_check_of_the_range(shape):
    with pytest.raises(InputError, match="range"):
        measure(np.zeros(shape), stimuli=StimulusSettings(disparity_range_px=1))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [(np.zeros((2, 8, 8)), "must be shaped"), (None, "not NoneType"), ("no.npz", "not a file")],
)
def test_other_things_than_cells_are_refused(cells, cause):
    with pytest.raises(InputError, match=cause):
        measure(cells)


def test_a_cell_is_measured_alike_whoever_its_neighbours_are():
    rng = np.random.default_rng(0)
    cells = np.array([planted.small(angle, 0.15, 1, 2) for angle in np.linspace(-1, 1, 6)])
    cells += rng.normal(size=cells.shape) * np.linspace(0.02, 0.1, 6)[:, None, None, None, None]
    alone, together = measure(cells[:1]).to_frame(), measure(cells).to_frame()
    pd.testing.assert_frame_equal(alone, together[:1], check_dtype=False, rtol=1e-4, atol=1e-6)


def test_the_experiments_are_kept():
    measured = measure(planted.small(0.3, 0.1437)[None])
    assert measured["grating_frequency_cpp"] == pytest.approx([0.1437], rel=0.01)
    assert measured.gratings.by_orientation.shape == (1, 36) and measured.bars.by_position.shape == (1, 49)


def test_one_subunit_ripples_as_a_rectified_sine():
    assert measure(planted.small()[None, :1])["f2_f0"] == pytest.approx([2 / 3], abs=0.01)


@pytest.mark.parametrize(("left_rad", "right_rad"), [(1.53, -1.45), (-1.53, 1.45)])
def test_eyes_on_either_side_of_horizontal_share_a_rightward_wave(left_rad, right_rad):
    cell = np.stack([planted.small(left_rad)[:, 0], planted.small(right_rad)[:, 1]], 1)
    mean_rad = (left_rad + right_rad) / 2 + np.copysign(np.pi / 2, right_rad)
    assert EyePair.aligned(fit_cells(cell[None])).angle_rad == pytest.approx([mean_rad], abs=1e-3)
