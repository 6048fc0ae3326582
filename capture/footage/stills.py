"""Image files, and folders of them as a track."""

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
from .numbering import frame_numbers, numbered_times_s
from .track import Track, a_few_of, sample_bytes

SENSOR_BITS = (1, 8, 10, 12, 14)  # 1 stands for floating point, which runs from 0 to 1
STORED_BITS = 16


def is_data_folder(path: Path) -> bool:
    """Whether this is the inner folder in which KITTI and EuRoC keep an eye's images."""
    return path.name.lower() == "data" and path.is_dir()


def list_images(folder: Path) -> list[Path]:
    """The images in a folder or in its `data` folder."""
    inner = [path for path in visible(folder) if is_data_folder(path)]
    for place in (folder, *inner):
        images = [path for path in visible(place) if path.suffix.lower() in IMAGE_SUFFIXES]
        if images:
            return images
    return []


def listed_folders(folder: Path) -> tuple[Path, ...]:
    """The folders that `list_images` looks in to find the images of this one."""
    return (folder, folder.parent) if is_data_folder(folder) else (folder,)


def read_image(path: Path) -> np.ndarray:
    """Read an image at its stored depth, upright.

    Parameters
    ----------
    path
        An image file.

    Returns
    -------
    ndarray
        Shaped (y, x) or (y, x, RGB), in the file's own type.
    """
    # Not imageio: its Pillow plugin cuts 16-bit colour to 8 bits, and its TIFF plugin lacks LZW.
    data = np.fromfile(path, np.uint8)
    image = cv2.imdecode(data, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR) if data.size else None
    if image is None:
        raise InputError(f"{path} cannot be read as an image. Remove or replace it.")
    if image.ndim == 2:
        return image
    return image[..., 2::-1]  # OpenCV gives blue first


def read_grey(path: Path) -> np.ndarray:
    """Read an image as the frames of footage are read.

    Parameters
    ----------
    path
        An image file of any depth.

    Returns
    -------
    ndarray
        uint8, shaped (y, x).
    """
    image = read_image(path)
    return convert(eight_bit(image, white_level([image])), colour=False)


def white_level(images: Sequence[np.ndarray]) -> int:
    """The sensor's full scale: cameras store 10, 12 or 14 bits in 16 without saying so."""
    brightest = max(image.max() for image in images)
    for bits in SENSOR_BITS:
        if brightest < 2**bits:
            return 2**bits - 1
    return 2**STORED_BITS - 1


def eight_bit(image: np.ndarray, white: int) -> np.ndarray:
    """An image as uint8. A deeper one is scaled so that `white` becomes 255."""
    if image.dtype != np.uint8:
        scaled = image * np.float32(255 / white)
        image = np.rint(scaled).clip(0, 255).astype(np.uint8)
    return np.ascontiguousarray(image)


class ImageTrack(Track):
    """Images ordered and timed by the numbers in their names."""

    def __init__(self, paths: Sequence[Path], name: str) -> None:
        self.name = name
        numbers = frame_numbers(paths)
        order = np.argsort(numbers)
        self.paths = [paths[index].absolute() for index in order]
        self.numbers = numbers[order]
        self.times_s, self.timed = numbered_times_s(self.numbers)
        self.inputs = Inputs(tuple(self.paths), listed_folders(self.paths[0].parent))

        samples = [read_image(path) for path in self.paths[a_few_of(len(self))]]
        self.height, self.width = samples[0].shape[:2]
        self.check_size()
        self.colour = samples[0].ndim == 3
        self.white = white_level(samples)

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        for frame in frames:
            image = read_image(self.paths[frame])
            height, width = image.shape[:2]
            if (height, width) != (self.height, self.width):
                raise InputError(
                    f"{self.paths[frame]} is {width}x{height}, but the first frame is "
                    f"{self.width}x{self.height}. Remove or replace it."
                )
            yield convert(eight_bit(image, self.white), colour)

    def fingerprint(self) -> str:
        return digest(sample_bytes(path) for path in self.paths[a_few_of(len(self))])
