"""The selection rule, on each side of every bound."""

import numpy as np
import pytest

from capture import PatchSettings
from capture.patches.array_files import RECORD
from capture.patches.selection import (
    Fate,
    chances_by_orientation,
    is_in_view,
    judge_match,
    judge_motion,
    stays_in_view,
)
from capture.vision.orientation import Texture

KEPT, LOST, SLOW, FAST, OUTSIDE, FLAT, UNMATCHED, COMMON = Fate


def test_fates_number_the_places_of_a_tally():
    assert [int(fate) for fate in Fate] == list(range(8))


@pytest.mark.parametrize(("size_px", "slowest", "fastest"), [(40, 1, 12), (20, 0.5, 6)])
def test_the_motion_band_includes_its_ends(size_px, slowest, fastest):
    speeds_px = np.array([np.nan, 0, slowest - 0.01, slowest, fastest, fastest + 0.01])
    fates = judge_motion(speeds_px, PatchSettings(size_px=size_px))
    assert fates.tolist() == [LOST, SLOW, SLOW, KEPT, KEPT, FAST]


def test_motion_counts_in_both_conditions_but_not_for_the_poster():
    speeds_px = np.array([np.nan, 0, 5, 99])
    assert judge_motion(speeds_px, PatchSettings(condition="random")).tolist() == [LOST, SLOW, KEPT, FAST]
    assert judge_motion(speeds_px, PatchSettings(recipe="poster")).tolist() == [KEPT] * 4


def test_the_right_patch_must_lie_in_the_frame():
    seen = is_in_view(np.ones((2, 5), bool), np.zeros(5, int), np.array([-1, 0, 2, 4, 5]))
    assert seen.tolist() == [False, True, True, True, False]


def test_the_right_patch_must_avoid_borders():
    corners = np.array([[True, False, True], [False, True, True]])
    seen = is_in_view(corners, np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]))
    assert seen.tolist() == [True, False, False, True]


@pytest.mark.parametrize("threshold", [-0.5, 0.7])
def test_confidence_must_exceed_the_threshold(threshold):
    confidence = threshold + np.array([-0.01, 0, 0.01])
    fates = judge_match(confidence, np.full(3, 50), PatchSettings(threshold=threshold))
    assert fates.tolist() == [UNMATCHED, UNMATCHED, KEPT]


@pytest.mark.parametrize("least", [4, 20])
def test_contrast_must_reach_its_minimum(least):
    contrast = least + np.array([-0.01, 0, 0.01])
    assert judge_match(np.ones(3), contrast, PatchSettings(min_contrast=least)).tolist() == [FLAT, KEPT, KEPT]


def test_a_patch_that_fails_both_counts_as_flat():
    assert judge_match(np.zeros(1), np.zeros(1), PatchSettings()).tolist() == [FLAT]


@pytest.mark.parametrize("recipe", ["default", "poster"])
def test_only_the_confidence_condition_heeds_the_match(recipe):
    confidence, contrast = np.array([-1, 1, 1]), np.array([50, 0, 50])
    for condition, fates in (("confidence", [UNMATCHED, FLAT, KEPT]), ("random", [KEPT] * 3)):
        settings = PatchSettings(recipe=recipe, condition=condition)
        assert judge_match(confidence, contrast, settings).tolist() == fates


def test_all_four_patches_of_a_drifting_sample_must_be_in_view():
    corners = np.ones((2, 5, 9), bool)
    corners[0, 3, 5] = corners[1, 1, 2] = False
    records = np.zeros(6, RECORD)
    records["y_px"], records["x_px"], records["vergence_px"] = 2, 4, 2
    records["drift_y_px"] = 0, 1, -1, 3, 0, 0
    records["drift_x_px"] = 0, 1, 0, 0, -2, -3
    assert stays_in_view(corners, records).tolist() == [True, False, False, False, True, False]


def test_common_orientations_are_thinned_to_one_level():
    orientations_rad = np.repeat([0, np.pi, np.pi / 2, np.pi / 4, np.pi / 4], [40, 20, 35, 5, 50])
    chances = chances_by_orientation(
        Texture(orientations_rad, np.ones(150), is_textured=np.arange(150) < 100)
    )
    assert chances[[0, 40, 60, 95]] == pytest.approx([0.075 / 0.6, 0.075 / 0.6, 0.075 / 0.35, 1])
