"""One eye's timed frames, wherever they come from."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from ..support.messages import Finding, InputError
from ..support.outputs import NO_INPUTS
from ..support.provenance import digest
from ..vision.colour import convert

MAX_SIDE_PX = 16_384
ASSUMED_RATE_HZ = 25.0


class Track(ABC):
    """Frames of one size in order of time, read on demand."""

    name: str
    width: int
    height: int
    times_s: np.ndarray
    timed = True  # false where times_s only counts frames at an assumed rate
    colour = False
    synthetic: str | None = None  # for rendered footage, how it was made
    held = False  # true where reading costs no decoding
    pixel_aspect = 1.0
    findings: tuple[Finding, ...] = ()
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
    def stored_size(self) -> tuple[int, int]:
        """(width, height) before any stretching."""
        return self.width, self.height

    def check_size(self) -> None:
        if max(self.width, self.height) > MAX_SIDE_PX:
            raise InputError(
                f"{self.name} has frames of {self.width}x{self.height}; the limit is {MAX_SIDE_PX} a side."
            )


def sample_bytes(path: Path) -> bytes:
    """A file's size and eight spread blocks: enough to recognise it without reading gigabytes."""
    size = path.stat().st_size
    blocks = [str(size).encode()]
    with path.open("rb") as file:
        for eighth in range(8):
            file.seek(size * eighth // 8)
            blocks.append(file.read(16_384))
    return b"".join(blocks)


class DerivedTrack(Track):
    """A track that shows another's frames differently."""

    def __init__(self, base: Track) -> None:
        self.base = base
        self.name, self.width, self.height = base.name, base.width, base.height
        self.times_s, self.timed, self.findings = base.times_s, base.timed, base.findings
        self.colour, self.synthetic, self.held = base.colour, base.synthetic, base.held
        self.inputs = base.inputs

    @property
    def stored_size(self) -> tuple[int, int]:
        return self.base.stored_size

    def fingerprint(self) -> str:
        return self.base.fingerprint()

    def revision(self) -> str:
        return self.base.revision()


class StretchedTrack(DerivedTrack):
    """A track whose pixels are `aspect` times as wide as tall, shown with square ones."""

    def __init__(self, base: Track, aspect: float) -> None:
        super().__init__(base)
        self._stretch(aspect)

    def _stretch(self, aspect: float) -> None:
        self._stored_size = self.width, self.height
        self.width, self.height = round(self.width * max(aspect, 1)), round(self.height / min(aspect, 1))
        self.check_size()

    @property
    def stored_size(self) -> tuple[int, int]:
        return self._stored_size

    def show(self, image: np.ndarray) -> np.ndarray:
        return cv2.resize(image, (self.width, self.height), interpolation=cv2.INTER_CUBIC)

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        return map(self.show, self.base.read(frames, colour))


class HalfTrack(StretchedTrack):
    """One eye of a picture that holds both."""

    def __init__(self, base: Track, axis: int, side: int, aspect: float) -> None:
        super().__init__(base, 1)
        self.axis, self.side = axis, side
        self.height, self.width = base.height // (2 - axis), base.width // (1 + axis)
        self._stretch(aspect)

    @staticmethod
    def cut(image: np.ndarray, axis: int, side: int) -> np.ndarray:
        half = image.shape[axis] // 2
        part = np.s_[-half:] if side else np.s_[:half]
        return np.ascontiguousarray(image[:, part] if axis else image[part])

    def show(self, image: np.ndarray) -> np.ndarray:
        return super().show(self.cut(image, self.axis, self.side))

    def revision(self) -> str:
        return f"{self.base.revision()} side {self.side}"


def square_pixels(track: Track) -> Track:
    return track if track.pixel_aspect == 1 else StretchedTrack(track, track.pixel_aspect)


class HeldTrack(DerivedTrack):
    """A track with some of its grey frames in memory."""

    def __init__(self, base: Track, frames: np.ndarray, images: np.ndarray) -> None:
        super().__init__(base)
        self.held, self.images = True, dict(zip(frames.tolist(), images))

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        if colour:
            return self.base.read(frames, colour)
        rest = self.base.read([frame for frame in frames if frame not in self.images], colour)
        return (self.images[frame] if frame in self.images else next(rest) for frame in frames)


class ArrayTrack(Track):
    """Frames that are already in an array."""

    def __init__(self, images: np.ndarray, rate_hz: float, name: str) -> None:
        if images.dtype != np.uint8 or images.ndim < 3 or images.shape[3:] not in ((), (3,)):
            raise InputError(
                f"{name} must be uint8, shaped (frame, y, x) or (frame, y, x, 3); "
                f"it is {images.dtype}, shaped {images.shape}."
            )
        if not rate_hz > 0:
            raise InputError(f"rate_hz must be positive, not {rate_hz}.")
        self.images, self.name, self.held = images, name, True
        self.height, self.width = images.shape[1:3]
        self.times_s = np.arange(len(images)) / rate_hz
        self.colour = images.ndim == 4

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        return (convert(np.ascontiguousarray(self.images[frame]), colour) for frame in frames)

    def fingerprint(self) -> str:
        return digest(image.tobytes() for image in self.images[:: max(1, len(self) // 4)])

    def revision(self) -> str:
        return digest(image.tobytes() for image in self.images)
