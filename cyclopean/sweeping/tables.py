"""Write the tables that pool a sweep's runs, and read its tables back."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis import write_table
from capture import InputError
from capture.support import AnyPath, existing

from .conditions import comparisons
from .differences import COLUMNS, differences
from .plan import PlannedRun
from .summaries import Summary
from .tasks import Finished, Row

RUNS, CELLS, DIFFERENCES = "sweep.csv", "cells.csv", "differences.csv"
NAMES = ("recording", "footage", "baseline")  # text, even where it looks like a number
SPREADSHEET_GUARD = r"^'(?=\s*[=+@-])"  # the quote that `write_table` puts before what looks like a formula


def run_labels(run: PlannedRun) -> Row:
    """The columns that tell one run from another."""
    return {"run": run.name, "recording": run.recording.name, "seed": run.seed, **run.varied}


def write_in_parts(parts: Iterable[pd.DataFrame], columns: list[str], path: Path) -> None:
    """Write tables one below another. Only one is held at a time, as a sweep can have millions of rows."""
    write_table(pd.DataFrame(columns=columns), path)
    header_bytes = path.stat().st_size
    scratch = path.with_stem("part")
    with path.open("ab") as whole:
        for part in parts:
            write_table(part.reindex(columns=columns), scratch)
            whole.write(scratch.read_bytes()[header_bytes:])
            scratch.unlink()


def write_cells(runs: list[PlannedRun], finished: dict[str, Finished], path: Path) -> None:
    """A row for each cell of each finished run. A column that only some runs have is blank in the rest."""
    done = [(run, finished[run.name]) for run in runs if run.name in finished]
    measures = dict.fromkeys(name for _, made in done for name in made.cell_table().columns)
    parts = (made.cell_table().assign(**run_labels(run)) for run, made in done)
    write_in_parts(parts, [*run_labels(runs[0]), *measures], path)


def write_differences(runs: list[PlannedRun], finished: dict[str, Finished], path: Path) -> None:
    """A row for each measure of each pair of conditions that differ in one setting."""
    summaries = {name: Summary(made.row, made.cell_table()) for name, made in finished.items()}
    parts = (differences(comparison, summaries) for comparison in comparisons(runs))
    write_in_parts(parts, ["recording", *runs[0].varied, *COLUMNS], path)


@dataclass(frozen=True, eq=False)
class SweepTables:
    """A sweep's results as pandas tables, with blanks as missing values.

    Attributes
    ----------
    runs
        `sweep.csv`: a row for each run.
    cells
        `cells.csv`: a row for each cell of each run that finished.
    differences
        `differences.csv`: a row for each measure of each pair of conditions that differ in one setting.
    """

    runs: pd.DataFrame
    cells: pd.DataFrame
    differences: pd.DataFrame


def read_table(path: Path) -> pd.DataFrame:
    """Only an empty field is missing: a recording may be called "NA"."""
    if not path.is_file():
        raise InputError(f"{path.parent} has no {path.name}. Give the folder that `sweep` wrote.")
    try:
        table = pd.read_csv(
            path, dtype=dict.fromkeys(NAMES, str), keep_default_na=False, na_values=[""], low_memory=False
        )
    except ValueError as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from error
    return table.replace(SPREADSHEET_GUARD, "", regex=True)


def read_sweep(folder: AnyPath) -> SweepTables:
    """Read the tables that `sweep` wrote.

    Parameters
    ----------
    folder
        The sweep's output.

    Returns
    -------
    SweepTables
        Its `runs`, `cells` and `differences`, each a `pandas.DataFrame` with six significant digits.
    """
    folder = existing(folder)
    return SweepTables(*(read_table(folder / name) for name in (RUNS, CELLS, DIFFERENCES)))
