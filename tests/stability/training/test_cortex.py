"""Noise and scales, the ingredients of the cortex recipe."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from clips import film, source_of

from analysis import measure
from analysis.fields.cells import spectral_peaks
from capture import InputError, PatchSet, PatchSettings, extract
from stability import Population, TrainSettings, train
from stability.training.inputs import prepare
from stability.training.noise import noise_sds
from stability.training.scales import Wiring, joined, window_sds_px

QUICK = TrainSettings(cells=7, scales=3, components=8, dropped=1, max_steps=30, precision="float32")


@pytest.fixture(scope="module")
def few(patches):
    return PatchSet.from_arrays(patches.pixels[::8])


def spreads_px(filters):
    """The SD of each cell's energy about the patch's middle."""
    energy = np.square(filters).sum((1, 2, 3))
    return np.sqrt(energy @ (np.arange(40) - 19.5) ** 2 / energy.sum(1))


def test_each_window_is_two_thirds_of_the_last():
    assert window_sds_px(9, 3) == [9, 6, 4] and window_sds_px(0.5, 1) == [0.5]
    with pytest.raises(InputError, match="fewer --scales"):
        window_sds_px(2, 3)


def test_scales_get_equal_shares_of_the_cells_and_of_each_eyes_components():
    wiring = Wiring.of(5, 4, 2)
    assert (wiring.cells.tolist(), wiring.inputs.tolist()) == ([0, 0, 0, 1, 1], [0, 0, 1, 1] * 2)
    assert joined([torch.zeros(3, 1, 1), torch.ones(2, 1, 1)]).flatten().tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("objective", ["stability", "isa", "sfa"])
def test_each_cell_keeps_to_its_own_scale(few, objective):
    cells = train(few, replace(QUICK, objective=objective))
    wiring = Wiring.of(7, 24, 3)
    again = cells.preprocessing.filters_of(wiring.weights_of(cells.filters, cells.preprocessing))
    torch.testing.assert_close(again, cells.filters, rtol=0, atol=1e-3 * float(cells.filters.abs().max()))
    assert cells.run.training["loss"] < cells.run.curves["loss"][0]


def test_cells_of_several_scales_are_stored_and_continued(few, tmp_path):
    train(few, replace(QUICK, noise=1)).save(tmp_path / "cells.npz")
    cells = Population.load(tmp_path / "cells.npz")
    assert (cells.run.settings.scales, cells.run.settings.noise) == (3, 1)
    unmoved = train(few, TrainSettings(max_steps=0), start=cells)
    assert (unmoved.run.settings.scales, unmoved.run.settings.components) == (3, 8)
    assert torch.cosine_similarity(unmoved.filters.flatten(1), cells.filters.flatten(1)).min() > 0.999


def test_noise_is_sized_by_the_eyes_difference_and_by_each_components_gain():
    left = torch.zeros(4, 2, 9)
    right = left + torch.tensor([2.0, 2, 6, 6])[:, None, None]
    basis = torch.tensor([1.0, 1, 1, 2])[:, None, None]
    sds = noise_sds(torch.cat([left, right]), basis, scales=2, strength=0.5)
    expected = np.array([2, 2, 6 / 8.5**0.5, 24 / 8.5**0.5]) * 0.5 / 2**0.5
    assert sds.tolist() == pytest.approx([*expected, *expected])


def test_noise_is_independent_in_each_eye_and_time_and_the_same_for_a_control(few):
    def inputs(**changes):
        settings = replace(QUICK, **changes).resolved("default")
        prepared = prepare([few], settings, np.random.default_rng(0))
        return torch.cat(list(prepared.training), 2)

    def added(**changes):
        # The samples come in another order, so only sums over them can be compared.
        noisy, clean = (inputs(noise=noise, **changes).flatten(0, 1).cov() for noise in (3, 0))
        return noisy - clean

    covariance = added()
    variances = covariance.diagonal()
    assert variances.mean() > 1 and (covariance - variances.diag()).abs().mean() < 0.03 * variances.mean()
    assert float(added(shuffle="eyes").trace() / covariance.trace()) == pytest.approx(1, rel=0.05)


def test_the_cortex_recipe_spans_scales_and_is_nearer_to_v1(population):
    patches = extract(source_of(film()), PatchSettings(recipe="cortex", samples=16_000))
    assert np.hypot(patches.records["drift_x_px"], patches.records["drift_y_px"]).max() == 14
    cells = train(patches, TrainSettings(cells=45))
    filters = cells.filters.numpy()
    coarse, _, fine = np.median(spreads_px(filters).reshape(3, -1), axis=1)
    low_cpp, _, high_cpp = np.median(spectral_peaks(filters).frequency_cpp.reshape(3, -1), axis=1)
    assert coarse / fine == pytest.approx(2.25, rel=0.25) and high_cpp / low_cpp > 1.8
    assert measure(cells).beside_v1.distance.value < measure(population).beside_v1.distance.value - 0.1
