"""The whole job in one call."""

from typing import NamedTuple

import analysis
import capture
import stability
from analysis import report
from capture.extraction import plan_extraction
from capture.messages import Progress, silent
from capture.opening import Footage
from capture.resuming import resumable_folder
from capture.storage import AnyPath, staged_folder
from stability.devices import choose_device

RESULTS = ("gallery.png", *report.RESULTS, "cells.npz")


class Run(NamedTuple):
    """What `learn` made."""

    population: "stability.Population"
    measurements: "analysis.Measurements"


def learn(
    footage: Footage,
    output: AnyPath,
    patch_settings: capture.PatchSettings | None = None,
    train_settings: stability.TrainSettings | None = None,
    *,
    seed: int = 0,
    force: bool = False,
    allow_faults: bool = False,
    progress: Progress = silent,
) -> Run:
    """Extract patches, train and measure cells, and write the cells, gallery and report in `output`."""
    choose_device((train_settings or stability.TrainSettings()).device)
    with resumable_folder(output, RESULTS, force) as scratch:
        plan_extraction(footage, patch_settings, seed, allow_faults).write_once(scratch / "patches", progress)
        population = stability.train(
            scratch / "patches", train_settings, seed=seed, workspace=scratch, progress=progress
        )
        progress("Measuring", 0, None)
        measurements = analysis.measure(population, seed=seed)
        with staged_folder(scratch, RESULTS, force=True) as results:
            population.save(results / "cells.npz")
            analysis.save_figure(analysis.plot_gallery(population), results / "gallery.png")
            report.write_analysis(measurements, results)
    return Run(population, measurements)
