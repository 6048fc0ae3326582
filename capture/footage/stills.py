"""Folders of numbered images."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from ..support.folders import visible
from ..support.messages import InputError
from ..support.outputs import Inputs
from ..support.paths import IMAGE_SUFFIXES
from ..support.provenance import digest
from ..vision.colour import convert
from .track import ASSUMED_RATE_HZ, Track, sample_bytes


def list_images(folder: Path) -> list[Path]:
    """The images in a folder or in its `data` folder."""
    for place in [
        folder,
        *(path for path in visible(folder) if path.name.lower() == "data" and path.is_dir()),
    ]:
        if images := [path for path in visible(place) if path.suffix.lower() in IMAGE_SUFFIXES]:
            return images
    return []


def listed_folders(folder: Path) -> tuple[Path, ...]:
    """The folders that `list_images` looks in to find the images of this one."""
    return (folder, folder.parent) if folder.name.lower() == "data" else (folder,)


def read_image(path: Path) -> np.ndarray:
    """An image at its stored depth, grey or RGB, upright."""
    # Not imageio: its Pillow plugin cuts 16-bit colour to 8 bits, and its TIFF plugin lacks LZW.
    data = np.fromfile(path, np.uint8)
    image = cv2.imdecode(data, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR) if data.size else None
    if image is None:
        raise InputError(f"{path} cannot be read as an image. Remove or replace it.")
    return image[..., 2::-1] if image.ndim == 3 else image


def frame_numbers(paths: Sequence[Path]) -> np.ndarray:
    """The number that tells each file from the others, such as 12 in `cam1_0012.png`."""
    for pattern, kind in ((r"\d+", int), (r"\d+(?:\.\d+)?", float)):
        rows = [[kind(number) for number in re.findall(pattern, path.stem)] for path in paths]
        if not all(rows):
            raise InputError(f"{paths[rows.index([])]} has no frame number. Number it or move it away.")
        varying = [column for column in zip(*(row[::-1] for row in rows)) if len(set(column)) > 1]
        if len(paths) == 1:
            return np.array(rows[0][-1:])
        if len(varying) == 1 or kind is float:
            # Of a counter and a time stamp, the counter is what the two eyes share.
            for column in sorted(varying, key=lambda numbers: max(numbers) - min(numbers)):
                if len(set(column)) == len(paths):
                    return np.array(column)
    raise InputError(f"The images in {paths[0].parent} do not each have a frame number of their own.")


class ImageTrack(Track):
    """Images ordered and timed by the numbers in their names."""

    def __init__(self, paths: Sequence[Path], name: str) -> None:
        numbers = frame_numbers(paths)
        order = np.argsort(numbers)
        self.paths, self.numbers, self.name = (
            [paths[index].absolute() for index in order],
            numbers[order],
            name,
        )
        self.inputs = Inputs(tuple(self.paths), listed_folders(self.paths[0].parent))
        self.times_s, self.timed = self._times()
        probes = [read_image(path) for path in self.paths[:: max(1, len(paths) // 4)]]
        self.height, self.width = probes[0].shape[:2]
        self.check_size()
        self.colour = probes[0].ndim == 3
        self.white = white_level(probes)

    def _times(self) -> tuple[np.ndarray, bool]:
        step = float(np.median(np.diff(self.numbers))) if len(self.numbers) > 1 else 1.0
        if self.numbers.dtype.kind == "f":
            return self.numbers, True
        for ticks_per_s in (1e9, 1e6, 1e3):  # names that are Unix times
            if 1e9 < self.numbers[0] / ticks_per_s < 1e10 and step > 1:
                return self.numbers / ticks_per_s, True
        return self.numbers / ASSUMED_RATE_HZ, False

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        for frame in frames:
            image = read_image(self.paths[frame])
            if image.shape[:2] != (self.height, self.width):
                raise InputError(
                    f"{self.paths[frame]} is {image.shape[1]}x{image.shape[0]}, but the first frame is "
                    f"{self.width}x{self.height}. Remove or replace it."
                )
            yield convert(eight_bit(image, self.white), colour)

    def fingerprint(self) -> str:
        return digest(sample_bytes(path) for path in self.paths[:: max(1, len(self) // 4)])


def white_level(images: Sequence[np.ndarray]) -> int:
    """The sensor's full scale: cameras store 10, 12 or 14 bits in 16 without saying so."""
    brightest = max(image.max() for image in images)
    return next((2**bits - 1 for bits in (1, 8, 10, 12, 14) if brightest < 2**bits), 2**16 - 1)


def eight_bit(image: np.ndarray, white: int) -> np.ndarray:
    if image.dtype != np.uint8:
        image = np.rint(image * np.float32(255 / white)).clip(0, 255).astype(np.uint8)
    return np.ascontiguousarray(image)


def read_grey(path: Path) -> np.ndarray:
    image = read_image(path)
    return convert(eight_bit(image, white_level([image])), colour=False)
