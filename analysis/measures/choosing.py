"""Make the subject of the experiments from whatever a user gives, by the quickest way that is true to it."""

from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np

from capture import InputError
from stability.model import ENERGY_FLOOR, CellFile, holds_units

from ..fields.cells import MAX_CELLS, Cells, as_cells
from ..physiology.models import CheckedModel, Model, as_tensor_for, is_module
from ..physiology.subjects import AnyModel, LinearCells, OnCells, Subject

MAX_SUBUNITS = 16
MIN_SIDE_PX, MAX_SIDE_PX, USUAL_SIDE_PX = 6, 256, 40


def check_size(filters: np.ndarray) -> None:
    """Refuse fields that are too small to fit, or too large for memory."""
    count, subunits, _, height, width = filters.shape
    sides_fit = min(height, width) >= MIN_SIDE_PX and max(height, width) <= MAX_SIDE_PX
    if count > MAX_CELLS or subunits > MAX_SUBUNITS or not sides_fit:
        raise InputError(
            f"Fields shaped {filters.shape} cannot be measured. The limits are {MAX_CELLS} cells, "
            f"{MAX_SUBUNITS} subunits, and sides of {MIN_SIDE_PX} to {MAX_SIDE_PX} px."
        )


def is_unaltered(model: Any, name: str) -> bool:
    """Whether a model is of this class of `stability` itself, with no subclass, hook or patch in any part."""
    if not is_module(model):
        return False
    import stability  # not at the top: files are measured without torch

    own_classes = (stability.SecondLayer, stability.Population, stability.Preprocessing)
    for part in model.modules():
        is_hooked = part._forward_hooks or part._forward_pre_hooks or "forward" in vars(part)
        if is_hooked or type(part) not in own_classes:
            return False
    return type(model) is getattr(stability, name)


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


def linear_cells(cells: CellFile, size_px: int | None) -> LinearCells:
    check_size(cells.filters)
    height, width = cells.filters.shape[-2:]
    if patch_shape(size_px, cells) != (height, width):
        raise InputError(
            f"These cells take patches of {width}x{height} px, not {size_px}. Leave size_px out."
        )
    return LinearCells(cells.filters, cells.basis if cells.contrast_gain else None, cells.basis)


def second_layer(units: Any, size_px: int | None) -> OnCells:
    """A `SecondLayer`, whose cells take the shortcut."""

    def layer(activities: np.ndarray) -> np.ndarray:
        # The floor that the module's cells have decides how the units answer a blank screen.
        floored = np.sqrt(activities**2 + ENERGY_FLOOR)
        return units.of_activities(as_tensor_for(units, floored)).numpy(force=True).astype(float)

    return OnCells(linear_cells(units.cells.as_cell_file(), size_px), layer, range(len(units)))


def subject_of(given: "Cells | Model", size_px: int | None) -> tuple[Subject, CellFile | None]:
    """What to show the stimuli to, and the cells' file if there is one."""
    model: Any = given
    if isinstance(model, str | PathLike) and holds_units(model):
        from stability import SecondLayer

        model = SecondLayer.load(model)
    if is_unaltered(model, "SecondLayer"):
        return second_layer(model, size_px), None
    if callable(model) and not is_unaltered(model, "Population"):
        ancestor = as_cells(model) if hasattr(model, "as_cell_file") else None
        return AnyModel(CheckedModel(model, patch_shape(size_px, ancestor))), ancestor
    cells = as_cells(model)
    return linear_cells(cells, size_px), cells
