"""Rectified stills with true disparity, and labelled patch pairs cut from them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from skimage import data

from capture import InputError
from capture.footage import read_grey, read_image
from capture.support import AnyPath, existing, printable, visible
from capture.vision import MAX_AREA_PX, convert, halvings_to, resize

REACH_PX = 8
MARGIN_PX = 20  # beside each patch, for a matcher that must search
# Middlebury's names for the left view, the right view and the truth, over the years.
LAYOUTS = (
    ("imL", "imR", "groundtruth"),
    ("im0", "im1", "disp0"),
    ("im0", "im1", "disp0GT"),
    ("im2", "im6", "disp2"),
    ("view1", "view5", "disp1"),
)
TRUTH_DIVISORS = (1, 2, 3, 4, 8, 16, 256)


class Scene(NamedTuple):
    name: str
    left: np.ndarray
    right: np.ndarray
    disparity_px: np.ndarray  # at each left pixel; NaN where unknown


def read_truth(path: Path, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """True disparity. Integer images state no scale, so take the one that matches the views."""
    stored = read_image(path)
    stored = stored[..., 0] if stored.ndim == 3 else stored
    if stored.shape != left.shape:
        raise InputError(f"{path} is not the size of its stereo pair.")
    truth = np.where(np.isfinite(stored) & (stored != 0), stored, np.nan).astype(np.float32)
    known = np.isfinite(truth)
    if not known.any():
        raise InputError(f"{path} holds no known disparity.")
    y, x = map(np.asarray, np.indices(left.shape, np.float32))

    def mismatch(divisor: int) -> float:
        seen = cv2.remap(right, x - np.nan_to_num(truth) / divisor, y, cv2.INTER_LINEAR)
        return float(np.mean(cv2.absdiff(seen, left)[known]))

    return truth if stored.dtype.kind == "f" else truth / min(TRUTH_DIVISORS, key=mismatch)


def scene_files(folder: Path) -> list[Path] | None:
    files = {
        path.stem: path for path in visible(folder) if path.suffix.lower() in (".png", ".ppm", ".pgm", ".pfm")
    }
    return next(([files[name] for name in names] for names in LAYOUTS if set(names) <= files.keys()), None)


def read_scene(files: list[Path]) -> Scene:
    left, right = read_grey(files[0]), read_grey(files[1])
    if left.shape != right.shape:
        raise InputError(f"{files[0]} and {files[1]} differ in size.")
    truth, scale = read_truth(files[2], left, right), halvings_to(MAX_AREA_PX, *left.shape)
    return Scene(
        printable(files[0].absolute().parent.name),
        resize(left, scale),
        resize(right, scale),
        resize(truth, scale) * scale,
    )


def find_scenes(folders: Sequence[AnyPath]) -> list[list[Path]]:
    """The left view, right view and truth of each scene that is one of these folders or lies in one."""
    scenes = []
    for folder in map(existing, folders):
        places = [folder, *filter(Path.is_dir, visible(folder))] if folder.is_dir() else []
        found = [files for place in places if (files := scene_files(place))]
        if not found:
            raise InputError(f"{folder} holds no Middlebury scene, such as im0.png, im1.png and disp0.pfm.")
        scenes += found
    return scenes


def load_scenes(folders: Sequence[AnyPath] = ()) -> list[Scene]:
    """Middlebury scenes, each a folder or within one; by default the motorcycle that scikit-image ships."""
    if not folders:
        left, right, truth = data.stereo_motorcycle()
        return [
            Scene(
                "motorcycle",
                convert(left, False),
                convert(right, False),
                np.where(np.isfinite(truth), truth, np.nan),
            )
        ]
    return [read_scene(files) for files in find_scenes(folders)]


class Labelled(NamedTuple):
    """Patch pairs, each with the disparity that is left at its centre."""

    wide: np.ndarray  # (item, eye, y, x), with a margin at both sides
    disparity_px: np.ndarray
    places: np.ndarray  # (item, [scene, top row])

    @property
    def patches(self) -> np.ndarray:
        return self.wide[..., MARGIN_PX:-MARGIN_PX]

    def part(self, chosen: slice | np.ndarray) -> Self:
        return type(self)(*(array[chosen] for array in self))


def cut(
    scenes: list[Scene],
    count: int,
    size_px: int,
    rng: np.random.Generator,
    bands: tuple[int, ...],
    reach_px: int = REACH_PX,
) -> Labelled:
    """Draw patches from some of five horizontal bands, which share no pixel in either eye."""
    parts = []
    for index, scene in enumerate(scenes):
        height, width = scene.left.shape
        edges = np.linspace(0, height, 6).astype(int)
        tops = np.concatenate([np.arange(edges[band], edges[band + 1] - size_px + 1) for band in bands])
        centres = scene.disparity_px[tops + size_px // 2, size_px // 2 :][:, : width - size_px + 1]
        right_x = np.arange(centres.shape[1]) - centres
        rows, xs = np.nonzero((right_x > reach_px) & (right_x < width - size_px - reach_px - 1))
        if not len(rows):
            raise InputError(f"The scene {scene.name} is too small for patches of {size_px} px.")
        chosen = rng.integers(len(rows), size=-(-count // len(scenes)))
        y, x, true_px = tops[rows[chosen]], xs[chosen], centres[rows[chosen], xs[chosen]]
        vergence_px = np.rint(true_px - rng.uniform(0.5 - reach_px, reach_px - 0.5, len(y))).astype(int)
        left, right = (
            sliding_window_view(
                np.pad(image, ((0, 0), (MARGIN_PX,) * 2), "edge"), (size_px, size_px + 2 * MARGIN_PX)
            )
            for image in (scene.left, scene.right)
        )
        parts.append(
            (
                np.stack([left[y, x], right[y, x - vergence_px]], 1),
                true_px - vergence_px,
                np.c_[0 * y + index, y],
            )
        )
    return Labelled(*map(np.concatenate, zip(*parts))).part(
        rng.permutation(len(scenes) * len(parts[0][1]))[:count]
    )
