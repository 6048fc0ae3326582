"""A stream of a video file as a track, with exact timestamps and seeks."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from ..support.concurrency import cores_at_hand
from ..support.messages import Finding, InputError
from ..support.outputs import Inputs
from ..support.paths import printable
from ..support.provenance import digest
from ..vision.colour import convert
from .containers import SYNTHETIC_TAG, check_version, is_mp4, open_video, tags_of
from .decoding import chosen_frames
from .images import STORED_BITS, eight_bit, turned, white_level
from .luma import grey_from_luma, has_plain_luma
from .packets import Horizon, Listing, list_packets
from .packing import aspect_in_matroska
from .settings import FootageSettings
from .side_data import display_turn, frame_packing, mp4_packing
from .streams import View, choose_views
from .track import Track, end_to_end, sample_bytes
from .video_index import index_frames

SQUARE_WITHIN = 0.02  # pixels this nearly square are not worth resampling
MOST_DECODING_THREADS = 8  # for one eye
SPARE_FRAMES = 330  # listed past --end, for the delay that may yet be found between the eyes


def video_tracks(path: Path, settings: FootageSettings, one_only: bool = False) -> list["VideoTrack"]:
    """A file's left and right eye, if it keeps them apart; otherwise its main picture."""
    views = choose_views(path, one_only)
    horizon = None
    if settings.end_s is not None:
        horizon = Horizon(settings.end_s, SPARE_FRAMES + abs(settings.offset or 0))
    with open_video(path) as container:
        check_version(path, container)
        listing = list_packets(path, container, [view.stream_in(container) for view in views], horizon)
        decoders = 2 if one_only else len(views)
        return [VideoTrack(path, container, view, listing, decoders) for view in views]


def is_deep(frame: av.VideoFrame) -> bool:
    """Whether its grey or RGB takes 16 bits, of which a camera may fill only 10, 12 or 14."""
    is_yuv = len(frame.format.components) > 2 and not frame.format.is_rgb
    return frame.format.components[0].bits == STORED_BITS and not is_yuv


class VideoTrack(Track):
    """One view in a video file whose packets have been listed. Opening it decodes its first frame.

    It shares the cores with the other eye's track, if there are two `decoders`.
    """

    def __init__(
        self, path: Path, container: InputContainer, view: View, listing: Listing, decoders: int
    ) -> None:
        self.decoders = decoders
        self.path = path.absolute()
        self.view = view
        self.name = printable(path.name)
        self.inputs = Inputs(files=(self.path,))
        stream = view.stream_in(container)
        self.width, self.height = stream.codec_context.width, stream.codec_context.height
        self.check_size()
        self.tags = tags_of(container, stream)
        self.synthetic = self.tags.get(SYNTHETIC_TAG)

        self.index = index_frames(path, container, stream, listing)
        self.times_s = self.index.times_s
        self.timed = self.index.timed
        if not len(self):
            raise InputError(f"{path} holds no frames. Copy or record it again.")
        if self.index.is_cut_short:
            message = f"{self.name} was cut short; its {len(self)} whole frames are used."
            self.findings = (Finding("truncated", message),)

        (first,) = self._decode([0])
        self.stereo_mode = self.tags.get("STEREO_MODE") or frame_packing(first)
        if is_mp4(container):
            self.stereo_mode = mp4_packing(path) or self.stereo_mode
        self._learn_appearance(first, float(stream.sample_aspect_ratio or 1))

    @property
    def start_s(self) -> float:
        return self.times_s[0] - (self.index.times_s[0] - self.index.start_s)

    def _learn_appearance(self, first: av.VideoFrame, aspect: float) -> None:
        """Take from the first frame how all are shown: their turn, shape, colour and depth."""
        self.turn = display_turn(first)
        is_sideways, _ = self.turn
        self.width, self.height = (first.height, first.width) if is_sideways else (first.width, first.height)
        aspect = aspect_in_matroska(self.tags.get("STEREO_MODE", ""), aspect, first.width, first.height)
        if abs(aspect - 1) > SQUARE_WITHIN:
            self.pixel_aspect = 1 / aspect if is_sideways else aspect
        self.colour = len(first.format.components) > 2 or first.format.has_palette
        if is_deep(first):
            frames = self._decode(end_to_end(len(self)))
            self.white = white_level(self._pixels(frame, VideoReformatter(), self.colour) for frame in frames)

    def _pixels(self, frame: av.VideoFrame, reformatter: VideoReformatter, colour: bool) -> np.ndarray:
        """A frame over its full range: uint8, or uint16 in its own colours if it is deep."""
        if not colour and has_plain_luma(frame):
            return grey_from_luma(frame)
        if is_deep(frame):
            pixel_format = "rgb48le" if self.colour else "gray16le"
        else:
            pixel_format = "rgb24" if colour else "gray"
        return reformatter.reformat(frame, format=pixel_format, threads=1).to_ndarray()

    def _picture(self, frame: av.VideoFrame, reformatter: VideoReformatter, colour: bool) -> np.ndarray:
        """The frame as a player shows it."""
        image = convert(eight_bit(self._pixels(frame, reformatter, colour), self.white), colour)
        if frame.interlaced_frame:
            # The two fields are different instants, so keep one.
            image = cv2.resize(image[::2], (frame.width, frame.height), interpolation=cv2.INTER_LINEAR)
        return np.ascontiguousarray(turned(image, *self.turn))

    def _share_out(self, decoder: av.CodecContext, wanted: int) -> None:
        """Decode several frames at once, unless few are wanted. That can hide errors, so not past damage."""
        is_worth_it = wanted > MOST_DECODING_THREADS and not self.index.packet_stamps
        share = max(cores_at_hand() // self.decoders, 1)
        decoder.thread_count = min(share, MOST_DECODING_THREADS) if is_worth_it else 1
        decoder.thread_type = "AUTO"

    def _decode(self, frames: Sequence[int]) -> Generator[av.VideoFrame, None, None]:
        """The given frames, which ascend."""
        with open_video(self.path) as container:
            stream = self.view.stream_in(container)
            self._share_out(stream.codec_context, len(frames))
            decoded = chosen_frames(container, stream, self.index, frames)
            for wanted in frames:
                try:
                    frame = next(decoded)
                except av.InvalidDataError:
                    frame = None
                if frame is None:
                    raise InputError(
                        f"{self.path} is damaged at {self.times_s[wanted] - self.start_s:.2f} s. "
                        "Leave that part out with --start or --end."
                    )
                yield frame

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        reformatter = VideoReformatter()
        with closing(self._decode(frames)) as decoded:
            for frame in decoded:
                image = self._picture(frame, reformatter, colour)
                if image.shape[:2] != (self.height, self.width):
                    raise InputError(f"{self.path} changes its frame size midway. Split it there.")
                yield image

    def fingerprint(self) -> str:
        stream_index, view_id = self.view
        view = b"" if view_id is None else str(view_id).encode()
        return digest([sample_bytes(self.path), bytes([stream_index]) + view])
