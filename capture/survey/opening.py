"""Open a recording as the user means it: the right eyes, in step, rectified and trimmed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from ..calibration.fitting import apply_given, apply_nearby, nearby_revision
from ..calibration.formats import read_calibration
from ..footage.layouts import find_eyes
from ..footage.settings import FootageSettings
from ..footage.source import StereoSource
from ..support.messages import InputError, Progress, silent
from ..support.outputs import Inputs
from ..support.paths import AnyPath, existing
from ..support.settings import checked_settings
from .synchrony import synchronise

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


def open_footage(
    path: AnyPath,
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
    right
        The right eye's video, image or folder of images.
    settings
        The layout, the delay between the eyes, their order, and the stretch to use.
    calibration
        One or two files, or their folder. Left unset, one that lies beside the footage is used if
        it fits; an empty list uses none.
    defer
        Finding the eyes' delay and trying a calibration both decode frames. With `defer` they wait
        for `settled()`, which `extract` calls once it has the frames at hand.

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
    path = footage_path(path)
    files = calibration_files(calibration)
    given = read_calibration(*files) if files else None

    source = find_eyes(path, None if right is None else footage_path(right), settings)
    if settings.offset:
        source = source.delayed(settings.offset)
    source = source.between(settings.start_s, settings.end_s)

    # Absolute, since deferred steps may run on a worker that has another working folder.
    folder = path.absolute() if right is None and path.is_dir() else path.absolute().parent
    looks_nearby = calibration is None
    revision = nearby_revision(folder) if looks_nearby else repr(given)
    source = replace(source, reading=settings, calibration_revision=revision)
    if settings.stills is not None:
        source = replace(source, stills=settings.stills)

    def settle(source: StereoSource, progress: Progress = silent) -> StereoSource:
        """The steps that decode frames."""
        may_be_out_of_step = not (source.layout or source.stills)  # eyes that share a picture are in step
        if settings.offset is None and may_be_out_of_step:
            source = synchronise(source, progress)
        if settings.swap_eyes:
            source = source.swapped()
        if given:
            return apply_given(source, given)
        return apply_nearby(source, folder) if looks_nearby else source

    return replace(source, pending=settle) if defer else settle(source)


def as_source(recording: StereoSource | AnyPath) -> StereoSource:
    """One recording as a source, opened if it is a path."""
    if isinstance(recording, StereoSource):
        return recording
    if isinstance(recording, str | PathLike):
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
        At least one. Paths are opened with `defer`.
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
