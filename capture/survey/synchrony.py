"""Find the delay between two eyes from their motion, which a rigid rig gives to both at once."""

from dataclasses import replace

import cv2
import numpy as np

from ..footage.source import StereoFrame, StereoSource
from ..support.concurrency import map_ahead
from ..support.messages import Finding
from ..vision.matching import resize
from ..vision.motion import measure_motion
from ..vision.sizes import halvings_to

WINDOW, WIDE_WINDOW = 90, 900  # frames; delays of up to a third of these are found
MIN_FRAMES = 12
THUMBNAIL_AREA_PX = 14_000
CLEARLY_BETTER = 0.7
UNSYNCHRONISED = Finding(
    "unsynchronised",
    "The eyes do not show one scene at the same instants. "
    "Check that they are from the same take, or give their delay with --offset.",
)


def velocities(source: StereoSource, numbers: np.ndarray) -> np.ndarray:
    """(eye, step, measure): how the mean flow and its size depart from their averages."""
    scale = halvings_to(THUMBNAIL_AREA_PX, source.width, source.height)

    def shrink(pair: StereoFrame) -> list[np.ndarray]:
        return [resize(image, scale) for image in (pair.left, pair.right)]

    def measure(step: int) -> list[list[float]]:
        motions = map(measure_motion, thumbnails[step], thumbnails[step + 1])
        return [
            [np.nan] * 3 if m.is_cut else [*cv2.mean(m.flow)[:2], float(abs(m.flow).mean())] for m in motions
        ]

    thumbnails = list(map_ahead(shrink, source.read(numbers)))
    measured = np.ma.masked_invalid(list(map_ahead(measure, range(len(numbers) - 1))))
    # Across a cut or a gap the flow means nothing, so it counts as typical.
    measured[source.gaps[numbers[:-1]]] = np.ma.masked
    return (measured - measured.mean(0)).filled(0).swapaxes(0, 1)


def disagreement(left: np.ndarray, right: np.ndarray, delay: int) -> float:
    """0 where the eyes move alike at this delay, and about 1 where their motions are unrelated."""
    left, right = left[max(delay, 0) :][: len(right) + min(delay, 0)], right[max(-delay, 0) :]
    left, right = left - left.mean(0), right[: len(left)] - right[: len(left)].mean(0)
    return float(((left - right) ** 2).sum() / max((left**2).sum() + (right**2).sum(), 1e-9))


def propose_delay(source: StereoSource, window: int) -> tuple[int, bool]:
    """The delay that the motion suggests, and whether the eyes plainly move apart at every delay."""
    length = min(window, len(source))
    # Look at the start, which is quickest to reach, and further on only if nothing happens there.
    for first in dict.fromkeys([0, (len(source) - length) // 2, len(source) - length]):
        left, right = velocities(source, np.arange(first, first + length))
        if (liveliness := max(left.std(0).max(), right.std(0).max())) > 0.03:
            delays = sorted(range(-(length // 3), length // 3 + 1), key=abs)
            costs = np.array([disagreement(left, right, delay) for delay in delays])
            if costs.min() > 0.5:
                return 0, bool(liveliness > 0.15 and costs.min() > 0.6 and length >= 2 * MIN_FRAMES)
            return delays[costs.argmin()] if costs.min() < CLEARLY_BETTER * costs[0] else 0, False
    return 0, False


def row_error_px(source: StereoSource) -> float:
    probes = source.glance()
    return float(np.quantile(abs(probes.row_errors_px), 0.75)) if probes.eyes_agree else np.inf


def synchronise(source: StereoSource) -> StereoSource:
    """Apply the delay that the motion suggests, if the rows then agree no worse."""
    if len(source) < MIN_FRAMES:
        return source
    before_px = row_error_px(source)
    for window in (WINDOW, WIDE_WINDOW):
        delay, apart = propose_delay(source, window)
        if delay:
            shifted = source.delayed(delay)
            if row_error_px(shifted) < 1.1 * before_px + 0.02:
                eye, frames = "right" if delay > 0 else "left", f"{abs(delay)} frame{'s' * (abs(delay) > 1)}"
                late = f"The {eye} eye starts {frames} late"
                finding = Finding("offset", f"{late}; corrected. Use --offset to overrule this.")
                return replace(shifted, findings=(*shifted.findings, finding))
        if len(source) <= window or (not apart and before_px < 1):
            break
    return replace(source, findings=(*source.findings, UNSYNCHRONISED)) if apart else source
