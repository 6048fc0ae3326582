"""The choice of lag, scale and gains, from planted speeds and disparities."""

from types import SimpleNamespace

import numpy as np
import pytest

from capture import PatchSettings
from capture.survey.exposure import choose_gains
from capture.survey.planning import candidate_lags, choose_lag, choose_shrink, share_between
from capture.vision.sharpness import sharpness


def test_shares_count_lost_places_but_not_blank_ones():
    assert share_between(np.array([0.9, 1, 2, 2.1, np.inf, np.nan]), 1, 2) == 2 / 5
    assert share_between(np.array([np.nan]), 1, 2) == 0


def test_lags_reach_a_quarter_of_the_recording_unless_they_are_fixed():
    assert [candidate_lags(pairs, PatchSettings()) for pairs in (2, 15, 16)] == [[1], [1, 2], [1, 2, 4]]
    assert candidate_lags(99, PatchSettings(recipe="poster")) == [1]
    assert candidate_lags(99, PatchSettings(eye_movements="only")) == []
    assert candidate_lags(99, PatchSettings(recipe="poster", lag=3)) == [3]


@pytest.mark.parametrize(("speed_px", "lag"), [(3, 1), (2.9, 2), (0.5, 8), (0, 1), (20, 1)])
def test_the_lag_is_the_shortest_that_makes_the_motion_brisk(speed_px, lag):
    frames = SimpleNamespace(later=[1, 2, 4, 8, 16], speeds_px=lambda lag: np.full(5, speed_px * lag))
    chosen, speeds_px = choose_lag(frames, PatchSettings())
    assert (chosen, speeds_px[0]) == (lag, speed_px * lag)


@pytest.mark.parametrize(
    ("recipe", "speed_px", "depth_px", "shrink"),
    [
        ("default", 12, 99, 1),
        ("default", 13, 0, 0.7),
        ("default", 24, 0, 0.5),
        ("default", 99, 0, 0.35),  # any less would leave under 4 patches a side
        ("poster", 5, 20, 1),
        ("poster", 5, 40, 0.5),
    ],
)
def test_footage_shrinks_until_it_suits_a_patch(recipe, speed_px, depth_px, shrink):
    frames = SimpleNamespace(shape=(480, 640), disparities_px=np.linspace(0, 2 * depth_px, 5))
    assert (
        choose_shrink(frames, np.full(5, speed_px), PatchSettings(recipe=recipe, eye_movements="none"))
        == shrink
    )


def test_the_brighter_eye_is_dimmed():
    assert [choose_gains(ratio) for ratio in (2, 0.8, 1.04, 0.96)] == [(1, 0.5), (0.8, 1), (1, 1), (1, 1)]


def natural(blur_px=0):
    """A picture with the same contrast in every octave, as natural scenes have, and then blurred."""
    frequency = np.hypot(np.fft.fftfreq(480)[:, None], np.fft.rfftfreq(640)).clip(0.01)
    spectrum = np.fft.rfft2(np.random.default_rng(0).normal(size=(480, 640))) / frequency
    image = np.fft.irfft2(spectrum)
    blurred = np.fft.irfft2(spectrum * np.exp(-2 * (np.pi * blur_px * frequency) ** 2))
    return (128 + 30 * blurred / image.std()).clip(0, 255).astype(np.uint8)


def test_sharpness_is_one_where_all_octaves_are_alike():
    assert sharpness(natural()) == pytest.approx(1, abs=0.1)
    assert sharpness(natural(4)) < 0.25 and sharpness(np.full((9, 9), 7, np.uint8)) == np.inf


@pytest.mark.parametrize(("blur_px", "shrink"), [(0, 1), (2.5, 0.7), (3.5, 0.5), (9, 0.35)])
def test_with_eye_movements_footage_shrinks_until_its_softer_eye_is_sharp(blur_px, shrink):
    frames = SimpleNamespace(shape=(480, 640), disparities_px=[], pairs=[(natural(), natural(blur_px))])
    assert choose_shrink(frames, np.full(5, 99), PatchSettings()) == shrink
