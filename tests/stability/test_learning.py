"""What cells learn from movies."""

import importlib.util
import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from clips import FOOTAGE, SHARED, film, needs_shared, source_of

import capture
from analysis.fields.cells import interocular_correlation, spectral_peaks
from capture import InputError
from stability import Stability, TrainSettings, objective, train
from stability.model import activity
from stability.training.descent import Descent
from stability.training.inputs import prepare


def tuned_share(population):
    """Cells whose energy for noise swings by 70% of its baseline, over horizontal or vertical disparity."""
    swing = interocular_correlation(population.filters.numpy())
    return np.mean(np.maximum(np.ptp(swing[:, 40], axis=1), np.ptp(swing[:, :, 40], axis=1)) > 0.7)


@pytest.fixture(scope="module")
def drifting():
    return capture.extract(source_of(film()), capture.PatchSettings(samples=16_000, eye_movements="only"))


def test_cells_become_oriented_and_disparity_tuned(population):
    assert population.run.converged
    assert tuned_share(population) > 0.9
    orientations = spectral_peaks(population.filters.numpy()).orientation_deg
    assert np.histogram(orientations, 4, (0, 180))[0].min() >= 2
    assert population.run.held_out["stability"] > -0.8


@pytest.mark.parametrize("control", [{"shuffle": "eyes"}, {"shuffle": "time"}, {"max_steps": 0}], ids=str)
def test_controls_learn_no_disparity(patches, control):
    assert tuned_share(train(patches, TrainSettings(cells=30, **control))) < 0.1


@pytest.mark.parametrize(("shuffle", "is_tuned"), [("none", True), ("eyes", False), ("time", False)])
def test_drift_alone_tunes_cells_but_not_their_controls(drifting, shuffle, is_tuned):
    share = tuned_share(train(drifting, TrainSettings(cells=30, shuffle=shuffle)))
    assert share > 0.9 if is_tuned else share < 0.1


def test_descent_comes_close_to_lbfgs(patches):
    settings = TrainSettings(cells=16, components=30, precision="float32", device="cpu").resolved("default")
    chunks = prepare([patches], settings, np.random.default_rng(0)).training
    start = torch.randn(2, 16, 60, generator=torch.Generator().manual_seed(0))
    inputs, weights = torch.cat(list(chunks), 2), Stability(3).constrain(start).requires_grad_()

    def loss(weights):
        return objective(*activity(torch.einsum("sci,itn->tncs", weights, inputs), -1)).loss(3)

    def closure():
        weights.grad = None
        (value := loss(weights)).backward()
        return value

    torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe").step(closure)
    descent = Descent(start, chunks, Stability(3), settings.tolerance)
    assert max(descent) < 1000
    assert loss(descent.weights) < 1.02 * loss(weights.detach())


def test_cells_that_are_continued_stay_themselves(patches, population):
    continued = train(patches, start=population, seed=1)
    likeness = torch.cosine_similarity(population.filters.flatten(1), continued.filters.flatten(1))
    assert likeness.median() > 0.9 and continued.run.steps < population.run.steps / 2
    assert continued.run.held_out["loss"] < 1.03 * population.run.held_out["loss"]


def test_slow_feature_analysis_finds_slow_cells(patches):
    settings = TrainSettings(objective="sfa", cells=8, components=30, max_steps=100)
    trained, untrained = (train(patches, each).run for each in (settings, replace(settings, max_steps=0)))
    assert trained.held_out["loss"] < 0.6 * untrained.held_out["loss"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA card")
def test_a_gpu_gives_the_processors_result(patches):
    settings = TrainSettings(cells=8, max_steps=10, precision="float32")
    cpu, gpu = (train(patches, replace(settings, device=device)) for device in ("cpu", "cuda"))
    torch.testing.assert_close(gpu.filters, cpu.filters, rtol=0, atol=0.02 * cpu.filters.abs().max())


@pytest.mark.parametrize("recipe", ["default", "poster"])
@pytest.mark.parametrize("rank", [0, 1, 5, 30])
def test_low_rank_input_is_finite_or_refused(patches, recipe, rank):
    rng = np.random.default_rng(rank)
    pixels = rng.integers(0, 3, (400, 2, 2, rank)) @ rng.integers(0, 4, (rank, 1600)) + 20
    low = replace(
        patches, pixels=pixels.reshape(400, 2, 2, 40, 40).astype(np.uint8), records=patches.records[::40]
    )
    settings = TrainSettings(cells=8, recipe=recipe, max_steps=200)
    if rank < 2:  # mirroring quadruples the rank under the default recipe
        with pytest.raises(InputError, match="independent ways"):
            train(low, settings)
    else:
        population = train(low, settings)
        assert population.filters.isfinite().all()
        json.dumps(population.provenance, allow_nan=False)


@needs_shared
def test_the_yardstick_on_a_real_drive():
    spec = importlib.util.spec_from_file_location("score_cells", SHARED / "tools/score_cells.py")
    spec.loader.exec_module(yardstick := importlib.util.module_from_spec(spec))
    drive = capture.extract(capture.open_footage(FOOTAGE / "kitti-drive", defer=True))
    scores = yardstick.score(train(drive).filters.numpy(), FOOTAGE / "middlebury")
    assert scores["complete"] >= 0.75 and scores["readout"] >= 0.7
    for shuffle in ("eyes", "time"):
        filters = train(drive, TrainSettings(shuffle=shuffle, cells=30)).filters.numpy()
        depths = [yardstick.discrimination_index(f, np.random.default_rng(0)) for f in (filters, filters.mT)]
        assert np.mean(np.max(depths, 0) >= 0.3) < 0.1
