"""The stimuli for both eyes, in grey levels. Disparity is left minus right, and positive is near."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from capture import InputError
from capture.support import as_numbers, checked_settings, random_generator

from .images import bar_images, dot_fields, grating_images, grey_levels, window_starts
from .settings import StimulusSettings

MAX_SIDE_PX = 4096
MAX_PIXELS = 2**29  # of one eye, in one call


def checked_shape(size_px: int, images: int = 1) -> tuple[int, int]:
    """(y, x) of a square patch, of which so many must fit in memory."""
    if not isinstance(size_px, Integral) or not 0 < size_px <= MAX_SIDE_PX:
        raise InputError(f"size_px must be a whole number from 1 to {MAX_SIDE_PX:,}, not {size_px!r}.")
    if images * int(size_px) ** 2 > MAX_PIXELS:
        raise InputError(f"{images:,} stimuli of {size_px} px would take over 4 GB. Draw them in batches.")
    return int(size_px), int(size_px)


def broadcast(**given: ArrayLike) -> list[np.ndarray]:
    """Finite numbers of one shape."""
    arrays = [as_numbers(values, name) for name, values in given.items()]
    for name, values in zip(given, arrays):
        if not np.isfinite(values).all():
            raise InputError(f"{name} must be finite.")
    try:
        return list(np.broadcast_arrays(*arrays))
    except ValueError as error:
        shapes = ", ".join(f"{name} {values.shape}" for name, values in zip(given, arrays))
        raise InputError(f"These shapes cannot be broadcast against each other: {shapes}.") from error


def gratings(
    size_px: int,
    orientation_deg: ArrayLike,
    frequency_cpp: ArrayLike,
    phase_rad: ArrayLike = 0,
    phase_disparity_rad: ArrayLike = 0,
    settings: StimulusSettings | None = None,
) -> np.ndarray:
    """Sine gratings, cos(2 pi f u - phase), where u runs from the patch's middle across the stripes.

    Parameters
    ----------
    size_px
        The side of a patch.
    orientation_deg, frequency_cpp, phase_rad, phase_disparity_rad
        The stripes' orientation (90 is vertical), their cycles a pixel, the eyes' mean phase, and the left
        eye's phase less the right's. Arrays are broadcast against each other.
    settings
        Gives the contrast.

    Returns
    -------
    numpy.ndarray
        float32 grey levels from 0 to 255, shaped (..., eye, y, x).

    Examples
    --------
    >>> gratings(40, orientation_deg=[0, 45, 90], frequency_cpp=0.1).shape
    (3, 2, 40, 40)
    """
    contrast = checked_settings(settings, StimulusSettings).contrast
    orientation, frequency, phase, difference = broadcast(
        orientation_deg=orientation_deg,
        frequency_cpp=frequency_cpp,
        phase_rad=phase_rad,
        phase_disparity_rad=phase_disparity_rad,
    )
    shape = checked_shape(size_px, phase.size)
    left = grating_images(shape, orientation, frequency, phase + difference / 2)
    right = grating_images(shape, orientation, frequency, phase - difference / 2)
    return grey_levels(contrast * left, contrast * right)


def bars(
    size_px: int,
    orientation_deg: ArrayLike,
    left_px: ArrayLike,
    right_px: ArrayLike,
    polarity: tuple[float, float] = (1, 1),
    settings: StimulusSettings | None = None,
) -> np.ndarray:
    """A thin bar in each eye, on mid-grey.

    Parameters
    ----------
    size_px
        The side of a patch.
    orientation_deg, left_px, right_px
        The bars' orientation (90 is vertical), and each eye's distance from the middle: to the right, or
        downward for a horizontal bar. Arrays are broadcast against each other.
    polarity
        For the left and the right eye: 1 for a bright bar, -1 for a dark one, and 0 for none.
    settings
        Gives the contrast.

    Returns
    -------
    numpy.ndarray
        float32 grey levels from 0 to 255, shaped (..., eye, y, x).
    """
    contrast = checked_settings(settings, StimulusSettings).contrast
    orientation, *positions_px = broadcast(
        orientation_deg=orientation_deg, left_px=left_px, right_px=right_px
    )
    signs = as_numbers(polarity, "polarity")
    if signs.shape != (2,) or not (abs(signs) <= 1).all():
        raise InputError(f"polarity must be two numbers from -1 to 1, one for each eye, not {polarity!r}.")
    shape = checked_shape(size_px, orientation.size)
    left, right = (
        contrast * sign * bar_images(shape, orientation, at) for sign, at in zip(signs, positions_px)
    )
    return grey_levels(left, right)


def random_dots(
    size_px: int, disparity_px: ArrayLike, settings: StimulusSettings | None = None, *, seed: int = 0
) -> np.ndarray:
    """Random-dot stereograms. Each trial has new dots, and shows the same ones at every disparity.

    Parameters
    ----------
    size_px
        The side of a patch.
    disparity_px
        One whole number, or an array of them.
    settings
        Gives the dots' size, density, correlation and contrast, and the number of trials.
    seed
        Draws the dots.

    Returns
    -------
    numpy.ndarray
        float32 grey levels from 0 to 255, shaped (..., trial, eye, y, x).

    Examples
    --------
    >>> random_dots(40, 3, StimulusSettings(trials=10, correlation=-1)).shape
    (10, 2, 40, 40)
    """
    settings = checked_settings(settings, StimulusSettings)
    (disparities_px,) = broadcast(disparity_px=disparity_px)
    spare_px = int(abs(disparities_px).max(initial=0))
    if (disparities_px % 1).any() or spare_px > MAX_SIDE_PX:
        raise InputError(f"disparity_px must be in whole pixels, up to {MAX_SIDE_PX:,} either way.")
    height, width = checked_shape(size_px, settings.trials * disparities_px.size)
    left, right = dot_fields((height, width + spare_px), settings.trials, settings, random_generator(seed))
    patches = np.empty((*disparities_px.shape, settings.trials, 2, height, width), np.float32)
    for place, disparity in np.ndenumerate(disparities_px):
        left_start, right_start = window_starts(int(disparity), spare_px)
        patches[place] = grey_levels(
            left[..., left_start:][..., :width], right[..., right_start:][..., :width]
        )
    return patches
