"""Decode chosen frames of a video stream: by seeking, or from the start where seeking would go astray."""

from collections.abc import Iterable, Iterator, Sequence

import av
import numpy as np
from av.container import InputContainer

from .containers import decode, tick_s
from .video_index import FrameIndex

Stamped = Iterator[tuple[int, av.VideoFrame]]
"""Decoded frames, each with the stamp that the index knows it by."""


def chosen_frames(
    container: InputContainer, stream: av.VideoStream, index: FrameIndex, frames: Sequence[int]
) -> Iterator[av.VideoFrame | None]:
    """The given frames, which ascend, with None for one that does not come."""
    if index.packet_stamps:
        replayed = replay(container, stream, index, frames)
        decoded = enumerate(replayed) if index.counted else stamped(replayed)
        for wanted in frames:
            yield advance(decoded, index.stamps[wanted])
        return
    for other in container.streams:
        if other is not stream:
            other.discard = av.stream.Discard.all
    decoded = stamped(decode(container, stream))
    upcoming = 0
    for wanted in frames:
        if index.starts[wanted] > index.stamps[upcoming]:  # only where that skips some decoding
            decoded = stamped(seek(container, stream, index, wanted))
        yield advance(decoded, index.stamps[wanted])
        upcoming = wanted + 1


def stamped(frames: Iterable[av.VideoFrame]) -> Stamped:
    return ((frame.pts, frame) for frame in frames if frame.pts is not None)


def advance(decoded: Stamped, wanted_stamp: int) -> av.VideoFrame | None:
    """Draw from the decoded frames until the wanted one comes, or a later one."""
    for stamp, frame in decoded:
        if stamp >= wanted_stamp:
            return frame if stamp == wanted_stamp else None
    return None


def seek(
    container: InputContainer, stream: av.VideoStream, index: FrameIndex, wanted: int
) -> Iterator[av.VideoFrame]:
    """Frames from the key frame before `wanted`, or earlier."""
    target = int(index.starts[wanted])
    step_back = max(1, round(1 / tick_s(stream)))  # a second, in ticks
    while True:
        container.seek(target, stream=stream)
        frames = decode(container, stream)
        first = next(frames, None)
        if first is not None and first.pts is not None and first.pts <= index.stamps[wanted]:
            yield first
            yield from frames
            return
        if target < index.starts[0]:
            return
        # Containers without an index, such as MPEG-TS, land late.
        target -= step_back
        step_back *= 2


def needed_packets(index: FrameIndex, frames: Sequence[int]) -> set[int]:
    """The numbers of the sound packets from each frame's key frame to its own. Counted frames need all."""
    if index.counted:
        return set(index.packet_stamps)
    number_of = {stamp: number for number, stamp in index.packet_stamps.items()}
    needed = np.zeros(max(index.packet_stamps) + 1, bool)
    for frame in frames:
        needed[number_of.get(index.starts[frame], 0) : number_of[index.stamps[frame]] + 1] = True
    return set(np.flatnonzero(needed).tolist()) & set(index.packet_stamps)


def replay(
    container: InputContainer, stream: av.VideoStream, index: FrameIndex, frames: Sequence[int]
) -> Iterator[av.VideoFrame]:
    """The given frames among others, from packets that are read in the order in which they were listed."""
    needed = needed_packets(index, frames)
    last = max(needed)
    packets = (packet for packet in container.demux(stream) if packet.size)
    for number, packet in zip(range(last + 1), packets):
        if number not in needed:
            continue
        if packet.is_keyframe and number - 1 not in needed and not index.counted:
            yield from stream.decode(None)  # the frames that it holds back would be lost in the jump
            stream.codec_context.flush_buffers()
        packet.pts = index.packet_stamps[number]
        yield from stream.decode(packet)
    yield from stream.decode(None)
