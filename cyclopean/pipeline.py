"""The whole job in one call."""

from typing import NamedTuple

import analysis
import analysis.layers
import capture
import stability
import stability.training
from analysis import figures
from analysis.files import ANALYSIS_RESULTS, LAYER_RESULTS
from capture.patches import plan_extraction
from capture.support import (
    AnyPath,
    Progress,
    check_progress,
    checked_settings,
    importing_meanwhile,
    silent,
    writing,
)
from capture.survey import Footage, as_sources, inputs_of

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
        stability.training.choose_device(train_settings.device)
    sources = as_sources(footage)
    extraction = plan_extraction(sources, patch_settings, seed, allow_faults)
    names = RESULTS if layers == 1 else (UNITS, *LAYER_RESULTS, *RESULTS)
    with writing(output, names, force, inputs_of(sources), kind="learn") as workspace:
        with importing_meanwhile("torch"):
            patches = extraction.write_stage(workspace.saved, progress)
        population = stability.train(
            patches, train_settings, seed=seed, workspace=workspace.saved, progress=progress
        )
        measurements = analysis.measure(population, seed=seed, progress=progress)
        section = None
        if layers == 2:
            cutting = stability.unit_patches(patch_settings)
            glances = capture.extract(
                sources, cutting, seed=seed, allow_faults=allow_faults, progress=progress
            )
            settings = stability.UnitSettings(shuffle=train_settings.shuffle)
            units = stability.train_units(population, glances, settings, seed=seed, progress=progress)
            units.save(workspace.results / UNITS)
            section = analysis.layers.write_layers(
                units, measurements, workspace.results, seed=seed, progress=progress
            )
        population.save(workspace.results / CELLS)
        analysis.save_figure(analysis.plot_gallery(measurements), workspace.results / "gallery.png")
        figures.write_analysis(measurements, workspace.results, second_layer=section)
    return Run(population, measurements)
