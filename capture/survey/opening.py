"""Open a recording as the user means it: the right eyes, in step, rectified and trimmed."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

from ..calibration.fitting import apply_given, apply_nearby, nearby_revision
from ..calibration.formats import read_calibration
from ..footage.layouts import find_eyes
from ..footage.settings import FootageSettings
from ..footage.source import StereoSource
from ..support.messages import InputError
from ..support.outputs import Inputs
from ..support.paths import AnyPath, existing
from .synchrony import synchronise

Footage = StereoSource | AnyPath | Sequence[StereoSource | AnyPath]
"""Recordings: sources, or paths that each hold both eyes."""


def open_footage(
    path: AnyPath,
    right: AnyPath | None = None,
    settings: FootageSettings | None = None,
    *,
    calibration: AnyPath | Sequence[AnyPath] | None = None,
    defer: bool = False,
) -> StereoSource:
    """Open a recording that holds both eyes, or a left and a right video file or image folder.

    `calibration` is one or two files, or their folder. Left unset, one that lies beside the footage
    is used if it fits; an empty list uses none. Finding the eyes' delay and trying a calibration
    both decode frames. With `defer` they wait for `settled()`, which `extract` calls once it has
    the frames at hand.
    """
    settings, path = settings or FootageSettings(), existing(path)
    files = [calibration] if isinstance(calibration, str | PathLike) else calibration
    given = read_calibration(*files) if files else None
    source = find_eyes(path, None if right is None else existing(right), settings.layout)
    if settings.offset:
        source = source.delayed(settings.offset)
    folder = path if right is None else path.absolute().parent
    looks_nearby = files is None and folder.is_dir()
    source = replace(
        source.between(settings.start_s, settings.end_s),
        reading=settings,
        calibration_revision=nearby_revision(folder) if looks_nearby else repr(given),
    )

    def settle(source: StereoSource) -> StereoSource:
        if settings.offset is None and not source.layout:
            source = synchronise(source)
        if settings.swap_eyes:
            source = source.swapped()
        if given:
            return apply_given(source, given)
        return apply_nearby(source, folder) if looks_nearby else source

    return replace(source, pending=settle) if defer else settle(source)


def as_sources(footage: Footage) -> list[StereoSource]:
    given = footage if isinstance(footage, Sequence) and not isinstance(footage, str) else [footage]
    if not given:
        raise InputError("No footage was given. Name a stereo recording, or give --left and --right.")
    return [each if isinstance(each, StereoSource) else open_footage(each, defer=True) for each in given]


def inputs_of(sources: Sequence[StereoSource]) -> Inputs:
    """The files and folders that these recordings are read from."""
    return Inputs.join(source.inputs for source in sources)
