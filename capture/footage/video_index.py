"""List the frames of a video from its packets, since headers miscount them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from .containers import tags_of
from .track import ASSUMED_RATE_HZ

SLACK_FRAMES = 4  # by which a whole file may end before its header says


class Packet(NamedTuple):
    """What is known of a frame without decoding it. Times are in the stream's ticks."""

    shown_at: int | None
    decoded_at: int | None
    is_key: bool
    is_hidden: bool


@dataclass(frozen=True)
class FrameIndex:
    """Where each frame of a stream is. The arrays have one entry a frame."""

    times_s: np.ndarray
    stamps: np.ndarray  # what it is known by: its time in ticks, or its count if `counted`
    starts: np.ndarray  # the stamp of the key frame that decoding it starts from
    counted: bool = False
    timed: bool = True


def nominal_rate_hz(stream: av.VideoStream) -> float:
    """The frame rate that the header suggests."""
    return float(stream.guessed_rate or ASSUMED_RATE_HZ)


def tick_s(stream: av.VideoStream) -> float:
    """The unit of a stream's times."""
    return float(stream.time_base or 1 / nominal_rate_hz(stream))


def list_packets(container: InputContainer, stream: av.VideoStream) -> tuple[list[Packet], bool]:
    """A stream's whole packets, and whether the file ends in the middle of another."""
    packets = []
    ends_in_half = False
    for packet in container.demux(stream):
        if packet.size:
            packets.append(Packet(packet.pts, packet.dts, packet.is_keyframe, packet.is_discard))
            ends_in_half = packet.is_corrupt
    if ends_in_half:
        packets.pop()
    return packets, ends_in_half


def index_frames(packets: list[Packet], container: InputContainer, stream: av.VideoStream) -> FrameIndex:
    """Find each frame's time, and the key frame that decoding it starts from."""
    # Raw streams have no presentation times, and AVI cannot store those of reordered frames.
    is_avi = container.format.name == "avi"
    lacks_times = any(packet.shown_at is None for packet in packets)
    if not lacks_times and not (is_avi and stream.codec_context.has_b_frames):
        return index_by_time(packets, tick_s(stream))
    counts = np.arange(len(packets))
    if is_avi:
        times_s = np.array([packet.decoded_at for packet in packets]) * tick_s(stream)
    else:
        times_s = counts / nominal_rate_hz(stream)
    return FrameIndex(times_s, counts, starts=np.zeros_like(counts), counted=True, timed=is_avi)


def index_by_time(packets: list[Packet], tick_s: float) -> FrameIndex:
    """The index of packets that all say when they are shown."""
    keys = np.unique([packet.shown_at or 0 for packet in packets if packet.is_key] or [0])
    stamps = np.unique([packet.shown_at or 0 for packet in packets if not packet.is_hidden])
    stamps = stamps[stamps >= keys[0]]  # nothing before the first key frame can be decoded
    starts = keys[np.searchsorted(keys, stamps, "right") - 1]
    return FrameIndex(stamps * tick_s, stamps, starts)


def promised_end_s(container: InputContainer, stream: av.VideoStream) -> float | None:
    """When the header says that a stream ends, if it says."""
    if "matroska" in container.format.name:
        duration = tags_of(container, stream).get("DURATION")
        if duration is None:
            return None
        hours, minutes, seconds = map(float, duration.split(":"))
        return 3600 * hours + 60 * minutes + seconds
    if not stream.duration:
        return None
    return ((stream.start_time or 0) + stream.duration) * tick_s(stream)


def ends_early(path: Path, container: InputContainer, stream: av.VideoStream, times_s: np.ndarray) -> bool:
    """Whether a file whose frames are at these times holds less than its header promises."""
    if container.format.name == "avi":  # its frame count is often wrong, but its byte count is not
        _, promised_bytes = np.fromfile(path, "<u4", 2)
        return int(promised_bytes) > path.stat().st_size
    if "matroska" in container.format.name and container.duration is None:
        return True  # the writer never came back to fill it in
    promised_s = promised_end_s(container, stream)
    if promised_s is None:
        return False
    longest_step_s = max(1 / nominal_rate_hz(stream), np.diff(times_s).max(initial=0))
    return promised_s > times_s[-1] + SLACK_FRAMES * longest_step_s
