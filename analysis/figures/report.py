"""`analyze`: the table, the figures and the report for one population."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from capture.support import AnyPath, Inputs, Progress, libraries_on_one_thread, silent, staged_folder

from ..fields.cells import Cells
from ..fields.columns import defined
from ..measures.choosing import subject_of
from ..measures.measurements import Measurements
from ..measures.measuring import measure
from ..neurons.comparison import as_neurons, compare_tuning
from ..neurons.recorded import Neurons, macaque_neurons
from ..physiology.gratings import FREQUENCIES_CPP, ORIENTATIONS_DEG
from ..physiology.models import Model
from ..stimuli.settings import StimulusSettings
from ..tables import write_table
from .files import ANALYSIS_RESULTS, CURVES, GALLERY, NEURONS, PAGE, POPULATION, TABLE, TRAINING
from .gallery import blocks, plot_gallery
from .neurons import plot_comparison
from .pages import SMALLEST_PEAK, embedded_svg, signed_image, write_page
from .population import plot_population, plot_training
from .saving import save_figure
from .style import mark_synthetic

ONE_FIELD = re.compile(r"subunit\d")  # the columns of a single field's fit, which the page leaves out
CURVE_DECIMALS = 3


def cell_values(measured: Measurements, cell: int) -> dict[str, Any]:
    """A cell's row of the table as plain values, with None for a blank."""
    row = {}
    for name, values in measured.table.items():
        if not ONE_FIELD.match(name):
            row[name] = values[cell].item() if defined(values[cell]) else None
    return row


def cell_pictures(measured: Measurements, cell: int) -> dict[str, str]:
    """A cell's fields, fit and maps, each as the `src` of an image."""
    fields = measured.cells.filters[cell]
    peak = float(abs(fields).max())
    eyes = measured.fits.left, measured.fits.right
    fitted = np.stack([eye.fitted[cell] * eye.good[cell] for eye in eyes], 1)
    left_across_right_up = measured.bars.interaction[cell].T[::-1]
    return {
        "fields": signed_image(blocks(fields)),
        "fit": signed_image(blocks(fitted), peak),
        "residual": signed_image(blocks(fields - fitted), peak),
        "interaction": signed_image(left_across_right_up),
        "surface": signed_image(measured.surfaces[cell], 1),
    }


def on_one_scale(*curves: np.ndarray) -> list[list[float]]:
    """The curves of one chart, as shares of the highest. Curves that go below zero are raised to it."""
    raised = np.array(curves, float) - np.min(curves, initial=0)
    scaled = raised / max(raised.max(), SMALLEST_PEAK)
    return scaled.round(CURVE_DECIMALS).tolist()


def cell_curves(measured: Measurements, cell: int) -> dict[str, list[list[float]]]:
    """A cell's tuning curves, by the axis that they run along."""
    dots = measured.stereograms
    baseline = np.full(len(dots.disparities_px), dots.uncorrelated[cell])
    return {
        "orientation": on_one_scale(measured.gratings.by_orientation[cell]),
        "frequency": on_one_scale(measured.gratings.by_frequency[cell]),
        "position": on_one_scale(measured.bars.by_position[cell]),
        "disparity": on_one_scale(dots.correlated[cell], dots.anticorrelated[cell], baseline),
    }


def nearest_curves(measured: Measurements) -> dict[str, dict[str, list[float]]]:
    """The curves of the neurons that are nearest to some cell, by their names."""
    v1, curves = macaque_neurons("V1"), {}
    for name in np.unique(measured.values("nearest_neuron")).tolist():
        disparities_deg, responses = v1.curve_of(name)
        curves[name] = {
            "disparities": disparities_deg.round(2).tolist(),
            "responses": on_one_scale(responses)[0],
        }
    return curves


def gallery_data(measured: Measurements) -> dict[str, Any]:
    """What `gallery.js` needs to draw every cell."""
    axes = {
        "orientation": ORIENTATIONS_DEG.tolist(),
        "frequency": FREQUENCIES_CPP.tolist(),
        "position": measured.bars.positions_px.tolist(),
        "disparity": measured.stereograms.disparities_px.tolist(),
    }
    entries = []
    for cell in range(len(measured)):
        values = cell_values(measured, cell)
        entries.append({"values": values, **cell_pictures(measured, cell), **cell_curves(measured, cell)})
    return {"axes": axes, "cells": entries, "neurons": nearest_curves(measured)}


@libraries_on_one_thread()
def write_analysis(
    measured: Measurements,
    folder: Path,
    neurons: Neurons | None = None,
    second_layer: dict[str, Any] | None = None,
) -> None:
    """Write the files of `ANALYSIS_RESULTS`.

    Parameters
    ----------
    measured
        What `measure` returns. Cells without a record of their training get no `training.svg`.
    folder
        A folder that holds none of those files yet.
    neurons
        A user's own, which take the place of macaque V1 in the figure.
    second_layer
        What `write_layers` returned, for the section on a second layer.
    """
    cells = measured.cells
    measured.to_csv(folder / TABLE)
    write_table(measured.curves(), folder / CURVES)
    comparisons = [measured.beside_v1, compare_tuning(measured, "V2")]
    if neurons is not None:
        comparisons.insert(0, compare_tuning(measured, neurons))
    beside_neurons = plot_comparison(comparisons[0], label="these cells")
    mark_synthetic(beside_neurons, cells.synthetic)
    save_figure(beside_neurons, folder / NEURONS)
    save_figure(plot_gallery(measured), folder / GALLERY)
    save_figure(plot_population(measured), folder / POPULATION)
    if cells.run:
        save_figure(plot_training(cells), folder / TRAINING)
    write_page(
        "cells.html",
        folder / PAGE,
        summary=measured.summary(),
        shape=cells.filters.shape,
        run=cells.run,
        recordings=cells.recordings,
        population_figure=embedded_svg(folder / POPULATION),
        neurons_figure=embedded_svg(folder / NEURONS),
        comparisons=[comparison.summary() for comparison in comparisons],
        second_layer=second_layer,
        training_figure=embedded_svg(folder / TRAINING) if cells.run else None,
        data=gallery_data(measured),
    )


def analyze(
    cells: "Cells | Model",
    output: AnyPath,
    size_px: int | None = None,
    stimuli: StimulusSettings | None = None,
    *,
    neurons: "Neurons | AnyPath | None" = None,
    seed: int = 0,
    force: bool = False,
    progress: Progress = silent,
) -> Measurements:
    """Measure cells, and write `cells.csv`, `curves.csv`, vector figures and `report.html`.

    Parameters
    ----------
    cells, size_px, stimuli, seed, progress
        As for `measure`, which takes any model.
    output
        The folder to write in.
    neurons
        Recorded neurons of your own, or their CSV file, to compare with as well as the macaque's.
    force
        Whether to replace earlier results.

    Returns
    -------
    Measurements
        The same as `measure` returns.
    """
    own = None if neurons is None else as_neurons(neurons)
    _, known = subject_of(cells, size_px)
    names = [name for name in ANALYSIS_RESULTS if name != TRAINING or (known and known.run)]
    with staged_folder(output, names, force, Inputs.of_files(cells, neurons)) as scratch:
        measured = measure(cells, size_px, stimuli, seed=seed, progress=progress)
        write_analysis(measured, scratch, own)
    return measured
