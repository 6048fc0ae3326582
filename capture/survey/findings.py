"""What can be wrong with footage, each fault with its code."""

from collections.abc import Iterator

import numpy as np

from ..footage.source import StereoSource
from ..support.messages import Finding
from ..vision.row_alignment import MIN_MATCHES
from .sampled_frames import SampledFrames
from .synchrony import UNSYNCHRONISED

REFUSALS = ("unsynchronised", "identical", "still", "calibration")
MISALIGNED_PX = 1.0
UNEQUAL_EXPOSURE = 1.25
STILL_PX = 0.7
CLEAR_KEYSTONE = 0.012  # about a degree of toe-in


def gap(source: StereoSource) -> Finding | None:
    if not source.gaps.any():
        return None
    first = np.flatnonzero(source.gaps)[0]
    where = f"at {source.times_s[first]:.2f} s" if source.timed else f"after pair {first + 1}"
    count = source.gaps.sum()
    places = f"in {count} places, first" if count > 1 else "once,"
    return Finding("gap", f"Frames are missing {places} {where}. No sample spans a gap.")


def seems_swapped(probes: SampledFrames) -> bool:
    """Toe-in makes disparities negative too, so weigh their sign against the ground and the keystone."""
    disparities, toe_in = probes.disparities_px, probes.keystone[0]
    rows = probes.matches.points[probes.inliers, 0, 1]
    has_depth = np.ptp(np.quantile(disparities, [0.05, 0.95])) > 1
    nearer_below = np.corrcoef(rows.argsort().argsort(), disparities.argsort().argsort())[0, 1] * has_depth
    negative = float(np.mean(disparities < 0))
    if negative > 0.25 and nearer_below < -0.35:
        return True
    if abs(toe_in) > CLEAR_KEYSTONE:  # rigs are seldom toed out, unless they are swapped
        return bool(toe_in < 0 and nearer_below < -0.1)
    return bool(negative > 0.95 and nearer_below < 0.1)


def check_eyes(probes: SampledFrames) -> Iterator[Finding]:
    if not probes.eyes_agree:
        if probes.matches.features >= 10 * MIN_MATCHES:
            yield UNSYNCHRONISED
        return
    displacement_px = np.diff(probes.matches.points, axis=1)[:, 0]
    if np.quantile(abs(displacement_px).max(1), 0.9) < 0.15:
        yield Finding("identical", "Both eyes show the same picture. Give two different cameras' views.")
        return
    if seems_swapped(probes):
        yield Finding("swapped", "The eyes seem to be swapped: near is far. If so, add --swap-eyes.")
    before, after = (np.median(abs(e)) / probes.scale for e in (displacement_px[:, 1], probes.row_errors_px))
    if probes.keystone[1] > MISALIGNED_PX:  # the keystone of toe-in is corrected too, but is no fault
        yield Finding(
            "rows-misaligned", f"Rows are {before:.1f} px out of line; corrected to {after:.1f} px."
        )
    ratio = probes.brightness_ratio
    if max(ratio, 1 / ratio) > UNEQUAL_EXPOSURE:
        eye = "right" if ratio > 1 else "left"
        yield Finding("exposure", f"The {eye} eye is {max(ratio, 1 / ratio) - 1:.0%} brighter; corrected.")


def is_still(speeds_px: np.ndarray) -> bool:
    """Whether the scene was found again where it had been. Noise always loses a few places."""
    found_px = speeds_px[np.isfinite(speeds_px)]
    return bool(len(found_px) > np.isinf(speeds_px).sum() and np.mean(found_px > STILL_PX) < 0.01)


def check_footage(source: StereoSource, probes: SampledFrames, speeds_px: np.ndarray) -> Iterator[Finding]:
    if finding := gap(source):
        yield finding
    yield from check_eyes(probes)
    if is_still(speeds_px) and is_still(probes.speeds_px(max(probes.later))):
        yield Finding("still", "Nothing moves, and cells learn from motion. Move the rig while recording.")
