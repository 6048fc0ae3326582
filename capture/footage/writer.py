"""Lossless stereo movies: two FFV1 streams in one Matroska file, readable at every moment."""

import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np

from ..support.messages import Progress, silent
from ..support.outputs import check_space, output_file
from ..support.paths import AnyPath
from ..support.workspace import staged_file
from .source import StereoSource
from .takes import is_synthetic, set_aside
from .video import PAIRED_TAG, SYNTHETIC_TAG

FORMAT_VERSION = 1
TICK_S = Fraction(1, 1000)  # Matroska's clock


class StereoWriter:
    """Appends timed pairs to a file, encoding the two eyes at once."""

    def __init__(
        self, path: Path, shape: tuple[int, ...], rate_hz: float, synthetic: str | None = None
    ) -> None:
        # Closing a cluster at every frame is what lets a killed recording keep its end.
        options = {"flush_packets": "1", "cluster_time_limit": "1"}
        self.container = av.open(str(path.absolute()), "w", format="matroska", options=options)
        self.container.metadata[PAIRED_TAG] = str(FORMAT_VERSION)
        if synthetic:
            self.container.metadata[SYNTHETIC_TAG] = synthetic
        self.format = "rgb24" if len(shape) == 3 else "gray"
        self.streams = []
        for eye in ("left", "right"):
            stream = self.container.add_stream("ffv1", rate=Fraction(rate_hz).limit_denominator(1001))
            stream.metadata["title"] = eye
            codec = stream.codec_context
            codec.height, codec.width = shape[:2]
            codec.pix_fmt = "bgr0" if self.format == "rgb24" else "gray"
            codec.gop_size, codec.time_base = 1, TICK_S
            self.streams.append(stream)
        self.encoders = ThreadPoolExecutor(2)
        self.last_ticks = [-1, -1]

    def write(self, images: tuple[np.ndarray, np.ndarray], times_s: tuple[float, float]) -> None:
        def encode(eye: int) -> list[av.Packet]:
            frame = av.VideoFrame.from_ndarray(images[eye], format=self.format)
            self.last_ticks[eye] = max(round(times_s[eye] / TICK_S), self.last_ticks[eye] + 1)
            frame.pts, frame.time_base = self.last_ticks[eye], TICK_S
            return self.streams[eye].encode(frame)

        self.container.start_encoding()
        for packets in list(self.encoders.map(encode, (0, 1))):
            self.container.mux(packets)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.encoders.shutdown()
        self.container.close()


def write_footage(
    source: StereoSource,
    path: AnyPath,
    *,
    force: bool = False,
    keep_synthetic: bool = False,
    progress: Progress = silent,
) -> Path | None:
    """Store any stereo source as one lossless `.mkv` file that every command reads.

    With `force`, a file that is in the way is set aside, and its new path is returned. Only a movie of
    the synthetic world is replaced outright, and with `keep_synthetic` not even that.
    """
    path = output_file(path, [".mkv"])
    colour = any(track.colour for track in source.tracks)
    shape = (source.height, source.width, 3) if colour else (source.height, source.width)
    times_s = source.eye_times_s - source.eye_times_s.min()
    synthetic = source.tracks[0].synthetic or source.tracks[1].synthetic
    with staged_file(path, [".mkv"], force, source.inputs) as scratch:
        check_space(scratch.parent, len(source) * math.prod(shape))  # two eyes, compressed to about half
        with StereoWriter(scratch, shape, source.rate_hz, synthetic) as writer:
            for pair in source.read(colour=colour):
                writer.write((pair.left, pair.right), tuple(times_s[:, pair.number]))
                progress("Writing", pair.number + 1, len(source))
        is_precious = force and path.exists() and (keep_synthetic or not is_synthetic(path))
        return set_aside(path) if is_precious else None
