"""A stream of a video file as a track, with exact timestamps and seeks."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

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
from .containers import SYNTHETIC_TAG, decode, frame_packing, is_movie, open_video, tags_of
from .track import Track, sample_bytes
from .video_index import ends_early, index_frames, list_packets

SQUARE_WITHIN = 0.02  # pixels this nearly square are not worth resampling


def video_tracks(path: Path) -> list["VideoTrack"]:
    """The moving pictures in a file: its video streams, less any cover art."""
    with open_video(path) as container:
        indices = [stream.index for stream in container.streams.video if is_movie(stream)]
    if not indices:
        raise InputError(f"{path} holds no video. Give a video file or a folder of images.")
    return [VideoTrack(path, index) for index in indices]


class VideoTrack(Track):
    """One stream of a video file. Opening it lists its packets and decodes its first frame."""

    def __init__(self, path: Path, stream_index: int) -> None:
        self.path = path.absolute()
        self.stream_index = stream_index
        self.name = printable(path.name)
        self.inputs = Inputs(files=(self.path,))
        with open_video(path) as container:
            stream = self._stream(container)
            self.width, self.height = stream.codec_context.width, stream.codec_context.height
            self.check_size()
            self.tags = tags_of(container, stream)
            self.synthetic = self.tags.get(SYNTHETIC_TAG)
            stored_aspect = float(stream.sample_aspect_ratio or 1)
            self._list_frames(container, stream)
        with open_video(path) as container:
            first = next(decode(container, self._stream(container)), None)
            if first is None or not len(self):
                raise InputError(f"{path} holds no frames. Copy or record it again.")
            self._learn_appearance(first, stored_aspect)

    def _stream(self, container: InputContainer) -> av.VideoStream:
        """This track's stream in an open file, with the others turned off."""
        stream = cast(av.VideoStream, container.streams[self.stream_index])
        for other in container.streams:
            if other is not stream:
                other.discard = av.stream.Discard.all
        if not stream.codec_context.is_open:
            stream.codec_context.thread_count = max(1, WORKERS // 2)  # the other eye decodes alongside
        return stream

    def _list_frames(self, container: InputContainer, stream: av.VideoStream) -> None:
        """Index the frames, and note if the file was cut short."""
        packets, ends_in_half = list_packets(container, stream)
        self.index = index_frames(packets, container, stream)
        self.times_s = self.index.times_s
        self.timed = self.index.timed
        if len(self) and (ends_in_half or ends_early(self.path, container, stream, self.times_s)):
            message = f"{self.name} was cut short; its {len(self)} whole frames are used."
            self.findings = (Finding("truncated", message),)

    def _learn_appearance(self, first: av.VideoFrame, stored_aspect: float) -> None:
        """Take from the first frame how all are shown: their turn, shape, packing and colour."""
        self.quarter_turns = round(first.rotation / 90) % 4
        if abs(stored_aspect - 1) > SQUARE_WITHIN:
            is_sideways = self.quarter_turns % 2 == 1
            self.pixel_aspect = 1 / stored_aspect if is_sideways else stored_aspect
        self.stereo_mode = self.tags.get("STEREO_MODE") or frame_packing(first)
        self.colour = len(first.format.components) > 2 or first.format.has_palette
        self.height, self.width = self._picture(first, VideoReformatter(), colour=False).shape

    def _picture(self, frame: av.VideoFrame, reformatter: VideoReformatter, colour: bool) -> np.ndarray:
        """The frame as a player shows it."""
        converted = reformatter.reformat(frame, format="rgb24" if colour else "gray", threads=1)
        image: np.ndarray = converted.to_ndarray()
        if frame.interlaced_frame:
            # The two fields are different instants, so keep one.
            image = cv2.resize(image[::2], (frame.width, frame.height), interpolation=cv2.INTER_LINEAR)
        return np.ascontiguousarray(np.rot90(image, self.quarter_turns))

    def _stamped(self, frames: Iterator[av.VideoFrame]) -> Iterator[tuple[int, av.VideoFrame]]:
        """Decoded frames, each with the stamp that the index knows it by."""
        if self.index.counted:
            return enumerate(frames)
        return ((frame.pts, frame) for frame in frames if frame.pts is not None)

    def _decode(self, container: InputContainer, frames: Sequence[int]) -> Iterator[av.VideoFrame]:
        """The given frames, which ascend. It seeks only where that skips some decoding."""
        decoded = self._stamped(decode(container, self._stream(container)))
        upcoming = 0
        for wanted in frames:
            if self.index.starts[wanted] > self.index.stamps[upcoming]:
                decoded = self._stamped(self._seek(container, wanted))
            yield self._advance(decoded, wanted)
            upcoming = wanted + 1

    def _advance(self, decoded: Iterator[tuple[int, av.VideoFrame]], wanted: int) -> av.VideoFrame:
        """Draw from the decoded frames until the wanted one comes."""
        wanted_stamp = self.index.stamps[wanted]
        for stamp, frame in decoded:
            if stamp == wanted_stamp:
                return frame
            if stamp > wanted_stamp:
                break
        raise InputError(
            f"{self.path} is damaged at {self.times_s[wanted]:.2f} s. "
            "Leave that part out with --start or --end."
        )

    def _seek(self, container: InputContainer, wanted: int) -> Iterator[av.VideoFrame]:
        """Frames from the key frame before `wanted`, or earlier."""
        stream = self._stream(container)
        target = int(self.index.starts[wanted])
        step_back = round(1 / float(stream.time_base or 1))  # a second, in ticks
        while True:
            container.seek(target, stream=stream)
            frames = decode(container, stream)
            first = next(frames, None)
            if first is not None and first.pts is not None and first.pts <= self.index.stamps[wanted]:
                yield first
                yield from frames
                return
            if target < self.index.starts[0]:
                return
            # Containers without an index, such as MPEG-TS, land late.
            target -= step_back
            step_back *= 2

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
