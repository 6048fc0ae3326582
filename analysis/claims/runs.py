"""Train and measure all that the claims need: both recipes, both conditions, and the controls."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any, Literal

import numpy as np

from capture import PatchSet, PatchSettings, Recording, StereoSource, extract
from capture.support import Progress
from capture.survey import Recipe
from stability import TrainSettings, train

from ..fields.columns import Columns
from ..measures.measuring import measure
from .evidence import Evidence
from .settings import ReplicationSettings

Condition = Literal["confidence", "random"]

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


def gather_evidence(
    sources: Sequence[StereoSource], settings: ReplicationSettings, seed: int, progress: Progress
) -> tuple[dict[str, Evidence], tuple[Recording, ...]]:
    """The evidence of each recipe and control, and the footage as the poster recipe found it."""
    tables: dict[tuple[str, Condition], list[Columns]] = defaultdict(list)
    leans: dict[Recipe, list[float]] = defaultdict(list)
    recordings = {}
    runs = list(product(range(seed, seed + settings.seeds), RECIPES, CONDITIONS))
    for done, (run_seed, recipe, condition) in enumerate(runs):
        progress("Training and measuring", done, len(runs))
        cutting = PatchSettings(recipe=recipe, samples=settings.samples, condition=condition)
        patches = extract(sources, cutting, seed=run_seed)
        if condition == "confidence":
            leans[recipe].append(patch_lean(patches))
            recordings[recipe] = patches.recordings
        for group, changes in groups_to_train(recipe, condition).items():
            population = train(patches, TrainSettings(cells=settings.cells, **changes), seed=run_seed)
            tables[group, condition].append(measure(population, seed=run_seed).table)
        del patches  # or two sets would be held while the next is cut

    evidence = {}
    for group in (*RECIPES, *CONTROLS):
        recipe = "default" if group == "default" else "poster"
        evidence[group] = Evidence(
            confidence=tables[group, "confidence"],
            random=tables[group, "random"],
            lean=float(np.mean(leans[recipe])),
            patches_are_adapted=recipe == "default",
        )
    return evidence, recordings["poster"]
