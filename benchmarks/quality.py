"""How good the cells of a sweep are, for each recording, and at the median and the worst over them.

Give the folder that `cyclopean sweep` wrote, or any `.npz` file of cells.

complete   The share of cells that pass the verdict of `learn` (binocular, oriented, invariant, and not
           crowded into one orientation), and are also tuned to disparity, localised and distinct.
read-out   The contest's task: the share of test patches whose disparity a linear read-out of the cells
           gets within 1 px, from 6,400 labels.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import analysis
import cyclopean
import stability
from analysis.contest.contest import TESTING, draw_task
from analysis.contest.methods import fit_linear
from analysis.contest.readout import normalised, within_1px
from analysis.measures.verdict import judge
from stability.model import torch_on_one_thread

LABELS = 6400
SIZE_PX = 40
WIDEST_SD_PX = SIZE_PX / 4  # of a localised field's envelope, which then lies within the patch
COPY_CORRELATION = 0.9  # between two cells' activities on photographs, each as a share of the population's
SCORES = ["complete", "read-out", "v1_distance", "v2_distance", "peak_share", "r_squared", "octaves"]
HIGH_IS_BAD = ["v1_distance", "v2_distance"]

KNOWN, TEST = draw_task(analysis.load_scenes(), TESTING, LABELS, SIZE_PX, seed=0)


def is_distinct(shares: np.ndarray) -> np.ndarray:
    """Whether each cell of the activities (patch, cell) is no near copy of an earlier one."""
    with_earlier = np.tril(np.corrcoef(shares.T), -1)
    return with_earlier.max(1) < COPY_CORRELATION


def complete_share(table: pd.DataFrame, shares: np.ndarray) -> float:
    tuned = table["tuning_class"].notna()
    localised = table[["sd_across_px", "sd_along_px"]].max(axis=1) <= WIDEST_SD_PX
    passing = tuned & localised & is_distinct(shares)
    # The verdict counts a cell with no orientation as a failure.
    judged = table.assign(orientation_deg=table["orientation_deg"].where(passing))
    return judge({name: column.to_numpy() for name, column in judged.items()}).good


@torch_on_one_thread()
def score(path: Path, table: pd.DataFrame) -> dict[str, float]:
    """The scores of a file of cells, whose measures are in `table`."""
    cells = stability.load(path)
    known, test = (normalised(cells(items.patches)) for items in (KNOWN, TEST))
    estimates_px = fit_linear(known, KNOWN.disparity_px)(test)
    coarse_cpp, fine_cpp = table["frequency_cpp"].quantile([0.05, 0.95])
    return {
        "complete": complete_share(table, known.numpy()),
        "read-out": within_1px(estimates_px, TEST.disparity_px),
        "r_squared": table["r_squared"].median(),
        "octaves": np.log2(fine_cpp / coarse_cpp),
    }


def print_sweep(folder: Path) -> None:
    """A table for each combination of the grid. A recording's row has medians over the seeds."""
    tables = cyclopean.read_sweep(folder)
    runs = tables.runs.query("status == 'ok'").set_index("run")
    scores = {run: score(folder / f"{run}.npz", cells) for run, cells in tables.cells.groupby("run")}
    runs = runs.join(pd.DataFrame(scores).T)
    grid = list(runs.loc[:, "seed":"patch_group"].columns[1:-1])
    for values, condition in runs.groupby(grid or ["status"]):
        rows = condition.groupby("recording", sort=False)[[*SCORES, "simulated_share"]].median()
        worst = rows[SCORES].min()
        worst[HIGH_IS_BAD] = rows[HIGH_IS_BAD].max()
        rows.loc["median"], rows.loc["worst"] = rows.median(), worst
        print(
            *(f"{key} = {value}" for key, value in zip(grid, values)), rows.round(2).to_string(), "", sep="\n"
        )


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("results", nargs="+", type=Path)
for path in parser.parse_args().results:
    if path.is_dir():
        print_sweep(path)
    else:
        found = score(path, analysis.measure(path).to_frame())
        print(path, *(f"{name} {value:.2f}" for name, value in found.items()), sep="   ")
