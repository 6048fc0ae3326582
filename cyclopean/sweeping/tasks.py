"""The units of a sweep's work. Each takes and returns paths or numbers, and is safe to repeat."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

import analysis
import stability
from capture import PatchSet
from capture.extraction import plan_extraction
from capture.messages import Progress, silent
from capture.resuming import Checkpoint, signature

from .plan import PlannedRun


def record_of(run: PlannedRun, job: dict[str, Any], folder: Path) -> Checkpoint:
    return Checkpoint(folder, run.name, [job, asdict(run.training)])


def patch_key(run: PlannedRun) -> str:
    """The same for runs that can share a patch set."""
    return signature([run.recording.name, asdict(run.patches), run.seed])


def prepare_patches(runs: list[PlannedRun], folder: Path, progress: Progress = silent) -> dict[str, Any]:
    """Extract the patch set of these runs, unless all have finished before. Returns what identifies it."""
    extraction = plan_extraction(runs[0].recording.open(), runs[0].patches, runs[0].seed)
    if not all(record_of(run, extraction.job, folder).load() for run in runs):
        extraction.write_once(folder / patch_key(runs[0]), progress)
    return extraction.job


def train_and_measure(
    run: PlannedRun, job: dict[str, Any], folder: Path, progress: Progress = silent
) -> dict[str, Any]:
    record = record_of(run, job, folder)
    if finished := record.load():
        return finished["row"]
    # Sums depend on how they are split among threads, and a run must not depend on where it lands.
    torch.set_num_threads(1)
    patches = PatchSet.load(folder / patch_key(run))
    population = stability.train(
        patches, run.training, seed=run.seed, workspace=folder / run.name, progress=progress
    )
    population.save(folder / f"{run.name}.npz", force=True)
    measured, trained = analysis.measure(population, seed=run.seed), population.provenance
    summary = measured.summary()
    row = {
        "synthetic": trained["synthetic"],
        "steps": trained["steps"],
        "converged": trained["converged"],
        "training_loss": trained["training"]["loss"],
        **{
            f"held_out_{term}": value
            for term, value in (trained["held_out"] or {}).items()
            if term != "samples"
        },
        "fitted_share": 1 - summary["failed_fits"] / len(measured),
        "tuned_share": float(np.mean(measured["tuning_class"] != "")),
        "monocular_share": summary["nearly_monocular"] / len(measured),
        **{f"median_{name}": summary["median"][name] for name in ("r_squared", "ddi", "quadrature")},
    }
    record.save({"row": row})
    return row
