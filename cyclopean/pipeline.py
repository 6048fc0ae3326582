"""The whole job in one call."""

from typing import NamedTuple

import analysis
import capture
import stability
from analysis.figures import RESULTS as ANALYSIS_RESULTS
from analysis.figures import write_analysis
from analysis.layers import RESULTS as LAYER_RESULTS
from analysis.layers import write_layers
from capture.patches import plan_extraction
from capture.support import AnyPath, Progress, check_progress, checked_settings, silent, writing
from capture.survey import Footage, as_sources, inputs_of
from stability.training import choose_device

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
    choose_device(train_settings.device)  # so that an absent one is found before the extraction
    sources = as_sources(footage)
    extraction = plan_extraction(sources, patch_settings, seed, allow_faults)
    names = RESULTS if layers == 1 else (UNITS, *LAYER_RESULTS, *RESULTS)
    with writing(output, names, force, inputs_of(sources), kind="learn") as workspace:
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
            section = write_layers(units, measurements, workspace.results, seed=seed, progress=progress)
        population.save(workspace.results / CELLS)
        analysis.save_figure(analysis.plot_gallery(measurements), workspace.results / "gallery.png")
        write_analysis(measurements, workspace.results, second_layer=section)
    return Run(population, measurements)
