"""`measure`: put a model through the experiments, and fit its fields."""

from dataclasses import replace

import numpy as np

from capture.support import (
    Progress,
    check_progress,
    checked_settings,
    libraries_on_one_thread,
    random_generator,
    silent,
)
from stability.model import CellFile

from ..fields.binocular import CellFits, fit_cells
from ..fields.cells import Cells
from ..fields.window_bias import kept_share
from ..physiology.bars import flashed_bars
from ..physiology.gratings import drifting_gratings
from ..physiology.models import Model
from ..physiology.reverse_correlation import estimate_fields
from ..physiology.stereograms import random_dots
from ..physiology.subjects import LinearCells
from ..stimuli.settings import StimulusSettings
from .choosing import subject_of
from .measurements import Measurements
from .surfaces import disparity_surface
from .table import cell_table, pixel_angle_deg

NOISE_STREAM = 1  # of random numbers; the dots have their own, so that they are the same for any model


def position_share(cells: CellFile, fits: CellFits) -> float | None:
    """What the preprocessing leaves of a position disparity, where the preprocessing is known."""
    fitted = fits.dominant.good
    if cells.basis is None or not cells.window_sd_px or not fitted.any():
        return None
    return kept_share(cells.basis, cells.window_sd_px, fits.dominant[fitted].waves)


def with_estimates(cells: CellFile | None, fields: np.ndarray) -> CellFile:
    """Estimated fields as cells. A model that was made from trained cells keeps the record of that."""
    if cells is None:
        return CellFile(fields, estimated=True)
    return replace(cells, filters=fields, basis=None, contrast_gain=False, estimated=True)


@libraries_on_one_thread()
def measure(
    cells: "Cells | Model",
    size_px: int | None = None,
    stimuli: StimulusSettings | None = None,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> Measurements:
    """Test a model's units with gratings, bars and random dots, and fit Gabor functions to its fields.

    Parameters
    ----------
    cells
        Any torch module or function from float patches (n, eye, y, x), in grey levels from 0 to 255 and with
        the left eye first, to responses (n, unit). Its fields are estimated from its responses to noise.
        The path of a `units.npz` serves too.
        Or linear filters: a `Population`, the path of a `cells.npz`, or an array (cell, subunit, eye, y, x).
    size_px
        The side of the patches that a model takes. Unset, it is that of its filters, or else 40.
    stimuli
        The contrast, the dots, the number of trials and the angle of a pixel.
    seed
        Draws the dots and the noise.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    Measurements
        A value of each measure for each unit. Disparity is left minus right, and positive is near.

    Examples
    --------
    >>> def unlikeness(patches):
    ...     return abs(patches[:, 0] - patches[:, 1])[:, 4:12, 4:12].mean((1, 2))
    >>> measure(unlikeness, size_px=16)["tuning_class"].tolist()
    ['tuned-inhibitory']
    """
    check_progress(progress)
    stimuli = checked_settings(stimuli, StimulusSettings)
    rng = random_generator(seed)
    subject, known = subject_of(cells, size_px)

    progress("Measuring", 0, 3)
    stereograms = random_dots(subject, stimuli, rng)
    progress("Measuring", 1, 3)
    gratings = drifting_gratings(subject, stimuli.contrast)
    progress("Measuring", 2, 3)
    bars = flashed_bars(subject, gratings.columns, stereograms.exponents, stimuli.contrast)
    if known is None or not isinstance(subject, LinearCells):
        rng = random_generator(seed, NOISE_STREAM)
        fields = estimate_fields(subject, gratings.columns, stereograms.exponents, stimuli, rng, progress)
        known = with_estimates(known, fields)

    fits = fit_cells(known.filters)
    share = position_share(known, fits)
    surfaces = disparity_surface(known.filters, stereograms.disparities_px[-1])
    deg_per_px = stimuli.deg_per_px or pixel_angle_deg(known.recordings)
    experiments = gratings.columns | bars.columns | stereograms.columns
    table = cell_table(known, fits, experiments, surfaces, share, deg_per_px)
    stimuli = replace(stimuli, deg_per_px=deg_per_px)
    return Measurements(table, known, fits, gratings, bars, stereograms, surfaces, share, stimuli)
