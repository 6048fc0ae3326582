"""Which cells a gallery shows, in what order, and the value that is written over each."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from capture import InputError
from capture.support import as_numbers

from ..fields.binocular import fit_cells
from ..fields.cells import MAX_CELLS
from ..fields.columns import Columns
from ..fields.shape import shape_columns

Selection: TypeAlias = Sequence[int] | Sequence[bool] | np.ndarray

ORIENTATION, FREQUENCY, DISPARITY = "orientation_deg", "frequency_cpp", "preferred_disparity_px"
HORIZONTAL_MARGIN_DEG = 5  # stripes this far short of 180 degrees are sorted with those at 0
BLANK = "\N{EN DASH}"


def is_truth_value(value: object) -> bool:
    return isinstance(value, bool | np.bool_)


def masked_cells(count: int, mask: np.ndarray) -> np.ndarray:
    """The numbers of the cells that a mask keeps."""
    if mask.shape != (count,):
        raise InputError(f"The mask for select is shaped {mask.shape}, but there are {count} cells.")
    if not all(map(is_truth_value, mask)):
        raise InputError("The mask for select must be true or false for every cell. Fill in its blanks.")
    if not mask.any():
        raise InputError("The mask for select is false for every cell, so there is nothing to draw.")
    return np.flatnonzero(mask)


def chosen_cells(count: int, select: Selection | None) -> np.ndarray:
    """The numbers of the cells to draw, out of `count`."""
    listed: Any = range(count) if select is None else select
    if hasattr(listed, "tolist"):  # arrays, pandas columns of any type, and tensors on any device
        listed = listed.tolist()
    entries = np.array(listed, object)
    if any(map(is_truth_value, entries.flat)):
        listed = masked_cells(count, entries)

    chosen = as_numbers(listed, "select")
    if chosen.ndim != 1 or (chosen != chosen.round()).any():
        raise InputError("select must list cells by their whole numbers, such as [0, 3] or range(12).")
    if not 0 < len(chosen) <= MAX_CELLS:
        raise InputError(
            f"A gallery shows 1 to {MAX_CELLS} cells, not {len(chosen)}. Choose some with --cells."
        )
    missing = chosen[(chosen < 0) | (chosen >= count)]
    if len(missing):
        raise InputError(f"There is no cell {missing[0]}: the cells are numbered 0 to {count - 1}.")
    return chosen.astype(int)


def tuning(filters: np.ndarray, chosen: np.ndarray, order: str, table: Mapping[str, Any] | None) -> Columns:
    """The chosen cells' columns of the table that this order needs. Without a table, they are measured."""
    names = [ORIENTATION, FREQUENCY, DISPARITY] if order == "disparity" else [ORIENTATION, FREQUENCY]
    if table is not None:
        return {name: np.asarray(table[name], float)[chosen] for name in names}
    if order != "disparity":
        return shape_columns(fit_cells(filters[chosen]).dominant)

    from ..measures.measuring import measure  # not at the top: only this order needs the experiments

    measured = measure(filters[chosen])
    return {name: np.asarray(measured[name], float) for name in names}


def drawing_order(values: Columns, order: str, columns: int) -> np.ndarray:
    """The places of the cells, from the first drawn to the last. Those without a value come last."""
    if order == "given":
        return np.arange(len(values[ORIENTATION]))
    if order == "disparity":
        return np.lexsort((values[ORIENTATION], values[DISPARITY]))
    if order == "frequency":
        return np.argsort(values[FREQUENCY], kind="stable")
    # Orientation turns from row to row, and frequency rises along each.
    by_orientation = np.argsort((values[ORIENTATION] + HORIZONTAL_MARGIN_DEG) % 180, kind="stable")
    rows = np.argsort(by_orientation) // columns
    return np.lexsort((values[FREQUENCY], rows))


def value_labels(values: Columns, order: str) -> list[str]:
    """For each cell, the value that it is ordered by, or else its orientation. A dash stands for a blank."""
    if order == "disparity":
        shown, wording = values[DISPARITY], "{:z.1f} px"
    elif order == "frequency":
        shown, wording = values[FREQUENCY], "{:.2f} c/px"
    else:
        shown, wording = values[ORIENTATION].round() % 180, "{:.0f}°"
    labels = [wording.format(value) if np.isfinite(value) else BLANK for value in shown]
    return [label.replace("-", "\N{MINUS SIGN}") for label in labels]
