"""Find the delay between the eyes at every step, by dynamic programming.

A delay is the number of steps by which the right eye is late: the left eye's step `i` shows the same
instants as the right eye's step `i - delay`. A path gives each step a delay. It earns the likeness of
the steps that it pairs, and pays for each slip, at which it passes over some steps of one eye. This
is the alignment of two sequences with affine gaps (Gotoh, 1982). A step's delay is sure if every
path that gives it another delay, or none, earns clearly less than the best path.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

Likeness = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Given steps and delays, how alike the eyes are at each: (step, delay), and about 0 by chance."""

# In units of likeness, of which a lively step earns about 1
SLIP_COST, COST_A_FRAME = 4.0, 0.02
LATE_START_COST = 2.5
SURE_MARGIN = 2.4
END_STEPS, END_MARGIN = 8, 3.5  # a slip this near the end has few steps in which to show itself

# Where no delay makes the eyes alike, as in noise or heavy compression, likeness is mostly chance.
TRUST_STEPS = 25
CHANCY, CONVINCING = 0.6, 1.0  # mean likenesses
LEAST_TRUST = 0.1

REACH = 300  # the largest late start or slip, in steps
DELAYS_A_CLIP = 3  # a late start of up to a third of a clip is found
BLOCK, LOOK_AHEAD = 900, 400  # steps; long footage is aligned a block at a time, in bounded memory


class Path(NamedTuple):
    """The best path. The arrays have one entry for each of the left eye's steps."""

    delays: np.ndarray
    sure: np.ndarray


class Earnings(NamedTuple):
    """The most that a path can have earned on reaching each delay, shaped (..., delay)."""

    paired: np.ndarray  # if it pairs the left eye's step
    passing: np.ndarray  # if it passes over that step


def arrivals(before: Earnings) -> Earnings:
    """The earnings on entering the next step, before its own likeness."""
    # To pass over one of the left eye's steps adds one to the delay.
    passing = np.full_like(before.passing, -np.inf)
    passing[1:] = np.maximum(before.paired - SLIP_COST, before.passing)[:-1] - COST_A_FRAME
    # To pass over some of the right eye's steps takes as many from it.
    ramp = COST_A_FRAME * np.arange(len(passing))
    from_above = np.maximum.accumulate((before.paired - ramp)[::-1])[::-1] + ramp - SLIP_COST
    paired = np.maximum(np.maximum(before.paired, before.passing), from_above)
    return Earnings(paired, passing)


def sweep(likeness: np.ndarray, start: Earnings) -> Earnings:
    """(step, delay): the earnings on entering each step, from those on entering the first."""
    paired, passing = np.empty((2, *likeness.shape))
    entering = start
    for step, alike in enumerate(likeness):
        paired[step], passing[step] = entering
        entering = arrivals(Earnings(entering.paired + alike, entering.passing))
    return Earnings(paired, passing)


def best_through(likeness: np.ndarray, forward: Earnings) -> Earnings:
    """(step, delay): the earnings of the best whole path through each place."""
    count = likeness.shape[1]
    anywhere = Earnings(np.zeros(count), np.full(count, -SLIP_COST))
    # Played backwards, the footage poses the same problem with the delays negated.
    backward = Earnings(*(table[::-1, ::-1] for table in sweep(likeness[::-1, ::-1], anywhere)))
    paired = forward.paired + likeness + backward.paired
    # Both sweeps have paid for a slip in progress, and they count its delay from opposite ends.
    passing = forward.passing[:, 1:] + backward.passing[:, :-1] + SLIP_COST + COST_A_FRAME
    return Earnings(paired, passing)


def choose(through: Earnings, delays: np.ndarray, margins: np.ndarray) -> Path:
    """Each step's best delay, and whether it clearly beats all else."""
    second, best = np.partition(through.paired, -2)[:, -2:].T
    rival = np.maximum(second, through.passing.max(1))
    return Path(delays[through.paired.argmax(1)], best - rival > margins)


def trust(likeness: np.ndarray) -> np.ndarray:
    """(step,): how much each step counts, by how well the best delay does over some stretch that has it."""
    stretch = (1, TRUST_STEPS)
    best = cv2.blur(likeness, stretch).max(axis=1, keepdims=True)
    best_nearby = cv2.dilate(best, np.ones(TRUST_STEPS, np.uint8)).ravel()
    return np.interp(best_nearby, [CHANCY, CONVINCING], [LEAST_TRUST, 1])


def first_earnings(delays: np.ndarray, steps: int) -> Earnings:
    """What it costs to start at each delay."""
    costs = np.where(delays == 0, 0, LATE_START_COST + COST_A_FRAME * abs(delays))
    costs[abs(delays) > (steps + 1) // DELAYS_A_CLIP] = np.inf
    return Earnings(-costs, np.full(len(delays), -np.inf))


def recentred(earnings: Earnings, shift: int) -> Earnings:
    """The same earnings (delay,) over delays that are all greater by `shift`."""
    count = len(earnings.paired)
    padded = np.pad(earnings, [(0, 0), (count, count)], constant_values=-np.inf)
    return Earnings(*padded[:, count + shift :][:, :count])


def best_path(likeness: Likeness, steps: int) -> Path:
    """Align this many steps. The delays that are tried follow the path, so drift has no limit."""
    reach = min(REACH, steps)
    delays = np.arange(-reach, reach + 1)
    start = first_earnings(delays, steps)
    parts = []
    for first in range(0, steps, BLOCK):
        block = np.arange(first, min(first + BLOCK + LOOK_AHEAD, steps))
        alike = likeness(block, delays)
        alike *= trust(alike)[:, None]
        forward = sweep(alike, start)
        margins = np.where(block < steps - END_STEPS, SURE_MARGIN, END_MARGIN)
        path = choose(best_through(alike, forward), delays, margins)
        parts.append(Path(path.delays[:BLOCK], path.sure[:BLOCK]))
        if len(alike) > BLOCK:
            shift = path.delays[BLOCK] - delays[reach]
            start = recentred(Earnings(forward.paired[BLOCK], forward.passing[BLOCK]), shift)
            delays = delays + shift
    return Path(*map(np.concatenate, zip(*parts)))
