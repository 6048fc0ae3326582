"""Grey and RGB."""

import cv2
import numpy as np


def convert(image: np.ndarray, colour: bool) -> np.ndarray:
    """An image as RGB or as grey.

    Parameters
    ----------
    image
        uint8, shaped (y, x) or (y, x, RGB).
    colour
        Whether RGB is wanted.

    Returns
    -------
    numpy.ndarray
        uint8, shaped (y, x, RGB) or (y, x). It is the image itself if that is as wanted already.
    """
    is_colour = image.ndim == 3
    if colour == is_colour:
        return image
    return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if colour else cv2.COLOR_RGB2GRAY)
