import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch

from capture import InputError
from stability import Population, Preprocessing, TrainingRun, train
from stability.model import activity, gaussian_window

STORED = Path(__file__).parents[2] / "stored"
PROBE = torch.eye(8).expand(2, 8, 8) * 200


def trained(recipe="default"):
    return train(tiny.patches(recipe=recipe), tiny.QUICK)


@pytest.mark.parametrize("arrays", [np, torch])
def test_the_response_and_the_window_on_paper(arrays):
    assert activity(arrays.asarray([[3.0, 4], [0, 0]]), 1).tolist() == pytest.approx([5, 1e-4])
    assert activity(arrays.asarray([[3.0, 0], [4, 0]]), 0, floor=0).tolist() == [5, 0]
    edge, corner = np.exp(-1 / 8), np.exp(-2 / 8)
    expected = [[corner, edge, corner], [edge, 1, edge], [corner, edge, corner]]
    np.testing.assert_allclose(gaussian_window(3, 2, arrays), expected, rtol=1e-6)


def test_activities_on_paper():
    filters = np.zeros((1, 2, 2, 1, 2))
    filters[0, 0, 0, 0, 0], filters[0, 1, 1, 0, 1] = 3, 2  # one subunit for each eye
    patch = np.array([[[12, 10]], [[50, 54]]], np.uint8)  # 1 and 2 above their means
    assert float(Population(filters)(patch)) == pytest.approx(5)

    basis = torch.tensor([[[1.0, -1]]])  # gives 2 and -4
    divisor = np.sqrt((4 + 16) / 2 + 0.1)
    assert Preprocessing(basis)(patch).tolist() == pytest.approx([2 / divisor, -4 / divisor])
    assert Preprocessing(basis)(np.array([patch, 0 * patch]))[0, 0] == pytest.approx(2 / divisor)
    assert Preprocessing(basis, contrast_gain=False)(patch).tolist() == [2, -4]
    assert float(Population(filters, basis)(patch)) == pytest.approx(5 / divisor)
    assert repr(Population(filters, basis)).split("\n")[1:3] == [
        "  1 cells of 2 subunits, 2x1 px",
        "  (preprocessing): Preprocessing(1 components an eye, contrast_gain=True)",
    ]


def test_weights_and_filters_are_one_thing():
    preprocessing, weights = trained().preprocessing, tiny.normal(2, 3, 12, dtype=torch.float32)
    filters, patches = preprocessing.filters_of(weights), tiny.pixels()[:5]
    torch.testing.assert_close(preprocessing.weights_of(filters), weights, atol=1e-4, rtol=0)
    by_weights = activity(torch.einsum("nti,sci->ntcs", preprocessing(patches), weights), -1)
    torch.testing.assert_close(Population(filters, preprocessing)(patches), by_weights, atol=1e-4, rtol=0)


@pytest.mark.parametrize("recipe", ["default", "poster"])
def test_every_copy_gives_the_same_activities(recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    cells = trained(recipe)
    cells.save("~/cells.npz")
    restored = Population(np.ones((3, 2, 2, 8, 8)))
    restored.load_state_dict(cells.state_dict())
    loaded = Population.load(tmp_path / "cells.npz")
    for copy in (restored, loaded, Population(cells.filters, cells.basis)):
        assert torch.equal(copy(PROBE), cells(PROBE))
    window_px = {"default": 0.21, "poster": 0.25}[recipe] * 8
    assert [copy.as_cell_file().window_sd_px for copy in (restored, loaded)] == pytest.approx([window_px] * 2)
    assert loaded.run == cells.run and loaded.provenance.items() >= cells.provenance.items()
    with pytest.raises(InputError, match="--force"):
        cells.save("~/cells.npz")
    cells.save("~/cells.npz", force=True)


def test_provenance_is_only_a_record(tmp_path):
    cells = trained()
    expected = cells(PROBE)
    cells.provenance["settings"]["contrast_gain"] = False
    cells.save(tmp_path / "cells.npz")
    assert torch.equal(Population.load(tmp_path / "cells.npz")(PROBE), expected)


def test_bare_filters_are_stored_bare(tmp_path):
    Population(np.ones((1, 1, 2, 4, 4), int), provenance={"note": 1}).save(tmp_path / "cells.npz")
    loaded = Population.load(tmp_path / "cells.npz")
    cells = loaded.as_cell_file()
    assert (cells.basis, cells.window_sd_px, cells.contrast_gain, cells.run) == (None, None, False, None)
    assert (cells.recordings, cells.synthetic, cells.filters.dtype, len(loaded)) == ((), False, np.float32, 1)
    assert cells.provenance == {"note": 1, "format": "cyclopean cells", "format_version": 3}
    np.savez(tmp_path / "other.npz", filters=cells.filters)
    assert Population.load(tmp_path / "other.npz").basis is None
    version_1 = json.dumps({"format": "cyclopean cells", "format_version": 1})
    np.savez(tmp_path / "other.npz", filters=cells.filters, basis=np.ones((1, 4, 4)), provenance=version_1)
    assert Population.load(tmp_path / "other.npz").basis is None  # nothing says that there is a gain


def test_gradients_reach_the_input_and_leave_it_as_it_was():
    cells, patch = trained(), PROBE.clone().requires_grad_()
    assert not Population(cells.filters.clone().requires_grad_()).filters.requires_grad
    (cells(patch).sum() + cells.preprocessing(patch).sum()).backward()
    assert patch.grad.abs().sum() > 0 and torch.equal(patch, PROBE)


@pytest.mark.parametrize("recipe", ["default", "poster"])
def test_a_state_replaces_the_gain_that_was_there(recipe):
    cells = trained(recipe)
    other = trained("poster" if recipe == "default" else "default")
    other.load_state_dict(cells.state_dict())
    for patch in (PROBE, PROBE / 20):  # the gain shows in how two contrasts compare
        assert torch.equal(other(patch), cells(patch))
    assert torch.allclose(other(PROBE), 20 * other(PROBE / 20), rtol=1e-3) == (recipe == "poster")


UNIT_RANGE = np.random.default_rng(0).random((4, 2, 8, 8))


@pytest.mark.parametrize(
    "patches",
    [
        UNIT_RANGE,
        torch.tensor(UNIT_RANGE[0]).half(),
        UNIT_RANGE.round().astype(int),
        torch.tensor(UNIT_RANGE) > 0.5,
        1.06 * UNIT_RANGE - 0.03,
        0.5 + UNIT_RANGE / 100,
    ],
    ids=["floats", "one patch", "binary dots", "booleans", "resampled", "faint"],
)
def test_patches_from_0_to_1_are_refused(patches):
    cells = trained()
    for module in (cells, cells.preprocessing, Population(cells.filters)):
        with pytest.raises(InputError, match="Multiply them by 255"):
            module(patches)


@pytest.mark.parametrize(
    "patches",
    [
        np.zeros((2, 8, 8)),
        np.linspace(0, 1, 6).reshape(3, 2, 1, 1) * np.ones((8, 8)),
        127.5 + UNIT_RANGE / 100,
        UNIT_RANGE * np.array([1, 1, 1, 255])[:, None, None, None],
        UNIT_RANGE.round().astype(np.uint8),
        UNIT_RANGE - 0.5,
        (UNIT_RANGE - 0.5) / 100,
        UNIT_RANGE[:0],
    ],
    ids=["black", "blanks", "faint", "dark in a batch", "dark bytes", "noise", "faint noise", "none"],
)
def test_other_patches_get_what_they_would_on_a_brighter_ground(patches):
    cells = trained().double()
    for module in (cells, cells.preprocessing):
        torch.testing.assert_close(module(patches), module(patches + 100.0))


def test_cells_can_be_mapped_over_a_batch_by_torch():
    cells, patches = trained(), torch.tensor(255 * UNIT_RANGE).float()
    torch.testing.assert_close(torch.vmap(cells)(patches), cells(patches))
    slopes = torch.vmap(torch.func.grad(lambda patch: cells(patch).sum()))(patches)
    torch.testing.assert_close(slopes, torch.func.grad(lambda batch: cells(batch).sum())(patches))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_released_version_opens_whole(version):
    path = STORED / f"cells-v{version}.npz"
    cells = Population.load(path)
    with np.load(path) as stored:
        filters, basis, record = stored["filters"], stored["basis"], json.loads(str(stored["provenance"]))
    centred = (PROBE - PROBE.mean()).numpy()
    gain = np.sqrt(np.mean(np.einsum("kyx,eyx->ek", basis, centred) ** 2) + 0.1)
    by_the_manual = np.linalg.norm(np.einsum("cseyx,eyx->cs", filters, centred), axis=1) / gain
    np.testing.assert_allclose(cells(PROBE), by_the_manual, rtol=1e-4)
    assert cells.provenance == record and cells.run.steps == record["steps"]
    described = cells.as_cell_file()
    assert described.window_sd_px == pytest.approx(0.21 * 8) and described.synthetic
    assert [recording.name for recording in described.recordings] == ["tiny.mkv"]


@pytest.mark.parametrize("objective", ["isa", "custom"])
def test_a_run_survives_its_record(objective):
    run = trained().run
    settings = run.settings if objective == "custom" else replace(run.settings, objective=objective)
    run = replace(run, objective=objective, settings=settings)
    record = run.record()
    assert (record["settings"]["objective"], record["synthetic"]) == (objective, False)
    assert record["patches"] == [tiny.patches().provenance] and TrainingRun.from_record(record) == run


@pytest.mark.parametrize(
    ("arrays", "reason"),
    [
        ({"weights": np.ones(3)}, "cells.npz has no array named filters"),
        ({"filters": np.ones((3, 40, 40))}, "cells.npz must be shaped"),
        ({"filters": np.ones((1, 2, 3, 4, 4))}, "2 eyes"),
        ({"filters": np.ones((0, 2, 2, 4, 4))}, "shaped"),
        ({"filters": np.ones((1, 2, 2, 4, 4), complex)}, "cells.npz must be an array of real"),
        ({"filters": np.full((1, 2, 2, 4, 4), np.nan)}, "NaN"),
        ({"filters": np.array([{}])}, "damaged"),
        ({"filters": 0, "provenance": '{"format": "cyclopean cells", "format_version": 4}'}, "npz.*Upgrade"),
    ],
)
def test_foreign_files_are_refused(tmp_path, arrays, reason):
    np.savez(tmp_path / "cells.npz", **arrays)
    with pytest.raises(InputError, match=reason):
        Population.load(tmp_path / "cells.npz")
    (tmp_path / "cells.npz").write_bytes((tmp_path / "cells.npz").read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged"):
        Population.load(tmp_path / "cells.npz")


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        (lambda cells: cells(np.zeros((5, 2, 9, 8))), r"2, 8, 8\); they are shaped \(5, 2, 9, 8\)"),
        (lambda cells: cells(np.zeros((5, 1, 8, 8))), "eye"),
        (lambda cells: cells(np.zeros((5, 8, 8))), "eye"),
        (lambda cells: cells.preprocessing(np.zeros((5, 1, 8, 8))), "eye"),
        (lambda cells: cells("patches.npy"), "The patches must be an array of real numbers, not str"),
        (lambda cells: cells.preprocessing(np.zeros((8, 8))), "eye"),
        (
            lambda cells: Population(cells.filters, np.ones((4, 9, 9))),
            r"\(9, 9\), and the filters for \(8, 8\)",
        ),
        (lambda cells: Population(cells.filters, np.ones((8, 8))), "component"),
        (lambda cells: Population(cells.filters, np.ones((4, 8, 8), int)), "floats"),
        (lambda cells: Population.load(None), "A path is needed"),
        (lambda cells: Population.load("absent.npz"), "not a file"),
        (lambda cells: cells.save("cells.txt"), ".npz"),
    ],
)
def test_mistakes_are_named(mistake, reason):
    with pytest.raises(InputError, match=reason):
        mistake(Population.load(STORED / "cells-v1.npz"))
