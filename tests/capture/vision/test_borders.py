"""Black borders are found, and shadows are not taken for them."""

import cv2
import numpy as np
import pytest
from skimage import data

from capture.vision.geometry import lit_area

PHOTOGRAPH = data.camera()[::2, ::2]  # the dark coat reaches the edge
DARK = (255 * (data.gravel()[:256, :256] / 255) ** 5).astype(np.uint8)
Y, X = np.mgrid[-1:1:256j, -1:1:256j]
PICTURES = {
    "letterbox": abs(Y) < 0.75,
    "circle": np.hypot(X, Y) < 0.97,
    "pincushion": np.maximum(abs(X), abs(Y)) < 0.8 + 0.1 * (X**2 + Y**2),
}


@pytest.mark.parametrize("image", [DARK, PHOTOGRAPH[:200, 20:]], ids=["dark", "shadow"])
def test_shadows_are_no_border(image):
    assert (image[-1] < 10).any()
    assert np.mean(lit_area([image]) > 0) > 0.97


@pytest.mark.parametrize("scene", [PHOTOGRAPH, DARK + 6], ids=["bright", "dark"])
@pytest.mark.parametrize("shape", PICTURES)
def test_a_border_is_found_and_no_more(scene, shape):
    picture = PICTURES[shape]
    lit = lit_area([scene * picture]) > 0
    assert not lit[~picture].any()
    assert lit.sum() > 0.88 * picture.sum()


def test_a_fisheyes_soft_and_noisy_rim_is_a_border():
    circle = PICTURES["circle"]
    faded = PHOTOGRAPH * cv2.blur(circle.astype(float), (9, 9))
    image = (faded + np.random.default_rng(0).normal(5, 2, faded.shape)).clip(0, 255).astype(np.uint8)
    assert np.mean(lit_area([image])[~circle] > 0) < 0.02
