"""Which packets of a damaged or joined video give true frames, and at what times."""

from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np

from .containers import open_video
from .packets import Packet

REORDERED_FRAMES = 16  # the furthest that a frame is stored from its place in time
HOLE_PERIODS = 1.5  # a longer step between frames means that one is missing
JOIN_PERIODS = 3  # the pause that is put between joined recordings, whose true distance is unknown
MATROSKA_OVERHEAD_BYTES = 256  # between one packet and the next
AVI_HEADER_BYTES, AVI_NAME_BYTES = 8, 4
FLAGGED_EARLY_BY = 2  # packets; MPEG-TS marks one of those before a break in its counter


def shifted(packet: Packet, ticks: int) -> Packet:
    shown_at, decoded_at = (None if time is None else time + ticks for time in packet[:2])
    return packet._replace(shown_at=shown_at, decoded_at=decoded_at)


def after_restarts(packets: Sequence[Packet], period_ticks: float) -> tuple[list[Packet], list[int]]:
    """The packets of recordings joined end to end, on one clock; and where each later one begins."""
    mended, joins = [], []
    shift, latest = 0, -np.inf
    for number, packet in enumerate(packets):
        if packet.shown_at is not None:
            reach = 0 if packet.is_key else REORDERED_FRAMES * period_ticks
            if packet.shown_at + shift < latest - reach:
                shift = round(latest + JOIN_PERIODS * period_ticks) - packet.shown_at
                joins.append(number)
            latest = max(latest, packet.shown_at + shift)
        mended.append(shifted(packet, shift) if shift else packet)
    return mended, joins


def spoilt_packets(packets: Sequence[Packet], joins: Sequence[int]) -> set[int]:
    """The numbers of the packets that are themselves damaged."""
    malformed = {number for number, packet in enumerate(packets) if packet.is_malformed}
    if 2 * len(malformed) > len(packets):  # then it is only this encoder's way
        malformed = set()
    incomplete = {number for number, packet in enumerate(packets) if packet.is_incomplete}
    at_joins = {join - back for join in joins for back in range(FLAGGED_EARLY_BY + 1)}
    # Damage that reaches the start of a packet began in the one before.
    return malformed | {number - 1 for number in malformed if number} | (incomplete - at_joins)


def losses_in_matroska(packets: Sequence[Packet], period_ticks: float) -> list[int]:
    """The packets before which some were lost: bytes were passed over, and frames are missing there."""
    losses = []
    for number, packet in enumerate(packets):
        if number and len(packet.unread) > MATROSKA_OVERHEAD_BYTES:
            stamps = [each.shown_at or 0 for each in packets[number - 1 : number + 1]]
            around = packets[max(0, number - REORDERED_FRAMES) : number + REORDERED_FRAMES]
            times = np.sort([each.shown_at or 0 for each in around])
            is_here = (times[1:] >= min(stamps)) & (times[:-1] <= max(stamps))
            if (np.diff(times)[is_here] > HOLE_PERIODS * period_ticks).any():
                losses.append(number)
    return losses


def losses_in_avi(path: Path, packets: Sequence[Packet]) -> list[int]:
    """The packets before which bytes were passed over that do not begin as a chunk does, with a name."""
    losses = []
    with path.open("rb") as file:
        for number, packet in enumerate(packets):
            if number and len(packet.unread) > AVI_HEADER_BYTES + 1:
                file.seek(packet.unread.start + packet.unread.start % 2)  # chunks begin at even bytes
                if not file.read(AVI_NAME_BYTES).isalnum():
                    losses.append(number)
    return losses


def timed_by_avi_index(path: Path, stream: av.VideoStream, packets: Sequence[Packet]) -> list[Packet] | None:
    """The packets at the times that the file's index gives them, or None if it knows of no lost ones.

    An AVI's frames carry no times. FFmpeg counts them, so that all those after a loss come too early.
    """
    with open_video(path) as container:  # afresh, since reading adds what it counts to the index
        entries = {
            entry.pos + AVI_HEADER_BYTES: (entry.timestamp, entry.is_keyframe)
            for entry in container.streams[stream.index].index_entries
        }
    unread = set(entries) - {packet.position for packet in packets}
    if not unread or min(unread) > packets[-1].position:
        return None
    mended = []
    for packet in packets:
        if packet.position in entries:
            stamp, is_key = entries[packet.position]
            mended.append(shifted(packet, stamp - (packet.decoded_at or 0))._replace(is_key=is_key))
        else:
            mended.append(packet._replace(is_incomplete=True))
    return mended


def usable_packets(
    packets: Sequence[Packet], spoilt: set[int], breaks: set[int], counted: bool
) -> np.ndarray:
    """Which packets give true frames: after one that is spoilt, or at a break, none does until a key frame.

    Frames that are `counted` cannot be told apart, so that all since the last key frame are given up too.
    """
    usable = np.zeros(len(packets), bool)
    key, mended_at, is_broken = 0, -np.inf, False
    for number, packet in enumerate(packets):
        is_broken = is_broken or number in breaks
        if packet.is_key:
            key = number
            if is_broken:
                mended_at = packet.shown_at or 0
            is_broken = False
        if number in spoilt:
            is_broken = True
            if counted:
                usable[key:number] = False
        # A frame that is shown before its key frame also draws on the frames before that.
        leads_key = packet.shown_at is not None and packet.shown_at < mended_at
        usable[number] = not (is_broken or leads_key)
    return usable
