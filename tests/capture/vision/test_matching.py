"""Correspondence between the eyes, against OpenCV's plain form and planted shifts."""

import cv2
import numpy as np
import pytest
from planted_sites import noise

from capture.vision import dense_disparity
from capture.vision.matching import match_patches, match_points


@pytest.mark.parametrize("size", [8, 17, 40])
def test_confidence_agrees_with_template_matching(size):
    rng, search = np.random.default_rng(size), size // 4
    left = rng.integers(100, 256, (30, size, size), np.uint8)
    right = np.roll(left, -2, 2) // 2 + rng.integers(0, 30, left.shape, np.uint8)
    match = match_patches(left, right, search)
    middles = left[:, :, search:-search]
    plain = [cv2.matchTemplate(b, a, cv2.TM_CCOEFF_NORMED).max() for a, b in zip(middles, right)]
    assert match.confidence == pytest.approx(plain, abs=2e-3)
    assert (match.disparity_px == 2).all()
    assert match.contrast == pytest.approx(middles.std(axis=(1, 2)), rel=1e-4)


def test_points_and_maps_find_a_planted_shift():
    scene = cv2.resize(noise(40, 50), None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
    left = scene[:100, :120]
    displacements_px = match_points(left, scene[2:102, 5:125]).displacements_px
    assert np.median(displacements_px, axis=0) == pytest.approx([-5, -2], abs=0.05)
    disparity_px = dense_disparity(left, scene[:100, 5:125], 0, 10)
    assert np.nanmedian(disparity_px) == pytest.approx(5, abs=0.05)
    assert np.isnan(disparity_px[:, :3]).all()  # the right eye does not see these columns
