"""What the report's scripts need in order to draw every cell."""

from pathlib import Path
from typing import Any

import numpy as np

from ..fields.columns import defined
from ..measures.meanings import GROUPS
from ..measures.measurements import Measurements
from ..neurons.recorded import macaque_neurons
from .files import CURVES, TABLE
from .gallery import blocks
from .pages import palette_stops, signed_image

NEURON_DECIMALS = 3


def described_columns(measured: Measurements) -> dict[str, dict[str, Any]]:
    """The `Meaning` and the group of each column that the page shows."""
    return {
        name: {"group": group, **meaning._asdict()}
        for group, meanings in GROUPS.items()
        for name, meaning in meanings.items()
        if name in measured
    }


def cell_values(measured: Measurements, names: list[str]) -> list[dict[str, Any]]:
    """Each cell's row of the table as plain values, with None for a blank."""
    columns = [
        np.where(defined(measured[name]), measured[name].astype(object), np.array(None)) for name in names
    ]
    return [dict(zip(names, row)) for row in zip(*columns)]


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


def nearest_curves(measured: Measurements) -> dict[str, list[list[float]]]:
    """The disparities and responses of the neurons that are nearest to some cell, by their names."""
    v1 = macaque_neurons("V1")
    names = np.unique(measured.values("nearest_neuron")).tolist()
    return {name: np.array(v1.curve_of(name), float).round(NEURON_DECIMALS).tolist() for name in names}


def page_data(measured: Measurements, folder: Path) -> dict[str, Any]:
    """The cells, and the text of the two tables in `folder`. The page draws its curves from the second."""
    columns = described_columns(measured)
    rows = cell_values(measured, ["cell", *columns])
    _, subunits, _, height_px, width_px = measured.cells.filters.shape
    _, verticals, horizontals = measured.surfaces.shape
    return {
        "columns": list(columns.items()),  # as a list, since the page's JSON has its keys sorted
        "cells": [{"values": row, **cell_pictures(measured, row["cell"])} for row in rows],
        "neurons": nearest_curves(measured),
        "files": {name: (folder / name).read_bytes().decode() for name in (TABLE, CURVES)},
        "field": {"subunits": subunits, "width_px": width_px, "height_px": height_px},
        "bar_reach_px": float(measured.bars.positions_px[-1]),
        "surface_reach_px": [horizontals // 2, verticals // 2],
        "palette": palette_stops(),
    }
