"""The measures on many, noisy or learned cells. Each formula has its own quick tests in the folders."""

import numpy as np
import planted
import pytest
import torch
from scipy.stats import ortho_group

from analysis import measure
from capture import PatchSet, World, WorldSettings
from capture.vision.matching import match_patches
from stability import Population, TrainSettings, train


@pytest.mark.parametrize("samples", [500, 4000])
@pytest.mark.parametrize("control", [{"shuffle": "eyes"}, {"shuffle": "time"}, {"max_steps": 0}], ids=str)
def test_a_control_is_untuned_however_few_its_samples(patches, samples, control):
    few = PatchSet.from_arrays(patches.pixels[:: len(patches) // samples])
    assert not len(measure(train(few, TrainSettings(cells=20, **control))).values("tuning_class"))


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
