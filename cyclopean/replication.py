"""Run everything that the poster's claims need: both recipes, both conditions, and the controls."""

from collections import defaultdict
from dataclasses import asdict, replace
from itertools import product
from typing import Any

import numpy as np

import analysis
import capture
import stability
from analysis.claims.report import RESULTS, write_claims
from analysis.claims.verdicts import Evidence, judge_claims
from capture.support import AnyPath, Progress, checked_seed, random_generator, silent, staged_folder
from capture.survey import Footage, Recipe, as_sources, held_where_possible, inputs_of

CONTROLS: dict[str, dict[str, Any]] = {
    "untrained": {"max_steps": 0},
    "eyes shuffled": {"shuffle": "eyes"},
    "time shuffled": {"shuffle": "time"},
}
RECIPES: tuple[Recipe, ...] = ("poster", "default")


def replicate(
    footage: Footage | None,
    output: AnyPath,
    settings: analysis.ReplicationSettings | None = None,
    *,
    seed: int = 0,
    force: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Judge the poster's claims, write `report.html` and its figures, and return the verdicts.

    With no footage, the synthetic world is filmed at the poster's geometry.
    """
    settings = settings or analysis.ReplicationSettings()
    seed = checked_seed(seed)
    sources = as_sources(footage or capture.World(seed=seed).footage())
    with staged_folder(output, RESULTS, force, inputs_of(sources)) as scratch:
        sources = list(held_where_possible(sources, progress))
        features = analysis.feature_stability(sources, seed=seed, progress=progress)
        tables, leans, recordings = defaultdict(list), defaultdict(list), {}
        runs = list(product(range(seed, seed + settings.seeds), RECIPES, ("confidence", "random")))
        for done, (run_seed, recipe, condition) in enumerate(runs):
            progress("Training and measuring", done, len(runs))
            cutting = capture.PatchSettings(recipe=recipe, samples=settings.samples, condition=condition)  # type: ignore[arg-type]
            patches = capture.extract(sources, cutting, seed=run_seed)
            groups: dict[str, dict[str, Any]] = {recipe: {}}
            if condition == "confidence":
                leans[recipe].append(np.sign(patches.records["disparity_px"]).mean())
                recordings[recipe] = patches.provenance["recordings"]
                groups |= CONTROLS if recipe == "poster" else {}
            for group, changes in groups.items():
                training = replace(stability.TrainSettings(cells=settings.cells), **changes)
                population = stability.train(patches, training, seed=run_seed)
                tables[group, condition].append(analysis.measure(population, seed=run_seed).table)
            del patches
        evidence = {
            group: Evidence(
                tables[group, "confidence"],
                tables[group, "random"],
                lean=float(np.mean(leans["default" if group == "default" else "poster"])),
                vergence_is_local=group == "default",
                rng=random_generator(seed, index),
            )
            for index, group in enumerate((*RECIPES, *CONTROLS))
        }
        summary = {
            "claims": judge_claims(features, evidence),
            **asdict(settings),
            "seed": seed,
            "synthetic": features.synthetic,
            "patch_lean": evidence["poster"].lean,
            "features": features.summary()["features"],
            "recordings": recordings["poster"],
        }
        write_claims(summary, features, evidence, scratch)
    return summary
