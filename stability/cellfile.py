"""The `cells.npz` format. It needs no torch, so figures are drawn without loading it."""

import json
from typing import Any, NamedTuple
from zipfile import BadZipFile
from zlib import error as DeflateError

import numpy as np

from capture import InputError
from capture.support.paths import AnyPath, as_path
from capture.support.provenance import parse_provenance
from capture.support.workspace import staged_file

FORMAT, FORMAT_VERSION = "cyclopean cells", 1


class CellFile(NamedTuple):
    """What a `cells.npz` holds. Fields from other tools have `filters` alone."""

    filters: np.ndarray  # (cell, subunit, eye, y, x)
    basis: np.ndarray | None  # (component, y, x): the whitening that the cells were trained behind
    provenance: dict[str, Any]


def checked_filters(filters: Any, name: str = "filters") -> np.ndarray:
    filters = np.asarray(filters)
    if filters.ndim != 5 or filters.shape[2] != 2 or not filters.size or filters.dtype.kind not in "fiu":
        raise InputError(
            f"{name} must be real numbers shaped (cell, subunit, eye, y, x) with 2 eyes; "
            f"they are {filters.dtype}, shaped {filters.shape}."
        )
    if not np.isfinite(filters).all():
        raise InputError(f"{name} hold NaN or infinite values. Remove those cells.")
    return filters.astype(np.float32)


def read_cells(path: AnyPath) -> CellFile:
    path = as_path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a cells.npz that `learn` or `train` wrote.")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            if "filters" not in arrays:
                raise InputError(f"{path} has no array named filters, so it holds no cells.")
            provenance = {}
            if "provenance" in arrays:
                provenance = parse_provenance(str(arrays["provenance"]), FORMAT, FORMAT_VERSION, path)
            filters = checked_filters(arrays["filters"], f"The filters in {path}")
            return CellFile(filters, arrays.get("basis"), provenance)
    except InputError:
        raise
    except (BadZipFile, DeflateError, ValueError, EOFError, KeyError) as error:
        raise InputError(f"{path} is damaged or is not an .npz file ({error}).") from error


def write_cells(cells: CellFile, path: AnyPath, force: bool) -> None:
    provenance = {**cells.provenance, "format": FORMAT, "format_version": FORMAT_VERSION}
    arrays: dict[str, Any] = {"filters": cells.filters, "provenance": json.dumps(provenance)}
    if cells.basis is not None:
        arrays["basis"] = cells.basis
    with staged_file(path, [".npz"], force) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)
