"""One eye's images, as float32 in contrast: -1 is black, 0 is mid-grey and 1 is white.

Orientation is that of the stripes, anticlockwise from horizontal. u runs from the patch's middle across
the stripes: to the right, or downward for horizontal ones.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from .settings import StimulusSettings

MID_GREY = 127.5
BAR_SD_PX = 0.6
MAX_SQUARED_SDS = 60  # a bar's tail is cut off here, before it underflows


def grey_levels(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """float32 patches (..., eye, y, x) from 0 to 255, from each eye's images (..., y, x)."""
    patches = np.stack(np.broadcast_arrays(left, right), axis=-3, dtype=np.float32)
    patches *= MID_GREY
    patches += MID_GREY
    return patches


def per_image(values: ArrayLike) -> np.ndarray:
    """Values (...) as (..., 1, 1), so that each goes with a whole image."""
    return np.asarray(values, np.float32)[..., None, None]


def across_px(shape: tuple[int, ...], orientation_deg: ArrayLike) -> np.ndarray:
    """(..., y, x): u at every pixel."""
    y, x = (np.arange(side, dtype=np.float32) - (side - 1) / 2 for side in shape)
    orientation_rad = np.radians(per_image(orientation_deg) % 180)
    return x * np.sin(orientation_rad) + y[:, None] * np.cos(orientation_rad)


def grating_images(
    shape: tuple[int, ...], orientation_deg: ArrayLike, frequency_cpp: ArrayLike, phase_rad: ArrayLike
) -> np.ndarray:
    """(..., y, x): cos(2 pi f u - phase). The arguments are broadcast against each other."""
    cycles = per_image(frequency_cpp) * across_px(shape, orientation_deg)
    return np.cos(2 * np.pi * cycles - per_image(phase_rad))


def bar_images(shape: tuple[int, ...], orientation_deg: ArrayLike, position_px: ArrayLike) -> np.ndarray:
    """(..., y, x): a white bar with a Gaussian profile, at u = position."""
    squared_sds = ((across_px(shape, orientation_deg) - per_image(position_px)) / BAR_SD_PX) ** 2
    return np.exp(-0.5 * np.minimum(squared_sds, MAX_SQUARED_SDS))


def random_signs(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """-1 or 1 at even odds."""
    count = math.prod(shape)
    bits = np.unpackbits(np.frombuffer(rng.bytes(math.ceil(count / 8)), np.uint8), count=count)
    return (2 * bits.view(np.int8) - 1).astype(np.float32).reshape(shape)


def dot_fields(
    shape: tuple[int, ...], trials: int, settings: StimulusSettings, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The left and the right eye's dots (trial, y, x), before any disparity is given to them."""
    size_px = settings.dot_size_px
    lattice = trials, *(math.ceil((side + size_px - 1) / size_px) for side in shape)
    left = settings.contrast * random_signs(lattice, rng)
    if settings.dot_density < 1:
        left *= rng.random(lattice) < settings.dot_density
    right = left
    if settings.correlation < 1:
        right = np.where(rng.random(lattice) < (1 + settings.correlation) / 2, left, -left)
    if size_px == 1:
        return left, right

    # Each trial's lattice starts elsewhere, so that no disparity is favoured by lining up with it.
    top, start = rng.integers(size_px, size=(2, trials))

    def drawn(dots: np.ndarray) -> np.ndarray:
        pixels = dots.repeat(size_px, axis=1).repeat(size_px, axis=2)
        return sliding_window_view(pixels, shape, axis=(1, 2))[np.arange(trials), top, start]

    return drawn(left), drawn(right)


def window_starts(disparity_px: int, spare_px: int) -> tuple[int, int]:
    """Where each eye's patch begins in dots that are `spare_px` wider than it.

    For a near disparity the right eye's begins further along, so that each dot lies further left in it.
    """
    left_start = (spare_px - disparity_px) // 2
    return left_start, left_start + disparity_px
