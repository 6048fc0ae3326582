"""What can be wrong with footage. Each `check_` function yields the findings of its kind, if any."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..footage.source import StereoSource
from ..support.messages import Finding
from ..vision.agreement import CLOSE_PX, EyeAgreement
from ..vision.copies import is_copy, is_overlaid, single_shift_px
from ..vision.row_alignment import MIN_MATCHES
from ..vision.sizes import resize
from .exposure import check_exposure
from .sampled_frames import SampledFrames
from .sensor import FIXED_PATTERN
from .synchrony import UNSYNCHRONISED

REFUSALS = ("unsynchronised", "unmatched", "identical", "indistinct", "fixed-pattern", "still", "calibration")
# For each cause, the findings that it would bring about wrongly.
SYMPTOMS = {
    "fixed-pattern": ("unsynchronised", "identical", "indistinct", "flat", "still"),
    "indistinct": ("unsynchronised",),
}
IDENTICAL = Finding("identical", "Both eyes show the same picture. Give two different cameras' views.")
FLAT = Finding("flat", "All of the scene lies at one disparity, so it shows no depth. Film nearer things.")
STILL = Finding("still", "Nothing moves, so cells can learn only from simulated --eye-movements.")

AMPLE_FEATURES = 10 * MIN_MATCHES  # with fewer, eyes that disagree may only be blank
FEW_MATCHES_A_FEATURE = 0.05  # sharp eyes that are a little out of step have more
COARSER_SCALES, LEAST_SIDE_PX = (1 / 2, 1 / 4, 1 / 8), 48
MISALIGNED_PX = 1.0
STILL_PX, MIN_MOVING_SHARE = 0.7, 0.01


def true_causes(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The findings once each and in order, less those that are only symptoms of another."""
    distinct = dict.fromkeys(findings)
    symptoms = {code for finding in distinct for code in SYMPTOMS.get(finding.code, ())}
    return tuple(finding for finding in distinct if finding.code not in symptoms)


def check_footage(
    source: StereoSource, eyes: EyeAgreement, frames: SampledFrames, speeds_px: np.ndarray
) -> Iterator[Finding]:
    """All that is wrong with a movie. `eyes` are its longest stretch, and `speeds_px` those of `frames`."""
    yield from check_gaps(source)
    yield from check_eyes(eyes)
    if is_still(speeds_px):
        longest_lag = max(frames.later)
        if is_still(frames.speeds_px(longest_lag)):
            yield STILL


def check_gaps(source: StereoSource) -> Iterator[Finding]:
    """Missing frames."""
    gaps = np.flatnonzero(source.missing)
    if len(gaps):
        first = gaps[0]
        where = f"at {source.times_s[first]:.2f} s" if source.timed else f"after pair {first + 1}"
        how_often = f"in {len(gaps)} places, first" if len(gaps) > 1 else "once,"
        yield Finding("gap", f"Frames are missing {how_often} {where}. No sample spans a gap.")


def check_eyes(eyes: EyeAgreement) -> Iterator[Finding]:
    """Faults in how the eyes relate. The finer ones mean something only for two views of one scene."""
    if not eyes.eyes_agree:
        yield from check_disagreement(eyes)
        return
    lack = lack_of_depth(eyes)
    if lack:
        yield lack
    if lack in (None, FLAT):
        yield from check_rows(eyes)
        yield from check_exposure(eyes)


def lack_of_depth(eyes: EyeAgreement) -> Finding | None:
    """Why all that the eyes match by lies at one disparity, if it does."""
    shift_px = single_shift_px(eyes)
    if shift_px is None:
        return None
    if is_overlaid(eyes, shift_px):
        return FIXED_PATTERN
    return IDENTICAL if is_copy(eyes, shift_px) else FLAT


def check_disagreement(eyes: EyeAgreement) -> Iterator[Finding]:
    """Why the eyes do not agree: their detail is spoilt, or they show different things."""
    if scale := scale_that_agrees(eyes):
        message = (
            "The pictures are too blurred, noisy or compressed for the eyes to be matched at this size. "
            f"Use a better copy, or shrink them with --scale {scale:g}."
        )
        yield Finding("indistinct", message)
    elif eyes.matches.features >= AMPLE_FEATURES:
        yield UNSYNCHRONISED


def scale_that_agrees(eyes: EyeAgreement) -> float | None:
    """For eyes in which little matches, the largest scale of the recording at which they agree closely."""
    if len(eyes.matches.points) > FEW_MATCHES_A_FEATURE * eyes.matches.features:
        return None
    for shrink in COARSER_SCALES:
        if shrink * min(eyes.shape) < LEAST_SIDE_PX:
            break
        shrunk = [(resize(left, shrink), resize(right, shrink)) for left, right in eyes.pairs]
        if EyeAgreement(eyes.scale * shrink, shrunk).row_scatter_px < CLOSE_PX:
            return eyes.scale * shrink
    return None


def check_rows(eyes: EyeAgreement) -> Iterator[Finding]:
    """Rows out of line. The keystone of toe-in is corrected too, but is no fault."""
    if eyes.keystone.other_px > MISALIGNED_PX:
        before_px = np.median(abs(eyes.matches.displacements_px[:, 1])) / eyes.scale
        after_px = np.median(abs(eyes.row_errors_px)) / eyes.scale
        message = f"Rows are {before_px:.1f} px out of line; corrected to {after_px:.1f} px."
        yield Finding("rows-misaligned", message)


def is_still(speeds_px: np.ndarray) -> bool:
    """Whether the scene was found again where it had been. Noise always loses a few places."""
    followed_px = speeds_px[np.isfinite(speeds_px)]
    lost = np.isinf(speeds_px).sum()
    if len(followed_px) <= lost:
        return False
    return bool(np.mean(followed_px > STILL_PX) < MIN_MOVING_SHARE)
