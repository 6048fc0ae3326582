"""A cheap record of how each eye's picture changes at every step, from one pass over the footage.

It is taken on thumbnails of local contrast, which exposure and flicker hardly alter, and is pooled
along rows, which disparity hardly alters. So two eyes that are in step give nearly the same record.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from ..footage.source import StereoSource
from ..footage.streaming import stream_track
from ..footage.track import Track
from ..support.concurrency import map_ahead
from ..support.messages import Progress
from ..vision.matching import local_contrast
from ..vision.sizes import halvings_to, resize

STAGE = "Following the eyes' step"
BATCH_STEPS = 24  # one step is too little work to hand to a thread
THUMBNAIL_AREA_PX = 24_000
BANDS, POINTS_A_BAND = 6, 8
TRACKING_WINDOW, TRACKING_LEVELS = (16, 16), 2
TRACKING_STOPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 5, 0.02)  # rounds, or pixels
FASTEST_POINTS = 3  # so few that one small object counts as motion
EDGE_POINTS = 1  # at each end of a band; the other eye may not see what moves there

# Lengths are in the thumbnail's pixels.
STEP = np.dtype(
    [
        ("difference", np.float32, BANDS),  # the mean size of the change in each band, in grey levels
        ("rise_px", np.float32, BANDS),  # the vertical flow of each band
        ("pace_px", np.float32, BANDS),  # its mean speed, in which a small object shows too
        ("flow_px", np.float32, 2),  # of the whole picture, as xy
        ("speed_px", np.float32),  # of the fastest points
        ("inner_speed_px", np.float32),  # the same, away from the sides
    ]
)

Moment = Sequence[np.ndarray]
"""An image for each eye."""


class Changes(NamedTuple):
    """One eye's record."""

    frames: np.ndarray  # the track's frames that were looked at, ascending
    steps: np.ndarray  # a `STEP` from each of them to the next

    def first(self, count: int) -> "Changes":
        """The record of its first steps."""
        return Changes(self.frames[: count + 1], self.steps[:count])

    def backwards(self) -> "Changes":
        """The record that the same frames would give in the opposite order."""
        steps = self.steps[::-1].copy()
        steps["rise_px"] *= -1
        steps["flow_px"] *= -1
        return Changes(self.frames, steps)


def thumbnail(image: np.ndarray) -> np.ndarray:
    """A small copy of a frame's local contrast."""
    return local_contrast(resize(image, halvings_to(THUMBNAIL_AREA_PX, *image.shape)))


@cache
def tracked_points(height: int, width: int) -> np.ndarray:
    """(point, xy): a grid, band by band, that keeps clear of the sides."""
    x = (np.arange(POINTS_A_BAND) + 1) * width / (POINTS_A_BAND + 1)
    y = (np.arange(BANDS) + 0.5) * height / BANDS
    return np.dstack(np.meshgrid(x, y)).reshape(-1, 2).astype(np.float32)


def grid_flow_px(now: np.ndarray, later: np.ndarray) -> np.ndarray:
    """(band, point, xy): how far each point of the grid moves, or 0 where it is blank or lost."""
    starts = tracked_points(*now.shape)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        now,
        later,
        starts,
        starts.copy(),
        winSize=TRACKING_WINDOW,
        maxLevel=TRACKING_LEVELS,
        criteria=TRACKING_STOPS,
    )
    return np.where(found, ends - starts, 0).reshape(BANDS, POINTS_A_BAND, 2)


def middle_mean(values: np.ndarray) -> np.ndarray:
    """The mean of the middle half along the last axis, which a few lost points do not move."""
    quarter = values.shape[-1] // 4
    return np.sort(values)[..., quarter:-quarter].mean(-1)


def top_speed_px(speeds_px: np.ndarray) -> float:
    """The speed that the few fastest points all reach."""
    return np.sort(speeds_px, axis=None)[-FASTEST_POINTS]


def measure_step(now: np.ndarray, later: np.ndarray) -> tuple:
    """The fields of a `STEP` between two thumbnails."""
    row_differences = cv2.reduce(cv2.absdiff(now, later), 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F)
    difference = cv2.resize(row_differences, (1, BANDS), interpolation=cv2.INTER_AREA).ravel()
    flow_px = grid_flow_px(now, later)
    rise_px = middle_mean(flow_px[..., 1])
    whole_flow_px = middle_mean(flow_px.reshape(-1, 2).T)
    speeds_px = np.hypot(flow_px[..., 0], flow_px[..., 1])
    inner_speed_px = top_speed_px(speeds_px[:, EDGE_POINTS:-EDGE_POINTS])
    return difference, rise_px, speeds_px.mean(1), whole_flow_px, top_speed_px(speeds_px), inner_speed_px


def measure_batch(batch: Sequence[tuple[Moment, Moment]]) -> list[list[tuple]]:
    """Each eye's step, for some pairs of successive moments."""
    return [list(map(measure_step, now, later)) for now, later in batch]


def measure_steps(moments: Iterable[Moment], count: int, progress: Progress) -> np.ndarray:
    """(step, eye): a `STEP` from each moment to the next, of which there are `count`."""
    ends = pairwise([thumbnail(image) for image in moment] for moment in moments)
    batches = (list(islice(ends, BATCH_STEPS)) for _ in range(0, count, BATCH_STEPS))
    parts = []
    for part in map_ahead(measure_batch, batches):
        parts.append(np.array(part, STEP))
        progress(STAGE, min(len(parts) * BATCH_STEPS, count), count)
    return np.concatenate(parts)


def record_changes(source: StereoSource, progress: Progress) -> tuple[Changes, Changes]:
    """The left and the right eye's records, over the frames that are paired."""
    pairs: Iterable[Moment] = ((pair.left, pair.right) for pair in source)
    if all(track.held for track in source.tracks):  # there is nothing to decode ahead
        eyes = zip(source.tracks, source.frames.T.tolist())
        pairs = zip(*(track.read(frames, colour=False) for track, frames in eyes))
    steps = measure_steps(pairs, len(source) - 1, progress)
    return Changes(source.frames[:, 0], steps[:, 0]), Changes(source.frames[:, 1], steps[:, 1])


def track_steps(track: Track, frames: np.ndarray, progress: Progress) -> np.ndarray:
    """The steps between some frames of one track."""
    if len(frames) == 1:
        return np.empty(0, STEP)
    with stream_track(track, frames, colour=False) as images:
        return measure_steps(zip(images), len(frames) - 1, progress)[:, 0]


def extended(changes: Changes, track: Track, wanted: np.ndarray, progress: Progress) -> Changes:
    """A record that also has those of the `wanted` frames that lie before or after it."""
    first, last = changes.frames[[0, -1]]
    before, after = wanted[wanted < first], wanted[wanted > last]
    head = track_steps(track, np.r_[before, first], progress)
    tail = track_steps(track, np.r_[last, after], progress)
    return Changes(np.r_[before, changes.frames, after], np.concatenate([head, changes.steps, tail]))
