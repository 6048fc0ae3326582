"""Pairs one lag apart, and their coarse maps."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from planted_sites import noise, sampler_of, survey_of

from capture.patches.moments import at_centres, coarse_scale, one_lag_apart


def test_a_patch_is_about_ten_coarse_pixels_wide():
    sizes_px = [8, 14, 15, 28, 29, 40, 56, 57, 128]
    assert [1 / coarse_scale(size) for size in sizes_px] == [1, 1, 2, 2, 4, 4, 4, 8, 16]
    assert coarse_scale(4) == 1


def test_a_map_is_read_at_a_patch_centre_or_the_nearest_edge():
    coarse = 100 * np.arange(12)[:, None] + np.arange(20)
    corners = np.array([[0, 0], [3, 16], [4, 15], [-50, 900], [900, -50]])
    assert at_centres(coarse, corners, 40).tolist() == [505, 509, 608, 19, 1100]
    assert at_centres(coarse, np.array([[1, 2]]), 9).tolist() == [506]


def test_views_are_joined_one_lag_apart():
    views = [SimpleNamespace(number=number) for number in (0, 1, 2, 3, 4, 6)]
    joined = one_lag_apart(views, {0, 1, 4}, 2)
    assert [(now.number, later.number) for now, later in joined] == [(0, 2), (1, 3), (4, 6)]


def sliding_eyes(disparity_px):
    """(eye, frame, y, x): a flat scene that moves by 4 px a frame, and then another scene."""
    scene = cv2.resize(noise(40, 80), None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    eyes = np.array(
        [[scene[:, x + shift :][:, :200] for x in (50, 54, 58, 58)] for shift in (0, disparity_px)]
    )
    eyes[:, 3] = eyes[:, 3, ::-1]
    return eyes


@pytest.mark.parametrize("disparity_px", [40, -40])
def test_maps_are_in_the_pixels_that_patches_are_cut_from(disparity_px):
    survey = survey_of(*sliding_eyes(disparity_px), disparities_px=[disparity_px], lag=2, scale=0.5)
    moment, cut = sampler_of(survey, size_px=20).moments(np.array([0, 1]))
    assert moment.flow_px.shape[:2] == moment.disparity_px.shape == (40, 50)
    assert np.nanmedian(moment.flow_px, (0, 1)) == pytest.approx([-4, 0], abs=0.1)
    assert np.nanmedian(moment.disparity_px) == pytest.approx(disparity_px / 2, abs=0.2)
    assert (moment.is_cut, cut.is_cut, np.isnan(cut.flow_px).all()) == (False, True, True)


def test_the_maps_are_of_the_left_eye_at_the_first_time():
    left, right = sliding_eyes(8)
    right[1] = right[1, ::-1]
    (moment,) = sampler_of(survey_of(left, right, disparities_px=[8]), size_px=40).moments(np.array([0]))
    assert np.nanmedian(moment.flow_px, (0, 1)) == pytest.approx([-4, 0], abs=0.2)
    assert np.nanmedian(moment.disparity_px) == pytest.approx(8, abs=0.3)
