"""Write a live rig to a file that is readable at every moment."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

from ..footage.takes import set_aside
from ..footage.writer import StereoWriter
from ..support.messages import InputError
from ..support.outputs import check_is_free, nearest_folder, output_file, unwritable
from ..support.paths import AnyPath
from .live import LivePair, LiveRig, Tally

Watch = Callable[[LivePair, Tally], None]


def check_take(path: AnyPath, force: bool) -> Path:
    """Refuse a file that cannot be recorded to, before the scene is played."""
    path = output_file(path, [".mkv"])
    check_is_free(path, force)
    folder = nearest_folder(path.parent)
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise unwritable(folder, error) from error
    return path


def record(rig: LiveRig, path: AnyPath, *, force: bool = False, watch: Watch | None = None) -> Tally:
    """Record losslessly until the rig stops.

    Parameters
    ----------
    rig
        The cameras.
    path
        An `.mkv` file, which is begun at the first pair and is readable at every moment.
    force
        Whether to rename a file that is in the way. It is never deleted.
    watch
        Called with each pair and the tally, after the pair is written.

    Returns
    -------
    Tally
        The `pairs` that were stored, and the frames `dropped`. If a camera or the disk failed, `fault`
        says so. `set_aside` is the new path of an earlier recording.
    """
    if not isinstance(rig, LiveRig):
        raise InputError(f"record takes a LiveRig, not {type(rig).__name__}.")
    path = check_take(path, force)
    pairs = iter(rig)
    if (first := next(pairs, None)) is None:
        rig.tally.fault = rig.tally.fault or "The recording was stopped before its first pair."
        return rig.tally
    earlier = set_aside(path) if force else None
    rig.tally.set_aside = str(earlier) if earlier else None
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(exist_ok=False)  # never write over a take that was begun meanwhile
    write_pairs(rig, first, pairs, path, watch)
    if not rig.tally.pairs:
        with suppress(OSError):
            path.unlink()
    return rig.tally


def write_pairs(
    rig: LiveRig, first: LivePair, rest: Iterator[LivePair], path: Path, watch: Watch | None
) -> None:
    """Write until the pairs end or a fault does, and leave the rig's tally at those in the file."""
    shape, rate_hz = first.images[0].shape, min(camera["rate_hz"] for camera in rig.granted)
    stored, fault = Tally(set_aside=rig.tally.set_aside), None
    try:
        with StereoWriter(path, shape, rate_hz) as writer:
            for pair in chain([first], rest):
                if any(image.shape != shape for image in pair.images):
                    fault = "A camera changed its frame size."
                    break
                writer.write(*pair)
                stored = copy(rig.tally)
                if watch:
                    watch(pair, rig.tally)
    except OSError as error:
        fault = f"Writing {path} failed: {error.strerror}."
    if fault:
        stored.fault = fault
        rig.tally = stored
