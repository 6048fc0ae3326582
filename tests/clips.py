"""Small footage for the tests, with each frame's number drawn into it."""

import functools
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import capture

SHARED = Path(__file__).resolve().parents[2] / "shared"
FOOTAGE = SHARED / "footage"
needs_shared = pytest.mark.skipif(not FOOTAGE.is_dir(), reason="the shared footage is absent")
WIDTH, HEIGHT, FRAMES = 320, 240, 60
BITS, BIT_PX = 12, 8


def stamp(image, number):
    image = image.copy()
    for bit in range(BITS):
        image[:BIT_PX, bit * BIT_PX : (bit + 1) * BIT_PX] = 230 if number >> bit & 1 else 60
    return image


def number_in(image):
    return sum(
        int(image[2:6, bit * BIT_PX + 2 : bit * BIT_PX + 6].mean() > 140) << bit for bit in range(BITS)
    )


def numbers(source):
    return [(number_in(pair.left), number_in(pair.right)) for pair in source]


def same(frames):
    return [(frame, frame) for frame in frames]


@functools.cache
def film(seed=1, colour=False, **settings):
    """(eye, frame, y, x) of the synthetic world."""
    defaults = {"width_px": WIDTH, "height_px": HEIGHT, "frames": FRAMES, "speed": 2, "baseline_m": 0.1}
    pairs = capture.World(capture.WorldSettings(**defaults | settings), seed).footage().read(colour=colour)
    eyes = np.array([[stamp(image, pair.number) for image in pair[2:]] for pair in pairs]).swapaxes(0, 1)
    eyes.setflags(write=False)
    return eyes


def source_of(eyes):
    return capture.StereoSource.from_arrays(*eyes)


def write_video(
    path, *tracks, times_s=None, codec="libx264", pix_fmt="yuv420p", rate=25, options=None, setup=None
):
    """One stream for each track. `setup` is called with the container before anything is written."""
    with av.open(str(Path(path).absolute()), "w", options=options or {}) as container:
        streams = []
        for frames in tracks:
            quality = {"crf": "14", "preset": "veryfast", "g": "12"} if codec == "libx264" else {}
            stream = container.add_stream(codec, rate=rate, options=quality)
            stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
            stream.codec_context.pix_fmt = pix_fmt
            if times_s is not None:
                stream.codec_context.time_base = Fraction(1, 10_000)
            streams.append(stream)
        if setup:
            setup(container)
        for index, images in enumerate(zip(*tracks)):
            for stream, image in zip(streams, images):
                rgb = image if image.ndim == 3 else np.dstack([image] * 3)
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
                frame.pts = index if times_s is None else round(times_s[index] * 10_000)
                frame.time_base = 1 / Fraction(rate) if times_s is None else Fraction(1, 10_000)
                container.mux(stream.encode(frame))
        for stream in streams:
            container.mux(stream.encode())
    return path


def write_pair(folder, eyes, suffix=".mp4", **options):
    return [
        write_video(folder / f"{name}{suffix}", eye, **options) for name, eye in zip(("left", "right"), eyes)
    ]


def write_images(folder, images, pattern="{:06d}.png", first=0, skip=()):
    folder.mkdir(parents=True, exist_ok=True)
    for index, image in enumerate(images):
        if index not in skip:
            path = folder / pattern.format(first + index)
            path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1])
    return folder


def codes(source):
    return {finding.code for finding in capture.inspect(source).survey.findings}


def resaved(text):
    """The bytes that Windows and editors make of a text file."""
    crlf = text.replace("\n", "\r\n")
    return {
        "crlf": crlf.encode(),
        "bom": crlf.encode("utf-8-sig"),
        "utf16": crlf.encode("utf-16"),
        "untidy": ("\n" + text.replace("\n", "  \n") + "\n\n").encode(),
        "unterminated": text.rstrip().encode(),
        "latin1": (text + "# caméra\n").encode("cp1252"),
    }
