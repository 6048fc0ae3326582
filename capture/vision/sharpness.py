"""How much fine detail an image holds. Natural scenes have about as much contrast in every octave."""

import cv2
import numpy as np

BAND_SD_PX = 1.0
FAINTEST_ENERGY = 1.0  # in squared grey levels
PLACE_PX = 3  # in the coarse band's pixels: the side of the places that are compared


def band_energy(image: np.ndarray) -> np.ndarray:
    """The squared contrast (y, x) in the finest octave of a float image."""
    return (image - cv2.GaussianBlur(image, (0, 0), BAND_SD_PX)) ** 2


def sharpness(image: np.ndarray) -> float:
    """The contrast at wavelengths near 8 px over that near 32 px, in the textured half of a uint8 image.

    Those two octaves bound what cells see in a patch of the usual size. A blank image gives inf.
    """
    half = cv2.pyrDown(image.astype(np.float32))
    eighth = cv2.pyrDown(cv2.pyrDown(half))
    places = [max(side // PLACE_PX, 1) for side in eighth.shape[::-1]]
    fine = cv2.resize(band_energy(half), places, interpolation=cv2.INTER_AREA)
    coarse = cv2.resize(band_energy(eighth), places, interpolation=cv2.INTER_AREA)
    textured = coarse >= max(np.median(coarse), FAINTEST_ENERGY)
    if not textured.any():
        return np.inf
    return float(np.sqrt(np.median(fine[textured] / coarse[textured])))
