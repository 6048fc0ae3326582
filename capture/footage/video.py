"""Video files, read through PyAV with exact timestamps and seeks."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from ..support.concurrency import WORKERS
from ..support.messages import Finding, InputError
from ..support.outputs import Inputs
from ..support.paths import printable
from ..support.provenance import digest
from .track import ASSUMED_RATE_HZ, Track, sample_bytes

SYNTHETIC_TAG = "CYCLOPEAN_SYNTHETIC"
PAIRED_TAG = "CYCLOPEAN_PAIRED"  # the streams' frames pair up in order; its value is the format version
# Cameras write tags that are not UTF-8. PyAV 18 must be told to bear them; 19 has no such option.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
# FFmpeg renders text files as terminal art.
TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")


@contextmanager
def open_video(path: Path) -> Iterator[InputContainer]:
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty. Copy or record it again.")
    try:
        # An absolute path, because FFmpeg takes "take:1.mp4" for a protocol.
        with av.open(str(path.absolute()), **LENIENT_TAGS) as container:
            yield container
    except av.FFmpegError as error:
        raise InputError(
            f"{path} cannot be read as a video ({error.strerror}). Check that it plays in a video player."
        ) from error


def decode(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """Frames from the present position on. The half packet at a cut would end decoding too early."""
    for packet in container.demux(stream):
        if not packet.is_corrupt:
            yield from stream.decode(packet)


def frame_packing(frame: av.VideoFrame) -> str:
    """The stereo layout that the codec signals, under Matroska's name for it."""
    side_data = frame.side_data.get("STEREO3D")
    if side_data is None:
        return ""
    kind, flags = struct.unpack_from("ii", bytes(side_data))  # the start of FFmpeg's AVStereo3D
    return {1: ("left_right", "right_left"), 2: ("top_bottom", "bottom_top")}.get(kind, ("", ""))[flags & 1]


def video_tracks(path: Path) -> list["VideoTrack"]:
    """The moving pictures in a file: its video streams, less any cover art."""
    with open_video(path) as container:
        streams = [
            stream.index
            for stream in container.streams.video
            if stream.codec_context is not None
            and stream.codec_context.name not in TEXT_CODECS
            and not stream.disposition & av.stream.Disposition.attached_pic
        ]
    if not streams:
        raise InputError(f"{path} holds no video. Give a video file or a folder of images.")
    return [VideoTrack(path, stream) for stream in streams]


class VideoTrack(Track):
    """One stream of a video file. Opening lists its packets, since headers miscount frames."""

    def __init__(self, path: Path, stream_index: int) -> None:
        self.path, self.stream_index, self.name = path.absolute(), stream_index, printable(path.name)
        self.inputs = Inputs(files=(self.path,))
        with open_video(path) as container:
            stream = self._stream(container)
            self.width, self.height = stream.codec_context.width, stream.codec_context.height
            self.check_size()
            self.tags = {key.upper(): text for key, text in (container.metadata | stream.metadata).items()}
            self.synthetic = self.tags.get(SYNTHETIC_TAG)
            aspect = float(stream.sample_aspect_ratio or 1)
            self._index(container, stream)
        with open_video(path) as container:
            first = next(decode(container, self._stream(container)), None)
            if first is None or not len(self):
                raise InputError(f"{path} holds no frames. Copy or record it again.")
            self.quarter_turns = round(first.rotation / 90) % 4
            if abs(aspect - 1) > 0.02:
                self.pixel_aspect = 1 / aspect if self.quarter_turns % 2 else aspect
            self.stereo_mode = self.tags.get("STEREO_MODE") or frame_packing(first)
            self.colour = len(first.format.components) > 2 or first.format.has_palette
            self.height, self.width = self._picture(first, VideoReformatter(), colour=False).shape

    def _stream(self, container: InputContainer) -> av.VideoStream:
        stream = cast(av.VideoStream, container.streams[self.stream_index])
        for other in container.streams:
            if other is not stream:
                other.discard = av.stream.Discard.all
        if not stream.codec_context.is_open:
            stream.codec_context.thread_count = max(1, WORKERS // 2)  # the other eye decodes alongside
        return stream

    def _index(self, container: InputContainer, stream: av.VideoStream) -> None:
        """Find each frame's time, and the key frame that decoding it starts from."""
        rate_hz = float(stream.guessed_rate or ASSUMED_RATE_HZ)
        tick_s = float(stream.time_base or 1 / rate_hz)
        packets, cut = [], False
        for packet in container.demux(stream):
            if packet.size:
                packets.append((packet.pts, packet.dts, packet.is_keyframe, packet.is_discard))
                cut = packet.is_corrupt
        if cut:
            packets.pop()
        # Raw streams have no presentation times, and AVI cannot store those of reordered frames.
        is_avi = container.format.name == "avi"
        self.counted = any(pts is None for pts, *_ in packets) or (
            is_avi and stream.codec_context.has_b_frames
        )
        if self.counted:
            self.stamps, self.starts = np.arange(len(packets)), np.zeros(len(packets), int)
            self.times_s = (
                np.array([dts for _, dts, *_ in packets]) * tick_s if is_avi else self.stamps / rate_hz
            )
            self.timed = is_avi
        else:
            keys = np.unique([pts or 0 for pts, _, key, _ in packets if key] or [0])
            stamps = np.unique([pts or 0 for pts, _, _, discard in packets if not discard])
            self.stamps = stamps[stamps >= keys[0]]
            self.starts = keys[np.searchsorted(keys, self.stamps, "right") - 1]
            self.times_s = self.stamps * tick_s
        if len(self) and (cut or self._ends_early(container, stream, rate_hz, tick_s)):
            message = f"{self.name} was cut short; its {len(self)} whole frames are used."
            self.findings = (Finding("truncated", message),)

    def _ends_early(
        self, container: InputContainer, stream: av.VideoStream, rate_hz: float, tick_s: float
    ) -> bool:
        if container.format.name == "avi":  # its frame count is often wrong, but its byte count is not
            return int(np.fromfile(self.path, "<u4", 2)[1]) > self.path.stat().st_size
        if "matroska" in container.format.name:
            if container.duration is None:  # the writer never came back to fill it in
                return True
            if "DURATION" not in self.tags:
                return False
            hours, minutes, seconds = map(float, self.tags["DURATION"].split(":"))
            promised_s = 3600 * hours + 60 * minutes + seconds
        elif stream.duration:
            promised_s = ((stream.start_time or 0) + stream.duration) * tick_s
        else:
            return False
        return promised_s > self.times_s[-1] + 4 * max(1 / rate_hz, np.diff(self.times_s).max(initial=0))

    def _picture(self, frame: av.VideoFrame, reformatter: VideoReformatter, colour: bool) -> np.ndarray:
        """The frame as a player shows it."""
        image: np.ndarray = reformatter.reformat(
            frame, format="rgb24" if colour else "gray", threads=1
        ).to_ndarray()
        if frame.interlaced_frame:
            # The two fields are different instants, so keep one.
            image = cv2.resize(image[::2], (frame.width, frame.height), interpolation=cv2.INTER_LINEAR)
        return np.ascontiguousarray(np.rot90(image, self.quarter_turns))

    def _decode(self, container: InputContainer, frames: Sequence[int]) -> Iterator[av.VideoFrame]:
        stream = self._stream(container)
        decoded = enumerate(decode(container, stream))
        stamp, following = None, 0
        for wanted in frames:
            if self.starts[wanted] > self.stamps[following]:
                decoded = enumerate(self._seek(container, wanted))
            for count, frame in decoded:
                stamp = count if self.counted else frame.pts
                if stamp is not None and stamp >= self.stamps[wanted]:
                    break
            if stamp != self.stamps[wanted]:
                raise InputError(
                    f"{self.path} is damaged at {self.times_s[wanted]:.2f} s. "
                    "Leave that part out with --start or --end."
                )
            following = wanted + 1
            yield frame

    def _seek(self, container: InputContainer, wanted: int) -> Iterator[av.VideoFrame]:
        """Frames from the key frame before `wanted`, or earlier."""
        stream = self._stream(container)
        target, step = int(self.starts[wanted]), round(1 / float(stream.time_base or 1))
        while True:
            container.seek(target, stream=stream)
            frames = decode(container, stream)
            first = next(frames, None)
            if first is not None and first.pts is not None and first.pts <= self.stamps[wanted]:
                yield first
                yield from frames
                return
            if target < self.starts[0]:
                return
            # Containers without an index, such as MPEG-TS, land late.
            target, step = target - step, 2 * step

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        reformatter = VideoReformatter()
        with open_video(self.path) as container:
            for frame in self._decode(container, frames):
                image = self._picture(frame, reformatter, colour)
                if image.shape[:2] != (self.height, self.width):
                    raise InputError(f"{self.path} changes its frame size midway. Split it there.")
                yield image

    def fingerprint(self) -> str:
        return digest([sample_bytes(self.path), bytes([self.stream_index])])
