import csv

import numpy as np
import planted
import pytest
import torch
from scipy.ndimage import gaussian_filter
from scipy.stats import ortho_group

from analysis import measure
from analysis.fields.binocular import disparity_columns, fit_cells
from analysis.fields.cells import Waves
from analysis.fields.gabor import evaluate
from analysis.fields.window_bias import kept_share, preprocessed
from analysis.measures.measurements import defined
from capture import World, WorldSettings
from capture.vision.matching import match_patches
from stability import Population


def wrapped(radians):
    return np.angle(np.exp(1j * radians))


def test_the_jacobian_matches_finite_differences():
    parameters = np.array([[1.2, -2, 1.4, 1.7, 0.6, -2.1, 0.8, -0.3, 0.1, 0.2, 0.9, 0]])
    steps = 1e-3 * np.eye(12)
    numeric = (evaluate(parameters + steps, (20, 24))[0] - evaluate(parameters - steps, (20, 24))[0]) / 2e-3
    assert evaluate(parameters, (20, 24))[1][0] == pytest.approx(numeric, abs=1e-3)


def test_planted_hybrids_are_recovered_and_their_errors_cover():
    rng, count = np.random.default_rng(0), 400
    truth = rng.uniform([-1.5, 0.06, -3, -4, -2, 0], [1.5, 0.16, 3, 4, 2, 6.3], (count, 6))
    cells = np.array([planted.cell(*row) for row in truth])
    found = disparity_columns(fit_cells(cells + rng.normal(0, 0.05, cells.shape)))
    across_px = truth[:, 3] * np.cos(truth[:, 0]) + truth[:, 4] * np.sin(truth[:, 0])
    for name, unit, errors, limit in [
        ("phase_disparity", "rad", wrapped(found["phase_disparity_rad"] - truth[:, 2]), 0.2),
        ("position_disparity", "px", found["position_disparity_px"] - truth[:, 3], 0.25),
        ("vertical_position_disparity", "px", found["vertical_position_disparity_px"] - truth[:, 4], 0.25),
        ("across_position_disparity", "px", found["across_position_disparity_px"] - across_px, 0.25),
    ]:
        assert np.mean(abs(errors) < limit) >= 0.95
        scores = abs(errors) / found[f"{name}_se_{unit}"]
        assert 0.62 < np.mean(scores < 1) < 0.77
        assert 0.92 < np.mean(scores < 1.96) < 0.985


def test_smooth_noise_widens_the_errors():
    noise = gaussian_filter(np.random.default_rng(1).normal(0, 0.25, (150, 2, 2, 40, 40)), 1, axes=(3, 4))
    found = disparity_columns(fit_cells(planted.cell(0.3, 0.08) + noise))
    assert np.mean(abs(found["position_disparity_px"]) < 1.96 * found["position_disparity_se_px"]) > 0.75


def test_the_shape_of_an_ideal_cell():
    found = measure(planted.cell(np.radians(-30), 0.125)[None])
    half_width = np.sqrt(2 * np.log(2)) / (2 * np.pi * 5)
    expected = {
        "r_squared": 1,
        "orientation_deg": 120,
        "frequency_cpp": 0.125,
        "sd_across_px": 5,
        "bandwidth_octaves": np.log2((0.125 + half_width) / (0.125 - half_width)),
        "quadrature": 1,
        "ocular_dominance": 0,
        "subunit2_right_phase_rad": np.pi / 2,
        "f1_f0": 0,
        "f2_f0": 0,
    }
    assert {name: found[name][0] for name in expected} == pytest.approx(expected, abs=2e-3)
    assert found["position_invariance"][0] == pytest.approx(np.exp(-(2**2) / (2 * 25.36)), abs=0.04)
    assert found.gratings.by_orientation[0].argmax() * 5 == 120


def test_a_simple_cell_is_told_from_a_complex_one():
    found = measure(np.array([planted.cell(gap_rad=0), planted.cell(gap_rad=np.pi / 6)]))
    assert found["quadrature"] == pytest.approx([0, 0.5], abs=1e-3)
    assert found["f2_f0"][0] == pytest.approx(2 / 3, abs=0.02)
    assert found["position_invariance"][0] < 0.2


def test_classes_and_preferred_disparities():
    disparities = [(0, 0), (np.pi / 2, 0), (0, 3), (-np.pi / 2, -2), (3.1, 0)]
    found = measure(np.array([planted.cell(0, 0.1, *pair) for pair in disparities]))
    assert found["disparity_class"].tolist() == ["neither", "phase", "position", "hybrid", "phase"]
    assert found["tuning_class"].tolist() == [
        "tuned-excitatory",
        "near",
        "tuned-excitatory",
        "far",
        "tuned-inhibitory",
    ]
    assert found["predicted_disparity_px"][:4] == pytest.approx([0, 2.5, 3, -4.5], abs=0.01)
    assert found["preferred_disparity_px"][:4] == pytest.approx([0, 2.4, 3, -4.4], abs=0.3)
    dots = found.stereograms
    assert dots.anticorrelated[0, 16] == 0
    assert dots.correlated[0, 16] / dots.uncorrelated[0] == pytest.approx(np.sqrt(2), rel=0.05)
    assert found["ddi"][0] == pytest.approx(0.5, abs=0.1)


def test_the_disparity_surface_peaks_at_the_planted_offset():
    found = measure(planted.cell(0.7, position_px=3, vertical_px=-2)[None])
    assert (
        found["peak_horizontal_disparity_px"][0],
        found["peak_vertical_disparity_px"][0],
    ) == pytest.approx((3, -2), abs=0.05)


def test_near_is_positive_everywhere():
    # The ground at the foot of the view is nearer than the point that the rig verges on.
    world = World(WorldSettings(width_px=320, height_px=240, baseline_m=0.05, vergence_deg=0.4, noise=0), 1)
    true_px = world.disparity_px(0)[0, 200:, 40:280].mean()
    surface = np.array(
        [[world.image(0, eye)[200:, x : x + 40].mean(2) for eye in (0, 1)] for x in range(40, 240, 5)]
    )
    assert true_px > 1
    assert np.median(match_patches(surface[:, 0], surface[:, 1], 10)[1]) == pytest.approx(true_px, abs=1)

    dots = np.random.default_rng(0).normal(size=(200, 40, 43))
    stereogram = np.stack(
        [dots[..., :40], dots[..., 3:]], 1
    )  # each dot lies 3 px further right in the left eye
    assert (match_patches(30 * stereogram[:, 0], 30 * stereogram[:, 1], 10)[1] == 3).all()

    cells = np.array(
        [
            planted.cell(0, 0.07, **{kind: sign * size})
            for sign in (1, -1)
            for kind, size in [("phase_rad", 1.2), ("position_px", 3)]
        ]
    )
    found = measure(cells)
    assert found["phase_disparity_rad"][0] > 1 and found["position_disparity_px"][1] > 2
    assert (found["preferred_disparity_px"][:2] > 2).all()
    for stimuli in (surface, stereogram):
        near, far = Population(cells)(stimuli).mean(0).view(2, 2)
        assert torch.all(near > 1.2 * far)


@pytest.mark.parametrize("subunits", [2, 3])
def test_rotating_subunits_changes_no_measure(population, subunits):
    cells = population.filters.numpy()[:12]
    cells = np.concatenate([cells, 0.2 * cells[::-1, :1]], 1)[:, :subunits]
    turns = ortho_group.rvs(subunits, len(cells), random_state=0)
    before, after = measure(cells), measure(np.einsum("nks,nseyx->nkeyx", turns, cells))
    for name, values in before.table.items():
        assert after[name].tolist() == pytest.approx(values.tolist(), abs=0.02, nan_ok=True), name


def test_what_cannot_be_measured_is_blank_and_counted(tmp_path):
    monocular = planted.cell() * np.array([1, 0.1])[:, None, None]
    noise = np.random.default_rng(0).normal(size=monocular.shape)
    found = measure(
        np.array([0 * noise, 0 * noise + 3, noise, monocular, planted.cell(np.pi / 2, phase_rad=1)])
    )
    assert defined(found["orientation_deg"]).tolist() == [False, False, False, True, True]
    assert defined(found["position_disparity_px"]).tolist() == [False] * 4 + [True]
    assert not defined(found["phase_disparity_rad"]).any()  # horizontal stripes have no rightward wave
    assert not any(defined(values[:2]).any() for name, values in found.table.items() if name != "cell")
    summary = found.summary()
    assert (summary["failed_fits"], summary["nearly_monocular"], summary["blank"]["disparity_class"]) == (
        3,
        1,
        4,
    )
    found.to_csv(tmp_path / "cells.csv")
    rows = list(csv.DictReader((tmp_path / "cells.csv").read_text().splitlines()))
    assert [(row["cell"], row["frequency_cpp"]) for row in rows[2:4]] == [("2", ""), ("3", "0.1")]


def test_the_windows_shrinkage_is_measured_and_corrected(population):
    window_px = 40 * population.provenance["settings"]["window"]
    waves = Waves(np.array([0.1, 0.08]), np.array([0.02, -0.09]))
    window_alone = kept_share(np.eye(1600).reshape(1600, 40, 40), window_px, waves)
    assert window_alone == pytest.approx(window_px**2 / (window_px**2 + 5**2), abs=0.002)
    cells = np.array([planted.cell(angle, 0.11, position_px=3) for angle in np.linspace(-1.2, 1.2, 12)])
    seen = preprocessed(cells, population.basis.numpy(), window_px)
    found = measure(Population(seen, population.basis, population.provenance))
    assert np.mean(found["position_disparity_px"]) < 2.5
    assert np.mean(found["corrected_position_disparity_px"]) == pytest.approx(3, abs=0.2)


def test_a_calibration_adds_degrees():
    recording = {"name": "a", "deg_per_px": 0.05, "scale": 0.5}
    found = measure(
        Population(planted.cell(position_px=2)[None], None, {"patches": [{"recordings": [recording]}]})
    )
    assert (found["position_disparity_deg"][0], found["frequency_cpd"][0]) == pytest.approx(
        (0.2, 1), rel=1e-3
    )
