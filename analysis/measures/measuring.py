"""`measure`: put a model through the experiments, and fit its fields."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from capture import InputError
from capture.support import Progress, check_progress, checked_settings, random_generator, silent
from stability.model import CellFile

from ..fields.binocular import CellFits, fit_cells
from ..fields.cells import MAX_CELLS, Cells, as_cells
from ..fields.window_bias import kept_share
from ..physiology.bars import flashed_bars
from ..physiology.gratings import drifting_gratings
from ..physiology.models import CheckedModel, Model
from ..physiology.reverse_correlation import estimate_fields
from ..physiology.stereograms import random_dots
from ..physiology.subjects import AnyModel, LinearCells, Subject
from ..stimuli.settings import StimulusSettings
from .measurements import Measurements
from .surfaces import disparity_surface
from .table import cell_table, pixel_angle_deg

MAX_SUBUNITS = 16
MIN_SIDE_PX, MAX_SIDE_PX, USUAL_SIDE_PX = 6, 256, 40
NOISE_STREAM = 1  # of random numbers; the dots have their own, so that they are the same for any model


def check_size(filters: np.ndarray) -> None:
    """Refuse fields that are too small to fit, or too large for memory."""
    count, subunits, _, height, width = filters.shape
    sides_fit = min(height, width) >= MIN_SIDE_PX and max(height, width) <= MAX_SIDE_PX
    if count > MAX_CELLS or subunits > MAX_SUBUNITS or not sides_fit:
        raise InputError(
            f"Fields shaped {filters.shape} cannot be measured. The limits are {MAX_CELLS} cells, "
            f"{MAX_SUBUNITS} subunits, and sides of {MIN_SIDE_PX} to {MAX_SIDE_PX} px."
        )


def is_told_by_its_filters(model: Any) -> bool:
    """Whether something that can be called is a `Population` whose response nothing has changed."""
    if not hasattr(model, "as_cell_file"):
        return False
    from stability import Population, Preprocessing  # not at the top: files are measured without torch

    if type(model) is not Population or type(model.preprocessing) is not Preprocessing:
        return False
    return not (model._forward_hooks or model._forward_pre_hooks or "forward" in vars(model))


def patch_shape(size_px: int | None, cells: CellFile | None) -> tuple[int, ...]:
    """(y, x) of the patches to show. Cells that have filters know it."""
    if size_px is not None and not (isinstance(size_px, Integral) and MIN_SIDE_PX <= size_px <= MAX_SIDE_PX):
        raise InputError(
            f"size_px must be a whole number from {MIN_SIDE_PX} to {MAX_SIDE_PX}, not {size_px!r}."
        )
    if size_px is None and cells:
        check_size(cells.filters)
        return cells.filters.shape[-2:]
    return (int(size_px or USUAL_SIDE_PX),) * 2


def subject_of(given: "Cells | Model", size_px: int | None) -> tuple[Subject, CellFile | None]:
    """What to show the stimuli to, and the cells' file if there is one."""
    model: Any = given
    if callable(model) and not is_told_by_its_filters(model):
        ancestor = as_cells(model) if hasattr(model, "as_cell_file") else None
        return AnyModel(CheckedModel(model, patch_shape(size_px, ancestor))), ancestor
    cells = as_cells(model)
    check_size(cells.filters)
    height, width = cells.filters.shape[-2:]
    if patch_shape(size_px, cells) != (height, width):
        raise InputError(
            f"These cells take patches of {width}x{height} px, not {size_px}. Leave size_px out."
        )
    return LinearCells(cells.filters, cells.basis if cells.contrast_gain else None), cells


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
    if known is None or isinstance(subject, AnyModel):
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
