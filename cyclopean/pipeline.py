"""The whole job in one call."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import analysis
import capture
import stability
from analysis.figures import ANALYSIS_RESULTS, LAYER_RESULTS
from capture.patches import Extraction, plan_extraction
from capture.support import AnyPath, Progress, check_progress, checked_settings, silent, writing
from capture.survey import Footage, as_sources, held_where_possible, inputs_of

CELLS, UNITS = "cells.npz", "units.npz"
RESULTS = ("gallery.png", *ANALYSIS_RESULTS, CELLS)


class Run(NamedTuple):
    """What `learn` made.

    Attributes
    ----------
    population
        The cells, as a torch module.
    measurements
        Their measures, indexed by the columns of `cells.csv`.
    """

    population: "stability.Population"
    measurements: "analysis.Measurements"


def both_patch_sets(
    sources: Sequence[capture.StereoSource], first: Extraction, saved: Path, progress: Progress
) -> tuple[Path, Path]:
    """The folders of the cells' patches and of the second layer's. Short footage is decoded only once."""
    held = list(held_where_possible(sources, progress))
    for_cells = plan_extraction(held, first.settings, first.seed, first.allow_faults)
    for_units = plan_extraction(held, stability.unit_patches(first.settings), first.seed, first.allow_faults)
    return for_cells.write_stage(saved, progress), for_units.write_stage(saved / "second-layer", progress)


def write_report(
    measured: "analysis.Measurements",
    units: "stability.SecondLayer | None",
    folder: Path,
    seed: int,
    progress: Progress,
) -> None:
    """Write the gallery, the tables, the figures and the page."""
    # Not at the top, so that decoding starts before torch and matplotlib have loaded.
    from analysis.figures import write_analysis
    from analysis.layers import write_layers

    section = None if units is None else write_layers(units, measured, folder, seed=seed, progress=progress)
    analysis.save_figure(analysis.plot_gallery(measured), folder / "gallery.png")
    write_analysis(measured, folder, second_layer=section)


def learn(
    footage: Footage,
    output: AnyPath,
    patch_settings: capture.PatchSettings | None = None,
    train_settings: stability.TrainSettings | None = None,
    *,
    layers: int = 1,
    seed: int = 0,
    force: bool = False,
    allow_faults: bool = False,
    progress: Progress = silent,
) -> Run:
    """Extract patches, train and measure cells, and write the cells, gallery and report.

    Parameters
    ----------
    footage
        One or more recordings: sources, or paths that each hold both eyes.
    output
        The folder for the results. A call that fails resumes when it is repeated.
    patch_settings, train_settings
        As for `capture.extract` and `stability.train`.
    layers
        With 2, a second layer learns from the cells. It is written as `units.npz`, and joins the report.
    seed
        Of all random draws.
    force
        Whether to replace results that exist.
    allow_faults
        Whether to go on with still, identical or unsynchronised eyes, as a control.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    Run
    """
    check_progress(progress)
    if layers not in (1, 2):
        raise capture.InputError(f"layers must be 1 or 2, not {layers!r}.")
    train_settings = checked_settings(train_settings, stability.TrainSettings)
    if train_settings.device not in ("auto", "cpu"):  # an absent one is found before the extraction
        from stability.training import choose_device  # not at the top, since it loads torch

        choose_device(train_settings.device)
    sources = as_sources(footage)
    extraction = plan_extraction(sources, patch_settings, seed, allow_faults)
    names = RESULTS if layers == 1 else (UNITS, *LAYER_RESULTS, *RESULTS)
    with writing(output, names, force, inputs_of(sources), kind="learn") as workspace:
        if layers == 1:
            patches = extraction.write_stage(workspace.saved, progress)
        else:
            patches, glances = both_patch_sets(sources, extraction, workspace.saved, progress)
        population = stability.train(
            patches, train_settings, seed=seed, workspace=workspace.saved, progress=progress
        )
        measurements = analysis.measure(population, seed=seed, progress=progress)
        units = None
        if layers == 2:
            settings = stability.UnitSettings(shuffle=train_settings.shuffle)
            units = stability.train_units(population, glances, settings, seed=seed, progress=progress)
            units.save(workspace.results / UNITS)
        population.save(workspace.results / CELLS)
        write_report(measurements, units, workspace.results, seed, progress)
    return Run(population, measurements)
