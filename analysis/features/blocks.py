"""Read short runs of frames from all through a recording, and map their features."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from capture import StereoFrame, StereoSource
from capture.support import map_ahead
from capture.survey import Survey
from capture.vision import MOTION_AREA_PX, convert, halvings_to, measure_motion, resize, spread

from .maps import mean_disparity, monocular_features, pooled
from .settings import FeatureSettings
from .stability_index import MIN_BLOCKS

PAIRS_AT_LONGEST_LAG = 3  # in a block, where the footage is long enough
MIN_CHROMA = 1.0  # the SD of a* and b* below which a colour file holds a grey picture
CHROMA_PATCH_PX = 8
CHROMA_FRAMES, CHROMA_WITHIN_FRAMES = 2, 60  # so many are looked at, from the opening frames

Block = dict[str, np.ndarray]  # each feature as (frame, y, x, component), NaN where a patch is left out


class MappedFrame(NamedTuple):
    """One frame's features (y, x, component), and a small copy of it by which cuts are found."""

    thumbnail: np.ndarray
    features: dict[str, np.ndarray]


def shows_colour(source: StereoSource) -> bool:
    """Whether the pictures are in colour, and not merely stored so."""
    if not source.tracks[0].colour:
        return False
    opening = np.arange(min(len(source), CHROMA_WITHIN_FRAMES))
    for pair in source.read(spread(opening, CHROMA_FRAMES), colour=True):
        colour = monocular_features(pair.left, CHROMA_PATCH_PX)["colour"]
        if colour.std((0, 1)).max() > MIN_CHROMA:
            return True
    return False


def block_starts(survey: Survey, length: int) -> np.ndarray:
    """The first frames of runs of `length` frames that neither overlap nor span a gap or a bump."""
    starts: list[int] = []
    for start in survey.starts(length - 1):
        if not starts or start >= starts[-1] + length:
            starts.append(int(start))
    return np.array(starts, int)


def map_frame(survey: Survey, size_px: int, pair: StereoFrame) -> MappedFrame:
    """The left eye's features."""
    stretch = survey.stretch_of(pair.number)
    # A photograph's maps are needed only once, and go with this copy.
    geometry = replace(stretch.geometry) if survey.source.stills else stretch.geometry
    left = geometry.apply(pair.left, 0)
    left_grey = convert(left, colour=False)
    right_grey = geometry.apply(convert(pair.right, colour=False), 1)
    lowest_px, highest_px = stretch.search_range_px
    range_px = lowest_px * geometry.scale, highest_px * geometry.scale
    disparity_px = mean_disparity(left_grey, right_grey, range_px, size_px)
    features = monocular_features(left, size_px) | {"disparity": disparity_px}

    # All features are compared on the same patches: those that have a disparity.
    outside = pooled(~geometry.valid[0], size_px) > 0
    left_out = outside | np.isnan(disparity_px)
    features = {name: np.where(left_out, np.nan, values) for name, values in features.items()}
    thumbnail = resize(left_grey, halvings_to(MOTION_AREA_PX, *left_grey.shape))
    return MappedFrame(thumbnail, features)


def longest_shot(frames: Sequence[MappedFrame]) -> list[MappedFrame]:
    """The longest stretch of frames that has no cut in it."""
    shots = [[frames[0]]]
    for frame in frames[1:]:
        if measure_motion(shots[-1][-1].thumbnail, frame.thumbnail).is_cut:
            shots.append([])
        shots[-1].append(frame)
    return max(shots, key=len)


def as_block(frames: Sequence[MappedFrame]) -> Block:
    return {name: np.array([frame.features[name] for frame in frames]) for name in frames[0].features}


def map_frames(survey: Survey, size_px: int, numbers: np.ndarray) -> Iterator[MappedFrame]:
    pairs = survey.source.read(numbers, shows_colour(survey.source))
    return map_ahead(partial(map_frame, survey, size_px), pairs)


def read_blocks(survey: Survey, settings: FeatureSettings, count: int) -> Iterator[Block]:
    """At most `count` runs of a movie's frames, each free of gaps and cuts; or each photograph alone."""
    if survey.source.stills:
        yield from (as_block([frame]) for frame in map_frames(survey, settings.size_px, survey.starts(0)))
        return
    length = min(settings.max_lag + PAIRS_AT_LONGEST_LAG, len(survey.source) // MIN_BLOCKS)
    length = max(length, settings.lag + 1)
    starts = spread(block_starts(survey, length), count)
    frames = map_frames(survey, settings.size_px, np.add.outer(starts, range(length)).ravel())
    for _ in starts:
        shot = longest_shot(list(islice(frames, length)))
        if len(shot) > settings.lag:
            yield as_block(shot)
