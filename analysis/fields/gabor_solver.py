"""Bounded least squares for Gabor functions.

The solver is Levenberg-Marquardt over a whole batch; scipy's takes one fit at a time.
Fields are shaped (fit, field, y, x) throughout, and each group has a norm of 1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from .cells import Waves, pixel_positions, spectral_peaks
from .gabor import SHARED, bounds, evaluate, parameter_count, row_bounds

BLURS_IN_SIDE = 14  # a wave's local strength is pooled over an SD of the patch's side over this
MIN_GUESSED_VARIANCE_PX2 = 2
SMALLEST_STRENGTH = 1e-300  # so that a blank field is not divided by zero

MAX_ITERATIONS = 40
FIRST_DAMPING, DAMPING_AFTER_GAIN, DAMPING_AFTER_LOSS = 1e-3, 0.3, 6
RIDGE = 1e-10  # keeps a step solvable where a parameter has no effect
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-6, 1e-13  # of the change in the squared error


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
    """The pixels are worked on in single precision, which is twice as quick and far finer than any fit."""
    model, jacobian = evaluate(parameters.astype(np.float32), fields.shape[2:])
    residual = fields.reshape(len(fields), -1) - model.reshape(len(fields), -1)
    jacobian = jacobian.reshape(*parameters.shape, -1)
    pull = (jacobian @ residual[..., None].astype(np.float32))[..., 0]
    normal = jacobian @ jacobian.mT
    return Linearised(np.vecdot(residual, residual), normal.astype(float), pull.astype(float))


def damped_step(normal: np.ndarray, pull: np.ndarray, damping: np.ndarray) -> np.ndarray:
    """Marquardt's step (fit, parameter): the solution of (J'J + damping diag(J'J)) step = J'r."""
    identity = np.eye(pull.shape[1])
    stiffened = normal * (1 + damping[:, None, None] * identity) + RIDGE * identity
    return np.linalg.solve(stiffened, pull[..., None])[..., 0]


def descend(
    problem: Callable[[np.ndarray, np.ndarray], Linearised],
    start: np.ndarray,
    limits: tuple[np.ndarray, np.ndarray],
    iterations: int = MAX_ITERATIONS,
) -> np.ndarray:
    """The parameters (fit, parameter) of least squared error between the lowest and highest `limits`.

    `problem` takes some fits' parameters, and those fits' places in the batch.
    """
    parameters = start.copy()
    active = np.arange(len(start))
    error, normal, pull = problem(parameters, active)
    damping = np.full(len(start), FIRST_DAMPING)
    for _ in range(iterations):
        step = damped_step(normal[active], pull[active], damping[active])
        trial = (parameters[active] + step).clip(*limits)
        outcome = problem(trial, active)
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


def solve(
    fields: np.ndarray, start: np.ndarray | None = None, iterations: int = MAX_ITERATIONS
) -> np.ndarray:
    """The Gabor (fit, parameter) that fits each group best, from a first guess unless `start` is given."""
    start = first_guess(fields) if start is None else start
    limits = row_bounds(fields.shape[2:], fields.shape[1])
    return descend(
        lambda parameters, chosen: linearise(parameters, fields[chosen]), start, limits, iterations
    )
