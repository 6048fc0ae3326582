"""Reduce a run to numbers that can be averaged over seeds, and subtracted.

A column of the cells' table is treated by its type and the end of its name, so a new one needs no entry.
"""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .tasks import Row

LABELS = ["cell", "footage", "synthetic", "fields_estimated"]
ORIENTATION = re.compile(r"orientation_deg$")  # it repeats every half turn
PHASE = re.compile(r"(?<!_se)_rad$")  # its standard error is no angle on a circle
SIGNED = re.compile(r"(ocular_dominance|disparity_px|disparity_deg)$")  # signs may cancel, so sizes count too
CLASS = re.compile(r"_(class|polarity)$")  # other text only names things


def means(name: str, values: pd.Series) -> Iterator[tuple[str, float]]:
    """The mean over the cells. Angles wrap round, so they give the two parts of their mean vector."""
    if ORIENTATION.search(name):
        doubled_rad = 2 * np.radians(values)
        yield f"mean_cos2_{name}", np.cos(doubled_rad).mean()
        yield f"mean_sin2_{name}", np.sin(doubled_rad).mean()
    elif PHASE.search(name):
        yield f"mean_cos_{name}", np.cos(values).mean()
        yield f"mean_sin_{name}", np.sin(values).mean()
    else:
        yield f"mean_{name}", values.mean()
    if SIGNED.search(name):
        yield f"mean_abs_{name}", values.abs().mean()


class Summary:
    """One run's measures by their names. Cells that are blank in a column do not count in it.

    Attributes
    ----------
    values
        The numbers in the run's row, the means of its cells' columns, and the shares of their classes.
    classed
        How the names of the shares begin, for each column in which some cell has a class.
    """

    def __init__(self, row: Row, cells: pd.DataFrame) -> None:
        self.values = {name: value for name, value in row.items() if is_number(value)}
        self.classed: tuple[str, ...] = ()
        for name in cells.columns.difference(LABELS, sort=False):
            present = cells[name].dropna()
            if present.empty:
                continue
            if is_numeric_dtype(present):
                self.values.update(means(name, present.astype(float)))
            elif CLASS.search(name):
                shares = present.value_counts(normalize=True).sort_index()
                self.values.update({f"share_{name}_{kind}": share for kind, share in shares.items()})
                self.classed += (f"share_{name}_",)

    def value(self, measure: str) -> float:
        """NaN where the run lacks the measure, but 0 for a class that none of its classed cells is in."""
        return self.values.get(measure, 0 if measure.startswith(self.classed) else np.nan)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
