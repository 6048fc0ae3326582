"""Tables of measured cells, written down so that each claim's answer is known."""

import numpy as np

from analysis import macaque_neurons
from analysis.claims.evidence import Evidence
from analysis.physiology.curve_shapes import SHAPE_COLUMNS

CELLS = 12
V1 = macaque_neurons("V1").table
# Cells of which every claim is true, if those of the random condition are LOPSIDED and patches lean near.
FAITHFUL = {
    "r_squared": 0.9,
    "subunit_orientation_difference_deg": 1,
    "eye_orientation_difference_deg": 1,
    "subunit_frequency_difference_octaves": 0.1,
    "eye_frequency_difference_octaves": 0.1,
    "disparity_class": "hybrid",
    "orientation_deg": [0, 30, 60, 90, 120, 150],
    "frequency_cpp": [0.05, 0.2],
    "peak_horizontal_disparity_px": 3,
    "peak_vertical_disparity_px": 1,
    "phase_disparity_rad": 0.5,
    "position_disparity_px": 2,
    "position_invariance": 0.875,
    "ocular_dominance": 0.125,
    **{name: column[np.isfinite(column)][::6][:96] for name, column in V1.items() if name in SHAPE_COLUMNS},
}
LOPSIDED = {"position_invariance": 0.25, "ocular_dominance": -0.5}


def table(cells=CELLS, **changes):
    """Each column is one value, or a list of them that is repeated."""
    return {name: np.resize(values, cells) for name, values in (FAITHFUL | changes).items()}


def evidence(confidence, random=(), lean=0.3, local=False):
    return Evidence(list(confidence), list(random), lean, local)
