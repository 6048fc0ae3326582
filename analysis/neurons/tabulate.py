"""Write the tables in `macaque/` from the published recordings. Give it the path of AllDTData.mat."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from ..tables import write_table
from .recorded import CURVES_FILE, SHAPES_FILE, Neurons, macaque_curves

CONTROLS_BELOW = -500  # lower "disparities" are codes for control stimuli
REVERSED_AXIS_DEG = -90
FEWEST_DISPARITIES = 11
DECIMALS = 4


def rows_of(number: int, record: Any) -> Iterator[dict[str, Any]]:
    """One neuron's rows, or none if it was not tested with enough horizontal disparities."""
    axis_deg = getattr(record, "or")
    tested = np.flatnonzero(record.dx > CONTROLS_BELOW)
    is_horizontal = np.isnan(axis_deg) or abs(axis_deg) == abs(REVERSED_AXIS_DEG)
    if not is_horizontal or not len(tested) == len(set(record.dx[tested])) >= FEWEST_DISPARITIES:
        return
    near_is_positive = record.dx if axis_deg == REVERSED_AXIS_DEG else -record.dx
    for place in sorted(tested, key=lambda each: near_is_positive[each]):
        yield {
            "neuron": f"V{record.visualarea}-{number}",
            "disparity_deg": round(float(near_is_positive[place]), DECIMALS) + 0,  # which turns -0 into 0
            "spikes": round(float(record.resp[place]), DECIMALS),
            "trials": np.size(record.counts[place]),
        }


def tabulate(path: Path) -> None:
    """Write the curves, and then the measures of the curves as they were written."""
    records = loadmat(path, squeeze_me=True, struct_as_record=False)["DTdata"]
    rows = [row for number, record in enumerate(records) for row in rows_of(number, record)]
    write_table(rows, CURVES_FILE, force=True)
    write_table(Neurons.from_curves("macaque", macaque_curves()).to_frame(), SHAPES_FILE, force=True)


if __name__ == "__main__":
    tabulate(Path(sys.argv[1]))
