"""Find the delay between two eyes from their motion, which a rigid rig gives to both at once.

A delay is the number of frames by which the right eye starts late.
"""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ..footage.source import StereoFrame, StereoSource
from ..support.concurrency import map_ahead
from ..support.messages import Finding, Progress, silent
from ..vision.motion import measure_motion
from ..vision.sizes import halvings_to, resize

WINDOWS = (90, 900)  # frames; the second is tried if the first settles nothing
DELAYS_A_WINDOW = 3  # delays of up to a third of a window are found
MIN_FRAMES = 12
MIN_FRAMES_TO_REFUSE = 24
THUMBNAIL_AREA_PX = 14_000

# The SD of the flow over time, in thumbnail pixels, at which it can show a delay, and rule all out.
LIVELY_PX, VERY_LIVELY_PX = 0.03, 0.15

# Of `disagreement`
MAX_ALIKE, PLAINLY_APART = 0.5, 0.6
CLEARLY_BETTER = 0.7  # than with no delay
TINY = 1e-9

# Of `row_error_px`
ROW_ERROR_QUANTILE = 0.75
NO_WORSE_FACTOR, NO_WORSE_MARGIN_PX = 1.1, 0.02
ALIGNED_PX = 1

UNSYNCHRONISED = Finding(
    "unsynchronised",
    "The eyes do not show one scene at the same instants. "
    "Check that they are from the same take, or give their delay with --offset.",
)


class Proposal(NamedTuple):
    """What the motion says of the eyes' timing."""

    delay: int = 0
    apart: bool = False  # the eyes plainly move differently at every delay


def mean_flow(now: np.ndarray, later: np.ndarray) -> list[float]:
    """The flow's mean x, mean y and mean size in pixels, or NaNs across a cut."""
    motion = measure_motion(now, later)
    if motion.is_cut:
        return [np.nan, np.nan, np.nan]
    mean_x, mean_y = cv2.mean(motion.flow)[:2]
    return [mean_x, mean_y, float(abs(motion.flow).mean())]


def velocities(source: StereoSource, numbers: np.ndarray) -> np.ndarray:
    """(eye, step, measure): how the `mean_flow` between these successive pairs departs from its average."""
    scale = halvings_to(THUMBNAIL_AREA_PX, source.width, source.height)

    def shrink(pair: StereoFrame) -> list[np.ndarray]:
        return [resize(pair.left, scale), resize(pair.right, scale)]

    thumbnails = list(map_ahead(shrink, source.read(numbers)))

    def measure(step: int) -> list[list[float]]:
        return [mean_flow(now, later) for now, later in zip(thumbnails[step], thumbnails[step + 1])]

    flows = np.ma.masked_invalid(list(map_ahead(measure, range(len(numbers) - 1))))
    # Across a cut or a gap the flow means nothing, so it counts as typical.
    flows[source.gaps[numbers[:-1]]] = np.ma.masked
    departures = (flows - flows.mean(0)).filled(0)
    return departures.swapaxes(0, 1)


def disagreement(left: np.ndarray, right: np.ndarray, delay: int) -> float:
    """0 where the eyes' velocities (step, measure) are alike at this delay, and about 1 if unrelated."""
    overlap = len(left) - abs(delay)
    left = left[max(delay, 0) :][:overlap]
    right = right[max(-delay, 0) :][:overlap]
    left = left - left.mean(0)
    right = right - right.mean(0)
    energy = (left**2).sum() + (right**2).sum()
    return float(((left - right) ** 2).sum() / max(energy, TINY))


def best_delay(left: np.ndarray, right: np.ndarray, liveliness_px: float) -> Proposal:
    """The delay at which the eyes' velocities (step, measure) agree, if it clearly beats none."""
    frames = len(left) + 1
    longest = frames // DELAYS_A_WINDOW
    delays = sorted(range(-longest, longest + 1), key=abs)  # 0 first, and the shorter wins a tie
    costs = np.array([disagreement(left, right, delay) for delay in delays])
    if costs.min() > MAX_ALIKE:
        has_evidence = liveliness_px > VERY_LIVELY_PX and frames >= MIN_FRAMES_TO_REFUSE
        return Proposal(apart=bool(has_evidence and costs.min() > PLAINLY_APART))
    if costs.min() < CLEARLY_BETTER * costs[0]:
        return Proposal(delay=delays[costs.argmin()])
    return Proposal()


def propose_delay(source: StereoSource, window: int) -> Proposal:
    """What a lively stretch of `window` frames says of the eyes' timing."""
    length = min(window, len(source))
    last_start = len(source) - length
    # Look at the start, which is quickest to reach, and further on only if nothing happens there.
    for first in sorted({0, last_start // 2, last_start}):
        left, right = velocities(source, np.arange(first, first + length))
        liveliness_px = max(left.std(0).max(), right.std(0).max())
        if liveliness_px > LIVELY_PX:
            return best_delay(left, right, liveliness_px)
    return Proposal()


def row_error_px(source: StereoSource) -> float:
    """The vertical mismatch that alignment leaves, or inf if the eyes disagree."""
    eyes = source.glance()
    if not eyes.eyes_agree:
        return np.inf
    return float(np.quantile(abs(eyes.row_errors_px), ROW_ERROR_QUANTILE))


def late_start(delay: int) -> Finding:
    """The finding that a delay has been corrected."""
    eye = "right" if delay > 0 else "left"
    frames = "1 frame" if abs(delay) == 1 else f"{abs(delay)} frames"
    return Finding("offset", f"The {eye} eye starts {frames} late; corrected. Use --offset to overrule this.")


def with_finding(source: StereoSource, finding: Finding) -> StereoSource:
    return replace(source, findings=(*source.findings, finding))


def synchronise(source: StereoSource, progress: Progress = silent) -> StereoSource:
    """Apply the delay that the motion suggests, if the rows then agree no worse."""
    if len(source) < MIN_FRAMES:
        return source
    before_px = row_error_px(source)
    for window in WINDOWS:
        proposal = propose_delay(source, window)
        if proposal.delay:
            shifted = source.delayed(proposal.delay)
            if row_error_px(shifted) < NO_WORSE_FACTOR * before_px + NO_WORSE_MARGIN_PX:
                return with_finding(shifted, late_start(proposal.delay))
        seems_in_step = not proposal.apart and before_px < ALIGNED_PX
        if seems_in_step or len(source) <= window:
            break
    return with_finding(source, UNSYNCHRONISED) if proposal.apart else source
