import tracemalloc

import numpy as np
import planted
import pytest
from scipy.stats import f_oneway
from subjects import any_model, linear, mean_free

from analysis import StimulusSettings, stimuli
from analysis.physiology.dot_responses import Moments, batch_sizes, dot_responses
from analysis.physiology.stereograms import anticorrelated_ratio, chance_of_tuning, ddi, random_dots
from capture import InputError
from capture.support import random_generator


def shown(subject, **settings):
    return random_dots(subject, StimulusSettings(**settings), np.random.default_rng(0))


def moments_of(responses):
    """From (unit, disparity, trial)."""
    return Moments(responses.mean(-1), (responses**2).mean(-1))


@pytest.mark.parametrize(
    "dots", [{}, {"dot_size_px": 2, "dot_density": 0.5, "correlation": 0.3, "contrast": 0.5}]
)
def test_responses_are_those_to_the_public_stereograms(dots):
    cells, disparities_px = mean_free(2, 3, 2, 6, 6), np.arange(-4, 5, 2)
    settings = StimulusSettings(trials=50, **dots)
    found = dot_responses(linear(*cells), disparities_px, settings, random_generator(0))
    left, right = np.moveaxis(stimuli.random_dots(6, disparities_px, settings) / 127.5 - 1, 2, 0)

    def responses(right):
        return np.linalg.norm(np.einsum("cseyx,edtyx->cdts", cells, [left, right]), axis=-1)

    others = np.roll(right, 1, axis=1)
    unrelated = np.dstack([responses(others), responses(-others)])
    for moments, trials in zip(
        found, [responses(right), responses(-right), unrelated, responses(right) ** 0.5]
    ):
        np.testing.assert_allclose(moments, moments_of(trials), rtol=1e-4)


def test_batches_add_up_to_the_trials():
    assert batch_sizes(1001, (40, 40)) == [200, 200, 200, 200, 201] and batch_sizes(10, (256, 256)) == [5, 5]


def test_memory_does_not_grow_with_the_trials():
    def peak_bytes(trials):
        tracemalloc.start()
        shown(any_model(planted.energy_model([planted.small()])), trials=trials, disparity_range_px=3)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak

    assert peak_bytes(6900) < 1.1 * peak_bytes(1380)


def test_ddi_sets_the_range_against_twice_the_rms_error():
    means = np.array([[1, 4, 2], [5, 5, 5], [1, 2, 1], [0, 0, 0]])
    variances = np.array([[1, 2, 9], [1, 1, 1], [0, 0, 0], [0, 0, 0]])
    assert ddi(Moments(means, variances + means**2)) == pytest.approx([3 / 7, 0, 1, np.nan], nan_ok=True)


def test_the_chance_of_tuning_is_scipys_analysis_of_variance():
    trials = np.random.default_rng(0).normal(np.linspace(0, 0.6, 7)[:, None], size=(3, 7, 20))
    assert chance_of_tuning(moments_of(trials), 20) == pytest.approx(
        [f_oneway(*unit).pvalue for unit in trials]
    )


def test_the_anticorrelated_ratio_has_a_size_and_a_sign():
    modulation = np.sin(np.arange(9))
    found = anticorrelated_ratio(np.outer([-0.6, 0.6, 1], modulation), np.outer([1, 2, 0], modulation))
    assert found == pytest.approx([-0.6, 0.3, np.nan], nan_ok=True)


@pytest.mark.parametrize(("power", "exponent"), [(0.5, 2), (1, 1)])
def test_any_energy_cell_mirrors_its_curve_for_inverted_dots(power, exponent):
    cells = [planted.small(0.3, 0.15, phase_rad, 2) for phase_rad in (0, 0.7, 1.6, np.pi)]
    found = shown(any_model(planted.energy_model(cells, power)), trials=300).columns
    assert found["anticorrelated_ratio"] == pytest.approx([-1] * 4, abs=1e-4)
    assert found["rate_exponent"].tolist() == [exponent] * 4
    assert found["tuning_depth"][[0, 3]] == pytest.approx(1, abs=0.12)


def test_an_expansive_output_weakens_the_inverted_curve_of_a_peak():
    cell = planted.small(0, 0.08)
    found = shown(any_model(planted.energy_model([cell], power=2)))
    # A squared energy has a mean of (1 + c)^2 times its baseline, where c is the interocular correlation.
    left, right = cell.swapaxes(0, 1)
    c = np.array([(left * np.roll(right, d, -1)).sum() for d in found.disparities_px]) / (left**2).sum()
    expected = np.linalg.norm((1 - c) ** 2 - 1) / np.linalg.norm((1 + c) ** 2 - 1)
    assert expected < 0.6 and found.columns["anticorrelated_ratio"] == pytest.approx([-expected], abs=0.06)


def test_a_simple_cell_is_tuned_by_its_depth_and_a_noisy_baseline_cell_by_its_ddi():
    cell = planted.small(0, 0.08, position_px=3)
    simple, energy = planted.simple_model([cell]), planted.energy_model([cell])
    found = shown(any_model(lambda patches: np.c_[simple(patches), 1e4 + energy(patches)])).columns
    assert found["ddi"][0] < 0.35 < found["ddi"][1] and found["tuning_depth"][1] < 0.65
    assert found["preferred_disparity_px"] == pytest.approx([3, 3], abs=0.5)


def test_weak_or_chance_tuning_does_not_count():
    weak, strong = (planted.with_eyes(planted.small(), 1, right) for right in (0.25, 0.45))
    assert shown(linear(weak, strong)).columns["tuning_class"].tolist() == ["", "tuned-excitatory"]
    few = shown(linear(*planted.with_eyes(mean_free(30, 2, 2, 24, 24), 1, 0)), trials=10).columns
    assert (few["ddi"] > 0.35).sum() > 5 and set(few["tuning_class"]) == {""}


def test_a_linear_unit_is_not_tuned_and_is_not_squared():
    found = shown(any_model(lambda patches: planted.drives([planted.small()], patches)[..., 0])).columns
    assert (found["tuning_class"].tolist(), found["rate_exponent"].tolist()) == ([""], [1])


def test_the_settings_decide_the_disparities_and_the_correlation():
    cell = linear(planted.small(0, 0.08, position_px=2))
    found = shown(cell, disparity_range_px=9, disparity_step_px=2, correlation=-1)
    assert found.disparities_px.tolist() == list(range(-8, 9, 2))
    assert found.columns["preferred_polarity"].tolist() == ["trough"]
    assert found.columns["preferred_disparity_px"] == pytest.approx([2], abs=0.3)
    with pytest.raises(InputError, match="at least 3 steps: 12 px, not 9"):
        shown(cell, disparity_range_px=9, disparity_step_px=4)
