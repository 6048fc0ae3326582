"""`.npz` files of trained models. Slashes in the keys group the arrays, as they group files in folders."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple
from zipfile import BadZipFile
from zlib import error as DeflateError

import numpy as np

from capture import InputError
from capture.support import AnyPath, Record, as_path, parse_provenance, staged_file

Arrays = dict[str, np.ndarray]

# The last two are what torch gives for weights that are missing or misshapen.
DAMAGE = (
    BadZipFile,
    DeflateError,
    ValueError,
    EOFError,
    LookupError,
    TypeError,
    AttributeError,
    RuntimeError,
)


class Format(NamedTuple):
    """A kind of file, its newest version, and the command that writes it."""

    name: str
    version: int
    written_by: str


def write_archive(path: AnyPath, kind: Format, arrays: Arrays, record: Record, force: bool) -> None:
    """Store arrays, with a record of where they came from."""
    stamped = {**record, "format": kind.name, "format_version": kind.version}
    contents: dict[str, Any] = {**arrays, "provenance": json.dumps(stamped)}
    with staged_file(path, [".npz"], force) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **contents)


@contextmanager
def open_archive(path: AnyPath, kind: Format) -> Iterator[tuple[Mapping[str, np.ndarray], Record]]:
    """Yield a file's arrays, which are read on demand, and its record. Failures meanwhile count as damage."""
    path = as_path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give the .npz file that `{kind.written_by}` wrote.")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            text = str(archive.get("provenance", "{}"))
            yield archive, parse_provenance(text, kind.name, kind.version, path)
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(f"{path} is damaged or is not an .npz file ({error}).") from error


def names_within(archive: Mapping[str, np.ndarray], prefix: str) -> list[str]:
    """The groups whose keys begin with `prefix`: each key less that, and less its array's own name."""
    groups = (key.removeprefix(prefix).rpartition("/")[0] for key in archive if key.startswith(prefix))
    return list(dict.fromkeys(filter(None, groups)))


def arrays_within(archive: Mapping[str, np.ndarray], prefix: str) -> Arrays:
    """One group's arrays, by their own names."""
    names = (key.removeprefix(prefix) for key in archive if key.startswith(prefix))
    return {name: archive[prefix + name] for name in names if "/" not in name}


def check_is_among(name: object, known: Collection[str], kind: str) -> None:
    """Refuse a name that is not one of those known, and list them."""
    if not isinstance(name, str) or name not in known:
        raise InputError(f"The {kind} must be one of {', '.join(known)}, not {name!r}.")


def chosen(name: str | None, known: list[str], kind: str) -> str:
    """The name that a user gave, which may be left out if there is only one."""
    if name is None and len(known) == 1:
        return known[0]
    check_is_among(name, known, kind)
    return str(name)
