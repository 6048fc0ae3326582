"""Which of a sweep's runs may be compared. A condition is a recording with one combination of the grid."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import NamedTuple

from .plan import PlannedRun

MAX_VALUES_IN_PAIRS = 12  # a setting with more has each compared with its first, as pairs grow too many

Condition = dict[int, PlannedRun]  # its runs, by their seeds


class Comparison(NamedTuple):
    """Two conditions of one recording that differ in one setting."""

    setting: str
    baseline: Condition
    changed: Condition


def first_run(condition: Condition) -> PlannedRun:
    """It stands for all the condition's runs, which differ only in their seeds."""
    return next(iter(condition.values()))


def conditions_of(runs: list[PlannedRun]) -> list[Condition]:
    """In the plan's order. A seed that is planned twice gives the same run twice, and counts once."""
    conditions: dict[Hashable, Condition] = defaultdict(dict)
    for run in runs:
        conditions[run.recording.name, *run.varied.values()].setdefault(run.seed, run)
    return list(conditions.values())


def along(setting: str, conditions: list[Condition]) -> list[list[Condition]]:
    """The sets of conditions that differ in nothing but this setting."""
    alike = defaultdict(list)
    for condition in conditions:
        run = first_run(condition)
        others = [value for name, value in run.varied.items() if name != setting]
        alike[run.recording.name, *others].append(condition)
    return list(alike.values())


def comparisons(runs: list[PlannedRun]) -> Iterator[Comparison]:
    """Every pair of conditions that differ in one setting. The baseline is the earlier in the grid."""
    conditions = conditions_of(runs)
    for setting in runs[0].varied:
        for members in along(setting, conditions):
            if len(members) <= MAX_VALUES_IN_PAIRS:
                yield from (Comparison(setting, *pair) for pair in combinations(members, 2))
            else:
                yield from (Comparison(setting, members[0], other) for other in members[1:])


def scored_patches(run: PlannedRun) -> Hashable:
    """All but the seed that decides which patches a run is scored on.

    Training mirrors, shuffles and adds noise to the held-out samples too, so those settings belong here.
    """
    training = run.training.resolved(run.patches.recipe)
    return run.recording.name, run.patches, training.mirror, training.shuffle, training.noise


def patch_groups(runs: list[PlannedRun]) -> list[int]:
    """A number for each run. Runs with the same number and seed are scored on the same patches."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(scored_patches(run), len(numbers)) for run in runs]


def loss_formula(run: PlannedRun) -> Hashable:
    training = run.training.resolved(run.patches.recipe)
    return training.objective, training.decorrelation


def why_incomparable(measure: str, first: PlannedRun, second: PlannedRun) -> str | None:
    """Why a measure of two runs is not on one scale, if so.

    The cells' measures always are. The objective's scores depend on the patches as much as on the cells:
    slow patches make any cell look stable.
    """
    is_score = measure.startswith(("held_out_", "training_"))
    if is_score and scored_patches(first) != scored_patches(second):
        return "scored on different patches"
    if is_score and measure.endswith("_loss") and loss_formula(first) != loss_formula(second):
        return "the losses have different formulas"
    return None
