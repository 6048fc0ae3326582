"""The tuning to horizontal disparity that the two eyes' Gabor fits predict, and its centre.

Over both disparities, the tuning is the cross-correlation of the eyes' Gabors. That is again a Gabor,
which lies at the position disparity and has the phase disparity as its phase. Horizontal tuning is the
slice through it at zero vertical disparity.
"""

from typing import NamedTuple

import numpy as np

from .binocular import EyePair
from .gabor import P
from .gabor_fits import GaborFits

TROUGH_PHASE_RAD = 3 * np.pi / 4  # past this, a curve is nearer to an even trough than to odd
NEWTON_STEPS = 4


class Tuning(NamedTuple):
    """exp(-t^2 / (2 variance)) cos(rate t - phase) for each cell, with t the disparity less the middle."""

    middle_px: np.ndarray
    variance_px2: np.ndarray
    rate_rad_a_px: np.ndarray
    phase_rad: np.ndarray


def envelope_covariance(fits: GaborFits) -> np.ndarray:
    """(fit, 2, 2): the envelope's covariance over x and y, in square pixels."""
    right, down = np.cos(fits.angle_rad), np.sin(fits.angle_rad)
    axes = np.array([[right, down], [-down, right]])  # (across or along, x or y, fit)
    variances = np.exp(2 * fits.parameters[:, [P.LOG_SD_ACROSS, P.LOG_SD_ALONG]])
    return np.einsum("na,ain,ajn->nij", variances, axes, axes)


def shared_wave_cpp(eyes: EyePair) -> np.ndarray:
    """(cell, 2): where the product of the eyes' spectra peaks. The narrower spectrum counts for more."""
    left, right = envelope_covariance(eyes.left), envelope_covariance(eyes.right)
    left_wave = np.stack(eyes.left.waves, 1)[..., None]
    right_wave = np.stack(eyes.right.waves, 1)[..., None]
    return np.linalg.solve(left + right, left @ left_wave + right @ right_wave)[..., 0]


def horizontal_tuning(eyes: EyePair, phase_disparity_rad: np.ndarray) -> Tuning:
    """The slice at zero vertical disparity."""
    (xx, xy), (_, yy) = (envelope_covariance(eyes.left) + envelope_covariance(eyes.right)).transpose(1, 2, 0)
    x_rate, y_rate = 2 * np.pi * shared_wave_cpp(eyes).T
    x_px, y_px = eyes.difference[:, P.X], eyes.difference[:, P.Y]

    # A vertical offset makes the slice miss the Gabor's centre. It then cuts a tilted envelope to one
    # side, and oblique stripes at another phase.
    aside_px = -y_px * xy / yy
    phase_rad = phase_disparity_rad + y_rate * y_px - x_rate * aside_px
    return Tuning(x_px + aside_px, xx - xy**2 / yy, x_rate, np.angle(np.exp(1j * phase_rad)))


def tuning_centre_px(tuning: Tuning) -> np.ndarray:
    """The trough of a curve that is nearer even than odd with a central trough, or else its nearest peak.

    The envelope draws either toward its middle: the slope is zero where
    rate t + arctan(t / (rate variance)) is the carrier's phase at that peak or trough.
    """
    middle_px, variance_px2, rate, phase_rad = tuning
    is_trough = abs(phase_rad) > TROUGH_PHASE_RAD
    target_rad = np.where(is_trough, phase_rad - np.copysign(np.pi, phase_rad), phase_rad)
    reach_px = np.where(rate > 0, rate, np.nan) * variance_px2
    t_px = np.zeros_like(middle_px)
    for _ in range(NEWTON_STEPS):
        excess_rad = rate * t_px + np.arctan(t_px / reach_px) - target_rad
        t_px -= excess_rad / (rate + reach_px / (reach_px**2 + t_px**2))
    return middle_px + t_px


def predicted_disparity_px(eyes: EyePair, phase_disparity_rad: np.ndarray) -> np.ndarray:
    """The centre of each cell's tuning to horizontal disparity."""
    return tuning_centre_px(horizontal_tuning(eyes, phase_disparity_rad))
