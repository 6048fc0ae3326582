"""The uncertainty of a Gabor fit, where the noise is neither white nor even over the patch.

A fit absorbs the noise that shifts, turns or rescales its Gabor, which is just the noise that matters.
So the misfit as a whole gives only the noise's pattern: where it lies, and at which frequencies. Its
strength is read from *bends*, the simplest distortions of the fitted Gabor that the fit cannot follow.
They share the Gabor's place, wave and subunits, and their noise is still there to be seen.

A *probe* is any array shaped like a group of fields. It measures them by a dot product.
"""

from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import gaussian_filter
from scipy.special import ndtri, stdtrit

from .gabor import across_and_along, quadrature_waves

# Each bend is u^across v^along times the fitted wave (0), or times that wave a quarter cycle on (1).
# These are all up to the third degree, but for the eight that the fit's own parameters make.
CUBIC = [(3, 0), (2, 1), (1, 2), (0, 3)]
BENDS = [(0, *powers) for powers in [(1, 1), *CUBIC]]
BENDS += [(1, *powers) for powers in [(2, 0), (1, 1), (0, 2), *CUBIC]]
# Half a turn of the wave vector reverses u, v and the quarter cycle.
BEND_SIGNS_AFTER_HALF_TURN = (-1.0) ** np.sum(BENDS, axis=1)

PROFILE_BLUR = 0.1  # of the patch's side
SPECTRUM_BLUR_CYCLES = 2.5  # in the patch
# The noise is known from few bends. Student's t over the normal widens an error to make up for that.
WIDENING = stdtrit(len(BENDS), 0.975) / ndtri(0.975)
RANK_TOLERANCE = 1e-13
RIDGE = 1e-10  # keeps the bends apart where a patch has too few pixels for all of them
TINY = 1e-200  # so that a blank field is not divided by zero


class Uncertainty(NamedTuple):
    """What the misfit tells of each fit."""

    covariance: np.ndarray  # (fit, parameter, parameter)
    bends: np.ndarray  # (fit, bend): how much of each the misfit holds


def unknown(parameters: np.ndarray) -> Uncertainty:
    """Blanks, for fits (fit, parameter) whose uncertainty nobody needs."""
    count, estimated = parameters.shape
    return Uncertainty(np.full((count, estimated, estimated), np.nan), np.full((count, len(BENDS)), np.nan))


def influences(slopes: np.ndarray) -> np.ndarray:
    """(J'J)^-1 J', shaped (fit, parameter, value): the probes that turn noise into each parameter's error."""
    return np.linalg.pinv(slopes @ slopes.mT, hermitian=True, rtol=RANK_TOLERANCE) @ slopes


def bend_probes(parameters: np.ndarray, jacobian: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """(fit, bend, value): each of `BENDS`."""
    waves = quadrature_waves(parameters, jacobian)
    u, v = across_and_along(parameters, shape)
    u_powers = [np.ones(1), u, u * u, u * u * u]
    v_powers = [np.ones(1), v, v * v, v * v * v]
    bends = np.empty((len(parameters), len(BENDS), *jacobian.shape[2:]))
    for place, (wave, across, along) in enumerate(BENDS):
        np.multiply(waves[wave], u_powers[across] * v_powers[along], out=bends[:, place])
    return bends.reshape(len(parameters), len(BENDS), -1)


def orthonormal(probes: np.ndarray) -> np.ndarray:
    """Probes (fit, probe, value) at right angles and of norm 1, as by Gram and Schmidt."""
    overlaps = probes @ probes.mT
    size = np.trace(overlaps, axis1=1, axis2=2) + TINY
    overlaps += RIDGE * size[:, None, None] * np.eye(probes.shape[1])
    return np.linalg.inv(np.linalg.cholesky(overlaps)) @ probes


def noise_profile(misfit: np.ndarray) -> np.ndarray:
    """(fit, y, x): the local SD of a misfit (fit, field, y, x)."""
    blur_px = PROFILE_BLUR * max(misfit.shape[2:])
    return np.sqrt(gaussian_filter((misfit**2).sum(1), blur_px, axes=(1, 2)))


def noise_spectrum(misfit: np.ndarray) -> np.ndarray:
    """(fit, y frequency, x frequency): a misfit's smoothed amplitude, on the half plane of `rfft2`."""
    power = (abs(fft.fft2(misfit)) ** 2).sum(1)
    smooth = gaussian_filter(power, SPECTRUM_BLUR_CYCLES, mode="wrap", axes=(1, 2))
    x_cpp = fft.rfftfreq(misfit.shape[-1])
    copies = np.where((x_cpp > 0) & (x_cpp < 0.5), 2, 1)  # most columns stand for their mirror image too
    return np.sqrt(copies * smooth[..., : len(x_cpp)])


def noise_covariance(probes: np.ndarray, misfit: np.ndarray) -> np.ndarray:
    """(fit, probe, probe), up to a factor: what probes measure of noise with the misfit's pattern.

    Such noise is white noise that is filtered by the spectrum, and then multiplied by the profile.
    """
    size = np.sqrt((misfit**2).sum((1, 2, 3), keepdims=True) + TINY)
    pattern = (misfit / size).astype(np.float32)
    pictures = probes.reshape(*probes.shape[:2], *misfit.shape[1:])
    spectra = fft.rfft2(np.multiply(pictures, noise_profile(pattern)[:, None, None], dtype=np.float32))
    spectra *= noise_spectrum(pattern).astype(np.float32)[:, None, None]
    real_and_imaginary = spectra.view(np.float32).reshape(*probes.shape[:2], -1)
    return (real_and_imaginary @ real_and_imaginary.mT).astype(float)


def uncertainty(parameters: np.ndarray, jacobian: np.ndarray, misfit: np.ndarray) -> Uncertainty:
    """Of fits (fit, parameter), from their Jacobian and their misfit (fit, field, y, x)."""
    count, estimated = parameters.shape
    slopes = jacobian.reshape(count, estimated, -1)
    influence = influences(slopes)
    bends = bend_probes(parameters, jacobian, misfit.shape[2:])
    unabsorbed = orthonormal(bends - (bends @ slopes.mT) @ influence)

    seen = np.vecdot(unabsorbed, misfit.reshape(count, 1, -1))
    pattern = noise_covariance(np.concatenate([influence, unabsorbed], 1, dtype=np.float32), misfit)
    expected = np.trace(pattern[:, estimated:, estimated:], axis1=1, axis2=2)
    strength = WIDENING**2 * np.vecdot(seen, seen) / (expected + TINY)
    return Uncertainty(strength[:, None, None] * pattern[:, :estimated, :estimated], seen)
