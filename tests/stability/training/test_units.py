"""The second layer."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from clips import film, source_of, write_pair

import analysis
import stability
from analysis.layers.scene_tuning import tuning_of
from capture import InputError, PatchSet, PatchSettings, extract
from cyclopean.cli import run
from stability import Population, SecondLayer, UnitSettings, train_units
from stability.training.units import Standardising

STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture(scope="module")
def glances():
    return extract(source_of(film()), stability.unit_patches(PatchSettings(samples=12_000)))


@pytest.fixture(scope="module")
def units(population, glances):
    return train_units(population, glances, UnitSettings(units=8))


def by_the_manual(path, activities):
    with np.load(path) as stored:
        relative = activities / stored["cell_means"]
        shares = relative / (relative.mean(-1, keepdims=True) + 1e-3)
        return np.logaddexp(0, shares @ stored["unit_weights"].T + stored["unit_biases"])


def test_the_view_moves_by_8_px_or_more_and_keeps_its_vergence(glances):
    lengths_px = np.hypot(glances.records["drift_x_px"], glances.records["drift_y_px"])
    assert (lengths_px.min(), lengths_px.max()) == (8, 32) and glances.records["disparity_px"].std() > 4


def test_units_follow_disparity_better_than_cells_and_their_controls_do_not(population, glances, units):
    of_cells = analysis.scene_tuning(population).explained.max()
    assert units.run.converged and analysis.scene_tuning(units).explained.max() > 2 * of_cells
    for shuffle in ("time", "eyes"):
        control = train_units(population, glances, UnitSettings(units=8, shuffle=shuffle))
        assert analysis.scene_tuning(control).explained.max() < of_cells


def test_the_module_gives_the_responses_that_were_trained(units, glances):
    responses = units(glances.pixels[::4])
    loss = stability.objective(responses[:, 0], responses[:, 1]).loss(units.run.settings.decorrelation)
    assert float(loss) == pytest.approx(units.run.training["loss"], abs=0.06)


def test_weights_on_standardised_inputs_are_carried_to_the_shares():
    activities, weights = torch.rand(50, 2, 6), torch.randn(3, 7)
    standardising = Standardising.fit(activities)
    on_shares, biases = standardising.on_shares(weights)
    shares = activities / activities.mean((0, 1))
    shares = shares / (shares.mean(-1, keepdim=True) + 1e-3)
    (chunk,) = standardising.chunks([activities])
    torch.testing.assert_close(shares @ on_shares.T + biases, chunk.permute(2, 1, 0) @ weights.T)


def test_the_explained_share_lies_between_disparities():
    disparities_px = np.repeat([-1.2, 3.4], 4)
    responses = np.c_[[0, 2, 0, 2, 4, 6, 4, 6], [0, 1] * 4, np.ones(8)]
    found = tuning_of(responses, disparities_px)
    assert found.explained == pytest.approx([0.8, 0, np.nan], nan_ok=True)
    assert (found.means[0, [7, 11]].tolist(), found.sds[0, 7]) == ([1, 5], 1)


def test_load_opens_either_layer(units, glances, tmp_path):
    units.save(tmp_path / "units.npz")
    units.cells.save(tmp_path / "cells.npz")
    again, cells = stability.load(tmp_path / "units.npz"), stability.load(tmp_path / "cells.npz")
    patches = glances.pixels[:20, 0]
    assert (type(again), type(cells), again.run) == (SecondLayer, Population, units.run)
    assert torch.equal(again(patches), units(patches)) and again.cells.run == cells.run
    np.testing.assert_allclose(
        again(patches), by_the_manual(tmp_path / "units.npz", cells(patches).numpy()), atol=1e-4
    )
    with pytest.raises(InputError, match="holds a second layer"):
        Population.load(tmp_path / "units.npz")


def test_version_1_of_the_units_opens_and_a_newer_one_is_refused(tmp_path):
    units = stability.load(STORED / "units-v1.npz")
    patches = PatchSet.load(STORED / "patches-v2").pixels[:9, 0]
    np.testing.assert_allclose(
        units(patches), by_the_manual(STORED / "units-v1.npz", units.cells(patches).numpy()), atol=1e-4
    )
    with np.load(STORED / "units-v1.npz") as stored:
        newer = json.dumps({"format": "cyclopean units", "format_version": 2})
        np.savez(tmp_path / "units.npz", **{**stored, "provenance": newer})
    with pytest.raises(InputError, match="Upgrade"):
        stability.load(tmp_path / "units.npz")


def test_the_shortcut_measures_units_as_any_model_is_measured(units):
    stimuli = analysis.StimulusSettings(trials=100, noise_trials=1000)
    direct, wrapped = (
        analysis.measure(units, stimuli=stimuli),
        analysis.measure(lambda p: units(p), 40, stimuli),
    )
    np.testing.assert_allclose(direct.stereograms.correlated, wrapped.stereograms.correlated, atol=1e-3)
    np.testing.assert_allclose(direct.gratings.by_orientation, wrapped.gratings.by_orientation, atol=0.005)
    assert direct.cells.estimated


def test_patches_of_another_size_are_refused(population):
    with pytest.raises(InputError, match="patches of 8 px"):
        train_units(population, STORED / "patches-v2")


def test_learn_writes_the_units_and_reports_both_layers(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_pair(tmp_path, film()[:, :16])
    line = "learn . -o run --layers 2 --recipe cortex --samples 3000 --cells 12 --size 24 --json"
    assert run(line.split()) == 0
    explained = json.loads(capsys.readouterr().out)["second_layer"]["most_explained"]
    assert explained == pytest.approx(
        analysis.scene_tuning(stability.load("run/units.npz"), 24).explained.max(), abs=1e-4
    )
    page = (tmp_path / "run/report.html").read_text(encoding="utf-8")
    assert f"16&nbsp;units<td>{explained:.0%}" in page and "chosen with V1 in view" in page
    assert analysis.response_maps("run/units.npz", *film()[:, 0]).responses.shape[1] == 16
