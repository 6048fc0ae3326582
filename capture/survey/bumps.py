"""Follow the alignment of the rows through a movie, and find where a camera has moved on its mount.

Pairs are checked all through the movie. A bump lies before two successive checks if they share an
alignment, the checks before them share another, and no one alignment serves both groups.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..footage.source import StereoFrame, StereoSource
from ..support.concurrency import map_ahead
from ..support.messages import Finding, Progress, first_few
from ..vision.matching import match_points
from ..vision.row_alignment import MIN_MATCHES, RowModel, half_widths
from ..vision.sizes import resize, spread
from .sampled_frames import SampledFrames

MOST_PAIRS_BETWEEN_CHECKS = 250
CHECKS_BEFORE, CHECKS_AFTER = 3, 2
ALIGNED_PX = 0.5  # a median row error below this does cells no harm
CLEARLY_WORSE = 3  # times the error that a group has under its own alignment


class Check(NamedTuple):
    """The points that one pair's eyes share."""

    number: int
    points: np.ndarray  # (match, eye, xy), in half-widths
    pixel: float  # a pixel's length in half-widths

    def error_px(self, rows: RowModel) -> float:
        """The median row error that an alignment leaves."""
        return float(np.median(abs(rows.errors(self.points)))) / self.pixel


def check_of(number: int, left: np.ndarray, right: np.ndarray) -> Check:
    points = half_widths(match_points(left, right).points, left.shape)
    return Check(number, points, pixel=2 / left.shape[1])


def read_checks(source: StereoSource, numbers: Sequence[int], scale: float) -> Iterator[Check]:
    """The checks of some pairs, at this scale and in order of time."""

    def measure(pair: StereoFrame) -> Check:
        return check_of(pair.number, resize(pair.left, scale), resize(pair.right, scale))

    return map_ahead(measure, source.read(numbers))


def all_checks(source: StereoSource, frames: SampledFrames, progress: Progress) -> list[Check]:
    """The sampled frames, both ends of the movie, and enough others; less those with too few matches."""
    checks = [check_of(number, *pair) for number, pair in zip(frames.numbers.tolist(), frames.pairs)]
    regular = [*range(0, len(source), MOST_PAIRS_BETWEEN_CHECKS), len(source) - 1]
    others = np.setdiff1d(regular, frames.numbers).tolist()
    for done, check in enumerate(read_checks(source, others, frames.scale), 1):
        checks.append(check)
        progress("Following the alignment", done, len(others))
    checks.sort(key=lambda check: check.number)
    return [check for check in checks if len(check.points) >= MIN_MATCHES]


def alignment_of(checks: Sequence[Check]) -> RowModel:
    return RowModel.fit(np.concatenate([check.points for check in checks]), checks[0].pixel)


def fails(rows: RowModel, checks: Sequence[Check], own: RowModel) -> bool:
    """Whether an alignment is clearly worse, for every one of some checks, than their `own`."""
    worst_own_px = max(check.error_px(own) for check in checks)
    best_px = min(check.error_px(rows) for check in checks)
    return best_px > max(ALIGNED_PX, CLEARLY_WORSE * worst_own_px)


def are_at_odds(before: Sequence[Check], after: Sequence[Check]) -> bool:
    """Whether two groups of checks need different alignments."""
    old, new = alignment_of(before), alignment_of(after)
    if not fails(old, after, own=new):
        return False
    # The old one may only have been fitted to another part of the view. One for both would then serve.
    joint = alignment_of([*before, *after])
    worst_own_px = max(*(check.error_px(old) for check in before), *(check.error_px(new) for check in after))
    worst_joint_px = max(check.error_px(joint) for check in (*before, *after))
    return worst_joint_px > max(ALIGNED_PX, CLEARLY_WORSE / 2 * worst_own_px)


def first_moved(source: StereoSource, before: Sequence[Check], after: Sequence[Check], scale: float) -> int:
    """The first pair that suits the later group's alignment better than the earlier one's, by bisection."""
    old, new = alignment_of(before), alignment_of(after)
    last_old, first_new = before[-1].number, after[0].number
    while first_new - last_old > 1:
        (middle,) = read_checks(source, [(last_old + first_new) // 2], scale)
        if len(middle.points) and middle.error_px(new) < middle.error_px(old):
            first_new = middle.number
        else:
            last_old = middle.number
    return first_new


def find_bumps(source: StereoSource, frames: SampledFrames, progress: Progress) -> list[int]:
    """The numbers of the pairs at which a new alignment begins."""
    checks = all_checks(source, frames, progress)
    is_usual = [check.error_px(frames.rows) < ALIGNED_PX for check in checks]
    bumps = []
    start = 0  # the first check of this stretch
    for place in range(1, len(checks) - CHECKS_AFTER + 1):
        if place - start < CHECKS_AFTER or (is_usual[place - 1] and is_usual[place]):
            continue
        # Checks from all through the stretch, so that a slow sag counts once it has added up.
        earlier = [*spread(np.arange(start, place - 1), CHECKS_BEFORE - 1), place - 1]
        before = [checks[each] for each in earlier]
        after = checks[place : place + CHECKS_AFTER]
        if are_at_odds(before, after):
            bumps.append(first_moved(source, before, after, frames.scale))
            start = place
    return bumps


def check_bumps(source: StereoSource, bumps: Sequence[int]) -> Iterator[Finding]:
    """The finding that names when the alignment changed, if it did."""
    if bumps:
        named = [f"{source.times_s[pair]:.2f} s" if source.timed else f"pair {pair + 1}" for pair in bumps]
        message = (
            f"A camera moved on its mount at {first_few(named)}. The rows were aligned again from there."
        )
        yield Finding("bumped", message)
