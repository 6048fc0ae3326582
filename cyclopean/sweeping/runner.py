"""Make a sweep's runs, and gather their results."""

import io
import re
from contextlib import closing
from pathlib import Path

import pandas as pd

from analysis import save_figure, write_table
from analysis.figures import plot_sweep
from capture import InputError
from capture.support import (
    AnyPath,
    Inputs,
    Progress,
    as_path,
    check_progress,
    existing,
    read_text,
    silent,
    writing,
)

from .conditions import patch_groups
from .dispatch import Outcome, is_own_fault, run_all
from .plan import PlannedRun, read_plan
from .tables import CELLS, DIFFERENCES, RUNS, run_labels, write_cells, write_differences
from .tasks import Finished, Row

FIGURE = "sweep.svg"


def cells_name(run: PlannedRun) -> str:
    return f"{run.name}.npz"


def earlier_runs(folder: Path) -> set[str]:
    """The files of cells that the sweep now in `folder` wrote, by its own table."""
    if not (folder / RUNS).exists():
        return set()
    try:
        table = pd.read_csv(io.StringIO(read_text(folder / RUNS)), usecols=["run", "status"], dtype=str)
    except ValueError:  # it is no longer a sweep's table, so it vouches for no file
        return set()
    listed = table["run"][table["status"] == "ok"]
    return {f"{name}.npz" for name in listed if re.fullmatch(r"run-\d+", str(name))}


def check_is_whole(runs: list[PlannedRun], outcomes: dict[str, Outcome], folder: Path) -> None:
    """Refuse to publish if another attempt may do better, or if a failed run would cost an earlier one."""
    failed = [(run, error) for run in runs if isinstance(error := outcomes[run.name], BaseException)]
    for run, error in failed:
        if not is_own_fault(error):
            error.add_note(f"This stopped {run.name}, of {run.recording.name}.")
            raise error
    made = {cells_name(run) for run in runs if isinstance(outcomes[run.name], Finished)}
    at_stake = earlier_runs(folder) | {cells_name(run) for run, _ in failed}
    if failed and any((folder / name).exists() for name in at_stake - made):
        run, error = failed[0]
        raise InputError(
            f"{len(failed)} of {len(runs)} runs failed, so the results in {folder} were not replaced. "
            f"Mend them, or choose another output. The first is {run.name}: {error}"
        )


def table_row(run: PlannedRun, patch_group: int, outcome: Outcome) -> Row:
    planned = {**run_labels(run), "patch_group": patch_group}
    if isinstance(outcome, Finished):
        return {**planned, "status": "ok", **outcome.row}
    return {**planned, "status": "failed", "error": str(outcome)}


def sweep(
    plan: AnyPath,
    output: AnyPath,
    *,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> list[Row]:
    """Make the runs that a TOML file names, and compare its conditions.

    A run whose footage or settings fail it is marked so, and stops no other. After any other
    failure, the sweep resumes when it is repeated.

    Parameters
    ----------
    plan
        A TOML file with `recordings`, and optionally `seeds`, `[settings]` and a `[grid]`.
    output
        The folder that gets `sweep.csv`, `cells.csv`, `differences.csv`, `sweep.svg` and each run's cells.
    scheduler
        The address of a Dask cluster that sees the same files. If unset, this machine's cores are used.
    force
        Whether to replace results that exist.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    list of dict
        The rows of `sweep.csv`. `read_sweep` gives all three tables, for pandas.
    """
    check_progress(progress)
    runs, output = read_plan(existing(plan)), as_path(output)
    names = [*map(cells_name, runs), CELLS, DIFFERENCES, FIGURE, RUNS]
    with writing(output, names, force, Inputs.of_files(plan), kind="sweep") as workspace:
        outcomes: dict[str, Outcome] = {}
        with closing(run_all(runs, workspace.saved, scheduler, progress)) as finishing:
            for run, outcome in finishing:
                outcomes[run.name] = outcome
                progress("Sweeping", len(outcomes), len(runs))
        check_is_whole(runs, outcomes, output)
        finished = {name: made for name, made in outcomes.items() if isinstance(made, Finished)}
        for run in runs:
            if run.name in finished:
                workspace.adopt(cells_name(run), finished[run.name].cells)
        workspace.retired = sorted(earlier_runs(output))
        rows = [table_row(run, group, outcomes[run.name]) for run, group in zip(runs, patch_groups(runs))]
        write_table(rows, workspace.results / RUNS)
        write_cells(runs, finished, workspace.results / CELLS)
        write_differences(runs, finished, workspace.results / DIFFERENCES)
        save_figure(plot_sweep(rows, ["recording", *runs[0].varied]), workspace.results / FIGURE)
    return rows
