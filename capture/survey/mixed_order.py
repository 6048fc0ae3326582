"""Put right the photographs whose eyes are the other way round from the rest of their collection."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..footage.source import StereoSource
from ..footage.track import DerivedTrack, Track
from ..vision.agreement import EyeAgreement
from .sign import CLEAR_IN_ONE_PAIR, cues_of, score_of


class MixedTrack(DerivedTrack):
    """A track in which some frames are taken from the other eye's. `partners` gives their numbers there."""

    def __init__(self, base: Track, other: Track, partners: Mapping[int, int]) -> None:
        super().__init__(base)
        self.other = other
        self.partners = partners

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        own = self.base.read([frame for frame in frames if frame not in self.partners], colour)
        borrowed = self.other.read(
            [self.partners[frame] for frame in frames if frame in self.partners], colour
        )
        for frame in frames:
            yield next(borrowed if frame in self.partners else own)


def order_is_open(source: StereoSource) -> bool:
    """Whether neither the user nor a calibration has settled which eye is which."""
    is_given = source.reading is not None and source.reading.swap_eyes is not None
    return len(source) > 1 and not is_given and source.calibration is None


def is_swapped(eyes: EyeAgreement) -> bool:
    """Whether one photograph clearly has near for far. Occlusions alone can mislead, and are slow to find."""
    return eyes.is_rigid and sum(cues_of(eyes)) < 0 and score_of([eyes]) <= -CLEAR_IN_ONE_PAIR


def exchanged(source: StereoSource, numbers: Sequence[int]) -> StereoSource:
    """The source with left and right exchanged in the pairs with these numbers."""
    left, right = source.tracks
    left_frames, right_frames = source.frames[list(numbers)].T.tolist()
    new_left = MixedTrack(left, right, dict(zip(left_frames, right_frames)))
    new_right = MixedTrack(right, left, dict(zip(right_frames, left_frames)))
    return replace(source, tracks=(new_left, new_right))
