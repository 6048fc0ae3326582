"""`measure`, and the `Measurements` that it returns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import numpy as np

from capture import InputError
from capture.support import AnyPath, random_generator
from stability.model import CellFile

from ..fields.binocular import MONOCULAR, CellFits, fit_cells
from ..fields.cells import MAX_CELLS, Cells, Waves, as_cells, spectral_peaks
from ..fields.columns import Columns, defined, is_text
from ..fields.window_bias import kept_share
from ..physiology.bars import Bars, flashed_bars
from ..physiology.gratings import Gratings, drifting_gratings
from ..physiology.stereograms import Stereograms, random_dots
from ..tables import write_table
from .table import cell_table
from .verdict import Verdict, judge

if TYPE_CHECKING:
    import pandas as pd

MAX_SUBUNITS = 16
MIN_SIDE_PX, MAX_SIDE_PX = 6, 256
SMALLEST_PEAK = 1e-300  # so that a blank cell is not divided by zero
WELL_FITTED = 0.8  # the R^2 that both eyes need for a cell's prediction to be judged
SUMMARISED = (
    "r_squared",
    "frequency_cpp",
    "quadrature",
    "f1_f0",
    "f2_f0",
    "position_invariance",
    "ddi",
    "anticorrelated_ratio",
)


class UnknownColumnError(InputError, KeyError):
    """A column that the table lacks."""

    __str__ = Exception.__str__  # a KeyError's would put the message in quotes


def median(values: np.ndarray) -> float | None:
    """Of the values that are not blank, or None if all are."""
    present = values[defined(values)]
    return float(np.median(present)) if len(present) else None


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """Every measure of a population.

    `measured["ddi"]` is a column of `cells.csv`, as an array (cell,) whose blanks are NaN or the empty
    string. As for a `DataFrame`, `in` and iteration go by the columns' names, and `len` counts the cells.

    Attributes
    ----------
    table
        Each column, by its name.
    cells
        The cells that were measured.
    fits
        The Gabor fits of the `left`, the `right` and the `dominant` eye.
    gratings
        The tuning curves `by_orientation` and `by_frequency`, shaped (cell, condition).
    bars
        The response `by_position` (cell, position) at `positions_px`, and the eyes' `interaction`.
    stereograms
        The tuning to `correlated` and `anticorrelated` dots (cell, disparity) at `disparities_px`.
    position_share_kept
        The share of a position disparity that the preprocessing leaves, or None if it is unknown.
    """

    table: Columns
    cells: CellFile
    fits: CellFits
    gratings: Gratings
    bars: Bars
    stereograms: Stereograms
    position_share_kept: float | None

    def __len__(self) -> int:
        return len(self.cells.filters)

    def __iter__(self) -> Iterator[str]:
        return iter(self.table)

    def __contains__(self, column: object) -> bool:
        return isinstance(column, str) and column in self.table

    def __getitem__(self, column: str) -> np.ndarray:
        if not isinstance(column, str):
            raise UnknownColumnError(
                f"Measurements are indexed by a column's name, such as 'ddi', not {type(column).__name__}. "
                "To choose cells or several columns, use to_frame()."
            )
        if column not in self.table:
            (nearest,) = get_close_matches(column.lower(), self.table, n=1, cutoff=0)
            raise UnknownColumnError(f"There is no column {column!r}. The nearest is {nearest!r}.")
        return self.table[column]

    def __repr__(self) -> str:
        return f"{len(self)} cells, {self.fits.dominant.good.sum()} fitted. Columns: {', '.join(self.table)}"

    @property
    def verdict(self) -> Verdict:
        """Whether the cells are binocular, oriented, invariant and spread over orientations."""
        return judge(self.table)

    def as_cell_file(self) -> CellFile:
        """The fields that were fitted. By this, measurements serve wherever cells do."""
        return self.cells

    def values(self, column: str) -> np.ndarray:
        """A column without its blanks."""
        values = self[column]
        return values[defined(values)]

    def prediction(self) -> tuple[np.ndarray, np.ndarray]:
        """Predicted and measured preferred disparities, in pixels, of the well-fitted cells with both."""
        predicted_px = self["predicted_disparity_px"]
        measured_px = self["preferred_disparity_px"]
        well_fitted = np.minimum(self["left_r_squared"], self["right_r_squared"]) >= WELL_FITTED
        chosen = well_fitted & defined(predicted_px) & defined(measured_px)
        return predicted_px[chosen], measured_px[chosen]

    def summary(self) -> dict[str, Any]:
        """Counts and medians over the population, as plain values that JSON holds."""
        predicted_px, measured_px = self.prediction()
        errors_px = abs(predicted_px - measured_px)
        of_whole_cells = [name for name in self if not name.startswith("subunit")]
        return {
            "cells": len(self),
            "synthetic": self.cells.synthetic,
            "verdict": self.verdict.record(),
            "failed_fits": int((~self.fits.dominant.good).sum()),
            "nearly_monocular": int((abs(self["ocular_dominance"]) > MONOCULAR).sum()),
            "median": {name: median(self[name]) for name in SUMMARISED},
            "disparity_classes": dict(Counter(self.values("disparity_class").tolist())),
            "tuning_classes": dict(Counter(self.values("tuning_class").tolist())),
            "prediction": {
                "cells": len(errors_px),
                "median_error_px": median(errors_px),
                "within_1px": float(np.mean(errors_px <= 1)) if len(errors_px) else None,
            },
            "position_share_kept": self.position_share_kept,
            "blank": {name: len(self) - len(self.values(name)) for name in of_whole_cells},
        }

    def to_frame(self) -> "pd.DataFrame":
        """The table of `cells.csv`, for pandas.

        Returns
        -------
        pandas.DataFrame
            A row for each cell, with blanks as missing values. The measures are followed by `footage`,
            the names of the recordings, and by whether any of them was `synthetic`.
        """
        import pandas as pd  # not at the top: it is slow to load, and measuring does not need it

        columns: dict[str, Any] = {}
        for name, values in self.table.items():
            columns[name] = pd.Series(values).mask(values == "") if is_text(values) else values
        run = self.cells.run
        columns["footage"] = "; ".join(recording.name for recording in run.recordings) if run else None
        columns["synthetic"] = run.synthetic if run else None
        return pd.DataFrame(columns)

    def to_csv(self, path: AnyPath, *, force: bool = False) -> None:
        """Write `to_frame()` as a `.csv` file. One that exists needs `force`."""
        write_table(self.to_frame(), path, force)


def check_size(filters: np.ndarray) -> None:
    """Refuse fields that are too small to fit, or too large for memory."""
    count, subunits, _, height, width = filters.shape
    sides_fit = min(height, width) >= MIN_SIDE_PX and max(height, width) <= MAX_SIDE_PX
    if count > MAX_CELLS or subunits > MAX_SUBUNITS or not sides_fit:
        raise InputError(
            f"Fields shaped {filters.shape} cannot be measured. The limits are {MAX_CELLS} cells, "
            f"{MAX_SUBUNITS} subunits, and sides of {MIN_SIDE_PX} to {MAX_SIDE_PX} px."
        )


def standardised(filters: np.ndarray) -> np.ndarray:
    """As float32, with each field's mean removed and each cell's largest weight scaled to 1."""
    centred = filters - filters.mean((3, 4), float, keepdims=True)
    peak = abs(centred).max((1, 2, 3, 4), keepdims=True)
    return (centred / np.maximum(peak, SMALLEST_PEAK)).astype(np.float32)


def best_waves(filters: np.ndarray, fits: CellFits) -> Waves:
    """Each cell's fitted wave, which is finer than the spectrum's grid; or failing that, its peak."""
    x_cpp, y_cpp = np.where(fits.dominant.good, fits.dominant.waves, spectral_peaks(filters))
    return Waves(x_cpp, y_cpp)


def position_share(cells: CellFile, fits: CellFits) -> float | None:
    """What the preprocessing leaves of a position disparity, where the preprocessing is known."""
    fitted = fits.dominant.good
    if cells.basis is None or not cells.window_sd_px or not fitted.any():
        return None
    return kept_share(cells.basis, cells.window_sd_px, fits.dominant[fitted].waves)


def measure(cells: Cells, *, seed: int = 0) -> Measurements:
    """Fit every cell with Gabor functions, and test it with gratings, bars and random dots.

    Parameters
    ----------
    cells
        A `Population`, the path of a `cells.npz`, or filters shaped (cell, subunit, eye, y, x) with the
        left eye first.
    seed
        Draws the random dots.

    Returns
    -------
    Measurements
        A value of each measure for each cell. Disparity is left minus right, and positive is near.

    Examples
    --------
    >>> measure(np.random.default_rng(0).normal(size=(3, 2, 2, 16, 16)))["ddi"].shape
    (3,)
    """
    cells = as_cells(cells)
    check_size(cells.filters)
    rng = random_generator(seed)

    fits = fit_cells(cells.filters)
    share = position_share(cells, fits)
    filters = standardised(cells.filters)
    best = best_waves(filters, fits)
    gratings = drifting_gratings(filters, best)
    bars = flashed_bars(filters, best)
    stereograms = random_dots(filters, rng)
    table = cell_table(cells, fits, gratings, bars, stereograms, share)
    return Measurements(table, cells, fits, gratings, bars, stereograms, share)
