"""The measures on many, noisy or learned cells. Each formula has its own quick tests in the folders."""

import numpy as np
import planted
import pytest
import torch
from scipy.ndimage import gaussian_filter
from scipy.stats import ortho_group

from analysis import measure
from analysis.fields.binocular import fit_cells
from analysis.fields.disparity import disparity_columns
from capture import World, WorldSettings
from capture.vision.matching import match_patches
from stability import Population


def wrapped(radians):
    return np.angle(np.exp(1j * radians))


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


def test_the_shrinkage_by_a_trained_preprocessing_is_corrected(population):
    """Cells weigh the whitened components, so their pixel filters are mixtures of the basis."""
    basis = population.basis.numpy().reshape(-1, 1600).astype(float)
    window = planted.field(0, 0, 0, sd_px=0.21 * 40).ravel()
    cells = np.array([planted.cell(angle, 0.11, position_px=3) for angle in np.linspace(-1.2, 1.2, 12)])
    weights = np.linalg.lstsq((basis / window).T, cells.reshape(-1, 1600).T)[0]
    found = measure(Population((weights.T @ basis).reshape(cells.shape), population.preprocessing))
    assert np.mean(found["position_disparity_px"]) < 2.5
    assert np.mean(found["corrected_position_disparity_px"]) == pytest.approx(3, abs=0.2)
