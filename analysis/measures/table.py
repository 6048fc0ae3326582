"""The columns of `cells.csv`, in their order. Each formula stands under its name in the module given here.

=================================================  ==============================
r_squared, left_r_squared, right_r_squared         fields/gabor_fits.py
orientation_deg, frequency_cpp, bandwidth_octaves  fields/shape.py
x_px, y_px, sd_across_px, sd_along_px              fields/shape.py
ocular_dominance, eye_*_difference_*               fields/binocular.py
phase_disparity_*                                  fields/phase_disparity.py
*position_disparity_*                              fields/position_disparity.py
disparity_class                                    fields/disparity.py
predicted_disparity_px                             fields/predicted_tuning.py
quadrature, subunit*                               fields/subunits.py
grating_*, orientation_selectivity, f1_f0, f2_f0   physiology/gratings.py
position_invariance                                physiology/bars.py
ddi, anticorrelated_ratio, rate_exponent           physiology/stereograms.py
preferred_*, tuning_class                          physiology/curve_centres.py
the other tuning_*                                 physiology/curve_shapes.py
nearest_neuron                                     neurons/distance.py
peak_*_disparity_px                                measures/surfaces.py
*_disparity_deg, frequency_cpd                     here
=================================================  ==============================
"""

from collections.abc import Sequence

import numpy as np

from capture import Recording
from stability.model import CellFile

from ..fields.binocular import CellFits
from ..fields.columns import Columns, blank_unless, defined
from ..fields.disparity import disparity_columns
from ..fields.shape import shape_columns
from ..fields.subunits import quadrature, subunit_columns
from ..neurons.distance import nearest
from ..neurons.recorded import macaque_neurons
from .surfaces import peak_columns

IN_DEGREES = ("position_disparity_px", "vertical_position_disparity_px", "preferred_disparity_px")
MAX_ANGLE_SPREAD = 0.02  # of their mean, between the pixels of several recordings


def pixel_angle_deg(recordings: Sequence[Recording]) -> float | None:
    """The angle of a patch's pixel, if all recordings were calibrated and agree on it."""
    angles = []
    for recording in recordings:
        if not recording.deg_per_px:
            return None
        angles.append(recording.deg_per_px / recording.scale)
    if not angles:
        return None
    mean = float(np.mean(angles))
    return mean if np.ptp(angles) < MAX_ANGLE_SPREAD * mean else None


def degree_columns(table: Columns, pixel_deg: float | None) -> Columns:
    """Disparities in degrees and frequency in cycles a degree, or nothing if a pixel's angle is unknown."""
    if pixel_deg is None:
        return {}
    columns = {name.replace("_px", "_deg"): table[name] * pixel_deg for name in IN_DEGREES}
    columns["frequency_cpd"] = table["frequency_cpp"] / pixel_deg
    return columns


def cell_table(
    cells: CellFile,
    fits: CellFits,
    experiments: Columns,
    surfaces: np.ndarray,
    kept_share: float | None,
    pixel_deg: float | None,
) -> Columns:
    """All columns: those of the fields, those of the `experiments`, and then those of each subunit."""
    fitted = fits.dominant.good
    has_field = defined(fits.dominant.r_squared)
    table = {
        "cell": np.arange(len(cells.filters)),
        "r_squared": fits.dominant.r_squared,
        **shape_columns(fits.dominant),
        "ocular_dominance": fits.ocular_dominance,
        **blank_unless(fitted, {"quadrature": quadrature(fits.dominant.amplitudes)}),
        **disparity_columns(fits, kept_share),
        "left_r_squared": fits.left.r_squared,
        "right_r_squared": fits.right.r_squared,
        **experiments,
        "nearest_neuron": nearest(experiments, macaque_neurons("V1").table),
        **blank_unless(has_field, peak_columns(surfaces)),
    }
    table |= degree_columns(table, pixel_deg)
    table |= subunit_columns(cells.filters, fits)
    return table
