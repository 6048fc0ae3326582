"""`analyze`: the table, the figures and the report for one population."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from capture.support import AnyPath, Inputs, staged_folder

from ..fields.cells import Cells, as_cells
from ..fields.columns import defined
from ..measures.measurements import Measurements, measure
from ..physiology.gratings import FREQUENCIES_CPP, ORIENTATIONS_DEG
from .gallery import blocks, plot_gallery
from .pages import SMALLEST_PEAK, embedded_svg, signed_image, write_page
from .population import plot_population, plot_training
from .saving import save_figure

TABLE = "cells.csv"
GALLERY = "gallery.pdf"
POPULATION = "population.svg"
TRAINING = "training.svg"
PAGE = "report.html"
RESULTS = (TABLE, GALLERY, POPULATION, TRAINING, PAGE)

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
        "surface": signed_image(measured.stereograms.surface[cell], 1),
    }


def on_one_scale(*curves: np.ndarray) -> list[list[float]]:
    """The curves of one chart, as shares of the highest."""
    scaled = np.array(curves, float) / max(np.max(curves), SMALLEST_PEAK)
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
    return {"axes": axes, "cells": entries}


def write_analysis(measured: Measurements, folder: Path) -> None:
    """Write the files of `RESULTS`.

    Parameters
    ----------
    measured
        What `measure` returns. Cells without a record of their training get no `training.svg`.
    folder
        A folder that holds none of those files yet.
    """
    cells = measured.cells
    measured.to_csv(folder / TABLE)
    save_figure(plot_gallery(cells), folder / GALLERY)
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
        training_figure=embedded_svg(folder / TRAINING) if cells.run else None,
        data=gallery_data(measured),
    )


def analyze(cells: Cells, output: AnyPath, *, seed: int = 0, force: bool = False) -> Measurements:
    """Measure cells, and write `cells.csv`, vector figures and `report.html`.

    Parameters
    ----------
    cells
        A `Population`, the path of a `cells.npz`, or filters shaped (cell, subunit, eye, y, x).
    output
        The folder to write in.
    seed
        Draws the random dots.
    force
        Whether to replace earlier results.

    Returns
    -------
    Measurements
        The same as `measure` returns.
    """
    loaded = as_cells(cells)
    names = list(RESULTS)
    if loaded.run is None:
        names.remove(TRAINING)
    with staged_folder(output, names, force, Inputs.of_files(cells)) as scratch:
        measured = measure(loaded, seed=seed)
        write_analysis(measured, scratch)
    return measured
