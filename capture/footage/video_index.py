"""List the frames of a video from its packets, since headers miscount them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from . import damage
from .containers import PAIRED_TAG, is_avi, is_matroska, is_mp4, nominal_rate_hz, tags_of, tick_s
from .packets import Listing, Packet

SLACK_FRAMES = 4  # by which a whole file may end before its header says


@dataclass(frozen=True)
class FrameIndex:
    """Where each frame of a stream is. The arrays have one entry a frame.

    Attributes
    ----------
    stamps
        What a frame is known by: its time in ticks, or its count if `counted`.
    starts
        The stamp of the key frame that decoding it starts from.
    start_s
        When the stream begins, even if its first frames are damaged.
    packet_stamps
        For a stream that cannot be sought, the stamp of each packet that is to be decoded, by its number.
    """

    times_s: np.ndarray
    stamps: np.ndarray
    starts: np.ndarray
    start_s: float
    counted: bool = False
    timed: bool = True
    is_cut_short: bool = False
    packet_stamps: dict[int, int] = field(default_factory=dict)


def index_frames(
    path: Path, container: InputContainer, stream: av.VideoStream, listing: Listing
) -> FrameIndex:
    """Find each sound frame's time, and the key frame that decoding it starts from."""
    packets = listing.packets[stream.index]
    ends_in_half = bool(packets) and packets[-1].is_incomplete
    if ends_in_half:
        packets = packets[:-1]
    # Raw streams have no presentation times, and AVI cannot store those of reordered frames.
    lacks_times = any(packet.shown_at is None for packet in packets)
    counted = lacks_times or (is_avi(container) and stream.codec_context.has_b_frames)

    packets, usable, is_irregular = sound_packets(path, container, stream, packets, counted)
    if counted:
        index = index_by_count(packets, usable, container, stream)
    else:
        index = index_by_time(packets, usable, tick_s(stream))
    if not (counted or is_irregular):
        index = replace(index, packet_stamps={})
    if listing.trailing_bytes is None or not len(index.times_s):
        return index
    is_cut_short = ends_in_half or not usable[-1] or ends_early(path, container, stream, index, listing)
    return replace(index, is_cut_short=is_cut_short)


def sound_packets(
    path: Path, container: InputContainer, stream: av.VideoStream, packets: list[Packet], counted: bool
) -> tuple[list[Packet], np.ndarray, bool]:
    """The packets at their true times, which of them give true frames, and whether any of that is unusual."""
    period_ticks = 1 / nominal_rate_hz(stream) / tick_s(stream)
    joins: list[int] = []
    losses: list[int] = []
    keeps_time = not counted  # whether the times can be trusted beyond a loss
    if is_avi(container):
        losses = damage.losses_in_avi(path, packets)
        indexed = damage.timed_by_avi_index(path, stream, packets) if losses else packets
        packets, keeps_time = indexed or packets, indexed is not None
    elif not (counted or is_mp4(container)):  # an MP4's edits may overlap, and its index is never lost
        packets, joins = damage.after_restarts(packets, period_ticks)
        if is_matroska(container):
            losses = damage.losses_in_matroska(packets, period_ticks)

    spoilt = damage.spoilt_packets(packets, joins) | {loss - 1 for loss in losses}
    usable = damage.usable_packets(packets, spoilt, set(joins), counted)
    if spoilt and not keeps_time:
        usable[min(spoilt) :] = False
    return packets, usable, bool(spoilt or joins)


def order_shown(packets: Sequence[Packet]) -> np.ndarray:
    """The numbers of the packets in the order of their frames, as far as FFmpeg can tell it."""
    if any(packet.shown_at is None for packet in packets):
        return np.arange(len(packets))
    return np.argsort([packet.shown_at or 0 for packet in packets], kind="stable")


def index_by_count(
    packets: Sequence[Packet], usable: np.ndarray, container: InputContainer, stream: av.VideoStream
) -> FrameIndex:
    """The index of packets whose frames are known only by the order in which they are decoded."""
    if is_avi(container):
        times_s = np.array([packet.decoded_at for packet in packets]) * tick_s(stream)
    else:
        times_s = np.arange(len(packets)) / nominal_rate_hz(stream)
    counts = np.arange(usable.sum())
    return FrameIndex(
        times_s[usable[order_shown(packets)]],
        stamps=counts,
        starts=np.zeros_like(counts),
        start_s=min(times_s, default=0),
        counted=True,
        timed=is_avi(container),
        packet_stamps=dict(zip(np.flatnonzero(usable).tolist(), counts.tolist())),
    )


def index_by_time(packets: Sequence[Packet], usable: np.ndarray, tick_s: float) -> FrameIndex:
    """The index of packets that all say when they are shown."""
    shown_at = np.array([packet.shown_at for packet in packets], int)
    keys = np.unique([packet.shown_at or 0 for packet in packets if packet.is_key] or [0])
    # Nothing before the first key frame can be decoded.
    is_shown = np.array([not packet.is_hidden for packet in packets], bool) & (shown_at >= keys[0])
    stamps = np.unique(shown_at[is_shown & usable])
    return FrameIndex(
        stamps * tick_s,
        stamps,
        starts=keys[np.searchsorted(keys, stamps, "right") - 1],
        start_s=min(shown_at[is_shown], default=0) * tick_s,
        packet_stamps=dict(zip(np.flatnonzero(usable).tolist(), shown_at[usable].tolist())),
    )


def promised_end_s(container: InputContainer, stream: av.VideoStream) -> float | None:
    """When the header says that a stream ends, if it says."""
    if is_matroska(container):
        duration = tags_of(container, stream).get("DURATION")
        if duration is None:
            return None
        hours, minutes, seconds = map(float, duration.split(":"))
        return 3600 * hours + 60 * minutes + seconds
    if not stream.duration:
        return None
    return ((stream.start_time or 0) + stream.duration) * tick_s(stream)


def ends_early(
    path: Path, container: InputContainer, stream: av.VideoStream, index: FrameIndex, listing: Listing
) -> bool:
    """Whether a file holds less than its header promises."""
    if is_avi(container):  # its frame count is often wrong, but its byte count is not
        _, promised_bytes = np.fromfile(path, "<u4", 2)
        return int(promised_bytes) > path.stat().st_size
    if is_matroska(container) and container.duration is None:
        # Our recorder fills it in at the end. A live stream never does, and ends with its last packet.
        ends_in_half = (listing.trailing_bytes or 0) > damage.MATROSKA_OVERHEAD_BYTES
        return PAIRED_TAG in container.metadata or ends_in_half
    promised_s = promised_end_s(container, stream)
    if promised_s is None:
        return False
    longest_step_s = max(1 / nominal_rate_hz(stream), np.diff(index.times_s).max(initial=0))
    return promised_s > index.times_s[-1] + SLACK_FRAMES * longest_step_s
