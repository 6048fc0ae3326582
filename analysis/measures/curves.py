"""All the tuning curves as one tidy table."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..physiology.bars import Bars
from ..physiology.gratings import CYCLE_RAD, FREQUENCIES_CPP, ORIENTATIONS_DEG, Gratings
from ..physiology.stereograms import Stereograms

if TYPE_CHECKING:
    import pandas as pd

PIXEL_POWERS = {"px": 1, "cycles/px": -1}  # of the units that have one


class Curves(NamedTuple):
    """One kind of curve, for every cell."""

    stimulus: str
    axis: str
    unit: str
    values: np.ndarray
    responses: np.ndarray  # (cell, value)
    standard_errors: np.ndarray | float = np.nan


def all_curves(gratings: Gratings, bars: Bars, dots: Stereograms) -> list[Curves]:
    disparities_px = dots.disparities_px
    correlated_errors, anticorrelated_errors = dots.standard_errors
    baselines = np.broadcast_to(dots.uncorrelated[:, None], dots.correlated.shape)
    return [
        Curves("grating", "orientation", "deg", ORIENTATIONS_DEG, gratings.by_orientation),
        Curves("grating", "frequency", "cycles/px", FREQUENCIES_CPP, gratings.by_frequency),
        Curves("grating", "phase", "rad", CYCLE_RAD, gratings.by_phase),
        Curves("bar", "position", "px", bars.positions_px, bars.by_position),
        Curves("correlated dots", "disparity", "px", disparities_px, dots.correlated, correlated_errors),
        Curves(
            "anticorrelated dots",
            "disparity",
            "px",
            disparities_px,
            dots.anticorrelated,
            anticorrelated_errors,
        ),
        Curves("uncorrelated dots", "disparity", "px", disparities_px, baselines),
    ]


def curve_table(
    gratings: Gratings, bars: Bars, dots: Stereograms, deg_per_px: float | None
) -> "pd.DataFrame":
    """A row for each cell, kind of curve and value along its axis."""
    import pandas as pd  # not at the top: it is slow to load, and measuring does not need it

    parts = []
    for curves in all_curves(gratings, bars, dots):
        cells, places = np.indices(curves.responses.shape).reshape(2, -1)
        values = curves.values[places].astype(float)
        part = {
            "cell": cells,
            "stimulus": curves.stimulus,
            "axis": curves.axis,
            "value": values,
            "unit": curves.unit,
            "response": curves.responses.ravel(),
            "standard_error": np.broadcast_to(curves.standard_errors, curves.responses.shape).ravel(),
        }
        if deg_per_px and curves.unit in PIXEL_POWERS:
            part["value_in_degrees"] = values * deg_per_px ** PIXEL_POWERS[curves.unit]
        parts.append(pd.DataFrame(part))
    return pd.concat(parts).sort_values("cell", kind="stable", ignore_index=True)
