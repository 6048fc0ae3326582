"""How alike two eyes' changes are at each step and delay.

Only the unevenness of motion tells one instant from the next, so each cue is taken less its running
mean. Both eyes are put on one grid of equal *steps*, whatever their rates and whichever frames they lack.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..footage.pairing import GAP_PERIODS, period_s
from .changes import Changes, middle_mean

QUICK_STEPS, SMOOTHING_STEPS, SLOW_STEPS = 9, 4, 17
STILL_PX, LIVELY_PX = 0.03, 0.1  # speeds in a thumbnail, between which a step comes to count in full
OBJECT_SWEEP, RIG_SWEEP = 0.15, 0.4  # the flow that the picture shares, over its mean speed
LEAST_MISMATCH = 0.03  # closer agreement than this share of a cue's energy earns no more
CHANCE = 0.1  # the likeness of unrelated steps, before this is taken off
SHORTEST_STEP = 0.5
TINY = 1e-9


class Course(NamedTuple):
    """One eye's changes on the grid."""

    first: int  # the number of its first step
    cues: list[np.ndarray]  # each (step, channel)
    shares: list[np.ndarray]  # each (step,): how much that cue counts; they add up to 1
    weights: np.ndarray  # (step,): from 0, where nothing moves or frames are missing, to 1
    unevenness_px: float  # the SD of its motion over time


def around(values: np.ndarray, count: int, ends: Literal["even", "odd"] = "even") -> np.ndarray:
    """(step, ..., neighbour): the `count` values centred on each step, reflected at the `ends`."""
    margins = [(count // 2, (count - 1) // 2)] + [(0, 0)] * (values.ndim - 1)
    return sliding_window_view(np.pad(values, margins, "reflect", reflect_type=ends), count, axis=0)


def widened(flags: np.ndarray, count: int) -> np.ndarray:
    """(step,): whether any of the `count` flags that are centred on each step is true."""
    return np.asarray(around(flags, count).any(-1))


def typical(values: np.ndarray, count: int) -> np.ndarray:
    """(step, ...): a running mean over `count` steps, which one jolt does not move, nor an end bend."""
    return middle_mean(around(values, count, ends="odd"))


def lasting(speeds_px: np.ndarray) -> np.ndarray:
    """Speeds (step,) without their jolts, as at a key frame or a lost one."""
    return np.minimum(speeds_px, middle_mean(around(speeds_px, QUICK_STEPS)))


def quick_swings(values: np.ndarray) -> np.ndarray:
    """The part of a cue (step, channel) that tells a step from the next. Heavy compression garbles it."""
    return values - typical(values, QUICK_STEPS)


def slow_swings(values: np.ndarray) -> np.ndarray:
    """The part of a cue (step, channel) that lasts for several steps."""
    return typical(values, SMOOTHING_STEPS) - typical(values, SLOW_STEPS)


def cue_shares(steps: np.ndarray) -> dict[str, np.ndarray]:
    """How much each cue counts at each `STEP`. Flow shows a moving rig best, and pace a moving object."""
    common_px = abs(steps["rise_px"]).mean(1) + abs(steps["flow_px"]).max(1)
    sweep = middle_mean(around(common_px / (steps["pace_px"].mean(1) + TINY), SLOW_STEPS))
    rig = np.interp(sweep, [OBJECT_SWEEP, RIG_SWEEP], [0, 1])
    return {"difference": (3 - rig) / 6, "rise_px": rig / 3, "flow_px": rig / 3, "pace_px": (1 - rig) / 2}


def course_of(changes: Changes, places: np.ndarray) -> Course:
    """Put an eye on the grid, given where on it each of the record's frames lies."""
    lengths = np.diff(places)
    middles = places[:-1] + lengths / 2
    grid = np.arange(round(places[0]), max(round(places[-1]), round(places[0]) + 1))

    # A frozen stretch and the jolt that ends it would spoil the swings of the steps around them.
    is_still = changes.steps["speed_px"] < STILL_PX
    is_fit = ~(is_still | np.roll(is_still, 1))
    fit = np.flatnonzero(is_fit) if is_fit.any() else [0]

    def rates(cue: str) -> np.ndarray:
        channels = changes.steps[cue].T / np.maximum(lengths, SHORTEST_STEP)
        on_grid = [np.interp(grid + 0.5, middles[fit], channel[fit]) for channel in channels]
        return np.stack(on_grid, axis=1, dtype=np.float32)

    cues, shares = [], []
    for cue, share in cue_shares(changes.steps).items():
        values = rates(cue)
        cues += [quick_swings(values), slow_swings(values)]
        shares += [np.interp(grid + 0.5, middles, share / 2)] * 2
    speeds_px = lasting(changes.steps["speed_px"])
    is_whole = lengths < GAP_PERIODS * period_s(places)
    weights = np.interp(speeds_px, [STILL_PX, LIVELY_PX], [0, 1]) * is_whole
    unevenness_px = max(*rates("flow_px").std(0), speeds_px.std())
    return Course(int(grid[0]), cues, shares, np.interp(grid + 0.5, middles, weights), float(unevenness_px))


def cue_likeness(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """How many e-folds smaller the difference of two cues (..., channel) is than that of unrelated ones."""
    energy = np.einsum("...c,...c", left, left) + np.einsum("...c,...c", right, right)
    mismatch = 1 - 2 * np.einsum("...c,...c", left, right) / (energy + TINY)
    return -np.log(mismatch + LEAST_MISMATCH)


@dataclass(frozen=True)
class Comparison:
    """Two eyes' courses. Steps are counted from the left eye's first; arguments broadcast together."""

    left: Course
    right: Course
    step_s: float
    origin_s: float

    @classmethod
    def of(cls, changes: Sequence[Changes], clocks_s: Sequence[np.ndarray], snapped: bool = False) -> Self:
        """From each eye's record, and the times of its track's frames. The faster eye sets the grid.

        If `snapped`, the slower eye's frames are taken for the nearest of the faster one's.
        """
        faster_s = min(clocks_s, key=period_s)
        step_s, origin_s = period_s(faster_s), faster_s[0]
        places = [(clock_s[record.frames] - origin_s) / step_s for record, clock_s in zip(changes, clocks_s)]
        if snapped:
            places = [eye.round() for eye in places]
        left, right = map(course_of, changes, places)
        return cls(left, right, step_s, origin_s)

    def times_s(self, steps: np.ndarray) -> np.ndarray:
        """When these steps begin."""
        return self.origin_s + (self.left.first + steps) * self.step_s

    def __len__(self) -> int:
        return len(self.left.weights)

    def _partners(self, steps: np.ndarray, delays: np.ndarray) -> np.ndarray:
        return steps - delays + self.left.first - self.right.first

    def weights(self, steps: np.ndarray, delays: np.ndarray) -> np.ndarray:
        """How much each step counts at its delay: not at all unless both eyes have it, and move."""
        partners = self._partners(steps, delays)
        exists = (partners >= 0) & (partners < len(self.right.weights))
        return exists * np.minimum(self.left.weights[steps], self.right.weights.take(partners, mode="clip"))

    def likeness(self, steps: np.ndarray, delays: np.ndarray) -> np.ndarray:
        """About 0 for unrelated steps, and 1 to 3 for lively ones that show the same instants."""
        partners = self._partners(steps, delays)
        likeness = np.full(partners.shape, -CHANCE)
        for left, right, shares in zip(self.left.cues, self.right.cues, self.left.shares):
            if shares[steps].any():
                likeness += shares[steps] * cue_likeness(left[steps], right.take(partners, 0, mode="clip"))
        return self.weights(steps, delays) * likeness
