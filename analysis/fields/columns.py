"""Columns of measures, with a row for each cell. What is undefined is blank: NaN, or the empty string."""

import numpy as np

Columns = dict[str, np.ndarray]


def is_text(values: np.ndarray) -> bool:
    return values.dtype.kind == "U"


def defined(values: np.ndarray) -> np.ndarray:
    """Where a column is not blank."""
    return values != "" if is_text(values) else np.isfinite(values)


def blank_unless(kept: np.ndarray, columns: Columns) -> Columns:
    """The same columns, blank in the rows where `kept` is false."""
    blanked = {}
    for name, values in columns.items():
        blank = "" if is_text(values) else np.nan
        blanked[name] = np.where(kept, values, blank)
    return blanked


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """A quotient that is blank unless `bottom` is positive."""
    return top / np.where(bottom > 0, bottom, np.nan)
