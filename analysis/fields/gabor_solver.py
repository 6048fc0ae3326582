"""Bounded least squares for Gabor functions, and the uncertainty of its answer.

The solver is Levenberg-Marquardt over a whole batch; scipy's takes one fit at a time.
Fields are shaped (fit, field, y, x) throughout, and each group has a norm of 1.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from .cells import Waves, pixel_positions, spectral_peaks
from .gabor import SHARED, P, bounds, evaluate, parameter_count

BLURS_IN_SIDE = 14  # a wave's local strength is pooled over an SD of the patch's side over this
MIN_GUESSED_VARIANCE_PX2 = 2
SMALLEST_STRENGTH = 1e-300  # so that a blank field is not divided by zero

MAX_ITERATIONS = 40
FIRST_DAMPING, DAMPING_AFTER_GAIN, DAMPING_AFTER_LOSS = 1e-3, 0.3, 6
RIDGE = 1e-10  # keeps a step solvable where a parameter has no effect
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-6, 1e-13  # of the change in the squared error

RANK_TOLERANCE = 1e-13
RESIDUAL_REACH_PX = 3.0


def guess_envelope(fields: np.ndarray, waves: Waves) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The x, y and log SD of the region where each group's wave is strong."""
    x, y = pixel_positions(fields.shape[2:])
    blur_px = max(fields.shape[2:]) / BLURS_IN_SIDE
    cycles = waves.x_cpp[:, None, None] * x + waves.y_cpp[:, None, None] * y
    carrier = np.exp(2j * np.pi * cycles)
    amplitude = gaussian_filter(fields * carrier[:, None], blur_px, mode="constant", axes=(2, 3))
    power = (abs(amplitude) ** 2).sum(1)
    strength = power**2 + SMALLEST_STRENGTH
    strength /= strength.sum((1, 2), keepdims=True)

    x0 = (strength * x).sum((1, 2))
    y0 = (strength * y).sum((1, 2))
    spread = (strength * (x**2 + y**2)).sum((1, 2)) - x0**2 - y0**2
    # The fourth power of an envelope has a quarter of its variance, along each of two axes.
    variance = 2 * spread - blur_px**2
    return x0, y0, 0.5 * np.log(np.maximum(variance, MIN_GUESSED_VARIANCE_PX2))


def first_guess(fields: np.ndarray) -> np.ndarray:
    """The wave from the spectrum's peak, and the envelope from where that wave is strong.

    The amplitudes are left at zero, so that the first step solves for them alone.
    """
    count, members = fields.shape[:2]
    shape = fields.shape[2:]
    waves = spectral_peaks(fields)
    x0, y0, log_sd = guess_envelope(fields, waves)
    log_frequency = np.log(np.maximum(waves.frequency_cpp, 1 / max(shape)))
    shared = np.stack([x0, y0, log_sd, log_sd, waves.angle_rad, log_frequency], 1)
    guess = np.zeros((count, parameter_count(members)))
    guess[:, SHARED] = shared.clip(*bounds(shape))
    return guess


class Linearised(NamedTuple):
    """The problem near some parameters, with J the Jacobian and r the residual."""

    error: np.ndarray  # r.r, (fit,)
    normal: np.ndarray  # J'J, (fit, parameter, parameter)
    pull: np.ndarray  # J'r, (fit, parameter)


def linearise(parameters: np.ndarray, fields: np.ndarray) -> Linearised:
    model, jacobian = evaluate(parameters, fields.shape[2:])
    residual = fields.reshape(len(fields), -1) - model.reshape(len(fields), -1)
    jacobian = jacobian.reshape(*parameters.shape, -1)
    pull = (jacobian @ residual[..., None])[..., 0]
    return Linearised(np.vecdot(residual, residual), jacobian @ jacobian.mT, pull)


def damped_step(normal: np.ndarray, pull: np.ndarray, damping: np.ndarray) -> np.ndarray:
    """Marquardt's step (fit, parameter): the solution of (J'J + damping diag(J'J)) step = J'r."""
    identity = np.eye(pull.shape[1])
    stiffened = normal * (1 + damping[:, None, None] * identity) + RIDGE * identity
    return np.linalg.solve(stiffened, pull[..., None])[..., 0]


def solve(fields: np.ndarray) -> np.ndarray:
    """The parameters (fit, parameter) of least squared error."""
    low, high = bounds(fields.shape[2:])
    parameters = first_guess(fields)
    error, normal, pull = linearise(parameters, fields)
    damping = np.full(len(fields), FIRST_DAMPING)
    active = np.arange(len(fields))
    for _ in range(MAX_ITERATIONS):
        trial = parameters[active] + damped_step(normal[active], pull[active], damping[active])
        trial[:, SHARED] = trial[:, SHARED].clip(low, high)
        outcome = linearise(trial, fields[active])
        gain = error[active] - outcome.error

        better = gain > 0
        improved = active[better]
        parameters[improved] = trial[better]
        error[improved] = outcome.error[better]
        normal[improved] = outcome.normal[better]
        pull[improved] = outcome.pull[better]
        damping[active] *= np.where(better, DAMPING_AFTER_GAIN, DAMPING_AFTER_LOSS)

        active = active[abs(gain) > RELATIVE_TOLERANCE * error[active] + ABSOLUTE_TOLERANCE]
        if not len(active):
            break
    return parameters


def sandwich_variance(jacobian: np.ndarray, residual: np.ndarray, inverse: np.ndarray) -> np.ndarray:
    """The white noise (fit,) that would unsettle the shared parameters as much as this residual does.

    Neighbouring pixels are allowed to err together. `inverse` is that of J'J.
    """
    count, parameters, members, pixels = jacobian.shape
    scores = np.einsum("npfk,nfk->npk", jacobian, residual.reshape(count, members, pixels))
    score_maps = scores.reshape(count, parameters, *residual.shape[2:])
    blurred = gaussian_filter(score_maps, RESIDUAL_REACH_PX, mode="constant", axes=(2, 3))
    pooled = blurred * 2 * np.pi * RESIDUAL_REACH_PX**2  # as by a kernel whose peak is 1
    score_covariance = scores @ pooled.reshape(scores.shape).mT
    return np.einsum("npq,npq->n", inverse[:, SHARED], score_covariance[:, SHARED]) / len(P)


def parameter_covariance(jacobian: np.ndarray, residual: np.ndarray) -> np.ndarray:
    """(fit, parameter, parameter): the variance of the noise times the inverse of J'J."""
    count, parameters = jacobian.shape[:2]
    flat = jacobian.reshape(count, parameters, -1)
    inverse = np.linalg.pinv(flat @ flat.mT, hermitian=True, rtol=RANK_TOLERANCE)
    degrees_of_freedom = max(residual[0].size - parameters, 1)
    white_variance = (residual**2).sum((1, 2, 3)) / degrees_of_freedom
    # A learned field's misfit is smooth, not white, and tells less than its pixels suggest.
    variance = np.maximum(white_variance, sandwich_variance(jacobian, residual, inverse))
    return inverse * variance[:, None, None]
