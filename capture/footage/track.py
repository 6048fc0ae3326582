"""One eye's timed frames, wherever they come from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from numbers import Real
from pathlib import Path

import cv2
import numpy as np

from ..support.arrays import as_numbers
from ..support.messages import Finding, InputError
from ..support.outputs import NO_INPUTS
from ..support.provenance import digest
from ..vision.colour import convert

MAX_SIDE_PX = 16_384
ASSUMED_RATE_HZ = 25.0
Y_AXIS, X_AXIS = 0, 1  # of an image
SAMPLED_FRAMES = 4
FRAMES_FOR_WHITE = 32
SAMPLED_BLOCKS, BLOCK_BYTES = 8, 16_384


class Track(ABC):
    """Frames in order of time, read on demand. They are of one size, unless they are photographs."""

    name: str
    width: int
    height: int
    times_s: np.ndarray
    timed = True  # false where times_s only counts frames at an assumed rate
    colour = False
    synthetic: str | None = None  # for rendered footage, how it was made
    held = False  # true where reading costs no decoding
    pixel_aspect = 1.0  # a pixel's width over its height
    stereo_mode = ""  # how a tag says that each picture holds both eyes, under Matroska's name
    white = 1  # the level that becomes 255, in frames that are deeper than 8 bits
    findings: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()
    inputs = NO_INPUTS

    def __len__(self) -> int:
        return len(self.times_s)

    @abstractmethod
    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        """Yield the given frames, which ascend, as uint8: (y, x), or (y, x, RGB) if `colour`."""

    @abstractmethod
    def fingerprint(self) -> str:
        """A short digest that tells this footage from other footage."""

    def revision(self) -> str:
        """What decides every pixel, beside the files in `inputs`. A fingerprint takes only samples."""
        return self.fingerprint()

    @property
    def start_s(self) -> float:
        """When the recording began, even if its first frames cannot be used."""
        return float(self.times_s[0])

    def frame_name(self, frame: int) -> str:
        """What tables and messages call a frame."""
        return f"frame {frame}"

    @property
    def stored_size(self) -> tuple[int, int]:
        """(width, height) before any stretching."""
        return self.width, self.height

    @property
    def stamped_s(self) -> np.ndarray:
        """The times that the frames came with, before any correction."""
        return self.times_s

    def check_size(self) -> None:
        """Refuse frames so large that they would exhaust the memory."""
        if max(self.width, self.height) > MAX_SIDE_PX:
            raise InputError(
                f"{self.name} has frames of {self.width}x{self.height}; the limit is {MAX_SIDE_PX} a side."
            )


def share_white(left: Track, right: Track) -> None:
    """Scale both eyes alike, though one may be too dim to show the sensor's depth."""
    left.white = right.white = max(left.white, right.white)


def a_few_of(count: int) -> slice:
    """Picks a few of `count` frames, evenly spaced from the first."""
    return slice(None, None, max(1, count // SAMPLED_FRAMES))


def end_to_end(count: int) -> list[int]:
    """Enough of `count` frames to find their full scale, from the first to the last."""
    return np.unique(np.linspace(0, count - 1, FRAMES_FOR_WHITE).round().astype(int)).tolist()


def sample_bytes(path: Path) -> bytes:
    """A file's size and a few spread blocks: enough to recognise it without reading gigabytes."""
    size = path.stat().st_size
    blocks = [str(size).encode()]
    with path.open("rb") as file:
        for block in range(SAMPLED_BLOCKS):
            file.seek(size * block // SAMPLED_BLOCKS)
            blocks.append(file.read(BLOCK_BYTES))
    return b"".join(blocks)


class ArrayTrack(Track):
    """Frames that are already in an array.

    Parameters
    ----------
    images
        uint8, shaped (frame, y, x) or (frame, y, x, RGB).
    rate_hz
        Frames a second.
    name
        What messages call the array. It begins a sentence.
    """

    images: np.ndarray
    held = True

    def __init__(self, images: np.ndarray, rate_hz: float, name: str) -> None:
        images = as_numbers(images, name)
        is_grey = images.ndim == 3
        is_rgb = images.ndim == 4 and images.shape[3] == 3
        if images.dtype != np.uint8 or not (is_grey or is_rgb) or 0 in images.shape[1:]:
            raise InputError(
                f"{name} must be uint8, shaped (frame, y, x) or (frame, y, x, 3); "
                f"it is {images.dtype}, shaped {images.shape}."
            )
        if not isinstance(rate_hz, Real) or math.isinf(rate_hz):
            raise InputError(f"rate_hz must be a number of frames a second, not {rate_hz!r}.")
        if not float(rate_hz) > 0:
            raise InputError(f"rate_hz must be positive, not {rate_hz}.")
        self.images = images
        self.name = name
        self.height, self.width = images.shape[1:3]
        self.times_s = np.arange(len(images)) / float(rate_hz)
        self.colour = is_rgb

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        for frame in frames:
            yield convert(np.ascontiguousarray(self.images[frame]), colour)

    def fingerprint(self) -> str:
        return digest(image.tobytes() for image in self.images[a_few_of(len(self))])

    def revision(self) -> str:
        return digest(image.tobytes() for image in self.images)


class DerivedTrack(Track):
    """A track that shows another's frames differently."""

    def __init__(self, base: Track) -> None:
        self.base = base
        self.name = base.name
        self.width, self.height = base.width, base.height
        self.times_s = base.times_s
        self.timed = base.timed
        self.colour = base.colour
        self.synthetic = base.synthetic
        self.held = base.held
        self.findings, self.warnings = base.findings, base.warnings
        self.inputs = base.inputs

    @property
    def stored_size(self) -> tuple[int, int]:
        return self.base.stored_size

    @property
    def start_s(self) -> float:
        return self.base.start_s

    @property
    def stamped_s(self) -> np.ndarray:
        return self.base.stamped_s

    def frame_name(self, frame: int) -> str:
        return self.base.frame_name(frame)

    def fingerprint(self) -> str:
        return self.base.fingerprint()

    def revision(self) -> str:
        return self.base.revision()


class StretchedTrack(DerivedTrack):
    """Pictures of `stored_size` whose pixels are `aspect` times as wide as tall, shown with square ones."""

    def __init__(self, base: Track, stored_size: tuple[int, int], aspect: float) -> None:
        super().__init__(base)
        self._stored_size = stored_size
        self.aspect = aspect
        self.width, self.height = self.shown_size(*stored_size)
        self.check_size()

    def shown_size(self, width: int, height: int) -> tuple[int, int]:
        """One side grows and neither shrinks, so that no detail is lost."""
        return round(width * max(self.aspect, 1)), round(height / min(self.aspect, 1))

    @property
    def stored_size(self) -> tuple[int, int]:
        return self._stored_size

    def show(self, image: np.ndarray) -> np.ndarray:
        """This track's frame, from that of its base."""
        height, width = image.shape[:2]
        return cv2.resize(image, self.shown_size(width, height), interpolation=cv2.INTER_CUBIC)

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        return map(self.show, self.base.read(frames, colour))


def square_pixels(track: Track) -> Track:
    """A track as a player shows it."""
    if track.pixel_aspect == 1:
        return track
    return StretchedTrack(track, (track.width, track.height), track.pixel_aspect)


class HalfTrack(StretchedTrack):
    """One eye of a picture that holds both: its first (`side` 0) or its last half along `axis`."""

    def __init__(self, base: Track, axis: int, side: int, aspect: float) -> None:
        size = (base.width // 2, base.height) if axis == X_AXIS else (base.width, base.height // 2)
        super().__init__(base, size, aspect)
        self.axis = axis
        self.side = side

    @staticmethod
    def cut(image: np.ndarray, axis: int, side: int) -> np.ndarray:
        """Half of an image. At an odd size, the middle row or column belongs to neither."""
        half = image.shape[axis] // 2
        part = np.s_[-half:] if side else np.s_[:half]
        return np.ascontiguousarray(image[:, part] if axis == X_AXIS else image[part])

    def show(self, image: np.ndarray) -> np.ndarray:
        return super().show(self.cut(image, self.axis, self.side))

    def revision(self) -> str:
        return f"{self.base.revision()} side {self.side}"


class HeldTrack(DerivedTrack):
    """A track with some of its `frames` in memory, as grey `images` (y, x)."""

    def __init__(self, base: Track, frames: np.ndarray, images: Sequence[np.ndarray]) -> None:
        super().__init__(base)
        self.held = True
        self.images = dict(zip(frames.tolist(), images))

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        if colour:
            return self.base.read(frames, colour)
        missing = [frame for frame in frames if frame not in self.images]
        decoded = self.base.read(missing, colour)
        return (self.images[frame] if frame in self.images else next(decoded) for frame in frames)
