"""Models that are known only by their responses."""

from dataclasses import replace

import numpy as np
import planted
import pytest
import torch

from analysis import StimulusSettings, analyze, measure
from analysis.fields.columns import defined
from capture import InputError
from stability import Population

QUICK = StimulusSettings(trials=200, noise_trials=10_000)
TINY = StimulusSettings(trials=10, noise_trials=1000)
CELLS = np.array([planted.small(0.3, 0.15, 1, 2), planted.small(-0.8, 0.2, -2.5, -1)])


def test_the_shortcut_for_filters_gives_what_their_responses_give(population):
    cells = Population(population.filters[:6], population.preprocessing)
    direct, wrapped = measure(cells, stimuli=QUICK), measure(lambda patches: cells(patches), 40, QUICK)
    for experiment in ("gratings", "bars", "stereograms"):
        *curves, columns = getattr(direct, experiment)
        for ours, theirs in zip(curves, getattr(wrapped, experiment)):
            np.testing.assert_allclose(ours, theirs, rtol=0.01, atol=0.002 * abs(ours).max())
        for name, values in columns.items():
            assert wrapped[name].tolist() == pytest.approx(values.tolist(), abs=0.04, nan_ok=True), name
    assert (direct.cells.estimated, wrapped.cells.estimated) == (False, True)


@pytest.mark.parametrize(
    "model", [planted.energy_model(CELLS), planted.energy_model(CELLS, 0.5), planted.simple_model(CELLS)]
)
def test_estimated_fields_give_the_planted_phase_and_position(model):
    found = measure(model, 24, replace(QUICK, noise_trials=30_000))
    assert found["phase_disparity_rad"] == pytest.approx([1, -2.5], abs=0.3)
    assert found["position_disparity_px"] == pytest.approx([2, -1], abs=0.3)
    assert found["r_squared"].min() > 0.9 and found.to_frame()["fields_estimated"].all()
    is_simple = found["f1_f0"] > 1
    assert found["quadrature"] == pytest.approx(1 - is_simple, abs=0.05)


def test_a_small_field_in_a_corner_is_found():
    cell = planted.cell(0.3, 0.2, sd_px=2)[None]
    found = measure(planted.energy_model(np.roll(cell, (13, -12), (3, 4))), 40, StimulusSettings(trials=10))
    assert [found["x_px"], found["y_px"]] == pytest.approx(np.array([[-12], [13]]), abs=0.3)


def test_tuning_centres_are_right_for_peaks_and_troughs_out_to_12_px():
    centres_px = np.tile([-12, -7.5, 0, 4.3, 12], 2)
    phases_rad = np.repeat([0, np.pi], 5)
    cells = [planted.cell(0, 0.1, *each, sd_px=4) for each in zip(phases_rad, centres_px)]
    found = measure(planted.energy_model(cells), stimuli=StimulusSettings(noise_trials=1000))
    assert found["preferred_disparity_px"] == pytest.approx(centres_px, abs=0.5)
    assert found["preferred_polarity"].tolist() == ["peak"] * 5 + ["trough"] * 5


def test_a_silent_or_constant_unit_gives_blanks(tmp_path):
    found = analyze(lambda patches: np.full((len(patches), 3), [0, 0.1, -7]), tmp_path, 8, TINY)
    assert [name for name in found if defined(found[name]).any()] == ["cell"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Too few curves were fitted" in page and "are estimates" in page


def test_the_model_that_was_given_is_the_one_that_is_measured():
    class LeftOnly(Population):
        def forward(self, patches):
            return super().forward(patches * torch.tensor([1, 0])[:, None, None])

    hooked = Population(CELLS)
    hooked.register_forward_pre_hook(lambda _, given: given[0] * torch.tensor([1, 0])[:, None, None])
    for model in (LeftOnly(CELLS), hooked):
        assert measure(model, stimuli=TINY)["grating_ocular_dominance"] == pytest.approx(1, abs=0.01)


def test_a_module_is_tested_at_rest_and_left_as_it_was():
    network = torch.nn.Sequential(
        torch.nn.Flatten(),
        torch.nn.Linear(128, 2),
        torch.nn.BatchNorm1d(2),
        torch.nn.Dropout(),
        torch.nn.ReLU(),
    ).double()
    network[1].eval()
    first, second = (measure(network, 8, TINY).stereograms.correlated for _ in range(2))
    assert np.array_equal(first, second) and network[2].num_batches_tracked == 0
    assert [part.training for part in network] == [True, False, True, True, True]


def test_functions_of_arrays_and_of_tensors_agree_and_may_overwrite_their_input():
    def of_array(patches):
        patches -= 127.5
        return abs(patches.astype(np.float32).sum(1))[:, 3, 3]

    def of_tensor(patches):
        return torch.abs((patches - 127.5).sum(1))[:, 3, 3:4]

    first, second = (measure(function, 8, TINY).curves() for function in (of_array, of_tensor))
    np.testing.assert_allclose(first["response"], second["response"], atol=1e-3)


@pytest.mark.parametrize(
    ("model", "size_px", "cause"),
    [
        (torch.nn.Linear(7, 2), None, r"failed on patches shaped \(3, 2, 40, 40\).*give size_px"),
        (lambda patches: patches, 8, r"must be shaped \(3, unit\); they are shaped \(3, 2, 8, 8\)"),
        (lambda patches: patches[:, 0, 0] * np.nan, 8, "NaN"),
        (lambda patches: np.zeros((len(patches), 1025)), 8, "1,025 units"),
        (lambda patches: None, 8, "must be an array of real numbers"),
        (lambda patches: patches[:, 0, 0], 5, "size_px must be"),
        (CELLS, 40, "patches of 24x24 px, not 40"),
    ],
)
def test_mistakes_in_a_model_are_named(model, size_px, cause):
    with pytest.raises(InputError, match=cause):
        measure(model, size_px, TINY)


def test_the_curves_are_tidy_and_have_degrees_if_a_pixel_does():
    found = measure(CELLS, stimuli=replace(QUICK, deg_per_px=0.05))
    curves = found.curves().set_index(["cell", "stimulus", "axis"]).sort_index()
    dots, frequency = curves.loc[1, "anticorrelated dots", "disparity"], curves.loc[1, "grating", "frequency"]
    assert (dots["value"].tolist(), set(dots["unit"])) == (list(range(-10, 11)), {"px"})
    assert dots["response"].tolist() == found.stereograms.anticorrelated[1].tolist()
    assert dots["value_in_degrees"].tolist() == pytest.approx(np.linspace(-0.5, 0.5, 21))
    assert frequency["value_in_degrees"].tolist() == pytest.approx(20 * frequency["value"].to_numpy())
    # The root of an energy is Rayleigh distributed, with an SD of 0.52 times its mean.
    assert (dots["standard_error"] / dots["response"]).median() == pytest.approx(0.52 / 200**0.5, rel=0.1)
    assert found["frequency_cpd"] == pytest.approx([3, 4], rel=0.01)
