"""`analyze`: the table, the figures and the report for one population."""

from pathlib import Path
from typing import Any

import numpy as np

from capture.support import AnyPath, Inputs, staged_folder

from ..fields.cells import Cells, as_cells
from ..measures.measurements import Measurements, defined, measure, recordings
from ..physiology.experiments import FREQUENCIES_CPP, ORIENTATIONS_DEG
from .gallery import blocks, plot_gallery
from .pages import embedded_svg, signed_image, write_page
from .population import plot_population, plot_training
from .saving import save_figure

RESULTS = ("cells.csv", "gallery.pdf", "population.svg", "training.svg", "report.html")


def cell_entry(measured: Measurements, cell: int) -> dict[str, Any]:
    """What the page needs to draw one cell."""
    fields, dots = measured.cells.filters[cell], measured.stereograms
    eyes = measured.fits.left, measured.fits.right
    fitted = np.stack([eye.fitted[cell] * eye.good[cell] for eye in eyes], 1)
    peak = float(abs(fields).max())

    def curves(*series: np.ndarray) -> list[list[float]]:
        return (np.array(series, float) / max(np.max(series), 1e-30)).round(3).tolist()

    row = {name: values[cell] for name, values in measured.table.items() if not name[7:8].isdigit()}
    return {
        "values": {name: value.item() if defined(np.array(value)) else None for name, value in row.items()},
        "fields": signed_image(blocks(fields)),
        "fit": signed_image(blocks(fitted), peak),
        "residual": signed_image(blocks(fields - fitted), peak),
        "interaction": signed_image(measured.bars.interaction[cell].T[::-1]),
        "surface": signed_image(dots.surface[cell], 1),
        "orientation": curves(measured.gratings.by_orientation[cell]),
        "frequency": curves(measured.gratings.by_frequency[cell]),
        "position": curves(measured.bars.by_position[cell]),
        "disparity": curves(
            dots.correlated[cell],
            dots.anticorrelated[cell],
            np.full(len(dots.disparities_px), dots.uncorrelated[cell]),
        ),
    }


def write_analysis(measured: Measurements, folder: Path) -> None:
    provenance = measured.cells.provenance
    measured.to_csv(folder / "cells.csv")
    save_figure(plot_gallery(measured.cells), folder / "gallery.pdf")
    save_figure(plot_population(measured), folder / "population.svg")
    if trained := "curves" in provenance:
        save_figure(plot_training(measured.cells), folder / "training.svg")
    axes = {
        "orientation": ORIENTATIONS_DEG,
        "frequency": FREQUENCIES_CPP,
        "position": measured.bars.positions_px,
        "disparity": measured.stereograms.disparities_px,
    }
    write_page(
        "cells.html",
        folder / "report.html",
        summary=measured.summary(),
        shape=measured.cells.filters.shape,
        run=provenance if trained else None,
        recordings=recordings(provenance),
        population_figure=embedded_svg(folder / "population.svg"),
        training_figure=embedded_svg(folder / "training.svg") if trained else None,
        data={
            "axes": {name: values.tolist() for name, values in axes.items()},
            "cells": [cell_entry(measured, cell) for cell in range(len(measured))],
        },
    )


def analyze(cells: Cells, output: AnyPath, *, seed: int = 0, force: bool = False) -> Measurements:
    """Measure cells, and write `cells.csv`, vector figures and `report.html` in the folder `output`."""
    fields = as_cells(cells)
    names = [name for name in RESULTS if name != "training.svg" or "curves" in fields.provenance]
    with staged_folder(output, names, force, Inputs.of_files(cells)) as scratch:
        measured = measure(fields, seed=seed)
        write_analysis(measured, scratch)
    return measured
