"""Find a bad output before the work starts."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .messages import DiskError, InputError
from .paths import IMAGE_SUFFIXES, AnyPath, as_path


class Inputs(NamedTuple):
    """What a job reads, and so what its results must leave alone."""

    files: tuple[Path, ...] = ()
    frame_folders: tuple[Path, ...] = ()  # a new picture in one of these would be taken for a frame
    homes: tuple[Path, ...] = ()  # the folders that were named as recordings of images

    @classmethod
    def of_files(cls, *given: object) -> "Inputs":
        """Those of the arguments that are paths. Arrays and other objects in memory are passed over."""
        return cls(tuple(as_path(each) for each in given if isinstance(each, str | os.PathLike)))

    @classmethod
    def join(cls, parts: Iterable["Inputs"]) -> "Inputs":
        """The inputs of several jobs together."""
        kinds = zip(*parts)
        return cls(*(tuple(path for paths in kind for path in paths) for kind in kinds))


NO_INPUTS = Inputs()


def is_among(path: Path, others: Iterable[Path]) -> bool:
    """Whether a file or folder is one of `others`, under any name or link."""
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def check_inputs_are_safe(folder: Path, names: Sequence[str], inputs: Inputs) -> None:
    """Refuse results that would replace an input, or be read as part of one."""
    for name in names:
        if is_among(folder / name, inputs.files):
            raise InputError(f"{folder / name} is one of the inputs. Choose another output.")
    pictures = [name for name in names if name.lower().endswith(IMAGE_SUFFIXES)]
    guarded = inputs.frame_folders + (inputs.homes if len(names) > 1 else ())
    if pictures and is_among(folder, guarded):
        raise InputError(
            f"{folder} holds the footage's images, and {pictures[0]} must not be mixed with them. "
            "Choose another output."
        )


def check_is_free(path: Path, force: bool) -> None:
    """Refuse a file that may not be replaced."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} exists. Choose another output, or replace it with --force.")


def output_file(path: AnyPath, suffixes: Sequence[str]) -> Path:
    """The path of a result, which must end in one of these suffixes."""
    path = as_path(path)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The output {path} must end in {' or '.join(suffixes)}.")
    return path


def nearest_folder(folder: Path) -> Path:
    """The folder itself, resolved, or the nearest above it that exists."""
    resolved = folder.resolve()
    nearest = next(place for place in (resolved, *resolved.parents) if place.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write in {folder}: {nearest} is a file. Choose another output.")
    return nearest


def unwritable(folder: Path, error: OSError) -> DiskError:
    """The error for a folder that takes no new file."""
    return DiskError(f"Cannot write in {folder}: {error.strerror}. Mend that, or choose another output.")


def bytes_within(folder: Path) -> int:
    """The size of all the files in and under a folder."""
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # a cluster's worker may still be writing there
            total += path.stat().st_size
    return total


def check_space(folder: Path, needed_bytes: int) -> None:
    """Refuse a job that will not fit on the folder's disk."""
    if needed_bytes > (free_bytes := shutil.disk_usage(folder).free):
        raise DiskError(
            f"This needs {needed_bytes / 1e9:,.2f} GB on disk, and {free_bytes / 1e9:,.2f} GB is free. "
            "Make room, write elsewhere, or ask for less."
        )
