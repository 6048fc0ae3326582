"""Decode short footage once and hold it in memory. The rest is streamed."""

from collections.abc import Iterator, Sequence

from ..footage.source import StereoSource
from ..support.messages import Progress

HOLD_BYTES = 640 * 2**20


def fit_in_memory(sources: Sequence[StereoSource]) -> list[bool]:
    """Choose recordings to hold in memory, so that together they take no more than `HOLD_BYTES`.

    Parameters
    ----------
    sources
        The recordings. The earlier ones come first.

    Returns
    -------
    list of bool
        For each, whether to hold it.
    """
    room_bytes, fits = HOLD_BYTES, []
    for source in sources:
        size_bytes = len(source.tracks) * len(source) * source.width * source.height
        fits.append(size_bytes <= room_bytes)
        if fits[-1]:
            room_bytes -= size_bytes
    return fits


def held_where_possible(sources: Sequence[StereoSource], progress: Progress) -> Iterator[StereoSource]:
    """Decode recordings into memory for as long as there is room.

    Parameters
    ----------
    sources
        The recordings. Together they may take `HOLD_BYTES`, and those that do not fit are streamed.
    progress
        Called with a stage's name, the steps done and their total.

    Yields
    ------
    StereoSource
        Each recording, after the steps that `open_footage` deferred.
    """
    for source, fits in zip(sources, fit_in_memory(sources)):
        yield (source.held(progress) if fits else source).settled(progress)
