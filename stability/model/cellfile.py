"""The `cells.npz` format. It needs no torch, so figures are drawn without loading it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any
from zipfile import BadZipFile
from zlib import error as DeflateError

import numpy as np

from capture import InputError, Recording
from capture.support import AnyPath, Record, as_numbers, as_path, parse_provenance, staged_file

from .history import TrainingRun

FORMAT, FORMAT_VERSION = "cyclopean cells", 3
EYES = 2
UNIT_WEIGHTS = "unit_weights"  # the array that marks a second layer's file


@dataclass(frozen=True, eq=False)
class CellFile:
    """What a `cells.npz` holds. Fields from other tools have `filters` alone.

    Attributes
    ----------
    filters
        float32 (cell, subunit, eye, y, x), in pixel space, with the left eye first.
    basis
        The window and whitening (component, y, x) that the cells were trained behind, or None.
    window_sd_px
        The standard deviation of that window, or None if it is unknown.
    contrast_gain
        Whether all drives are divided by the contrast that `basis` measures.
    run
        How the cells were trained, or None.
    provenance
        The record that is stored with them. Nothing is decided by it.
    estimated
        Whether the filters are not the model's own, but were estimated from its responses.
    """

    filters: np.ndarray
    basis: np.ndarray | None = None
    window_sd_px: float | None = None
    contrast_gain: bool = False
    run: TrainingRun | None = None
    provenance: Record = field(default_factory=dict)
    estimated: bool = False

    @property
    def recordings(self) -> tuple[Recording, ...]:
        """The footage that the cells learned from, as far as it is known."""
        return self.run.recordings if self.run else ()

    @property
    def synthetic(self) -> bool:
        """Whether they are known to have learned from rendered footage."""
        return bool(self.run and self.run.synthetic)


def checked_filters(given: object, name: str = "filters") -> np.ndarray:
    """Filters as float32 (cell, subunit, eye, y, x), or an error that begins with `name`."""
    filters = as_numbers(given, name)
    if filters.ndim != 5 or filters.shape[2] != EYES or not filters.size:
        raise InputError(
            f"{name} must be shaped (cell, subunit, eye, y, x) with 2 eyes; they are shaped {filters.shape}."
        )
    if not np.isfinite(filters).all():
        raise InputError(f"{name} hold NaN or infinite values. Remove those cells.")
    return filters.astype(np.float32)


def from_version_1(cells: CellFile) -> CellFile:
    """Version 1 kept the window and the gain only among the settings of training."""
    if cells.run is None or cells.basis is None:
        return cells
    settings = cells.run.settings
    window_sd_px = settings.window and settings.window * cells.basis.shape[-1]
    return replace(cells, window_sd_px=window_sd_px, contrast_gain=bool(settings.contrast_gain))


def from_arrays(arrays: Mapping[str, np.ndarray], path: AnyPath) -> CellFile:
    """The cells in an open file of any version."""
    if UNIT_WEIGHTS in arrays:
        raise InputError(f"{path} holds a second layer, which has no filters. Measure it with `analyze`.")
    if "filters" not in arrays:
        raise InputError(f"{path} has no array named filters, so it holds no cells.")
    record = {}
    if "provenance" in arrays:
        record = parse_provenance(str(arrays["provenance"]), FORMAT, FORMAT_VERSION, as_path(path))
    cells = CellFile(
        filters=checked_filters(arrays["filters"], f"The filters in {path}"),
        basis=arrays.get("basis"),
        window_sd_px=float(arrays["window_sd_px"]) if "window_sd_px" in arrays else None,
        contrast_gain=bool(arrays.get("contrast_gain", False)),
        run=TrainingRun.from_record(record) if "curves" in record else None,
        provenance=record,
    )
    return from_version_1(cells) if record.get("format_version") == 1 else cells


@contextmanager
def opened(path: AnyPath) -> Iterator[Mapping[str, np.ndarray]]:
    """The arrays of an `.npz` file. Whatever is missing or wrong in it is reported as damage."""
    path = as_path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a cells.npz that `learn` or `train` wrote.")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            yield arrays
    except InputError:
        raise
    except (BadZipFile, DeflateError, ValueError, EOFError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged or is not an .npz file ({error}).") from error


def read_cells(path: AnyPath) -> CellFile:
    """Open a `cells.npz` of any released version, or any `.npz` file with an array `filters`."""
    with opened(path) as arrays:
        return from_arrays(arrays, as_path(path))


def holds_units(path: AnyPath) -> bool:
    """Whether a file holds a second layer.

    Parameters
    ----------
    path
        Of an `.npz` file.

    Returns
    -------
    bool
    """
    with opened(path) as arrays:
        return UNIT_WEIGHTS in arrays


def as_arrays(cells: CellFile) -> dict[str, Any]:
    """What the newest version of the format stores."""
    record = {**cells.provenance, "format": FORMAT, "format_version": FORMAT_VERSION}
    arrays: dict[str, Any] = {
        "filters": cells.filters,
        "basis": cells.basis,
        "window_sd_px": cells.window_sd_px,
        "contrast_gain": cells.contrast_gain,
        "provenance": json.dumps(record),
    }
    return {name: array for name, array in arrays.items() if array is not None}


def write_arrays(arrays: dict[str, Any], path: AnyPath, force: bool) -> None:
    with staged_file(path, [".npz"], force) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


def write_cells(cells: CellFile, path: AnyPath, force: bool) -> None:
    """Store cells in the newest version of the format."""
    write_arrays(as_arrays(cells), path, force)
