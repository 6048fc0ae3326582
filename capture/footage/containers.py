"""Open video files through PyAV, and read what they say about themselves."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from ..support.messages import InputError
from .track import ASSUMED_RATE_HZ

SYNTHETIC_TAG = "CYCLOPEAN_SYNTHETIC"
PAIRED_TAG = "CYCLOPEAN_PAIRED"  # the streams' frames pair up in order; its value is the format version
FORMAT_VERSION = 1
# Cameras write tags that are not UTF-8. PyAV 18 must be told to bear them; 19 has no such option.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
# FFmpeg renders text files as terminal art.
TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")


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


def check_version(path: Path, container: InputContainer) -> None:
    """Refuse one of our own recordings if it is of a format that came after this one."""
    version = container.metadata.get(PAIRED_TAG, str(FORMAT_VERSION))
    if not version.isdecimal() or int(version) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this cyclopean reads up to {FORMAT_VERSION}. "
            "Upgrade cyclopean."
        )


def is_avi(container: InputContainer) -> bool:
    return container.format.name == "avi"


def is_matroska(container: InputContainer) -> bool:
    return "matroska" in container.format.name


def is_mp4(container: InputContainer) -> bool:
    """Whether it is MP4 or QuickTime."""
    return "mp4" in container.format.name


def nominal_rate_hz(stream: av.VideoStream) -> float:
    """The frame rate that the header suggests."""
    return float(stream.guessed_rate or ASSUMED_RATE_HZ)


def tick_s(stream: av.VideoStream) -> float:
    """The unit of a stream's times."""
    return float(stream.time_base or 1 / nominal_rate_hz(stream))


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
