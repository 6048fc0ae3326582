"""Every measure of a population, as a table with a row for each cell."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from capture import InputError
from capture.support import AnyPath, random_generator
from stability.model import CellFile

from ..fields.binocular import (
    MONOCULAR,
    CellFits,
    Columns,
    blank_unless,
    fit_cells,
    fit_columns,
    subunit_columns,
)
from ..fields.cells import MAX_CELLS, Cells, Waves, as_cells, spectral_peaks
from ..fields.window_bias import kept_share
from ..physiology.experiments import Bars, Gratings, Stereograms, drifting_gratings, flashed_bars, random_dots
from ..tables import write_table

MAX_SUBUNITS, MIN_SIDE_PX, MAX_SIDE_PX = 16, 6, 256
WELL_FITTED = 0.8
IN_DEGREES = ("position_disparity_px", "vertical_position_disparity_px", "preferred_disparity_px")


def recordings(provenance: dict[str, Any]) -> list[dict[str, Any]]:
    return [recording for patches in provenance.get("patches", []) for recording in patches["recordings"]]


def position_share(cells: CellFile, fits: CellFits) -> float | None:
    """What the preprocessing leaves of a position disparity, where the preprocessing is known."""
    window = cells.provenance.get("settings", {}).get("window")
    if cells.basis is None or not window or not fits.dominant.good.any():
        return None
    return kept_share(cells.basis, window * cells.basis.shape[-1], fits.dominant[fits.dominant.good].waves)


def deg_per_px(provenance: dict[str, Any]) -> float | None:
    """The angle of a patch's pixel, if all recordings were calibrated and agree on it."""
    angles = [(each["deg_per_px"] or np.nan) / each["scale"] for each in recordings(provenance)]
    return float(np.mean(angles)) if angles and np.ptp(angles) < 0.02 * np.mean(angles) else None


def defined(values: np.ndarray) -> np.ndarray:
    return values != "" if values.dtype.kind == "U" else np.isfinite(values)


def median(values: np.ndarray) -> float | None:
    return float(np.median(values[defined(values)])) if defined(values).any() else None


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """`table` maps each column of `cells.csv` to an array; blanks are NaN or the empty string."""

    table: Columns
    cells: CellFile
    fits: CellFits
    gratings: Gratings
    bars: Bars
    stereograms: Stereograms
    position_share_kept: float | None

    def __len__(self) -> int:
        return len(self.cells.filters)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.table[column]

    def __repr__(self) -> str:
        return f"{len(self)} cells, {self.fits.dominant.good.sum()} fitted. Columns: {', '.join(self.table)}"

    def values(self, column: str) -> np.ndarray:
        """A column without its blanks."""
        return self.table[column][defined(self.table[column])]

    def prediction(self) -> tuple[np.ndarray, np.ndarray]:
        """Predicted and measured preferred disparities of the well-fitted cells that have both."""
        predicted, measured = self["predicted_disparity_px"], self["preferred_disparity_px"]
        chosen = defined(predicted + measured) & (
            np.minimum(self["left_r_squared"], self["right_r_squared"]) >= WELL_FITTED
        )
        return predicted[chosen], measured[chosen]

    def summary(self) -> dict[str, Any]:
        predicted, measured = self.prediction()
        medians = (
            "r_squared",
            "frequency_cpp",
            "quadrature",
            "f1_f0",
            "f2_f0",
            "position_invariance",
            "ddi",
            "anticorrelated_ratio",
        )
        return {
            "cells": len(self),
            "synthetic": bool(self.cells.provenance.get("synthetic")),
            "failed_fits": int((~self.fits.dominant.good).sum()),
            "nearly_monocular": int((abs(self["ocular_dominance"]) > MONOCULAR).sum()),
            "median": {name: median(self[name]) for name in medians},
            "disparity_classes": dict(Counter(self.values("disparity_class").tolist())),
            "tuning_classes": dict(Counter(self.values("tuning_class").tolist())),
            "prediction": {
                "cells": len(predicted),
                "median_error_px": median(abs(predicted - measured)),
                "within_1px": float(np.mean(abs(predicted - measured) <= 1)) if len(predicted) else None,
            },
            "position_share_kept": self.position_share_kept,
            "blank": {
                name: int((~defined(v)).sum())
                for name, v in self.table.items()
                if not name.startswith("subunit")
            },
        }

    def to_csv(self, path: AnyPath, *, force: bool = False) -> None:
        provenance = self.cells.provenance
        origin = {
            "footage": "; ".join(recording["name"] for recording in recordings(provenance)),
            "synthetic": provenance.get("synthetic"),
        }
        rows = [dict(zip(self.table, row)) | origin for row in zip(*self.table.values())]
        write_table(rows, path, force=force)


def measure(cells: Cells, *, seed: int = 0) -> Measurements:
    """Fit and test every cell. `seed` draws the random dots."""
    cells = as_cells(cells)
    count, subunits, _, *shape = cells.filters.shape
    if (
        count > MAX_CELLS
        or subunits > MAX_SUBUNITS
        or not MIN_SIDE_PX <= min(shape) <= max(shape) <= MAX_SIDE_PX
    ):
        raise InputError(
            f"Fields shaped {cells.filters.shape} cannot be measured. The limits are {MAX_CELLS} cells, "
            f"{MAX_SUBUNITS} subunits, and sides of {MIN_SIDE_PX} to {MAX_SIDE_PX} px."
        )
    fits = fit_cells(cells.filters)
    centred = cells.filters - cells.filters.mean((3, 4), float, keepdims=True)
    filters = (centred / np.maximum(abs(centred).max((1, 2, 3, 4), keepdims=True), 1e-300)).astype(np.float32)
    # The fit places the best wave more finely than the spectrum's grid does.
    best = Waves(*np.where(fits.dominant.good, fits.dominant.waves, spectral_peaks(filters)))
    gratings, bars = drifting_gratings(filters, best), flashed_bars(filters, best)
    stereograms = random_dots(filters, random_generator(seed))
    table = {
        "cell": np.arange(count),
        **fit_columns(fits, share := position_share(cells, fits)),
        **blank_unless(fits.dominant.good, gratings.columns | bars.columns),
        **blank_unless(defined(fits.dominant.r_squared), stereograms.columns),
    }
    if unit := deg_per_px(cells.provenance):
        table |= {name.replace("_px", "_deg"): table[name] * unit for name in IN_DEGREES}
        table["frequency_cpd"] = table["frequency_cpp"] / unit
    return Measurements(
        table | subunit_columns(cells.filters, fits), cells, fits, gratings, bars, stereograms, share
    )
