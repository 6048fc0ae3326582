"""`analyze`: the table, the figures and the report for one population."""

from pathlib import Path
from typing import Any

from capture.support import AnyPath, Inputs, Progress, libraries_on_one_thread, silent, staged_folder

from ..fields.cells import Cells
from ..measures.choosing import subject_of
from ..measures.measurements import Measurements
from ..measures.measuring import measure
from ..neurons.comparison import as_neurons, compare_tuning
from ..neurons.recorded import Neurons
from ..physiology.models import Model
from ..stimuli.settings import StimulusSettings
from ..tables import write_table
from .files import ANALYSIS_RESULTS, CURVES, GALLERY, NEURONS, PAGE, POPULATION, TABLE, TRAINING
from .gallery import plot_gallery
from .neurons import plot_comparison
from .page_data import page_data
from .pages import embedded_svg, write_page
from .population import plot_population, plot_training
from .saving import save_figure
from .style import mark_synthetic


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
        data=page_data(measured, folder),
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
