import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from tiny import QUICK

from capture import InputError, PatchSet, PatchSettings
from stability import Objective, Population, Slowness, Sparseness, Stability, TrainSettings, objective, train
from stability.training.holdout import split_by_time

STORED = Path(__file__).parents[2] / "stored"


def steps_taken(*arguments, **options):
    told = []
    train(*arguments, **options, progress=lambda *step: told.append(step))
    return [done for stage, done, total in told if (stage, total) == ("Training", None)]


@pytest.mark.parametrize("recipe", ["default", "poster"])
def test_the_population_gives_the_activities_that_were_trained(recipe):
    patches = tiny.patches(recipe=recipe)
    cells = train(patches, replace(QUICK, mirror=False))
    for scores, members in zip((cells.run.training, cells.run.held_out), split_by_time(patches)):
        terms = objective(*cells(patches.pixels[members]).unbind(1))
        loss = terms.loss({"default": 3, "poster": 1}[recipe])
        expected = {"samples": members.sum(), "loss": float(loss)} | {
            k: float(v) for k, v in terms._asdict().items()
        }
        assert scores == pytest.approx(expected, rel=1e-3)


def test_the_run_says_what_was_done_and_repeats_it():
    cells = train([tiny.patches(), tiny.patches(seed=1)], replace(QUICK, subunits=4), seed=np.int64(7))
    run = cells.run
    assert cells.filters.shape == (3, 4, 2, 8, 8) and list(run.curves) == [
        "stability",
        "decorrelation",
        "loss",
    ]
    assert (run.objective, run.own_objective, run.start, run.seed) == ("stability", None, None, 7)
    assert (run.device, run.precision, run.components, run.steps, run.converged) == (
        "cpu",
        "float32",
        6,
        5,
        False,
    )
    assert run.patches == (tiny.patches().origin, tiny.patches(seed=1).origin) and "torch" in run.versions
    first_loss = train(
        [tiny.patches(), tiny.patches(seed=1)], replace(run.settings, max_steps=0), seed=7
    ).run.training["loss"]
    assert run.curves["loss"][0] == round(first_loss, 5) > run.curves["loss"][4]
    for seed, is_same in ((run.seed, True), (8, False)):
        again = train([tiny.patches(), tiny.patches(seed=1)], run.settings, seed=seed)
        assert torch.equal(again.filters, cells.filters) == is_same
    assert train(tiny.patches(), QUICK).run.seed == 0


def test_the_recipe_fills_only_what_is_unset():
    poster = TrainSettings(dropped=3).resolved("poster")
    assert (poster.recipe, poster.dropped, poster.decorrelation, poster.mirror) == ("poster", 3, 1, False)
    assert TrainSettings(recipe="default").resolved("poster").components == 80
    both = [tiny.patches(), tiny.patches(recipe="poster")]
    assert train(both, replace(QUICK, recipe="poster")).basis is None


def test_footage_with_none_to_spare_has_no_held_out_score():
    assert train(PatchSet.from_arrays(tiny.pixels(100), np.zeros(100, int)), QUICK).run.held_out is None


@pytest.mark.parametrize(
    ("named", "own"),
    [
        ({"objective": "isa"}, Sparseness()),
        ({"objective": "sfa"}, Slowness()),
        ({"decorrelation": 0}, Stability(0)),
        ({}, Stability(3)),
    ],
)
def test_a_named_objective_is_its_class(named, own):
    by_name, by_class = (
        train(tiny.patches(), replace(QUICK, **named)),
        train(tiny.patches(), QUICK, objective=own),
    )
    assert torch.equal(by_name.filters, by_class.filters)
    assert (by_class.run.objective, by_class.run.own_objective) == ("custom", repr(own))


def test_an_objective_or_a_loss_of_ones_own_follows_the_built_in_one(tmp_path):
    class Own(Objective):
        def loss(self, now, later):
            return objective(now, later).loss(3)

    built_in = train(tiny.patches(), QUICK).filters
    for own in ({"objective": Own()}, {"loss": Own().loss}):
        with torch.no_grad():
            cells = train(tiny.patches(), QUICK, workspace=tmp_path, **own)
        torch.testing.assert_close(cells.filters, built_in, rtol=0, atol=1e-3 * built_in.abs().max())
        assert "Own" in cells.run.own_objective and not list(tmp_path.iterdir())


def test_a_start_is_taken_up_where_it_was_left(tmp_path):
    first = train(tiny.patches(), replace(QUICK, window=0.3, subunits=3, max_steps=30))
    first.save(tmp_path / "cells.npz")
    other = TrainSettings(recipe="poster", mirror=True, decorrelation=3, max_steps=0, precision="float32")
    same = train(tiny.patches(), other, start=tmp_path / "cells.npz")
    assert torch.equal(same.basis, first.basis)
    assert torch.cosine_similarity(same.filters.flatten(1), first.filters.flatten(1)).min() > 0.9999
    assert same.run.settings == replace(first.run.settings, recipe="poster", max_steps=0, device="auto")
    stepped = train(tiny.patches(), replace(QUICK, max_steps=1), start=first)
    assert 0.97 < torch.cosine_similarity(stepped.filters.flatten(1), first.filters.flatten(1)).min() < 0.9999
    assert torch.equal(train(tiny.patches(seed=1), QUICK, start=first).basis, first.basis)
    assert stepped.run.start == same.run.start != train(tiny.patches(), QUICK, start=stepped).run.start


def test_bare_filters_start_behind_a_new_whitening():
    first = train(tiny.patches(), QUICK)
    cells = train(tiny.patches(), replace(QUICK, cells=9, max_steps=0), start=Population(first.filters))
    torch.testing.assert_close(cells.filters, first.filters, atol=0.1 * first.filters.max(), rtol=0)
    assert cells.run.settings.cells == 3


def test_saved_work_is_resumed_only_by_the_same_run(tmp_path, monkeypatch):
    def interrupt(stage, done, total):
        if (stage, done) == ("Training", 3):
            raise KeyboardInterrupt

    folder, patches = tmp_path / "new/workspace", tiny.patches()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("capture.support.checkpoints.SAVE_EVERY_S", 0)
        train(patches, QUICK, workspace=folder, progress=interrupt)
    assert steps_taken(patches, QUICK, workspace=folder) == [4, 5]
    assert steps_taken(patches, QUICK, workspace=folder) == []
    others = [
        (patches, QUICK, {"seed": 1}),
        (patches, replace(QUICK, cells=4), {}),
        (replace(patches, pixels=tiny.pixels(seed=1)), QUICK, {}),
        (patches, QUICK, {"start": train(patches, QUICK)}),
        (patches, QUICK, {"start": train(patches, QUICK, seed=1)}),
    ]
    for samples, settings, options in others:
        assert steps_taken(samples, settings, workspace=folder, **options) == [1, 2, 3, 4, 5]


def test_samples_that_fit_neither_memory_nor_disk_are_refused_first(tmp_path, monkeypatch):
    needed = 300 * 2 * 2 * 6 * 4 - 800
    monkeypatch.setattr("stability.training.devices.RESIDENT_BYTES", 800)
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage._replace(free=needed))
    with monkeypatch.context() as patch:
        reads = []
        patch.setattr(np, "fromfile", lambda *given, read=np.fromfile: reads.append(1) or read(*given))
        spilled = train(tiny.patches(), QUICK)
    assert reads
    needed -= 1
    with pytest.raises(InputError, match="GB is free"):
        train(tiny.patches(), QUICK)
    monkeypatch.undo()
    assert torch.equal(spilled.filters, train(tiny.patches(), QUICK).filters)


@pytest.mark.parametrize(("version", "patches"), [(1, "patches-v1"), (2, "patches-v1"), (3, "patches-v2")])
def test_released_cells_are_trained_again_from_their_own_record(version, patches):
    stored = Population.load(STORED / f"cells-v{version}.npz")
    settings = replace(stored.run.settings, precision=stored.run.precision, device="cpu")
    again = train(str(STORED / patches), settings, seed=stored.run.seed)
    assert torch.cosine_similarity(again.filters.flatten(1), stored.filters.flatten(1)).min() > 0.99
    assert again.run.synthetic


def larger():
    return PatchSet.from_arrays(np.tile(tiny.pixels(), (2, 2)))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"patches": tiny.pixels()}, "not ndarray.*from_arrays"),
        ({"patches": tiny.patches(99)}, "at least 100 samples, not 99"),
        ({"patches": [tiny.patches(), larger()]}, r"different sizes, \[8, 16\]"),
        ({"patches": [tiny.patches(), tiny.patches(recipe="poster")]}, "different recipes"),
        ({"settings": PatchSettings()}, "must be a TrainSettings, not PatchSettings"),
        ({"settings": replace(QUICK, device="cuda:99")}, "cuda:99"),
        ({"objective": Stability}, "instance"),
        ({"objective": Stability(1), "loss": max}, "not both"),
        ({"loss": "isa"}, "function"),
        ({"loss": lambda now, later: 1.0}, "must be a tensor"),
        ({"loss": lambda now, later: now.detach().sum()}, "must be a tensor"),
        ({"loss": lambda now, later: now.sum(0)}, r"shaped \(3,\)"),
        ({"start": np.ones((3, 2, 2, 8, 8))}, "Population or a cells.npz, not ndarray"),
        ({"start": Population(np.ones((3, 2, 2, 8, 9)))}, "9x8 px, and the patches 8x8"),
        ({"start": Population(np.ones((3, 2, 2, 8, 8)) * np.arange(3).reshape(3, 1, 1, 1, 1))}, "all zeros"),
        ({"workspace": STORED / "cells-v1.npz"}, "not a folder"),
        ({"seed": -1}, "seed"),
    ],
)
def test_mistakes_are_named(arguments, reason):
    with pytest.raises(InputError, match=reason):
        train(**{"patches": tiny.patches(), "settings": QUICK} | arguments)
