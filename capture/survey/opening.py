"""Open a recording as the user means it: the right eyes, in step, rectified and trimmed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from ..calibration.fitting import apply_given, apply_nearby, nearby_revision
from ..calibration.formats import read_calibration
from ..footage.layouts import find_eyes
from ..footage.settings import FootageSettings
from ..footage.source import StereoSource
from ..support.cores import libraries_on_one_thread
from ..support.messages import InputError
from ..support.outputs import Inputs
from ..support.paths import AnyPath, existing
from ..support.settings import checked_settings
from .settling import Step, settle, unchanged

Footage = StereoSource | AnyPath | Sequence[StereoSource | AnyPath]
"""Recordings: sources, or paths that each hold both eyes."""

FOR_ARRAYS = "For frames in arrays, use `StereoSource.from_arrays(left, right)`."


def footage_path(path: AnyPath) -> Path:
    """The file or folder that a user gave as footage, which must exist."""
    if not isinstance(path, str | PathLike):
        raise InputError(f"Footage is opened from a path, not from {type(path).__name__}. {FOR_ARRAYS}")
    return existing(path)


def calibration_files(calibration: AnyPath | Sequence[AnyPath] | None) -> list[AnyPath]:
    """The paths that a user gave as a calibration, if any."""
    if calibration is None:
        return []
    if isinstance(calibration, str | PathLike) or not isinstance(calibration, Iterable):
        return [calibration]
    return list(calibration)


@libraries_on_one_thread()
def open_footage(
    path: AnyPath | StereoSource,
    right: AnyPath | None = None,
    settings: FootageSettings | None = None,
    *,
    calibration: AnyPath | Sequence[AnyPath] | None = None,
    defer: bool = False,
) -> StereoSource:
    """Open a stereo recording.

    Parameters
    ----------
    path
        A video, an image or a folder that holds both eyes. With `right`, it holds the left eye alone.
        Or a source from `StereoSource.from_arrays`, which is then read with `settings` as a file would be.
    right
        The right eye's video, image or folder of images.
    settings
        The layout, the delay between the eyes, their order, and the stretch to use.
    calibration
        One or two files, or their folder. Left unset, one that lies beside the footage is used if
        it fits; an empty list uses none.
    defer
        Finding the eyes' delay and order, and trying a calibration, all decode frames. With `defer` they
        wait for `settled()`, which `extract` calls once it has the frames at hand.

    Returns
    -------
    StereoSource
        It yields pairs of uint8 images (y, x), which are decoded as they are asked for.

    Examples
    --------
    >>> footage = open_footage("left.mp4", "right.mp4", FootageSettings(end_s=60))
    """
    settings = checked_settings(settings, FootageSettings)
    if isinstance(right, FootageSettings):
        raise InputError("The second argument is the right eye's path. Give the settings as `settings=`.")
    files = calibration_files(calibration)
    if isinstance(path, StereoSource):
        source, folder = unopened(path, right), None
    else:
        path = footage_path(path)
        source = find_eyes(path, None if right is None else footage_path(right), settings)
        # Absolute, since deferred steps may run on a worker that has another working folder.
        folder = path.absolute() if right is None and path.is_dir() else path.absolute().parent
    given = read_calibration(*files) if files else None

    if settings.offset:
        source = source.delayed(settings.offset)
    if folder or settings.start_s or settings.end_s is not None:  # arrays may have been trimmed already
        source = source.between(settings.start_s, settings.end_s)
    if settings.stills is not None:
        source = replace(source, stills=settings.stills)

    rectify: Step = unchanged
    revision = repr(given)
    if given:
        rectify = partial(apply_given, calibrations=given)
    elif calibration is None and folder:
        rectify, revision = partial(apply_nearby, folder=folder), nearby_revision(folder)

    steps = partial(settle, settings=settings, rectify=rectify)
    source = replace(source, reading=settings, calibration_revision=revision, pending=steps)
    return source if defer else source.settled()


def unopened(source: StereoSource, right: AnyPath | None) -> StereoSource:
    """A source that was given in place of a path, which must not have been through these steps."""
    if right is not None:
        raise InputError("A StereoSource holds both eyes already. Leave out the right eye's path.")
    if source.reading is not None:
        raise InputError(f"{source.name} is open already. For other settings, open its path again.")
    return source


def as_source(recording: StereoSource | AnyPath) -> StereoSource:
    """One recording as a source. A path is opened, and so are arrays, whose faults are yet to be found."""
    if isinstance(recording, StereoSource) and (recording.reading or recording.sign_verified is not None):
        return recording
    if isinstance(recording, StereoSource | str | PathLike):
        return open_footage(recording, defer=True)
    raise InputError(
        f"Footage must be a StereoSource, a path or a list of these, not {type(recording).__name__}. "
        f"{FOR_ARRAYS}"
    )


def as_sources(footage: Footage) -> list[StereoSource]:
    """Footage, in any form that a user may give it, as a list of sources.

    Parameters
    ----------
    footage
        A source, a path that holds both eyes, or a sequence of these.

    Returns
    -------
    list of StereoSource
        At least one. Paths and arrays are opened with `defer`.
    """
    if isinstance(footage, str | bytes) or not isinstance(footage, Sequence):
        return [as_source(footage)]
    if not footage:
        raise InputError("No footage was given. Name a stereo recording, or give --left and --right.")
    return [as_source(recording) for recording in footage]


def inputs_of(sources: Sequence[StereoSource]) -> Inputs:
    """The files and folders that recordings are read from.

    Parameters
    ----------
    sources
        The recordings.

    Returns
    -------
    Inputs
        What a job's output must not overwrite.
    """
    return Inputs.join(source.inputs for source in sources)
