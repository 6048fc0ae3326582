"""Commands that learn cells and show them."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

import analysis
import capture
import cyclopean
import stability
from analysis import GallerySettings
from analysis.figures import UNITS_TABLE
from capture import FootageSettings, InputError, PatchSettings, WorldSettings
from capture.support import FIGURE_SUFFIXES, Inputs, Progress, output_file
from stability import TrainSettings

from .footage import AllowFaults, Footage
from .framework import Force, OutputFile, OutputFolder, Result, Scheduler, Seed
from .wording import measurement_lines, patch_lines, recording_warnings, training_lines, with_verdict

CellsFile = Annotated[Path, typer.Argument(metavar="CELLS.npz", help="Cells from `learn` or `train`.")]
Layers = Annotated[
    int, typer.Option(min=1, max=2, help="With 2, a second layer learns from the cells, as units.npz.")
]


def training_summary(run: "stability.TrainingRun", output: Path) -> dict[str, Any]:
    """The record of a run, less its long curves."""
    brief = {key: value for key, value in run.record().items() if key != "curves"}
    return {"output": str(output), "cells": run.settings.cells, **brief}


def most_explained(output: Path) -> float:
    """The largest share of a unit's variance that disparity explains, from the table that was written."""
    import pandas as pd  # not at the top, so that --help stays instant

    return float(pd.read_csv(output / UNITS_TABLE)["explained_in_scenes"].fillna(0).max())


def learned(made: "cyclopean.Run", output: Path, layers: int) -> Result:
    """What `learn` and `demo` have to say."""
    run, measured = made.population.run, made.measurements.summary()
    assert run
    lines = [*patch_lines(run.patches[0]), *training_lines(run), *measurement_lines(measured)]
    lines = with_verdict(lines, measured)
    lines.append(f"Wrote cells.npz, gallery.png, cells.csv and report.html in {output}")
    summary = {"verdict": measured["verdict"], **training_summary(run, output), "measurements": measured}
    if layers == 2:
        explained = most_explained(output)
        summary["second_layer"] = {"output": str(output / "units.npz"), "most_explained": explained}
        lines.append(
            f"Wrote units.npz. In photographs, disparity explains up to {explained:.0%} of a unit's variance."
        )
    return Result(summary, lines, recording_warnings(run.recordings))


def learn(
    output: OutputFolder,
    footage: Footage,
    reading: FootageSettings,
    patches: PatchSettings,
    training: TrainSettings,
    progress: Progress,
    layers: Layers = 1,
    seed: Seed = 0,
    force: Force = False,
    allow_faults: AllowFaults = False,
) -> Result:
    """Learn cells from footage, then draw and measure them.

    Example: cyclopean learn --left left.mp4 --right right.mp4 -o run
    """
    run = cyclopean.learn(
        footage.open(reading),
        output,
        patches,
        training,
        layers=layers,
        seed=seed,
        force=force,
        allow_faults=allow_faults,
        progress=progress,
    )
    return learned(run, output, layers)


def demo(
    output: OutputFolder,
    world: WorldSettings,
    patches: PatchSettings,
    training: TrainSettings,
    progress: Progress,
    layers: Layers = 1,
    seed: Seed = 0,
    force: Force = False,
) -> Result:
    """Learn cells from the synthetic world, with no footage needed.

    Example: cyclopean demo -o demo
    """
    footage = capture.World(world, seed).footage()
    run = cyclopean.learn(
        footage, output, patches, training, layers=layers, seed=seed, force=force, progress=progress
    )
    return learned(run, output, layers)


def train(
    patches: Annotated[list[Path], typer.Argument(help="Patch sets from `extract`.")],
    output: OutputFile,
    settings: TrainSettings,
    progress: Progress,
    seed: Seed = 0,
    force: Force = False,
) -> Result:
    """Train cells on patch sets.

    Example: cyclopean train patches -o cells.npz
    """
    from capture.support import writing

    output = output_file(output, [".npz"])
    with writing(output.parent, [output.name], force, kind="train") as workspace:
        population = stability.train(
            patches, settings, seed=seed, workspace=workspace.saved, progress=progress
        )
        population.save(workspace.results / output.name)
    assert population.run
    return Result(
        training_summary(population.run, output), [*training_lines(population.run), f"Wrote {output}"]
    )


def parse_cell_list(text: str) -> list[int]:
    """The numbers that text such as "3,7,10-15" names."""
    chosen: list[int] = []
    for part in re.sub(r"\s*-\s*", "-", text).replace(",", " ").split():
        match = re.fullmatch(r"(\d{1,5})(?:-(\d{1,5}))?", part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise InputError(f"--cells takes numbers and rising ranges, such as 3,7,10-15, not {part!r}.")
        first, last = int(match[1]), int(match[2] or match[1])
        chosen += range(first, last + 1)
    return chosen


def gallery(
    cells_file: CellsFile,
    output: OutputFile,
    settings: GallerySettings,
    cells: Annotated[str | None, typer.Option(help="Show only these, such as 3,7,10-15.")] = None,
    force: Force = False,
) -> Result:
    """Draw the receptive fields, as PNG, PDF or SVG.

    Example: cyclopean gallery cells.npz -o gallery.pdf --cells 0-11 --order disparity
    """
    from capture.support import staged_file

    chosen = None if cells is None else parse_cell_list(cells)
    with staged_file(output, FIGURE_SUFFIXES, force, Inputs.of_files(cells_file)) as scratch:
        analysis.save_figure(analysis.plot_gallery(cells_file, chosen, settings), scratch)
    return Result({"output": str(output)}, [f"Wrote {output}"])


def sweep(
    plan: Annotated[
        Path, typer.Argument(metavar="SWEEP.toml", help="Recordings, seeds, [settings] and a [grid].")
    ],
    output: OutputFolder,
    progress: Progress,
    scheduler: Scheduler = None,
    force: Force = False,
) -> Result:
    """Make many runs, on one machine or a cluster, and compare them.

    Example: cyclopean sweep sweep.toml -o results
    """
    rows = cyclopean.sweep(plan, output, scheduler=scheduler, force=force, progress=progress)
    failures = tuple(f"{row['run']} failed: {row['error']}" for row in rows if row["status"] == "failed")
    lines = [
        f"{len(rows) - len(failures)} of {len(rows)} runs finished.",
        f"Wrote sweep.csv, cells.csv, differences.csv and sweep.svg in {output}",
    ]
    summary = {"output": str(output), "failed": len(failures), "runs": rows}
    return Result(summary, lines, failures, status=1 if len(failures) == len(rows) else 0)
