"""Train and measure all that the claims need: both recipes, both conditions, and the controls."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import product, starmap
from typing import Any, Literal, NamedTuple

import numpy as np

from capture import PatchSet, PatchSettings, Recording, StereoSource, extract
from capture.support import Progress, map_runs
from capture.survey import Recipe
from stability import TrainSettings, train
from stability.model import torch_on_one_thread

from ..fields.columns import Columns
from ..measures.measuring import measure
from .evidence import Evidence
from .settings import ReplicationSettings

Condition = Literal["confidence", "random"]

RUNS_AT_ONCE = 4  # each holds its patches in memory
RECIPES: tuple[Recipe, ...] = ("poster", "default")
CONDITIONS: tuple[Condition, ...] = ("confidence", "random")
# What each control changes in training. All learn from the poster recipe's confidence patches.
CONTROLS: dict[str, dict[str, Any]] = {
    "untrained": {"max_steps": 0},
    "eyes shuffled": {"shuffle": "eyes"},
    "time shuffled": {"shuffle": "time"},
}


def patch_lean(patches: PatchSet) -> float:
    """The share of patches that are near, less the share that are far."""
    return np.sign(patches.records["disparity_px"]).mean()


def groups_to_train(recipe: Recipe, condition: Condition) -> dict[str, dict[str, Any]]:
    """The groups that learn from one set of patches, each with its changes to the training."""
    if (recipe, condition) == ("poster", "confidence"):
        return {recipe: {}, **CONTROLS}
    return {recipe: {}}


class Run(NamedTuple):
    """What one set of patches is cut with."""

    seed: int
    recipe: Recipe
    condition: Condition


class Outcome(NamedTuple):
    """What came of one set of patches."""

    lean: float
    recordings: tuple[Recording, ...]
    tables: dict[str, Columns]  # of each group that learned from them


def make_run(
    sources: Sequence[StereoSource], settings: ReplicationSettings, run: Run, progress: Progress
) -> Outcome:
    cutting = PatchSettings(recipe=run.recipe, samples=settings.samples, condition=run.condition)
    patches = extract(sources, cutting, seed=run.seed, progress=progress)
    tables = {}
    for group, changes in groups_to_train(run.recipe, run.condition).items():
        training = TrainSettings(cells=settings.cells, **changes)
        population = train(patches, training, seed=run.seed, progress=progress)
        tables[group] = measure(population, seed=run.seed, progress=progress).table
    return Outcome(patch_lean(patches), patches.recordings, tables)


@torch_on_one_thread()
def gather_evidence(
    sources: Sequence[StereoSource], settings: ReplicationSettings, seed: int, progress: Progress
) -> tuple[dict[str, Evidence], tuple[Recording, ...]]:
    """The evidence of each recipe and control, and the footage as the poster recipe found it."""
    runs = list(starmap(Run, product(range(seed, seed + settings.seeds), RECIPES, CONDITIONS)))
    make = partial(make_run, sources, settings)
    outcomes = map_runs(make, runs, RUNS_AT_ONCE, "Training and measuring", progress)

    tables: dict[tuple[str, Condition], list[Columns]] = defaultdict(list)
    leans: dict[Recipe, list[float]] = defaultdict(list)
    recordings = {}
    for run, outcome in zip(runs, outcomes):
        if run.condition == "confidence":
            leans[run.recipe].append(outcome.lean)
            recordings[run.recipe] = outcome.recordings
        for group, table in outcome.tables.items():
            tables[group, run.condition].append(table)

    evidence = {}
    for group in (*RECIPES, *CONTROLS):
        recipe: Recipe = "default" if group == "default" else "poster"
        evidence[group] = Evidence(
            confidence=tables[group, "confidence"],
            random=tables[group, "random"],
            lean=float(np.mean(leans[recipe])),
            patches_are_adapted=recipe == "default",
        )
    return evidence, recordings["poster"]
