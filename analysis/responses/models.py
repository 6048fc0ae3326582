"""The model that is mapped, and the patches that it is used to."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from capture import InputError, PatchSettings
from capture.support import as_numbers
from stability import Population, SecondLayer, load

from ..fields.cells import Cells, as_cells
from ..physiology.models import BATCH_VALUES, CheckedModel, Model
from ..stimuli.images import MID_GREY

NEARLY_BLACK = 2  # grey levels


def as_model(given: "Model | Cells") -> Model:
    """Whatever can be called is taken as it is, so a subclass keeps its own `forward`."""
    if callable(given):
        return given
    return load(given) if isinstance(given, str | PathLike) else Population.from_cell_file(as_cells(given))


def patch_settings(model: Model, **asked: Any) -> PatchSettings:
    """How a population's first patch set was cut, or else the defaults, but for what the user has set."""
    settings = PatchSettings()
    if isinstance(model, SecondLayer):
        model = model.cells
    if isinstance(model, Population):
        height, width = model.filters.shape[-2:]
        if height != width:
            raise InputError("A response map needs square receptive fields.")
        settings = replace(model.run.patches[0].settings if model.run else settings, size_px=width)
    return replace(settings, **{name: value for name, value in asked.items() if value is not None})


def chosen_units(units: Sequence[int] | None, available: np.ndarray) -> np.ndarray:
    """The numbers of the units that a user asks for, by number or by a mask. Unset, all that there are."""
    if units is None:
        return available
    mask = np.asarray(units, object)
    if mask.shape == available.shape and all(isinstance(each, bool | np.bool_) for each in mask):
        units = available[mask.astype(bool)].tolist()
    numbers = as_numbers(units, "The units")
    if numbers.ndim != 1 or not numbers.size or not np.isin(numbers, available).all():
        listed = np.array2string(available, separator=", ", threshold=12)
        raise InputError(f"The units must be a list of one or more of {listed}.")
    return numbers.astype(int)


def batch_size(model: CheckedModel) -> int:
    """How many patches go in one call, with room for one more."""
    height, width = model.shape
    return BATCH_VALUES // (2 * height * width) - 1


def respond(model: CheckedModel, patches: np.ndarray) -> np.ndarray:
    """Responses (patch, unit) to one batch of uint8 patches (patch, eye, y, x)."""
    levels = patches.astype(np.float32)
    if patches.max() < NEARLY_BLACK:  # on their own, they would be refused as running from 0 to 1
        levels = np.concatenate([levels, np.full_like(levels[:1], MID_GREY)])
    return model(levels)[: len(patches)]
