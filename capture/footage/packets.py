"""List the packets of a video file, and find the signs of damage that show without decoding."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from .containers import tick_s

ZERO_RUN = bytes(1024)
NEVER_LONG_ZERO = ("h264", "hevc", "mpeg4", "ffv1")  # codecs whose pictures hold no such run
LENGTH_PREFIXED = ("h264", "hevc")
LENGTH_BYTES = 4
START_CODES = (b"\0\0\1", b"\0\0\0\1")  # which some containers have in place of lengths
FIRST_BYTES = {"mjpeg": b"\xff\xd8", "mpeg4": b"\x00\x00\x01"}
PLACEHOLDER_BYTES = 8  # a packet this small only says that a frame is repeated


class Packet(NamedTuple):
    """What is known of a frame without decoding it. Times are in the stream's ticks."""

    shown_at: int | None
    decoded_at: int | None
    is_key: bool
    is_hidden: bool
    position: int  # of its first byte in the file
    unread: range  # the bytes that were passed over since this stream's last packet, where most were
    is_incomplete: bool  # as the demuxer says
    is_malformed: bool


class Listing(NamedTuple):
    """The packets of some streams, by each stream's index, and how many bytes follow the last.

    `trailing_bytes` is None if the listing stopped before the end of the file.
    """

    packets: dict[int, list[Packet]]
    trailing_bytes: int | None


class Horizon(NamedTuple):
    """How much of a video is wanted: its first `end_s` seconds, and then some spare frames."""

    end_s: float
    spare_frames: int


def has_whole_units(data: bytes) -> bool:
    """Whether H.264 or HEVC data is a chain of units that each begin with their length."""
    position, unpadded_end = 0, len(data.rstrip(b"\0"))
    while position + LENGTH_BYTES < unpadded_end:
        length = int.from_bytes(data[position : position + LENGTH_BYTES])
        if not length:
            return False
        position += LENGTH_BYTES + length
    return 0 < position <= len(data)


def is_malformed(data: bytes, codec: str) -> bool:
    """Whether a packet lacks the outward form of its codec's pictures."""
    if len(data) <= PLACEHOLDER_BYTES:
        return False
    if codec in NEVER_LONG_ZERO and ZERO_RUN in data.rstrip(b"\0"):  # zeros at the end are padding
        return True
    if codec in LENGTH_PREFIXED:
        return not (data.startswith(START_CODES) or has_whole_units(data))
    return not data.startswith(FIRST_BYTES.get(codec, b""))


def is_beyond(horizon: Horizon, packets: Sequence[Packet], stream: av.VideoStream) -> bool:
    """Whether a stream's packets reach past what is wanted of it."""
    if len(packets) <= horizon.spare_frames:
        return False
    first, last = packets[0], packets[-1 - horizon.spare_frames]
    for start, end in ((first.shown_at, last.shown_at), (first.decoded_at, last.decoded_at)):
        if start is not None and end is not None:
            return (end - start) * tick_s(stream) > horizon.end_s
    return False


def list_packets(
    path: Path, container: InputContainer, streams: Sequence[av.VideoStream], horizon: Horizon | None
) -> Listing:
    """Go through a file once. All its streams are read, so that bytes which belong to none are seen."""
    codecs = {stream.index: stream.codec_context.name for stream in streams}
    packets: dict[int, list[Packet]] = {index: [] for index in codecs}
    unread = dict.fromkeys(codecs, range(0))
    read_to = 0
    for packet in container.demux():
        if not packet.size:
            continue
        position = packet.pos or read_to
        passed_over = range(read_to or position, position)
        unread = {index: max(before, passed_over, key=len) for index, before in unread.items()}
        read_to = max(read_to, position + packet.size)
        index = packet.stream_index
        if index not in codecs:
            continue
        timing = packet.pts, packet.dts, packet.is_keyframe, packet.is_discard
        malformed = is_malformed(bytes(packet), codecs[index])
        packets[index].append(Packet(*timing, position, unread[index], packet.is_corrupt, malformed))
        unread[index] = range(0)
        if horizon and all(is_beyond(horizon, packets[stream.index], stream) for stream in streams):
            return Listing(packets, None)
    return Listing(packets, path.stat().st_size - read_to)
