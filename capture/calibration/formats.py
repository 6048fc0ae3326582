"""Read a calibration in any of the known formats, and refuse one that no rig could have."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..support.messages import InputError
from ..support.paths import AnyPath, existing, printable
from .conventions import interpret
from .documents import Document, read_document
from .locating import text_files, usual_files, with_partner
from .model import Calibration

ROTATION_TOLERANCE = 0.01  # files round their numbers


def read_calibration(*paths: AnyPath) -> list[Calibration]:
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
    """
    files = files_meant(paths)
    name = printable(" + ".join(dict.fromkeys(file.name for file in files)))
    documents = [read_document(file) for file in files]
    try:
        calibrations = rigs_in(documents)
    except KeyError as error:
        raise InputError(f"The calibration {name} is incomplete: it has no {error.args[0]}.") from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:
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
        leads = usual_files(path) or text_files(path)
    groups = {tuple(with_partner(lead.absolute())) for lead in leads}
    if len(groups) != 1:
        raise InputError(f"{path} holds {len(groups)} calibrations. Name the file to use.")
    return list(groups.pop())


def rigs_in(documents: list[Document]) -> list[Calibration]:
    """The rigs that some documents describe: at least one, and each of them possible."""
    with np.errstate(all="ignore"):  # a division by zero leaves a value that is refused below
        calibrations = interpret(documents)
    if not calibrations:
        raise ValueError("it describes no pair of cameras")
    for calibration in calibrations:
        check_is_possible(calibration)
    return calibrations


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
    if abs(rotation @ rotation.T - np.eye(3)).max() > ROTATION_TOLERANCE:
        raise ValueError("its rotation is not a rotation")
    if not translation.any():
        raise ValueError("its two cameras are in one place")
