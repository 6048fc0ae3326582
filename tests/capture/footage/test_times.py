"""The times of images, from their names and from lists beside them."""

from pathlib import Path

import numpy as np
import pytest
from clips import resaved

from capture import InputError
from capture.footage.numbering import frame_numbers, numbered_times_s
from capture.footage.timestamps import lines_of_frames, read_times

NEW_YEAR_2020_S = 1_577_836_800


@pytest.mark.parametrize("form", resaved(""))
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, form):
    (tmp_path / "times.txt").write_bytes(resaved("0.25\n2020-01-01 00:00:01.5\n")[form])
    assert read_times(tmp_path / "times.txt").times_s.tolist() == [0.25, NEW_YEAR_2020_S + 1.5]


@pytest.mark.parametrize(
    ("line", "time_s"),
    [
        ('"0,25"', 0.25),
        ("\N{NO-BREAK SPACE}\t0.25 # first", 0.25),
        ("0.25\r\n\x1a", 0.25),
        (f"{NEW_YEAR_2020_S}000000000", NEW_YEAR_2020_S),
        ("2020-01-01  01:00:00+01:00", NEW_YEAR_2020_S),
    ],
)
def test_ways_to_write_a_time(tmp_path, line, time_s):
    (tmp_path / "times.txt").write_bytes(line.encode())
    assert read_times(tmp_path / "times.txt").times_s.tolist() == [time_s]


def test_a_longer_list_is_matched_by_frame_number():
    path = Path("times.txt")
    assert lines_of_frames(np.array([1, 3]), 5, path).tolist() == [1, 3]
    assert lines_of_frames(np.array([1, 5]), 5, path).tolist() == [0, 4]
    with pytest.raises(InputError, match="lists 5 times, but the frames run to number 6"):
        lines_of_frames(np.array([1, 6]), 5, path)


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        (["cam1_0012", "cam1_0009"], [12, 9]),
        (["7_1000", "8_1040"], [7, 8]),
        (["1.96", "2.00"], [1.96, 2]),
        (["take2_frame5"], [5]),
    ],
)
def test_the_number_that_tells_frames_apart(names, numbers):
    assert frame_numbers([Path(f"{name}.png") for name in names]).tolist() == numbers


@pytest.mark.parametrize(
    ("names", "cause"), [(["1", "cover"], r"cover\.png has no frame number"), (["a1", "b1"], "of their own")]
)
def test_images_without_a_number_of_their_own_are_refused(names, cause):
    with pytest.raises(InputError, match=cause):
        frame_numbers([Path(f"{name}.png") for name in names])


@pytest.mark.parametrize("ticks_per_s", [10**3, 10**6, 10**9])
def test_names_that_are_unix_times_are_real_times(ticks_per_s):
    times_s, timed = numbered_times_s(NEW_YEAR_2020_S * ticks_per_s + np.array([0, ticks_per_s // 2]))
    assert timed
    assert times_s - NEW_YEAR_2020_S == pytest.approx([0, 0.5], abs=1e-6)


def test_counted_frames_are_not():
    times_s, timed = numbered_times_s(np.array([0, 1, 5]))
    assert not timed
    assert times_s == pytest.approx([0, 0.04, 0.2])
