"""Footage from arrays: what it yields, and how it names a mistake."""

import numpy as np
import pytest

from capture import InputError, StereoSource, write_footage
from capture.footage.pairing import pair_by_time, period_s

# Every pixel of a frame holds the frame's number.
LEFT = np.arange(6, dtype=np.uint8)[:, None, None] * np.ones((1, 8, 10), np.uint8)
RIGHT = LEFT + 100
SOURCE = StereoSource.from_arrays(LEFT, RIGHT, rate_hz=10)


def greys(pairs):
    return [(pair.left[0, 0], pair.right[0, 0]) for pair in pairs]


def test_lists_of_frames_serve_as_arrays():
    source = StereoSource.from_arrays(list(LEFT), list(RIGHT))
    assert greys(source) == [(number, 100 + number) for number in range(6)]


def test_eyes_of_unequal_length_start_together():
    assert greys(StereoSource.from_arrays(LEFT, RIGHT[:3])) == [(0, 100), (1, 101), (2, 102)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([LEFT.tolist(), RIGHT], "left array must be uint8.*int64"),
        ([LEFT, RIGHT / 255], "right array must be uint8.*float64"),
        ([[LEFT[0], LEFT[1, :4]], RIGHT], "left array must be an array of numbers"),
        (["left.mp4", "right.mp4"], "left array must be an array of real numbers, not str"),
        ([LEFT[0], RIGHT[0]], r"shaped \(8, 10\)"),
        ([np.stack([LEFT] * 4, -1), RIGHT], r"shaped \(6, 8, 10, 4\)"),
        ([LEFT[:, :0], RIGHT[:, :0]], r"shaped \(6, 0, 10\)"),
        ([LEFT, RIGHT[:1]], "right array has only one frame"),
        ([LEFT, RIGHT[:, :4]], "10x8.*10x4"),
        ([LEFT, RIGHT, 0], "rate_hz must be positive"),
        ([LEFT, RIGHT, np.nan], "rate_hz must be positive"),
        ([LEFT, RIGHT, np.inf], "rate_hz must be a number"),
        ([LEFT, RIGHT, "25"], "rate_hz must be a number"),
    ],
)
def test_from_arrays_names_a_mistake(arguments, cause):
    with pytest.raises(InputError, match=cause):
        StereoSource.from_arrays(*arguments)


@pytest.mark.parametrize("numbers", [[5, 1, 5], {1, 5}, np.array([5.0, 1.0]), range(1, 6, 4)])
def test_pairs_are_read_in_order_and_once(numbers):
    pairs = list(SOURCE.read(numbers))
    assert greys(pairs) == [(1, 101), (5, 105)]
    assert [(pair.number, pair.time_s) for pair in pairs] == [(1, 0.1), (5, 0.5)]


def test_no_pairs_may_be_asked_for():
    assert list(SOURCE.read([])) == []


@pytest.mark.parametrize(
    ("numbers", "cause"),
    [
        (3, "as a list"),
        (slice(0, 3), "as a list"),
        ([6], "has pairs 0 to 5"),
        ([-1], "has pairs 0 to 5"),
        ([0.5], "whole numbers"),
        ([[0, 1]], "flat list"),
        (np.ones(6, bool), "real numbers"),
        ("12", "real numbers"),
    ],
)
def test_read_names_a_mistake_before_the_first_pair_is_drawn(numbers, cause):
    with pytest.raises(InputError, match=cause):
        SOURCE.read(numbers)


def test_a_pair_past_the_end_is_also_an_index_error():
    with pytest.raises(IndexError):
        SOURCE.read([6])


def test_a_delay_keeps_to_the_chosen_stretch():
    assert greys(SOURCE.between(0.2, 0.5).delayed(1)) == [(2, 101), (3, 102), (4, 103)]


def test_the_period_is_true_despite_rounding_and_a_gap():
    times_s = np.round(np.r_[:100, 150:250] / 30, 3)
    assert period_s(times_s) == pytest.approx(1 / 30, rel=1e-3)


def test_frames_pair_only_within_half_a_period():
    left_s = np.array([0, 1, 2, 3, 4.0])
    right_s = np.array([0.4, 1.4, 2.4, 4.6, 5.6])
    assert pair_by_time(left_s, right_s).tolist() == [[0, 0], [1, 1], [2, 2]]


@pytest.mark.parametrize(
    ("source", "path", "cause"),
    [
        ("clip.mp4", "out.mkv", "StereoSource, not str"),
        ((LEFT, RIGHT), "out.mkv", "StereoSource, not tuple.*from_arrays"),
        (SOURCE, None, "A path is needed"),
        (SOURCE, "out.mp4", r"end in \.mkv"),
    ],
)
def test_write_footage_names_a_mistake(tmp_path, monkeypatch, source, path, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        write_footage(source, path)
    assert list(tmp_path.iterdir()) == []


def test_write_footage_finds_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    write_footage(SOURCE, "~/clip.mkv")
    assert (tmp_path / "clip.mkv").is_file()
