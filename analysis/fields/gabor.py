"""The Gabor function, and its slopes.

    exp(-u^2 / (2 sd_across^2) - v^2 / (2 sd_along^2)) (cosine cos(2 pi f u) + sine sin(2 pi f u)) + offset

u runs from the envelope's centre along the wave vector, and v along the stripes. A group of fields
shares one envelope and one wave, and each field has its own cosine, sine and offset. So a fit of a
cell's subunits as a group cannot depend on how they are rotated into each other.
"""

from enum import IntEnum

import numpy as np

from .cells import pixel_positions

LOWEST_EXPONENT = -30  # of the envelope, which so never underflows
MIN_SD_PX = 0.7
MIN_CYCLES_IN_PATCH = 0.5
MAX_FREQUENCY_CPP = 0.6


class P(IntEnum):
    """Places in a row of parameters. Each field's cosine, sine and offset follow."""

    X = 0
    Y = 1
    LOG_SD_ACROSS = 2
    LOG_SD_ALONG = 3
    ANGLE = 4  # of the wave vector, with y down
    LOG_FREQUENCY = 5


PER_FIELD = 3
SHARED = slice(len(P))
OWN = slice(len(P), None)
COSINES = slice(len(P), None, PER_FIELD)
SINES = slice(len(P) + 1, None, PER_FIELD)
OFFSETS = slice(len(P) + 2, None, PER_FIELD)


def parameter_count(fields_in_group: int) -> int:
    return len(P) + PER_FIELD * fields_in_group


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
    shared = [x_px, y_px, np.log(sd_px), np.log(sd_px), angle, np.log(frequency_cpp)]
    own = [np.cos(phase_rad), np.sin(phase_rad), 0]
    model, _ = evaluate(np.array([shared + own]), (size_px, size_px))
    return model.reshape(size_px, size_px)


def across_and_along(parameters: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The u and the v of every pixel, each shaped (fit, 1, pixel)."""
    x, y = map(np.ravel, pixel_positions(shape, parameters.dtype.type))
    x0, y0, angle = parameters[:, [P.X, P.Y, P.ANGLE]].T[..., None, None]
    right, down = np.cos(angle), np.sin(angle)
    return (x - x0) * right + (y - y0) * down, (y - y0) * right - (x - x0) * down


def evaluate(parameters: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The model (fit, field, pixel) and its Jacobian (fit, parameter, field, pixel), in their type."""
    _, _, log_across, log_along, angle, log_frequency = parameters[:, SHARED].T[..., None, None]
    cosine = parameters[:, COSINES, None]
    sine = parameters[:, SINES, None]
    offset = parameters[:, OFFSETS, None]

    right, down = np.cos(angle), np.sin(angle)
    u, v = across_and_along(parameters, shape)
    u_over_variance = u * np.exp(-2 * log_across)
    v_over_variance = v * np.exp(-2 * log_along)
    exponent = -0.5 * (u * u_over_variance + v * v_over_variance)
    envelope = np.exp(np.maximum(exponent, LOWEST_EXPONENT))
    radians_a_pixel = 2 * np.pi * np.exp(log_frequency)
    carrier_rad = (radians_a_pixel * u).astype(np.float32, copy=False)  # whose trigonometry is quicker
    even = envelope * np.cos(carrier_rad)
    odd = envelope * np.sin(carrier_rad)
    wave = cosine * even + sine * odd

    # The slopes by u and v, from which the chain rule gives the rest.
    carrier_by_u = radians_a_pixel * (sine * even - cosine * odd)
    by_u = carrier_by_u - wave * u_over_variance
    by_v = -wave * v_over_variance

    _, fields, pixels = wave.shape
    jacobian = np.zeros((*parameters.shape, fields, pixels), parameters.dtype)
    jacobian[:, P.X] = by_v * down - by_u * right
    jacobian[:, P.Y] = -by_u * down - by_v * right
    jacobian[:, P.LOG_SD_ACROSS] = wave * (u * u_over_variance)
    jacobian[:, P.LOG_SD_ALONG] = -by_v * v
    jacobian[:, P.ANGLE] = by_u * v - by_v * u
    jacobian[:, P.LOG_FREQUENCY] = carrier_by_u * u
    for field in range(fields):
        jacobian[:, COSINES][:, field, field] = even[:, 0]
        jacobian[:, SINES][:, field, field] = odd[:, 0]
        jacobian[:, OFFSETS][:, field, field] = 1
    return wave + offset, jacobian


def quadrature_waves(parameters: np.ndarray, jacobian: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The model (fit, field, pixel) without its offsets, and the same with its phase a quarter cycle on."""
    even = jacobian[:, COSINES.start, :1]
    odd = jacobian[:, SINES.start, :1]
    cosine = parameters[:, COSINES, None]
    sine = parameters[:, SINES, None]
    return cosine * even + sine * odd, cosine * odd - sine * even


def bounds(shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest shared parameters.

    The centre stays in the patch, the envelope is no wider than it, and the wave is resolved.
    """
    height, width = shape
    side = max(shape)
    limits = np.empty((len(P), 2))
    limits[P.X] = -width / 2, width / 2
    limits[P.Y] = -height / 2, height / 2
    limits[P.LOG_SD_ACROSS] = limits[P.LOG_SD_ALONG] = np.log(MIN_SD_PX), np.log(side)
    limits[P.ANGLE] = -np.inf, np.inf
    limits[P.LOG_FREQUENCY] = np.log(MIN_CYCLES_IN_PATCH / side), np.log(MAX_FREQUENCY_CPP)
    return limits[:, 0], limits[:, 1]


def row_bounds(shape: tuple[int, ...], fields_in_group: int) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest of a whole row of parameters. Each field's own are free."""
    low, high = bounds(shape)
    free = np.full(PER_FIELD * fields_in_group, np.inf)
    return np.append(low, -free), np.append(high, free)


def pointed(parameters: np.ndarray, toward_rad: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    """The same Gabors with their wave vectors within a right angle of a direction, and the signs applied.

    Half a turn of the wave vector reverses u, which the sines undo by changing sign.
    """
    half_turns = np.round((parameters[:, P.ANGLE] - toward_rad) / np.pi)
    signs = np.ones_like(parameters)
    signs[:, SINES] = np.where(half_turns % 2, -1, 1)[:, None]
    turned = parameters * signs
    turned[:, P.ANGLE] -= np.pi * half_turns
    return turned, signs
