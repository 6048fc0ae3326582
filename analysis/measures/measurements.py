"""The `Measurements` that `measure` returns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from capture import InputError
from capture.support import AnyPath
from stability.model import CellFile

from ..fields.binocular import MONOCULAR, CellFits
from ..fields.columns import Columns, defined, is_text
from ..neurons.comparison import TuningComparison, compare_tuning
from ..physiology.bars import Bars
from ..physiology.gratings import Gratings
from ..physiology.stereograms import Stereograms
from ..stimuli.settings import StimulusSettings
from ..tables import write_table
from .curves import curve_table
from .verdict import Verdict, judge

if TYPE_CHECKING:
    import pandas as pd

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
        The `filters` that were fitted. For a model that has none of its own, they are `estimated`.
    fits
        The Gabor fits of the `left`, the `right` and the `dominant` eye.
    gratings
        The tuning curves `by_orientation`, `by_frequency` and `by_phase`, shaped (cell, condition).
    bars
        The response `by_position` (cell, position) at `positions_px`, and the eyes' `interaction`.
    stereograms
        The tuning to `correlated` and `anticorrelated` dots (cell, disparity) at `disparities_px`.
    surfaces
        The fields' tuning to both disparities (cell, vertical, horizontal), with zero in the middle.
    position_share_kept
        The share of a position disparity that the preprocessing leaves, or None if it is unknown.
    stimuli
        The settings of the experiments.
    """

    table: Columns
    cells: CellFile
    fits: CellFits
    gratings: Gratings
    bars: Bars
    stereograms: Stereograms
    surfaces: np.ndarray
    position_share_kept: float | None
    stimuli: StimulusSettings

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

    @cached_property
    def beside_v1(self) -> TuningComparison:
        """How far the shapes of the tuning curves are from those of macaque V1."""
        return compare_tuning(self)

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
            "fields_estimated": self.cells.estimated,
            "stimuli": asdict(self.stimuli),
            "beside_v1": self.beside_v1.summary(),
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
            the names of the recordings, by whether any of them was `synthetic`, and by `fields_estimated`.
        """
        import pandas as pd  # not at the top: it is slow to load, and measuring does not need it

        columns: dict[str, Any] = {}
        for name, values in self.table.items():
            columns[name] = pd.Series(values).mask(values == "") if is_text(values) else values
        run = self.cells.run
        columns["footage"] = "; ".join(recording.name for recording in run.recordings) if run else None
        columns["synthetic"] = run.synthetic if run else None
        columns["fields_estimated"] = self.cells.estimated
        return pd.DataFrame(columns)

    def curves(self) -> "pd.DataFrame":
        """The table of `curves.csv`: every point of every tuning curve.

        Returns
        -------
        pandas.DataFrame
            With the columns `cell`, `stimulus`, `axis`, `value` and its `unit`, `response` and, for dots, its
            `standard_error`. Where a pixel's angle is known, `value_in_degrees` gives disparities and
            positions in degrees, and frequencies in cycles a degree.
        """
        return curve_table(self.gratings, self.bars, self.stereograms, self.stimuli.deg_per_px)

    def to_csv(self, path: AnyPath, *, force: bool = False) -> None:
        """Write `to_frame()` as a `.csv` file. One that exists needs `force`."""
        write_table(self.to_frame(), path, force)
