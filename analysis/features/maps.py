"""The poster's visual features, for every patch on a half-overlapping grid."""

import cv2
import numpy as np

from capture.vision import convert, dense_disparity

FEATURES = ("luminance", "colour", "orientation", "contrast", "disparity")
MIN_MATCHED_SHARE = 0.5
GRADIENT_FLOOR = 8.0  # squared grey levels a pixel; what sensor noise gives has no orientation
LUMINANCE_FLOOR = 1  # grey levels; keeps the contrast of black finite
SOBEL_SCALE = 1 / 8  # gives grey levels a pixel
WHITE = 255


def pooled(image: np.ndarray, size_px: int) -> np.ndarray:
    """The mean (y, x, channel) over each patch. Patches lie half their side apart."""
    step = size_px // 2
    rows, columns = image.shape[0] // step, image.shape[1] // step
    cropped = np.asarray(image[: rows * step, : columns * step], np.float32)
    blocks = np.atleast_3d(cv2.resize(cropped, (columns, rows), interpolation=cv2.INTER_AREA))
    return (blocks[1:, 1:] + blocks[1:, :-1] + blocks[:-1, 1:] + blocks[:-1, :-1]) / 4


def orientation(grey: np.ndarray, size_px: int) -> np.ndarray:
    """Each patch's orientation as a vector (y, x, 2), from its structure tensor.

    The angle is doubled, so that 0 and 180 degrees are one. The length says how clear the orientation is.
    """
    across = cv2.Sobel(grey, cv2.CV_32F, 1, 0, scale=SOBEL_SCALE)
    down = cv2.Sobel(grey, cv2.CV_32F, 0, 1, scale=SOBEL_SCALE)
    xx = pooled(across * across, size_px)
    yy = pooled(down * down, size_px)
    xy = pooled(across * down, size_px)
    return np.dstack([yy - xx, 2 * xy]) / (xx + yy + GRADIENT_FLOOR)


def monocular_features(image: np.ndarray, size_px: int) -> dict[str, np.ndarray]:
    """Features (y, x, component) of a grey or RGB frame. Colour is CIELAB's a* and b*."""
    grey = convert(image, colour=False).astype(np.float32)
    mean = pooled(grey, size_px)
    variance = np.maximum(pooled(grey * grey, size_px) - mean**2, 0)
    features = {
        "luminance": mean,
        "orientation": orientation(grey, size_px),
        "contrast": np.sqrt(variance) / (mean + LUMINANCE_FLOOR),
    }
    if image.ndim == 3:
        lab = cv2.cvtColor(pooled(image, size_px) / WHITE, cv2.COLOR_RGB2Lab)
        features["colour"] = lab[..., 1:]
    return features


def mean_disparity(
    left: np.ndarray, right: np.ndarray, range_px: tuple[float, float], size_px: int
) -> np.ndarray:
    """Each patch's mean disparity (y, x, 1), or NaN where too little of it is matched."""
    disparity_px = dense_disparity(left, right, *range_px)
    share = pooled(np.isfinite(disparity_px), size_px)
    return pooled(np.nan_to_num(disparity_px), size_px) / np.where(share >= MIN_MATCHED_SHARE, share, np.nan)
