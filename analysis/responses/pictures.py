"""A stereo pair, or footage, in the forms that a user may give it."""

from os import PathLike

import numpy as np

from capture import FootageSettings, InputError, StereoSource, open_footage
from capture.footage import ArrayTrack, is_image, read_grey
from capture.support import AnyPath, existing
from capture.survey import as_sources
from capture.vision import convert

Picture = np.ndarray | AnyPath

UNCORRECTED = FootageSettings(offset=0, swap_eyes=False, as_recorded=True)
CHECKED_PAIRS = 3


def checked_image(image: np.ndarray) -> np.ndarray:
    """A user's array as a grey image, or an error that says what is wrong with it."""
    is_shaped = image.ndim >= 2 and image.shape[2:] in ((), (3,)) and image.size > 0
    if image.dtype != np.uint8 or not is_shaped:
        raise InputError(
            "An image must be uint8 grey levels from 0 to 255, shaped (y, x) or (y, x, 3); "
            f"it is {image.dtype}, shaped {image.shape}."
        )
    return convert(np.ascontiguousarray(image), colour=False)


def check_grey_levels(*images: np.ndarray) -> None:
    """Refuse images of zeros and ones, which would pass for nearly black."""
    if max(image.max() for image in images) == 1 and any(np.ptp(image) for image in images):
        raise InputError("Images must run from 0 to 255, and these hold only 0 and 1. Multiply them by 255.")


def check_footage_levels(source: StereoSource) -> None:
    """The same for each eye of footage, over a few pairs, since one frame may well be so dark."""
    pairs = list(source.read(source.sampled(CHECKED_PAIRS)))
    check_grey_levels(*(pair.left for pair in pairs))
    check_grey_levels(*(pair.right for pair in pairs))


def as_grey(picture: Picture) -> np.ndarray:
    """An array or a file as a grey image."""
    if not isinstance(picture, np.ndarray | str | PathLike):
        raise InputError(
            f"Each eye needs an image, as a numpy array or a path, not {type(picture).__name__}."
        )
    grey = checked_image(picture) if isinstance(picture, np.ndarray) else read_grey(existing(picture))
    check_grey_levels(grey)
    return grey


def is_picture(given: object) -> bool:
    """Whether this stands for one image, and not for footage."""
    if isinstance(given, str | PathLike):
        return is_image(existing(given))
    return not isinstance(given, StereoSource)


def as_footage(left: Picture | StereoSource, right: Picture | None, correct: bool) -> StereoSource:
    """One recording. With `correct`, footage is put in step, in order and rectified, as `extract` does it.

    A single pair always keeps its eyes as they were given.
    """
    if right is not None and is_picture(left):
        eyes = {"The left image": as_grey(left), "The right image": as_grey(right)}  # type: ignore[arg-type]
        left_track, right_track = (ArrayTrack(image[None], 1, name) for name, image in eyes.items())
        return StereoSource.from_photographs(left_track, right_track, "The pair")
    if is_picture(left) and not isinstance(left, str | PathLike):
        raise InputError(
            "Both eyes are needed: give a left and a right image, a StereoSource, or the path of footage. "
            "For frames in arrays, use `StereoSource.from_arrays(left, right)`."
        )
    if isinstance(left, StereoSource) and right is None:
        return as_sources(left)[0] if correct else left
    if correct:
        return open_footage(left, right, defer=True)  # type: ignore[arg-type]
    return open_footage(left, right, UNCORRECTED, calibration=[], defer=True)  # type: ignore[arg-type]
