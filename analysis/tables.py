"""Tables that a spreadsheet opens safely."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from capture import InputError
from capture.support import AnyPath, staged_file

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "pd.DataFrame | Sequence[Mapping[str, Any]]"

FORMULA_SIGNS = ("=", "+", "-", "@")


def field_text(value: Any) -> str:
    """One field of a table. What is undefined stays empty."""
    if isinstance(value, str):
        # A quote keeps a spreadsheet from running text as a formula.
        return f"'{value}" if value.lstrip().startswith(FORMULA_SIGNS) else value
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | np.integer):
        return str(value)
    if isinstance(value, Real):
        return f"{value:.6g}" if math.isfinite(value) else ""
    if value is None:
        return ""
    raise InputError(f"A table holds text, numbers and truth values, not {type(value).__name__}.")


def write_table(table: Table, path: AnyPath, force: bool = False) -> None:
    """Write a CSV file in UTF-8, with six significant digits and with nothing where a value is undefined.

    Parameters
    ----------
    table
        A pandas `DataFrame`, whose index is left out, or a list with a dictionary for each row.
        A row may lack some of the columns.
    path
        The `.csv` file to write.
    force
        Whether to replace a file that exists.
    """
    import pandas as pd  # not at the top: it is slow to load, and most commands make no table

    is_rows = isinstance(table, Sequence) and all(isinstance(row, Mapping) for row in table)
    if not is_rows and not isinstance(table, pd.DataFrame):
        raise InputError(f"A table is a DataFrame or a list of dictionaries, not {type(table).__name__}.")
    # As objects, whole numbers stay whole in a column that has blanks.
    frame = pd.DataFrame(table, dtype=object)
    values = frame.to_numpy(na_value=np.nan)
    texts = pd.DataFrame(np.frompyfunc(field_text, 1, 1)(values), columns=frame.columns, dtype=object)
    with staged_file(path, [".csv"], force) as scratch:
        texts.to_csv(scratch, index=False, lineterminator="\r\n", errors="backslashreplace")
