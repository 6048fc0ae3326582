import importlib.util
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from clips import FOOTAGE, SHARED, needs_shared

import capture
from analysis.fields.cells import interocular_correlation, spectral_peaks
from capture import InputError
from stability import Population, TrainSettings, objective, train
from stability.training.inputs import project, split_by_time

QUICK = TrainSettings(cells=8, max_steps=30)


def tuned_share(population):
    """Cells whose energy for noise swings by 70% of its baseline, over horizontal or vertical disparity."""
    swing = interocular_correlation(population.filters.numpy())
    return np.mean(np.maximum(np.ptp(swing[:, 40], axis=1), np.ptp(swing[:, :, 40], axis=1)) > 0.7)


def test_cells_become_oriented_and_disparity_tuned(population):
    assert population.provenance["converged"]
    assert tuned_share(population) > 0.9
    orientations = spectral_peaks(population.filters.numpy()).orientation_deg
    assert np.histogram(orientations, 4, (0, 180))[0].min() >= 2
    assert population.provenance["held_out"]["stability"] > -0.8


@pytest.mark.parametrize("control", [{"shuffle": "eyes"}, {"shuffle": "time"}, {"max_steps": 0}], ids=str)
def test_controls_learn_no_disparity(patches, control):
    assert tuned_share(train(patches, TrainSettings(cells=30, **control))) < 0.1


@pytest.mark.parametrize("recipe", ["default", "poster"])
def test_the_population_gives_the_activities_that_were_trained(patches, recipe):
    population = train(patches, replace(QUICK, recipe=recipe, mirror=False, precision="float32"))
    terms = objective(*population(patches.pixels[split_by_time(patches)[1]]).unbind(1))
    held_out = population.provenance["held_out"]
    assert [float(term) for term in terms] == pytest.approx(
        [held_out["stability"], held_out["decorrelation"]], rel=1e-3
    )


def test_held_out_blocks_share_no_frame_with_training(patches):
    lag = patches.provenance["recordings"][0]["lag"]
    training, held_out = (
        {*frames, *(frames + lag)} for frames in (patches.records["frame"][m] for m in split_by_time(patches))
    )
    assert len(held_out) > 4 and not training & held_out


def test_mirroring_keeps_the_sign_of_disparity():
    pixels = torch.zeros(2, 8, 8, dtype=torch.uint8)
    pixels[0, 1, 5] = pixels[1, 1, 2] = 1
    seen = [project(pixels, torch.eye(64).view(64, 8, 8), variant).argmax(0).numpy() for variant in range(4)]
    y, x = np.divmod(seen, 8)
    assert (x[:, 0] - x[:, 1]).tolist() == [3] * 4
    assert y[:, 0].tolist() == [1, 1, 6, 6]


def test_the_seed_decides_the_cells(patches):
    first, again, other = (train(patches, QUICK, seed=seed).filters for seed in (1, 1, 2))
    assert torch.equal(first, again) and not torch.equal(first, other)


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


def test_saved_cells_open_whole(population, patches, tmp_path):
    population.save(tmp_path / "cells.npz")
    with np.load(tmp_path / "cells.npz") as stored:
        assert stored["filters"].shape == (30, 2, 2, 40, 40)
    loaded = Population.load(tmp_path / "cells.npz")
    assert torch.equal(loaded(patches.pixels[:5]), population(patches.pixels[:5]))
    assert loaded.provenance["synthetic"] is False
    assert loaded.provenance["patches"] == [patches.provenance]
    with pytest.raises(InputError, match="--force"):
        population.save(tmp_path / "cells.npz")


def test_version_1_cells_open():
    population = Population.load(Path(__file__).parents[1] / "stored/cells-v1.npz")
    assert population.filters.shape == (3, 2, 2, 8, 8)
    assert population.provenance["settings"]["contrast_gain"]
    assert population(torch.eye(8).expand(2, 8, 8) * 200).isfinite().all()


@pytest.mark.parametrize(
    ("arrays", "reason"),
    [
        ({"weights": np.ones(3)}, "no array named filters"),
        ({"filters": np.ones((3, 40, 40))}, "shaped"),
        ({"filters": np.full((1, 2, 2, 4, 4), np.nan)}, "NaN"),
        ({"filters": np.array([{}])}, "damaged"),
        ({"filters": 0, "provenance": '{"format": "cyclopean cells", "format_version": 9}'}, "Upgrade"),
    ],
)
def test_foreign_files_are_refused(tmp_path, arrays, reason):
    np.savez(tmp_path / "cells.npz", **arrays)
    with pytest.raises(InputError, match=reason):
        Population.load(tmp_path / "cells.npz")
    (tmp_path / "cells.npz").write_bytes((tmp_path / "cells.npz").read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged"):
        Population.load(tmp_path / "cells.npz")


@needs_shared
def test_the_yardstick_on_a_real_drive():
    spec = importlib.util.spec_from_file_location("score_cells", SHARED / "tools/score_cells.py")
    spec.loader.exec_module(yardstick := importlib.util.module_from_spec(spec))
    drive = capture.extract(capture.open_footage(FOOTAGE / "kitti-drive", defer=True))
    scores = yardstick.score(train(drive).filters.numpy(), FOOTAGE / "middlebury")
    assert scores["complete"] >= 0.75 and scores["readout"] >= 0.7
    for shuffle in ("eyes", "time"):
        filters = train(drive, TrainSettings(shuffle=shuffle)).filters.numpy()
        depths = [yardstick.discrimination_index(f, np.random.default_rng(0)) for f in (filters, filters.mT)]
        assert np.mean(np.max(depths, 0) >= 0.3) < 0.1
