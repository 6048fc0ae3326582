"""Phase disparity: how far the carrier is shifted within the envelope, left eye minus right."""

import numpy as np

from .binocular import EyePair
from .columns import ratio
from .gabor import COSINES, SINES

MAX_WAVE_MISMATCH = 0.35  # of the wave vector's length
MIN_COHERENCE = 0.5
SMALLEST_POWER = 1e-300  # so that a blank cell is not divided by zero


def interocular_product(eyes: EyePair) -> np.ndarray:
    """The sum over subunits of left times conjugate right amplitude. No rotation of them changes it."""
    return (eyes.left.amplitudes * eyes.right.amplitudes.conj()).sum(1)


def phase_disparity_rad(eyes: EyePair) -> np.ndarray:
    """The angle of the interocular product, from -pi to pi. Positive is near."""
    return np.angle(interocular_product(eyes))


def phase_disparity_se_rad(eyes: EyePair) -> np.ndarray:
    """The standard error of that angle. A change dz in the product z turns it by Im(dz / z)."""
    product = interocular_product(eyes)
    inverse = (product.conj() / (abs(product) ** 2 + SMALLEST_POWER))[:, None]
    left, right_conjugate = eyes.left.amplitudes, eyes.right.amplitudes.conj()

    left_slopes = np.zeros_like(eyes.left.parameters)
    left_slopes[:, COSINES] = (right_conjugate * inverse).imag
    left_slopes[:, SINES] = (1j * right_conjugate * inverse).imag
    right_slopes = np.zeros_like(eyes.right.parameters)
    right_slopes[:, COSINES] = (left * inverse).imag
    right_slopes[:, SINES] = (-1j * left * inverse).imag
    return eyes.standard_error(left_slopes, right_slopes)


def coherence(eyes: EyePair) -> np.ndarray:
    """1 if every subunit has the same phase disparity and balance of the eyes; 0 if they cancel."""
    left_norm = np.linalg.norm(eyes.left.amplitudes, axis=1)
    right_norm = np.linalg.norm(eyes.right.amplitudes, axis=1)
    return ratio(abs(interocular_product(eyes)), left_norm * right_norm)


def has_comparable_phases(eyes: EyePair) -> np.ndarray:
    """The eyes have nearly the same wave, and their subunits correspond."""
    left, right = eyes.left.waves, eyes.right.waves
    mismatch_cpp = np.hypot(left.x_cpp - right.x_cpp, left.y_cpp - right.y_cpp)
    alike = mismatch_cpp <= MAX_WAVE_MISMATCH * eyes.frequency_cpp
    return alike & (coherence(eyes) >= MIN_COHERENCE)
