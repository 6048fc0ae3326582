"""Find that an eye runs at another rate than its file states. It then slips too often to be followed."""

from itertools import permutations

import numpy as np

from .following import CONVINCING, PLAUSIBLE, Following
from .likeness import Comparison

COMMON_RATES_HZ = (20, 24, 25, 30, 50, 60)
LEAST_RATIO, MOST_RATIO = 1.06, 2.5  # of the faster rate to the slower; slower drift is followed as slips
SAME_RATIO = 0.02
PHASES = (0, -0.2, 0.2, -0.4, 0.4)  # in steps
TRIED_STEPS, TRIED_DELAY = 240, 80
BETTER_FACTOR = 1.5


def likely_stretches(left_s: np.ndarray, right_s: np.ndarray) -> list[float]:
    """Factors by which the right eye's times may be wrong, from common rates and from the files' lengths."""
    ratios = {one / other for one, other in permutations(COMMON_RATES_HZ, 2)}
    by_length = np.ptp(left_s) / np.ptp(right_s)
    if not np.isclose(list(ratios), by_length, rtol=SAME_RATIO).any():
        ratios.add(by_length)
    return [ratio for ratio in sorted(ratios) if LEAST_RATIO <= max(ratio, 1 / ratio) <= MOST_RATIO]


def opening_likeness(trial: Following) -> float:
    """The likeness a step over the opening stretch, at the best constant delay."""
    openings = [record.first(TRIED_STEPS) for record in trial.changes]
    comparison = Comparison.of(openings, trial.clocks_s, snapped=True)
    delays = np.arange(-TRIED_DELAY, TRIED_DELAY + 1)
    return float(comparison.likeness(np.arange(len(comparison))[:, None], delays).mean(0).max())


def at_best_rate(stated: Following) -> Following:
    """The step as followed at the stated rates or, if that goes badly, at a rate that goes clearly better."""
    if stated.is_in_step or stated.merit > CONVINCING:
        return stated
    left_s, right_s = stated.clocks_s
    trials = (
        Following(stated.changes, (left_s, stretch * right_s + phase * stated.comparison.step_s), stretch)
        for stretch in likely_stretches(left_s, right_s)
        for phase in PHASES
    )
    stretched = max(trials, key=opening_likeness)
    enough = np.clip(BETTER_FACTOR * stated.mean_likeness(), PLAUSIBLE, CONVINCING)
    return stretched if stretched.merit > enough else stated
