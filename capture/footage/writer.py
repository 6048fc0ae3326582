"""Lossless stereo movies: two FFV1 streams in one Matroska file, readable at every moment."""

import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np

from ..support.messages import InputError, Progress, silent
from ..support.outputs import check_space, output_file
from ..support.paths import AnyPath
from ..support.workspace import staged_file
from .containers import FORMAT_VERSION, PAIRED_TAG, SYNTHETIC_TAG
from .source import StereoSource, checked_source
from .takes import is_synthetic, set_aside

SUFFIXES = (".mkv",)
TICK_S = Fraction(1, 1000)  # Matroska's clock
LARGEST_RATE_DENOMINATOR = 1001  # as in 30000/1001, which is 29.97 Hz
# Closing a cluster at every frame is what lets a killed recording keep its end.
FLUSH_EVERY_FRAME = {"flush_packets": "1", "cluster_time_limit": "1"}


class StereoWriter:
    """Appends timed pairs to a file, encoding the two eyes at once.

    `shape` is that of one image: (y, x) or (y, x, RGB). `synthetic` says how a rendered movie was made.
    """

    def __init__(
        self, path: Path, shape: tuple[int, ...], rate_hz: float, synthetic: str | None = None
    ) -> None:
        self.container = av.open(str(path.absolute()), "w", format="matroska", options=FLUSH_EVERY_FRAME)
        self.container.metadata[PAIRED_TAG] = str(FORMAT_VERSION)
        if synthetic:
            self.container.metadata[SYNTHETIC_TAG] = synthetic
        self.colour = len(shape) == 3
        self.streams = [self._add_stream(title, shape, rate_hz) for title in ("left", "right")]
        self.encoders = ThreadPoolExecutor(2)
        self.last_ticks = [-1, -1]

    def _add_stream(self, title: str, shape: tuple[int, ...], rate_hz: float) -> av.VideoStream:
        rate = Fraction(rate_hz).limit_denominator(LARGEST_RATE_DENOMINATOR)
        stream = self.container.add_stream("ffv1", rate=rate)
        stream.metadata["title"] = title
        codec = stream.codec_context
        codec.height, codec.width = shape[:2]
        codec.pix_fmt = "bgr0" if self.colour else "gray"
        codec.gop_size = 1  # every frame is a key frame
        codec.time_base = TICK_S
        return stream

    def _encode(self, eye: int, image: np.ndarray, time_s: float) -> list[av.Packet]:
        # Two frames at one tick would be read back as one.
        tick = max(round(time_s / TICK_S), self.last_ticks[eye] + 1)
        self.last_ticks[eye] = tick
        frame = av.VideoFrame.from_ndarray(image, format="rgb24" if self.colour else "gray")
        frame.pts = tick
        frame.time_base = TICK_S
        return self.streams[eye].encode(frame)

    def write(self, images: tuple[np.ndarray, np.ndarray], times_s: tuple[float, float]) -> None:
        """Append the left and the right image, each at its own time."""
        self.container.start_encoding()
        encoded = list(self.encoders.map(self._encode, (0, 1), images, times_s))
        for packets in encoded:
            self.container.mux(packets)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.encoders.shutdown()
        self.container.close()


def write_pairs(source: StereoSource, path: Path, progress: Progress) -> None:
    """Write all of a source to a new file, in colour if either eye has any."""
    left, right = source.tracks
    colour = left.colour or right.colour
    shape = (source.height, source.width, 3) if colour else (source.height, source.width)
    check_space(path.parent, len(source) * math.prod(shape))  # two eyes, compressed to about half
    times_s = source.eye_times_s - source.eye_times_s.min()
    with StereoWriter(path, shape, source.rate_hz, left.synthetic or right.synthetic) as writer:
        for pair in source.read(colour=colour):
            if pair.left.shape != shape:
                raise InputError(f"The pairs of {source.name} differ in size, so no movie can hold them.")
            writer.write((pair.left, pair.right), tuple(times_s[:, pair.number]))
            progress("Writing", pair.number + 1, len(source))


def write_footage(
    source: StereoSource,
    path: AnyPath,
    *,
    force: bool = False,
    keep_synthetic: bool = False,
    progress: Progress = silent,
) -> Path | None:
    """Store any stereo source as one lossless file that every command reads.

    Parameters
    ----------
    source
        The footage.
    path
        The `.mkv` file to write.
    force
        Whether to go on if a file is in the way. It is set aside under another name; only a movie of
        the synthetic world is replaced outright.
    keep_synthetic
        Whether to set aside even a synthetic movie.
    progress
        Called after each pair.

    Returns
    -------
    Path or None
        The new path of the file that was set aside, if one was.
    """
    source = checked_source(source)
    path = output_file(path, SUFFIXES)
    with staged_file(path, SUFFIXES, force, source.inputs) as scratch:
        write_pairs(source.settled(progress), scratch, progress)
        is_in_the_way = force and path.exists()
        if is_in_the_way and (keep_synthetic or not is_synthetic(path)):
            return set_aside(path)
        return None
