"""The orientation of the texture at each place in an image, from its structure tensor."""

from typing import NamedTuple

import cv2
import numpy as np

SCHARR_SCALE = 1 / 32  # gives grey levels a pixel; Scharr's kernel favours no direction
FAINTEST_GRADIENT = 1.0  # in grey levels a pixel


class Texture(NamedTuple):
    """Maps (y, x) over an image, or their values at some places."""

    orientation_rad: np.ndarray  # of the stripes, from 0 (vertical) to pi
    coherence: np.ndarray  # 0 where all orientations are alike, and 1 for pure stripes
    is_textured: np.ndarray


def measure_texture(image: np.ndarray, window_px: int, shape: tuple[int, ...]) -> Texture:
    """The main orientation around each place of a uint8 image, on a map of `shape` (y, x).

    Gradients are pooled over `window_px`, in the map's pixels.
    """
    across = cv2.Scharr(image, cv2.CV_32F, 1, 0, scale=SCHARR_SCALE)
    down = cv2.Scharr(image, cv2.CV_32F, 0, 1, scale=SCHARR_SCALE)

    def pooled(products: np.ndarray) -> np.ndarray:
        on_map = cv2.resize(products, shape[::-1], interpolation=cv2.INTER_AREA)
        return cv2.blur(on_map, (window_px, window_px))

    xx, yy, xy = pooled(across * across), pooled(down * down), pooled(across * down)
    oriented_energy, doubled_rad = cv2.cartToPolar(xx - yy, 2 * xy)
    energy = np.maximum(xx + yy, FAINTEST_GRADIENT**2)
    return Texture(doubled_rad / 2, oriented_energy / energy, is_textured=energy > FAINTEST_GRADIENT**2)


def alignment(patches: np.ndarray) -> float:
    """How far the gradients of patches (patch, y, x) lie along one axis, from 0 (evenly spread) to 1.

    Each patch counts alike, whatever its contrast.
    """
    down, across = np.gradient(patches.astype(np.float32), axis=(1, 2))
    doubled = ((across + 1j * down) ** 2).mean((1, 2))  # squaring makes opposite gradients alike
    energy = (across**2 + down**2).mean((1, 2))
    return float(abs(np.mean(doubled / np.maximum(energy, FAINTEST_GRADIENT**2))))
