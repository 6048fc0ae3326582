"""The public stimuli."""

import numpy as np
import pytest

from analysis import StimulusSettings, stimuli
from capture import InputError


def test_a_grating_has_its_wave_and_a_positive_phase_difference_is_near():
    left, right = stimuli.gratings(9, 90, 1 / 8, 0, np.pi / 2, StimulusSettings(contrast=0.5))
    x = np.arange(-4, 5)
    assert left[3] == pytest.approx(127.5 + 63.75 * np.cos(2 * np.pi * (x - 1) / 8), abs=1e-3)
    assert left[:, 2:] == pytest.approx(right[:, :-2], abs=1e-3)


def test_orientation_turns_anticlockwise_from_horizontal():
    flat, rising = stimuli.gratings(9, [0, 45], 0.1)[:, 0]
    assert np.ptp(flat, axis=1).max() < 1e-3 and np.ptp(np.fliplr(rising).diagonal()) < 1e-3


def test_bars_lie_where_they_are_put():
    left, right = stimuli.bars(9, 90, 2, -1, polarity=(1, -1))
    assert (left[0].argmax(), left.max(), right[0].argmin(), right.min()) == (6, 255, 3, 0)
    assert (stimuli.bars(9, [0, 30], 0, 0, polarity=(1, 0))[:, 1] == 127.5).all()


@pytest.mark.parametrize("size_px", [1, 3])
@pytest.mark.parametrize("correlation", [1, 0.4, 0, -1])
def test_dots_have_their_disparity_density_size_and_correlation(size_px, correlation):
    settings = StimulusSettings(dot_size_px=size_px, dot_density=0.3, correlation=correlation, trials=400)
    left, right = stimuli.random_dots(30, 4, settings).swapaxes(0, 1) / 127.5 - 1
    assert set(np.unique(left)) == {-1, 0, 1} and np.mean(left**2) == pytest.approx(0.3, abs=0.01)
    assert np.mean(left[..., 4:] * right[..., :-4]) / 0.3 == pytest.approx(correlation, abs=0.03)
    for column in (0, 1, 2):  # no column is more likely than another to start a dot
        with_neighbour = np.mean(left[..., column::3][..., :9] * left[..., column + 1 :: 3][..., :9]) / 0.3
        assert with_neighbour == pytest.approx(1 - 1 / size_px, abs=0.08)


def test_the_seed_decides_the_dots():
    first, again, other = (stimuli.random_dots(8, [-2, 0, 2], seed=seed) for seed in (0, 0, 1))
    assert (
        first.shape == (3, 2000, 2, 8, 8)
        and np.array_equal(first, again)
        and not np.array_equal(first, other)
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: stimuli.random_dots(8, 0.5), "whole pixels"),
        (lambda: stimuli.random_dots(4000, 0), "in batches"),
        (lambda: stimuli.gratings(8.0, 0, 0.1), "size_px"),
        (lambda: stimuli.gratings(8, [0, 1], [0.1, 0.2, 0.3]), "orientation_deg \\(2,\\)"),
        (lambda: stimuli.gratings(8, np.nan, 0.1), "finite"),
        (lambda: stimuli.bars(8, 0, 0, 0, polarity=2), "polarity"),
        (lambda: StimulusSettings(correlation=1.1), "correlation"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
