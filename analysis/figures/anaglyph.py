"""Both eyes in one picture, for red and cyan glasses."""

import numpy as np


def grey(image: np.ndarray) -> np.ndarray:
    return image.mean(2).astype(np.uint8) if image.ndim == 3 else image


def anaglyph(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """An RGB picture with the left eye in red and the right in cyan, from grey or colour images."""
    red, cyan = grey(left), grey(right)
    return np.dstack([red, cyan, cyan])
