"""Stream chosen pairs of images from two tracks, decoding ahead of whoever reads them."""

from collections.abc import Generator, Iterable
from contextlib import closing

import numpy as np

from ..support.arrays import as_numbers
from ..support.concurrency import read_ahead
from ..support.messages import InputError
from .track import HalfTrack, Track


class NoSuchPairError(InputError, IndexError):
    """A pair was asked for that the footage does not have."""


def chosen_pairs(numbers: Iterable[int], count: int, name: str) -> np.ndarray:
    """A user's numbers of pairs, ascending and once each. The footage called `name` has `count` pairs."""
    try:
        listed = list(numbers)
    except TypeError:
        raise InputError(f"Give the numbers of the pairs as a list, as in [0, 5], not {numbers!r}.") from None
    given = as_numbers(listed, "The numbers of the pairs")
    if given.ndim != 1 or (given != np.floor(given)).any():
        raise InputError("The numbers of the pairs must be a flat list of whole numbers.")
    if ((given < 0) | (given >= count)).any():
        raise NoSuchPairError(f"{name} has pairs 0 to {count - 1}.")
    return np.unique(given.astype(int))


def stream_track(
    track: Track, frames: np.ndarray, colour: bool
) -> closing[Generator[np.ndarray, None, None]]:
    """A track's frames, decoded on a thread that ends with the `with` block."""
    images = track.read(frames.tolist(), colour)
    return closing(read_ahead(images, len(frames)))


def stream_pairs(
    left: Track, right: Track, frames: np.ndarray, colour: bool
) -> Generator[tuple[np.ndarray, np.ndarray], None, None]:
    """The left and the right image for each row of `frames`, which is shaped (pair, eye)."""
    left_frames, right_frames = frames.T
    same_frames = np.array_equal(left_frames, right_frames)
    if same_frames and isinstance(left, HalfTrack) and isinstance(right, HalfTrack):
        with stream_track(left.base, left_frames, colour) as pictures:  # decoded once for both eyes
            for picture in pictures:
                yield left.show(picture), right.show(picture)
        return
    with (
        stream_track(left, left_frames, colour) as lefts,
        stream_track(right, right_frames, colour) as rights,
    ):
        yield from zip(lefts, rights)
