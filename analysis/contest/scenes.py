"""Rectified stills with true disparity, as the Middlebury data sets store them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from skimage import data

from capture import InputError
from capture.footage import read_grey, read_image
from capture.support import AnyPath, existing, printable, visible
from capture.vision import MAX_AREA_PX, convert, halvings_to, resize

# Middlebury's names for the left view, the right view and the truth, over the years.
LAYOUTS = (
    ("imL", "imR", "groundtruth"),
    ("im0", "im1", "disp0"),
    ("im0", "im1", "disp0GT"),
    ("im2", "im6", "disp2"),
    ("view1", "view5", "disp1"),
)
SUFFIXES = (".png", ".ppm", ".pgm", ".pfm")
TRUTH_DIVISORS = (1, 2, 3, 4, 8, 16, 256)

SceneFolders = AnyPath | Sequence[AnyPath]


class Scene(NamedTuple):
    """Two views (y, x) as uint8, and the disparity at each left pixel, which is NaN where unknown."""

    name: str
    left: np.ndarray
    right: np.ndarray
    disparity_px: np.ndarray


class SceneFiles(NamedTuple):
    left: Path
    right: Path
    truth: Path


def best_divisor(stored: np.ndarray, left: np.ndarray, right: np.ndarray) -> int:
    """The one of `TRUTH_DIVISORS` under which stored disparities carry the right view onto the left."""
    known = np.isfinite(stored)
    y, x = map(np.asarray, np.indices(left.shape, np.float32))

    def mismatch(divisor: int) -> float:
        seen = cv2.remap(right, x - np.nan_to_num(stored) / divisor, y, cv2.INTER_LINEAR)
        return float(np.mean(cv2.absdiff(seen, left)[known]))

    return min(TRUTH_DIVISORS, key=mismatch)


def read_truth(path: Path, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """True disparity in pixels. Integer images state no scale, so take the one that matches the views."""
    stored = read_image(path)
    if stored.ndim == 3:
        stored = stored[..., 0]
    if stored.shape != left.shape:
        raise InputError(f"{path} is not the size of its stereo pair.")
    known = np.isfinite(stored) & (stored != 0)
    if not known.any():
        raise InputError(f"{path} holds no known disparity.")
    truth = np.where(known, stored, np.nan).astype(np.float32)
    if stored.dtype.kind == "f":
        return truth
    return truth / best_divisor(truth, left, right)


def scene_files(folder: Path) -> SceneFiles | None:
    """The files of the scene in a folder, if it holds one."""
    images = {path.stem: path for path in visible(folder) if path.suffix.lower() in SUFFIXES}
    for left, right, truth in LAYOUTS:
        if {left, right, truth} <= images.keys():
            return SceneFiles(images[left], images[right], images[truth])
    return None


def read_scene(files: SceneFiles) -> Scene:
    """A scene, halved until it is small enough to work on."""
    left, right = read_grey(files.left), read_grey(files.right)
    if left.shape != right.shape:
        raise InputError(f"{files.left} and {files.right} differ in size.")
    truth_px = read_truth(files.truth, left, right)
    scale = halvings_to(MAX_AREA_PX, *left.shape)
    name = printable(files.left.absolute().parent.name)
    return Scene(name, resize(left, scale), resize(right, scale), resize(truth_px, scale) * scale)


def find_scenes(folders: SceneFolders) -> list[SceneFiles]:
    """The files of each scene that is one of these folders or lies in one."""
    if isinstance(folders, str) or not isinstance(folders, Iterable):
        folders = [folders]
    scenes = []
    for folder in map(existing, folders):
        places = [folder, *filter(Path.is_dir, visible(folder))] if folder.is_dir() else []
        found = [files for files in map(scene_files, places) if files]
        if not found:
            raise InputError(f"{folder} holds no Middlebury scene, such as im0.png, im1.png and disp0.pfm.")
        scenes += found
    return scenes


def motorcycle() -> Scene:
    """The Middlebury scene that scikit-image ships."""
    left, right, truth_px = data.stereo_motorcycle()
    truth_px = np.where(np.isfinite(truth_px), truth_px, np.nan)
    return Scene("motorcycle", convert(left, colour=False), convert(right, colour=False), truth_px)


def load_scenes(folders: SceneFolders | None = ()) -> list[Scene]:
    """Read Middlebury scenes, from which the contest takes its labels.

    Parameters
    ----------
    folders
        One or more folders, each a scene or a folder of scenes. With none, the motorcycle that
        scikit-image ships is used.

    Returns
    -------
    list of Scene
        Each has a `name`, grey views `left` and `right` (y, x), and `disparity_px` at each left pixel,
        which is NaN where unknown. Large scenes are halved.
    """
    found = [] if folders is None else find_scenes(folders)
    return [read_scene(files) for files in found] or [motorcycle()]
