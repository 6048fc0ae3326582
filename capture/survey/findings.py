"""What can be wrong with footage. Each `check_` function yields the findings of its kind, if any."""

from collections.abc import Iterator

import numpy as np

from ..footage.source import StereoSource
from ..support.messages import Finding
from ..vision.agreement import EyeAgreement
from ..vision.row_alignment import MIN_MATCHES
from .sampled_frames import SampledFrames
from .synchrony import UNSYNCHRONISED

REFUSALS = ("unsynchronised", "identical", "still", "calibration")
IDENTICAL = Finding("identical", "Both eyes show the same picture. Give two different cameras' views.")
SWAPPED = Finding("swapped", "The eyes seem to be swapped: near is far. If so, add --swap-eyes.")
STILL = Finding("still", "Nothing moves, and cells learn from motion. Move the rig while recording.")

AMPLE_FEATURES = 10 * MIN_MATCHES  # with fewer, eyes that disagree may only be blank
IDENTICAL_PX, IDENTICAL_SHARE = 0.15, 0.9  # of the matches lie this close
MISALIGNED_PX = 1.0
UNEQUAL_EXPOSURE = 1.25
STILL_PX, MIN_MOVING_SHARE = 0.7, 0.01

# Signs of swapped eyes
MIN_DEPTH_PX, DEPTH_QUANTILES = 1, [0.05, 0.95]
CLEAR_KEYSTONE = 0.012  # about a degree of toe-in
MANY_NEGATIVE, ALL_NEGATIVE = 0.25, 0.95  # shares of the disparities
CLEAR_SLOPE, SLIGHT_SLOPE = 0.35, 0.1  # of `ground_slope`


def check_footage(source: StereoSource, frames: SampledFrames, speeds_px: np.ndarray) -> Iterator[Finding]:
    """All that the sampled frames show to be wrong. `speeds_px` are theirs at the chosen lag."""
    yield from check_gaps(source)
    yield from check_eyes(frames)
    if is_still(speeds_px):
        longest_lag = max(frames.later)
        if is_still(frames.speeds_px(longest_lag)):
            yield STILL


def check_gaps(source: StereoSource) -> Iterator[Finding]:
    """Missing frames."""
    gaps = np.flatnonzero(source.gaps)
    if len(gaps):
        first = gaps[0]
        where = f"at {source.times_s[first]:.2f} s" if source.timed else f"after pair {first + 1}"
        how_often = f"in {len(gaps)} places, first" if len(gaps) > 1 else "once,"
        yield Finding("gap", f"Frames are missing {how_often} {where}. No sample spans a gap.")


def check_eyes(eyes: EyeAgreement) -> Iterator[Finding]:
    """Faults in how the eyes relate. The finer ones mean something only for two views of one scene."""
    if not eyes.eyes_agree:
        if eyes.matches.features >= AMPLE_FEATURES:
            yield UNSYNCHRONISED
    elif are_identical(eyes):
        yield IDENTICAL
    else:
        if seem_swapped(eyes):
            yield SWAPPED
        yield from check_rows(eyes)
        yield from check_exposure(eyes.brightness_ratio)


def check_rows(eyes: EyeAgreement) -> Iterator[Finding]:
    """Rows out of line. The keystone of toe-in is corrected too, but is no fault."""
    if eyes.keystone.other_px > MISALIGNED_PX:
        before_px = np.median(abs(eyes.matches.displacements_px[:, 1])) / eyes.scale
        after_px = np.median(abs(eyes.row_errors_px)) / eyes.scale
        message = f"Rows are {before_px:.1f} px out of line; corrected to {after_px:.1f} px."
        yield Finding("rows-misaligned", message)


def check_exposure(brightness_ratio: float) -> Iterator[Finding]:
    """One eye much brighter than the other, from the ratio of right over left."""
    imbalance = max(brightness_ratio, 1 / brightness_ratio)
    if imbalance > UNEQUAL_EXPOSURE:
        eye = "right" if brightness_ratio > 1 else "left"
        yield Finding("exposure", f"The {eye} eye is {imbalance - 1:.0%} brighter; corrected.")


def are_identical(eyes: EyeAgreement) -> bool:
    """Whether nearly every matched point lies at the same place in both eyes."""
    distances_px = abs(eyes.matches.displacements_px).max(axis=1)
    return bool(np.quantile(distances_px, IDENTICAL_SHARE) < IDENTICAL_PX)


def ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place in ascending order."""
    return values.argsort().argsort()


def ground_slope(eyes: EyeAgreement) -> float:
    """The rank correlation of row with disparity, or 0 for a flat scene.

    The ground makes it positive: what lies lower in the picture is nearer.
    """
    far_px, near_px = np.quantile(eyes.disparities_px, DEPTH_QUANTILES)
    if near_px - far_px <= MIN_DEPTH_PX:
        return 0.0
    left_y = eyes.matches.points[eyes.inliers, 0, 1]
    return float(np.corrcoef(ranks(left_y), ranks(eyes.disparities_px))[0, 1])


def seem_swapped(eyes: EyeAgreement) -> bool:
    """Toe-in makes disparities negative too, so weigh their sign against the ground and the keystone."""
    slope = ground_slope(eyes)
    negative_share = float(np.mean(eyes.disparities_px < 0))
    if negative_share > MANY_NEGATIVE and slope < -CLEAR_SLOPE:
        return True
    toe_in = eyes.keystone.toe_in
    if abs(toe_in) > CLEAR_KEYSTONE:  # rigs are seldom toed out, unless they are swapped
        return toe_in < 0 and slope < -SLIGHT_SLOPE
    return negative_share > ALL_NEGATIVE and slope < SLIGHT_SLOPE


def is_still(speeds_px: np.ndarray) -> bool:
    """Whether the scene was found again where it had been. Noise always loses a few places."""
    followed_px = speeds_px[np.isfinite(speeds_px)]
    lost = np.isinf(speeds_px).sum()
    if len(followed_px) <= lost:
        return False
    return bool(np.mean(followed_px > STILL_PX) < MIN_MOVING_SHARE)
