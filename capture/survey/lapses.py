"""Pairs that show two instants although the eyes are in step: one eye is frozen, or the frames interleave."""

from collections.abc import Sequence

import numpy as np

from ..footage.pairing import CLOSE_PERIODS, nearest, period_s
from ..footage.source import StereoSource
from .changes import Changes
from .likeness import STILL_PX, lasting, widened

# Lengths are in a thumbnail's pixels, and speeds in those a step.
SPEED_SHARE, DIFFERENCE_SHARE = 0.05, 0.2  # of the other eye's, up to which a frame may be a repeat
BRIDGED_STEPS = 5  # a frozen picture flickers at key frames, for fewer steps than this
MOVING_PX = 0.06
# The motion that an eye must miss to count as frozen. Heavy compression holds slow pictures still for a
# few frames, and makes the eyes less alike, so it depends on their mean likeness.
LIKENESSES, MISSED_PX = (0.7, 1.1, 1.3), (4.0, 1.5, 0.3)
MISSED_STEPS, BRISK_QUANTILE = 0.25, 0.75  # and it must miss this much of a step at a brisk pace

FALSE_DISPARITY_PX = 0.1


def runs(flags: np.ndarray) -> np.ndarray:
    """(run, 2): where each run of true flags starts, and where it has ended."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges.reshape(-1, 2)


def steps_at(changes: Changes, clock_s: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """An eye's steps at these times, less their jolts. Outside its record, nothing changes."""
    ends_s = clock_s[changes.frames]
    steps = changes.steps.copy()
    steps["inner_speed_px"] = lasting(steps["inner_speed_px"])
    return np.pad(steps, 1)[np.searchsorted(ends_s, times_s)]


def frozen_frames(own: Changes, others: np.ndarray, least_missed_px: float) -> np.ndarray:
    """The frames of an eye that stood still while the other eye, in its steps `others`, saw motion."""
    speeds_px, other_speeds_px = own.steps["speed_px"], others["inner_speed_px"]
    is_slower = speeds_px < np.maximum(SPEED_SHARE * other_speeds_px, STILL_PX)
    is_quieter = own.steps["difference"].mean(1) < DIFFERENCE_SHARE * others["difference"].mean(1)
    is_behind = is_slower & is_quieter & (other_speeds_px > MOVING_PX)
    missed_px = np.where(is_behind, other_speeds_px, 0)
    is_stuck = ~widened(~widened(is_slower, BRIDGED_STEPS), BRIDGED_STEPS)
    is_frozen = np.zeros(len(own.frames), bool)
    for start, end in runs(is_stuck):
        if missed_px[start:end].sum() > least_missed_px:
            is_frozen[start : end + 1] = True
    return own.frames[is_frozen]


def find_frozen(source: StereoSource, changes: Sequence[Changes], eye: int, likeness: float) -> np.ndarray:
    """The frames of one eye's track that are frozen. Eyes that stall together are still in step."""
    other = 1 - eye
    ends_s = source.clocks_s[eye][changes[eye].frames]
    middles_s = (ends_s[:-1] + ends_s[1:]) / 2
    others = steps_at(changes[other], source.clocks_s[other], middles_s)
    brisk_px = np.quantile(others["inner_speed_px"], BRISK_QUANTILE)
    least_missed_px = max(float(np.interp(likeness, LIKENESSES, MISSED_PX)), MISSED_STEPS * brisk_px)
    return frozen_frames(changes[eye], others, least_missed_px)


def interleaved(source: StereoSource, left: Changes) -> np.ndarray:
    """(pair,): whether unequal rates put its frames so far apart that motion would pass for disparity.

    At equal rates the skew is the same for all pairs, so none is better than another.
    """
    faster_s, slower_s = sorted(period_s(track.times_s) for track in source.tracks)
    if (slower_s - faster_s) * len(source) < faster_s:
        return np.zeros(len(source), bool)
    skews = source.skews_s / faster_s
    steps = nearest(source.times_s, source.clocks_s[0][left.frames[:-1]])
    return (skews > CLOSE_PERIODS) & (skews * left.steps["speed_px"][steps] > FALSE_DISPARITY_PX)
