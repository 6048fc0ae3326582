"""Bounded 2-D Gabor fits, many at once.

A group of fields shares one envelope and one wave, and each field has its own amplitude, phase
and offset. Fitting a cell's subunits as a group cannot depend on how they are rotated into each
other. The solver is Levenberg-Marquardt over the whole batch; scipy's takes one fit at a time.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter

from capture.support import map_ahead

from .cells import Waves, spectral_peaks

MIN_R_SQUARED = 0.5
MAX_ITERATIONS = 40
BATCH_VALUES = 2**20  # in one batch's Jacobian
RESIDUAL_REACH_PX = 3.0


class P(IntEnum):
    """Places in a row of parameters. Each field's cosine, sine and offset follow."""

    X = 0
    Y = 1
    LOG_SD_ACROSS = 2
    LOG_SD_ALONG = 3
    ANGLE = 4  # of the wave vector, with y down
    LOG_FREQUENCY = 5


def gabor(
    size_px: int,
    orientation_deg: float,
    frequency_cpp: float,
    sd_px: float,
    phase_rad: float = 0,
    x_px: float = 0,
    y_px: float = 0,
) -> np.ndarray:
    """A field (y, x) with the carrier cos(2 pi f u - phase), centred at (x, y) from the patch's middle.

    u runs from the envelope's centre along the wave vector that points rightward.
    """
    angle = np.radians(90 - orientation_deg % 180)
    row = [
        x_px,
        y_px,
        np.log(sd_px),
        np.log(sd_px),
        angle,
        np.log(frequency_cpp),
        np.cos(phase_rad),
        np.sin(phase_rad),
        0,
    ]
    return evaluate(np.array([row]), (size_px, size_px))[0].reshape(size_px, size_px)


def evaluate(parameters: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The model (fit, field, pixel) and its Jacobian (fit, parameter, field, pixel)."""
    y, x = (grid.ravel() - (side - 1) / 2 for grid, side in zip(np.indices(shape), shape))
    x0, y0, log_across, log_along, angle, log_frequency = parameters[:, : len(P)].T[..., None, None]
    cosine, sine, offset = (
        parameters[:, len(P) :].reshape(len(parameters), -1, 3).transpose(2, 0, 1)[..., None]
    )
    right, down = np.cos(angle), np.sin(angle)
    u, v = (x - x0) * right + (y - y0) * down, (y - y0) * right - (x - x0) * down
    bend_u, bend_v, radians = (
        u * np.exp(-2 * log_across),
        v * np.exp(-2 * log_along),
        2 * np.pi * np.exp(log_frequency),
    )
    envelope = np.exp(np.maximum(-0.5 * (u * bend_u + v * bend_v), -30))
    turned = (radians * u).astype(np.float32)  # single-precision trigonometry is several times quicker
    even, odd = envelope * np.cos(turned), envelope * np.sin(turned)
    wave, ahead = cosine * even + sine * odd, radians * (sine * even - cosine * odd)
    by_u, by_v = ahead - wave * bend_u, -wave * bend_v

    jacobian = np.zeros((*parameters.shape, *wave.shape[1:]))
    jacobian[:, P.X], jacobian[:, P.Y] = by_v * down - by_u * right, -by_u * down - by_v * right
    jacobian[:, P.LOG_SD_ACROSS], jacobian[:, P.LOG_SD_ALONG] = wave * (u * bend_u), -by_v * v
    jacobian[:, P.ANGLE], jacobian[:, P.LOG_FREQUENCY] = by_u * v - by_v * u, ahead * u
    for field in range(wave.shape[1]):
        for place, slope in enumerate((even[:, 0], odd[:, 0], 1), len(P) + 3 * field):
            jacobian[:, place, field] = slope
    return wave + offset, jacobian


def bounds(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The centre stays in the patch, the envelope is no wider than it, and the wave is resolved."""
    (height, width), side = shape, max(shape)
    low = [-width / 2, -height / 2, np.log(0.7), np.log(0.7), -np.inf, np.log(0.5 / side)]
    return np.array(low), np.array([width / 2, height / 2, np.log(side), np.log(side), np.inf, np.log(0.6)])


def first_guess(fields: np.ndarray) -> np.ndarray:
    """The wave from the spectrum's peak, and the envelope from where that wave is strong."""
    count, members, *shape = fields.shape
    waves, side = spectral_peaks(fields), max(shape)
    y, x = (grid - (length - 1) / 2 for grid, length in zip(np.indices(shape), shape))
    carrier = np.exp(2j * np.pi * (waves.x_cpp[:, None, None] * x + waves.y_cpp[:, None, None] * y))
    local = gaussian_filter(fields * carrier[:, None], side / 14, mode="constant", axes=(2, 3))
    strength = ((abs(local) ** 2).sum(1)) ** 2 + 1e-300
    strength /= strength.sum((1, 2), keepdims=True)
    x0, y0 = (strength * x).sum((1, 2)), (strength * y).sum((1, 2))
    variance = 2 * ((strength * (x**2 + y**2)).sum((1, 2)) - x0**2 - y0**2) - (side / 14) ** 2
    log_sd = 0.5 * np.log(np.maximum(variance, 2))
    guess = np.zeros((count, len(P) + 3 * members))
    angle, log_frequency = (
        np.arctan2(waves.y_cpp, waves.x_cpp),
        np.log(np.maximum(waves.frequency_cpp, 1 / side)),
    )
    guess[:, : len(P)] = np.clip(
        np.stack([x0, y0, log_sd, log_sd, angle, log_frequency], 1), *bounds(fields.shape[2:])
    )
    return guess  # with no amplitudes yet: the first step solves for them alone


def linearise(parameters: np.ndarray, fields: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The squared error, the normal matrix and its right-hand side."""
    model, jacobian = evaluate(parameters, fields.shape[2:])
    residual, jacobian = (
        fields.reshape(len(fields), -1) - model.reshape(len(fields), -1),
        jacobian.reshape(*parameters.shape, -1),
    )
    return np.vecdot(residual, residual), jacobian @ jacobian.mT, (jacobian @ residual[..., None])[..., 0]


def solve(fields: np.ndarray) -> np.ndarray:
    parameters = first_guess(fields)
    error, normal, pull = linearise(parameters, fields)
    damping, active = np.full(len(fields), 1e-3), np.arange(len(fields))
    identity = np.eye(parameters.shape[1])
    for _ in range(MAX_ITERATIONS):
        stiff = normal[active] * (1 + damping[active, None, None] * identity) + 1e-10 * identity
        trial = parameters[active] + np.linalg.solve(stiff, pull[active, :, None])[..., 0]
        trial[:, : len(P)] = trial[:, : len(P)].clip(*bounds(fields.shape[2:]))
        outcome = linearise(trial, fields[active])
        gain = error[active] - outcome[0]
        better = gain > 0
        for kept, new in zip((parameters, error, normal, pull), (trial, *outcome)):
            kept[active[better]] = new[better]
        damping[active] *= np.where(better, 0.3, 6)
        active = active[abs(gain) > 1e-6 * error[active] + 1e-13]
        if not len(active):
            break
    return parameters


def pointed(parameters: np.ndarray, toward_rad: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """The same fits with their wave vectors within a right angle of a direction, and the signs applied."""
    half_turns = np.round((parameters[:, P.ANGLE] - toward_rad) / np.pi)
    signs = np.ones_like(parameters)
    signs[:, len(P) + 1 :: 3] = np.where(half_turns % 2, -1, 1)[:, None]
    turned = parameters * signs
    turned[:, P.ANGLE] -= np.pi * half_turns
    return turned, signs


@dataclass(frozen=True, eq=False)
class GaborFits:
    """A fit for each group of fields."""

    parameters: np.ndarray  # (fit, parameter)
    covariance: np.ndarray  # (fit, parameter, parameter)
    r_squared: np.ndarray  # NaN for a blank field
    fitted: np.ndarray  # shaped like the fields

    def __getitem__(self, chosen: np.ndarray | slice) -> Self:
        return type(self)(
            self.parameters[chosen], self.covariance[chosen], self.r_squared[chosen], self.fitted[chosen]
        )

    def pointing(self, toward_rad: np.ndarray | float) -> Self:
        parameters, signs = pointed(self.parameters, toward_rad)
        return type(self)(
            parameters, self.covariance * signs[:, None] * signs[..., None], self.r_squared, self.fitted
        )

    @property
    def good(self) -> np.ndarray:
        """The fit explains most of the field, and no bound holds it in place."""
        low, high = bounds(self.fitted.shape[2:])
        inside = (self.parameters[:, : len(P)] > low) & (self.parameters[:, : len(P)] < high)
        return (self.r_squared >= MIN_R_SQUARED) & inside.all(1)

    @property
    def amplitudes(self) -> np.ndarray:
        """(fit, field), complex: the angle is the phase."""
        return self.parameters[:, len(P) :: 3] + 1j * self.parameters[:, len(P) + 1 :: 3]

    @property
    def waves(self) -> Waves:
        frequency_cpp, angle = np.exp(self.parameters[:, P.LOG_FREQUENCY]), self.parameters[:, P.ANGLE]
        return Waves(frequency_cpp * np.cos(angle), frequency_cpp * np.sin(angle))

    def columns(self) -> dict[str, np.ndarray]:
        """Each fit's shape, blank where the fit failed."""
        across_px, along_px = np.exp(self.parameters[:, [P.LOG_SD_ACROSS, P.LOG_SD_ALONG]].T)
        frequency_cpp = self.waves.frequency_cpp
        half_width_cpp = np.sqrt(2 * np.log(2)) / (2 * np.pi * across_px)
        lower_cpp = np.where(frequency_cpp > half_width_cpp, frequency_cpp - half_width_cpp, np.nan)
        shape = {
            "orientation_deg": self.waves.orientation_deg,
            "frequency_cpp": frequency_cpp,
            "bandwidth_octaves": np.log2((frequency_cpp + half_width_cpp) / lower_cpp),
            "x_px": self.parameters[:, P.X],
            "y_px": self.parameters[:, P.Y],
            "sd_across_px": across_px,
            "sd_along_px": along_px,
        }
        return {name: np.where(self.good, values, np.nan) for name, values in shape.items()}


def fit_batch(fields: np.ndarray) -> tuple[np.ndarray, ...]:
    centred = fields - fields.mean((2, 3), keepdims=True)
    size = np.sqrt((centred**2).sum((1, 2, 3)))
    blank = size <= 1e-6 * np.sqrt((fields**2).sum((1, 2, 3)))
    size[blank] = 1
    fields = fields / size[:, None, None, None]
    parameters = pointed(solve(fields), 0)[0]
    model, jacobian = evaluate(parameters, fields.shape[2:])
    residual = fields - model.reshape(fields.shape)
    error = (residual**2).sum((1, 2, 3))
    flat = jacobian.reshape(*parameters.shape, -1)
    inverse = np.linalg.pinv(flat @ flat.mT, hermitian=True, rtol=1e-13)

    # A learned field's misfit is smooth, not white, and tells less than its pixels suggest. So the
    # variance is raised to what a sandwich estimate over neighbouring pixels finds.
    scores = np.einsum("npfk,nfk->npk", jacobian, residual.reshape(model.shape)).reshape(
        *parameters.shape, *fields.shape[2:]
    )
    pooled = (
        gaussian_filter(scores, RESIDUAL_REACH_PX, mode="constant", axes=(2, 3))
        * 2
        * np.pi
        * RESIDUAL_REACH_PX**2
    )
    meat = scores.reshape(*parameters.shape, -1) @ pooled.reshape(*parameters.shape, -1).mT
    sandwich = np.einsum("npq,npq->n", inverse[:, : len(P)], meat[:, : len(P)]) / len(P)
    variance = np.maximum(error / max(fields[0].size - parameters.shape[1], 1), sandwich)
    fitted = model.reshape(fields.shape) * size[:, None, None, None]
    return parameters, inverse * variance[:, None, None], np.where(blank, np.nan, 1 - error), fitted


def fit_gabors(fields: np.ndarray) -> GaborFits:
    """Fit groups of fields (group, field, y, x). Amplitudes are in units of each group's norm."""
    size = max(1, BATCH_VALUES // (fields[0].size * (len(P) + 3 * fields.shape[1])))
    batches = (fields[start : start + size].astype(float) for start in range(0, len(fields), size))
    return GaborFits(*map(np.concatenate, zip(*map_ahead(fit_batch, batches))))
