"""Grey and RGB."""

import cv2
import numpy as np


def convert(image: np.ndarray, colour: bool) -> np.ndarray:
    """A uint8 image as RGB or as grey."""
    if colour == (image.ndim == 3):
        return image
    return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if colour else cv2.COLOR_RGB2GRAY)
