"""What can be wrong with footage, each fault with its code."""

from collections.abc import Iterator

import numpy as np

from .messages import Finding
from .probes import Probes
from .rows import MIN_MATCHES
from .source import StereoSource

REFUSALS = ("unsynchronised", "identical", "still")
MISALIGNED_PX = 1.0
UNEQUAL_EXPOSURE = 1.15
STILL_PX = 0.7


def gap(source: StereoSource) -> Finding | None:
    if not source.gaps.any():
        return None
    first = np.flatnonzero(source.gaps)[0]
    where = f"at {source.times_s[first]:.2f} s" if source.timed else f"after pair {first + 1}"
    count = source.gaps.sum()
    places = f"in {count} places, first" if count > 1 else "once,"
    return Finding("gap", f"Frames are missing {places} {where}. No sample spans a gap.")


def seems_swapped(probes: Probes) -> bool:
    """Toe-in makes disparities negative too, so the sign is not enough; the ground must also recede."""
    disparities = probes.disparities_px
    if np.ptp(np.quantile(disparities, [0.05, 0.95])) < 1:
        return bool(np.median(disparities) < -1)  # a flat scene leaves only the sign
    rows = probes.matches.points[probes.inliers, 0, 1]
    nearer_below = np.corrcoef(rows.argsort().argsort(), disparities.argsort().argsort())[0, 1]
    negative = float(np.mean(disparities < 0))
    return (negative > 0.95 and nearer_below < 0.1) or (negative > 0.25 and nearer_below < -0.35)


def check_eyes(probes: Probes) -> Iterator[Finding]:
    if not probes.eyes_agree:
        if probes.matches.features >= 10 * MIN_MATCHES:
            yield Finding(
                "unsynchronised",
                "The eyes do not show one scene at the same instants. "
                "Check that they are from the same take, or give their delay with --offset.",
            )
        return
    displacement_px = np.diff(probes.matches.points, axis=1)[:, 0]
    if np.quantile(abs(displacement_px).max(1), 0.9) < 0.15:
        yield Finding("identical", "Both eyes show the same picture. Give two different cameras' views.")
        return
    if seems_swapped(probes):
        yield Finding("swapped", "The eyes seem to be swapped: near is far. If so, add --swap-eyes.")
    before, after = (np.median(abs(e)) / probes.scale for e in (displacement_px[:, 1], probes.row_errors_px))
    if before * probes.scale > MISALIGNED_PX:
        yield Finding(
            "rows-misaligned", f"Rows are {before:.1f} px out of line; corrected to {after:.1f} px."
        )
    ratio = probes.brightness_ratio
    if max(ratio, 1 / ratio) > UNEQUAL_EXPOSURE:
        eye = "right" if ratio > 1 else "left"
        yield Finding("exposure", f"The {eye} eye is {max(ratio, 1 / ratio) - 1:.0%} brighter; corrected.")


def is_still(probes: Probes) -> bool:
    """Whether nothing moves, even over the longest lag that was probed."""
    if not probes.later:
        return False
    speeds_px = probes.speeds_px(max(probes.later))
    return (speeds_px > STILL_PX).sum() < 0.01 * (~np.isnan(speeds_px)).sum()


def check_footage(source: StereoSource, probes: Probes, speeds_px: np.ndarray) -> Iterator[Finding]:
    if finding := gap(source):
        yield finding
    yield from check_eyes(probes)
    if np.mean(speeds_px > STILL_PX) < 0.02 and is_still(probes):
        yield Finding("still", "Nothing moves, and cells learn from motion. Move the rig while recording.")
