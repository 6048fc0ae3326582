"""Open video files through PyAV, and read what they say about themselves."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from ..support.messages import InputError

SYNTHETIC_TAG = "CYCLOPEAN_SYNTHETIC"
PAIRED_TAG = "CYCLOPEAN_PAIRED"  # the streams' frames pair up in order; its value is the format version
# Cameras write tags that are not UTF-8. PyAV 18 must be told to bear them; 19 has no such option.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
# FFmpeg renders text files as terminal art.
TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")
# Matroska's names for FFmpeg's AVStereo3D: by its type, and by whether the eyes are exchanged.
PACKINGS = {
    (1, False): "left_right",
    (1, True): "right_left",
    (2, False): "top_bottom",
    (2, True): "bottom_top",
}
EXCHANGED_FLAG = 1


@contextmanager
def open_video(path: Path) -> Iterator[InputContainer]:
    """An open file. Whatever FFmpeg raises while it is open becomes an `InputError`."""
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


def is_movie(stream: av.VideoStream) -> bool:
    """Whether a video stream is moving pictures that can be decoded, and not text or cover art."""
    if stream.codec_context is None or stream.codec_context.name in TEXT_CODECS:
        return False
    return not stream.disposition & av.stream.Disposition.attached_pic


def tags_of(container: InputContainer, stream: av.VideoStream) -> dict[str, str]:
    """The tags of a file and, over them, of its stream, with names in upper case."""
    tags = container.metadata | stream.metadata
    return {name.upper(): text for name, text in tags.items()}


def decode(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """Frames from the present position on. The half packet at a cut would end decoding too early."""
    for packet in container.demux(stream):
        if not packet.is_corrupt:
            yield from stream.decode(packet)


def frame_packing(frame: av.VideoFrame) -> str:
    """The stereo layout that the codec signals, under Matroska's name for it. Empty if none."""
    side_data = frame.side_data.get("STEREO3D")
    if side_data is None:
        return ""
    kind, flags = struct.unpack_from("ii", bytes(side_data))  # the start of FFmpeg's AVStereo3D
    return PACKINGS.get((kind, bool(flags & EXCHANGED_FLAG)), "")
