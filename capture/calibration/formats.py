"""Read a calibration in any of the known formats, and refuse one that no rig could have."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..support.messages import InputError
from ..support.paths import AnyPath, existing, printable
from .conventions import Rig, interpret
from .documents import Document, read_documents
from .locating import possible_files, usual_files, with_partner
from .model import Calibration
from .tables import RemapTables

ROTATION_TOLERANCE = 0.01  # files round their numbers


def read_calibration(*paths: AnyPath) -> list[Rig]:
    """Read the calibration that OpenCV, KITTI, EuRoC, Kalibr, ROS, ZED or `Calibration.save` wrote.

    Parameters
    ----------
    *paths
        A file, the two files of a calibration that comes in two, or their folder. Given one of two
        files, such as `left.yaml`, it finds the other.

    Returns
    -------
    list of Calibration
        Every rig described. There are several where a file covers several frame sizes or camera pairs.
        A file of remap tables gives an object that has only their `maps`, and no `deg_per_px`.
    """
    return read_files(files_meant(paths))


def read_files(files: Sequence[Path]) -> list[Rig]:
    """The rigs that some files describe together."""
    name = printable(" + ".join(dict.fromkeys(file.name for file in files)))
    documents = [document for file in files for document in read_documents(file)]
    try:
        calibrations = rigs_in(documents)
    except KeyError as error:
        raise InputError(f"The calibration {name} is incomplete: it has no {error.args[0]}.") from error
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        cause = str(error).removesuffix(".")
        raise InputError(f"The calibration {name} cannot be used: {cause}.") from error
    return [replace(calibration, name=name) for calibration in calibrations]


def files_meant(paths: Sequence[AnyPath]) -> list[Path]:
    """The files of the one calibration that a user's paths point at."""
    given = [existing(path) for path in paths]
    if not given:
        raise InputError("No calibration was given. Name its file, its two files or their folder.")
    if len(given) == 1:
        return files_at(given[0])
    for path in given:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give one folder alone, or the files themselves.")
    return given


def files_at(path: Path) -> list[Path]:
    """The files of the calibration that a file is part of, or that a folder holds."""
    leads = [path]
    if path.is_dir():
        leads = usual_files(path) or possible_files(path)
    groups = {tuple(with_partner(lead.absolute())) for lead in leads}
    if len(groups) > 1:  # such as each camera's own results, beside those of the pair
        groups = set(filter(describe_a_rig, groups)) or groups
    if len(groups) != 1:
        raise InputError(f"{path} holds {len(groups)} calibrations. Name the file to use.")
    return list(groups.pop())


def describe_a_rig(files: Sequence[Path]) -> bool:
    """Whether some files can be read as a calibration."""
    try:
        read_files(files)
    except InputError:
        return False
    return True


def rigs_in(documents: list[Document]) -> list[Rig]:
    """The rigs that some documents describe: at least one, and each of them possible."""
    with np.errstate(all="ignore"):  # a division by zero leaves a value that is refused below
        calibrations = interpret(documents)
    if not calibrations:
        raise ValueError("it describes no pair of cameras")
    for calibration in calibrations:
        if isinstance(calibration, RemapTables):
            check_tables(calibration)
        else:
            check_is_possible(calibration)
    return calibrations


def check_tables(tables: RemapTables) -> None:
    """Raise `ValueError` for tables that could rectify no footage."""
    planes = [*tables.maps(0), *tables.maps(1)]
    if len({plane.shape for plane in planes}) > 1 or min(tables.size) < 2:
        raise ValueError("its remap tables are not all the size of one frame")
    if not np.isfinite(planes).all():
        raise ValueError("it holds values that are not numbers")


def check_is_possible(calibration: Calibration) -> None:
    """Raise `ValueError` for numbers that no rig could have."""
    rotation, translation = calibration.rotation, calibration.translation
    matrices = [lens.matrix for lens in calibration.lenses]
    distortions = [lens.distortion for lens in calibration.lenses]
    if not all(np.isfinite(part).all() for part in (rotation, translation, *matrices, *distortions)):
        raise ValueError("it holds values that are not numbers")
    lengths_px = [*matrices[0].diagonal(), *matrices[1].diagonal(), *(calibration.size or ())]
    if min(lengths_px) <= 0:
        raise ValueError("a focal length or a frame size is not positive")
    if any(matrix[2, :2].any() for matrix in matrices):
        raise ValueError("a camera matrix is transposed, as MATLAB has them: its last row must be 0 0 1")
    if abs(rotation @ rotation.T - np.eye(3)).max() > ROTATION_TOLERANCE:
        raise ValueError("its rotation is not a rotation")
    if not translation.any():
        raise ValueError("its two cameras are in one place")
