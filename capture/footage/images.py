"""Find and read image files."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import imageio.v3 as iio
import numpy as np

from ..support.folders import visible
from ..support.messages import InputError
from ..support.paths import IMAGE_SUFFIXES
from ..vision.colour import convert

SENSOR_BITS = (1, 8, 10, 12, 14)  # 1 stands for floating point, which runs from 0 to 1
STORED_BITS = 16
MPO_SUFFIX, JPS_SUFFIX = ".mpo", ".jps"
# EXIF's orientations, as what sets each upright: whether to transpose, and then the axes to reverse.
ORIENTATIONS = {
    2: (False, (1,)),
    3: (False, (0, 1)),
    4: (False, (0,)),
    5: (True, ()),
    6: (True, (1,)),
    7: (True, (0, 1)),
    8: (True, (0,)),
}


def holds_two_views(path: Path) -> bool:
    """Whether this is one of the kinds of file that stereo cameras write."""
    return path.suffix.lower() in (MPO_SUFFIX, JPS_SUFFIX)


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def is_data_folder(path: Path) -> bool:
    """Whether this is the inner folder in which KITTI and EuRoC keep an eye's images."""
    return path.name.lower() == "data" and path.is_dir()


def list_images(folder: Path) -> list[Path]:
    """The images in a folder or in its `data` folder."""
    inner = [path for path in visible(folder) if is_data_folder(path)]
    for place in (folder, *inner):
        images = [path for path in visible(place) if is_image(path)]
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


def turned(image: np.ndarray, transpose: bool, reverse: tuple[int, ...]) -> np.ndarray:
    """An image with y and x exchanged or not, and then reversed along some axes."""
    return np.flip(image.swapaxes(0, 1) if transpose else image, reverse)


def read_mpo_view(path: Path, eye: int) -> np.ndarray:
    """The left (0) or right (1) view in an MPO file, upright. Smaller pictures in it are previews."""
    try:
        with iio.imopen(path, "r", plugin="pillow") as file:
            count = file.properties(index=...).n_images or 1  # type: ignore[arg-type]
            tags = [file.metadata(index=index, exclude_applied=False) for index in range(count)]
            views = [index for index in range(count) if tags[index]["shape"] == tags[0]["shape"]]
            image = file.read(index=views[eye]) if len(views) > 1 else None
    except (OSError, SyntaxError, ValueError) as error:  # Pillow raises all three
        raise InputError(f"{path} cannot be read as an image. Remove or replace it.") from error
    if image is None:
        raise InputError(f"{path} holds only one view. Remove or replace it.")
    # The second view need not repeat the first one's tags.
    return turned(image, *ORIENTATIONS.get(tags[0].get("Orientation", 1), (False, ())))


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


def white_level(images: Iterable[np.ndarray]) -> int:
    """The sensor's full scale: cameras store 10, 12 or 14 bits in 16 without saying so."""
    brightest = max(image.max() for image in images)
    for bits in SENSOR_BITS:
        if brightest < 2**bits:
            return 2**bits - 1
    return 2**STORED_BITS - 1


def eight_bit(image: np.ndarray, white: int) -> np.ndarray:
    """An image as uint8. A deeper one is scaled so that `white` becomes 255, unless that would clip it."""
    if image.dtype != np.uint8:
        scaled = image * np.float32(255 / max(white, white_level([image])))
        image = np.rint(scaled).clip(0, 255).astype(np.uint8)
    return np.ascontiguousarray(image)
