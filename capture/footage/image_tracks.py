"""Image files as a track: the numbered frames of a movie, or photographs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..support.messages import InputError
from ..support.outputs import Inputs
from ..support.paths import printable
from ..support.provenance import digest
from ..vision.colour import convert
from .images import MPO_SUFFIX, eight_bit, listed_folders, read_image, read_mpo_view, white_level
from .numbering import check_for_strays, frame_numbers, numbered_times_s
from .track import ASSUMED_RATE_HZ, X_AXIS, HalfTrack, Track, a_few_of, end_to_end, sample_bytes


class FileTrack(Track):
    """One image file for each frame. Opening it reads the first, and more if that is deep."""

    def __init__(self, paths: Sequence[Path], name: str) -> None:
        self.name = name
        self.paths = [path.absolute() for path in paths]
        folders = (folder for path in {path.parent for path in self.paths} for folder in listed_folders(path))
        self.inputs = Inputs(tuple(self.paths), tuple(sorted(folders)))
        first = self.load(0)
        self.height, self.width = first.shape[:2]
        self.check_size()
        self.colour = first.ndim == 3
        if first.dtype != np.uint8:
            self.white = white_level(map(self.load, end_to_end(len(paths))))

    def load(self, frame: int) -> np.ndarray:
        """A frame at its stored depth."""
        return read_image(self.paths[frame])

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        for frame in frames:
            yield convert(eight_bit(self.load(frame), self.white), colour)

    def frame_name(self, frame: int) -> str:
        path = self.paths[frame]
        is_from_many_folders = self.paths[0].parent != self.paths[-1].parent
        return printable(f"{path.parent.name}/{path.name}" if is_from_many_folders else path.name)

    def fingerprint(self) -> str:
        return digest(sample_bytes(path) for path in self.paths[a_few_of(len(self))])


class ImageTrack(FileTrack):
    """Images of one size, ordered and timed by the numbers in their names."""

    def __init__(self, paths: Sequence[Path], name: str) -> None:
        check_for_strays(paths)
        numbers = frame_numbers(paths)
        order = np.argsort(numbers)
        self.numbers = numbers[order]
        self.times_s, self.timed = numbered_times_s(self.numbers)
        super().__init__([paths[index] for index in order], name)
        # The first frame may be the odd one.
        sizes = Counter(read_image(path).shape[:2] for path in self.paths[a_few_of(len(self))])
        self.height, self.width = max(sizes, key=lambda size: sizes[size])

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        for frame, image in zip(frames, super().read(frames, colour)):
            height, width = image.shape[:2]
            if (height, width) != (self.height, self.width):
                raise InputError(
                    f"{self.paths[frame]} is {width}x{height}, but the other frames are "
                    f"{self.width}x{self.height}. Remove or replace it."
                )
            yield image


class PhotographTrack(FileTrack):
    """Photographs of any sizes, in the order given."""

    timed = False

    def __init__(self, paths: Sequence[Path], name: str) -> None:
        self.times_s = np.arange(len(paths)) / ASSUMED_RATE_HZ
        super().__init__(paths, name)


class ViewTrack(PhotographTrack):
    """The left (`eye` 0) or the right view of each of some MPO and JPS files."""

    def __init__(self, paths: Sequence[Path], name: str, eye: int) -> None:
        self.eye = eye
        super().__init__(paths, name)

    def load(self, frame: int) -> np.ndarray:
        path = self.paths[frame]
        if path.suffix.lower() == MPO_SUFFIX:
            return read_mpo_view(path, self.eye)
        return HalfTrack.cut(read_image(path), X_AXIS, side=1 - self.eye)  # JPS has the right eye first

    def revision(self) -> str:
        return f"{self.fingerprint()} view {self.eye}"
