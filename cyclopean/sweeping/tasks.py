"""The units of a sweep's work. Each takes and returns paths or numbers, and is safe to repeat."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import analysis
import stability
from capture import InputError
from capture.patches import plan_extraction
from capture.support import (
    Checkpoint,
    Progress,
    flush_to_disk,
    holds_saved_work,
    library_versions,
    signature,
    silent,
)

from .plan import PlannedRun

Row = dict[str, Any]

CELLS_FILE = "cells.npz"


class VanishedFootageError(InputError):
    """A recording that an earlier attempt worked on can no longer be opened."""


class Patches(NamedTuple):
    """The patch set that some runs share."""

    identity: str
    folder: Path | None  # None where all its runs have finished before


class Finished(NamedTuple):
    """What one run made. The table of its cells stays in its checkpoint until it is needed."""

    row: Row
    checkpoint: Checkpoint

    @property
    def cells(self) -> Path:
        return self.checkpoint.folder / CELLS_FILE

    def cell_table(self) -> pd.DataFrame:
        """As `Measurements.to_frame()` gave it."""
        state = self.checkpoint.load()
        assert state
        return pd.DataFrame(state["cell_table"])


def patch_key(run: PlannedRun) -> str:
    """The same for runs that can share a patch set. It names the folder of their saved work."""
    return signature([run.recording.name, asdict(run.patches), run.seed])


def checkpoint_of(run: PlannedRun, identity: str, saved: Path) -> Checkpoint:
    """A run's saved work is known by its settings, and so outlasts changes to the rest of the plan."""
    job = [identity, asdict(run.training), library_versions("torch")]
    return Checkpoint(saved / patch_key(run), "run", job)


def finished_before(checkpoint: Checkpoint) -> Finished | None:
    """What an earlier attempt made of a run, if it saved all that the tables need."""
    state = checkpoint.load()
    return Finished(state["row"], checkpoint) if state and "cell_table" in state else None


def prepare_patches(runs: list[PlannedRun], saved: Path, progress: Progress = silent) -> Patches:
    """Extract the patch set of these runs, unless all have finished before."""
    first = runs[0]
    try:
        extraction = plan_extraction(first.recording.open(), first.patches, first.seed)
    except InputError as error:
        if holds_saved_work(saved / patch_key(first)):
            raise VanishedFootageError(str(error)) from error
        raise
    if all(finished_before(checkpoint_of(run, extraction.identity, saved)) for run in runs):
        return Patches(extraction.identity, None)
    return Patches(extraction.identity, extraction.write_stage(saved / patch_key(first), progress))


def train_and_measure(
    run: PlannedRun, patches: Patches, saved: Path, progress: Progress = silent
) -> Finished:
    """Make one run, unless it has finished before."""
    checkpoint = checkpoint_of(run, patches.identity, saved)
    cells = checkpoint.folder / CELLS_FILE
    with checkpoint.claimed(progress):
        if finished := finished_before(checkpoint):
            return finished
        assert patches.folder
        population = stability.train(
            patches.folder, run.training, seed=run.seed, workspace=checkpoint.folder, progress=progress
        )
        population.save(cells, force=True)
        flush_to_disk(cells)
        progress("Measuring", 0, None)
        assert population.run
        measured = analysis.measure(population, seed=run.seed)
        row = table_row(population.run, measured)
        checkpoint.save({"row": row, "cell_table": measured.to_frame().to_dict("list")})
    return Finished(row, checkpoint)


def table_row(trained: "stability.TrainingRun", measured: "analysis.Measurements") -> Row:
    """A run's columns in `sweep.csv`. Each that is a number also gets its rows in `differences.csv`."""
    summary = measured.summary()
    dominance = measured.values("ocular_dominance").astype(float)
    held_out = {term: value for term, value in (trained.held_out or {}).items() if term != "samples"}
    recordings = trained.recordings
    return {
        "synthetic": trained.synthetic,
        "findings": " ".join(f"[{code}] {text}" for each in recordings for code, text in each.findings),
        "sign_verified": all(each.sign_verified for each in recordings),
        "simulated_share": trained.simulated_share,
        "verdict": "poor" if measured.verdict.is_poor else "good",
        "good_share": measured.verdict.good,
        "steps": trained.steps,
        "converged": trained.converged,
        "training_loss": trained.training["loss"],
        **{f"held_out_{term}": value for term, value in held_out.items()},
        "fitted_share": 1 - summary["failed_fits"] / len(measured),
        "tuned_share": float(np.mean(measured["tuning_class"] != "")),
        "v1_distance": summary["beside_v1"]["distance"],
        "v2_distance": analysis.compare_tuning(measured, "V2").summary()["distance"],
        "peak_share": summary["beside_v1"]["cells"]["peaks"],
        "monocular_share": summary["nearly_monocular"] / len(measured),
        "mean_ocular_dominance": float(dominance.mean()) if len(dominance) else None,
        "mean_abs_ocular_dominance": float(abs(dominance).mean()) if len(dominance) else None,
        **{f"median_{name}": summary["median"][name] for name in ("r_squared", "ddi", "quadrature")},
    }
