"""Unrelated photographs, each aligned on its own and learned from through eye movements."""

import cv2
import numpy as np
import pytest
from clips import FOOTAGE, film, needs_shared

from capture import FootageSettings, InputError, PatchSettings, extract, inspect, open_footage
from capture.patches.array_files import drifts_of
from stability.training.holdout import split_photographs

DROPS_PX = (0, 6, -9, 3)
FEW = PatchSettings(samples=1200)


def photographs():
    """Four scenes, each with its own misalignment. The last is smaller."""
    pairs = [film(seed, frames=2)[:, 0] for seed in range(len(DROPS_PX))]
    pairs[-1] = pairs[-1][:, :200, :280]
    return [(left, np.roll(right, drop_px, 0)) for (left, right), drop_px in zip(pairs, DROPS_PX)]


def album(folder, pairs):
    for number, pair in enumerate(pairs):
        for eye, image in zip(("left", "right"), pair):
            cv2.imwrite(str(folder / f"{eye}{number}.png"), image)
    return folder


def test_each_photograph_is_aligned_on_its_own_and_gives_its_share(tmp_path):
    folder = album(tmp_path, photographs())
    stretches = inspect(folder).survey.stretches
    medians_px = np.array([np.median(stretch.row_errors_px, axis=1) for stretch in stretches])
    assert medians_px == pytest.approx(np.c_[DROPS_PX, np.zeros(4)], abs=0.3)
    patches = extract(folder, FEW)
    assert np.bincount(patches.records["frame"]).tolist() == [300] * 4
    unselected = extract(folder, PatchSettings(samples=1200, condition="random")).records
    assert np.median(unselected["confidence"].reshape(4, -1), axis=1).min() > 0.85
    assert drifts_of(patches.records).any(1).all() and patches.origin.simulated_share == 1
    assert (patches.recordings[0].stills, patches.recordings[0].findings) == (True, ())


def test_one_pair_is_enough_but_not_without_eye_movements(tmp_path):
    folder = album(tmp_path, photographs()[:1])
    assert len(extract(folder, PatchSettings(samples=20_000))) == 20_000
    with pytest.raises(InputError, match="--eye-movements"):
        extract(folder, PatchSettings(eye_movements="none"))


def test_photographs_that_cannot_be_used_are_named_and_left_out(tmp_path):
    pairs = photographs()
    pairs[1], pairs[2] = (pairs[1][0], pairs[1][0]), (pairs[2][0], pairs[0][1])
    patches = extract(album(tmp_path, pairs), FEW)
    assert set(patches.records["frame"]) == {0, 3}
    same, unrelated = (message for code, message in patches.recordings[0].findings if code == "left-out")
    assert "left1.png. Both eyes show the same" in same and "left2.png. The left and right" in unrelated


def test_a_photograph_that_is_the_other_way_round_is_put_right(tmp_path):
    pairs = photographs()
    in_order = extract(album(tmp_path, pairs), FEW)
    pairs[1] = pairs[1][::-1]
    mixed = extract(album(tmp_path, pairs), FEW)
    assert np.array_equal(mixed.pixels, in_order.pixels)
    assert "swapped: left1.png." in dict(mixed.recordings[0].findings)["mixed-order"]
    as_given = inspect(open_footage(tmp_path, settings=FootageSettings(swap_eyes=False))).survey
    assert np.median(as_given.stretches[1].disparities_px) < 0


@pytest.mark.parametrize(("count", "held"), [(2, []), (3, [1]), (10, [5]), (21, [3, 10, 17])])
def test_whole_photographs_are_held_out(count, held):
    numbers = np.tile(np.arange(count), 3)
    training, held_out = split_photographs(numbers)
    assert np.unique(numbers[held_out]).tolist() == held and np.array_equal(training, ~held_out)


@needs_shared
def test_the_natural_photographs_are_all_used():
    found = inspect(FOOTAGE / "natural-stills")
    assert (len(found.survey.stretches), found.causes) == (46, [])
    # In these two, the leaves that hide the others have the smaller disparity.
    assert [code for code, _ in found.findings] == ["mixed-order"]
    assert "left126.jpg, left138.jpg." in found.findings[0].message
