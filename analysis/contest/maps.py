"""A disparity map of a whole stereo pair, read out from a population."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from capture import InputError
from capture.support import AnyPath, as_numbers, checked_seed, existing, staged_file
from capture.vision import MAX_AREA_PX, EyeAgreement, Geometry, halvings_to, resize
from stability import Population
from stability.model import torch_on_one_thread

from ..fields.cells import Cells, as_cells
from ..measures.measurements import median
from ..responses.pictures import Picture, as_grey
from .readout import within_1px
from .scanning import STRIDE_PX, range_of_matches, scan, train_readout
from .scenes import SceneFolders, load_scenes, read_truth, scene_files

ARRAY_SUFFIX = ".npy"


@dataclass(frozen=True, eq=False, repr=False)
class DisparityMap:
    """Arrays (y, x) at the size of the left image.

    Attributes
    ----------
    left
        The left image, in grey.
    disparity_px, truth_px
        What the cells read, and the truth if there is one. Both are NaN where unknown.
    synthetic
        Whether the cells learned from rendered footage.
    search_px
        The least and the greatest disparity that was searched for, as given or from the matched features.
    """

    left: np.ndarray
    disparity_px: np.ndarray
    truth_px: np.ndarray | None
    synthetic: bool
    search_px: tuple[float, float]

    def __repr__(self) -> str:
        return f"DisparityMap({self.summary()})"

    def summary(self) -> dict[str, Any]:
        """What `disparity --json` prints. A pixel that was left blank counts as a miss in `within_1px`."""
        summary: dict[str, Any] = {
            "width": self.left.shape[1],
            "height": self.left.shape[0],
            "synthetic": self.synthetic,
            "search_px": list(self.search_px),
            "matched_share": float(np.isfinite(self.disparity_px).mean()),
            "within_1px": None,
            "median_error_px": None,
        }
        if self.truth_px is not None:
            known = np.isfinite(self.truth_px)
            found_px, true_px = self.disparity_px[known], self.truth_px[known]
            summary["within_1px"] = within_1px(found_px, true_px)
            summary["median_error_px"] = median(abs(found_px - true_px))
        return summary

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write `disparity_px` as an `.npy` file, which `numpy.load` opens. One that exists needs `force`."""
        with staged_file(path, [ARRAY_SUFFIX], force) as scratch, scratch.open("wb") as file:
            np.save(file, self.disparity_px)


class Search(NamedTuple):
    """A pair as it is scanned: resized by `scale`, with the disparities to try at that size."""

    eyes: list[np.ndarray]
    scale: float
    range_px: tuple[float, float]


def search_by_features(left: np.ndarray, right: np.ndarray) -> Search:
    """All that is taken from the feature matcher: the alignment of the rows, and the range to search."""
    agreement = EyeAgreement.of_pairs([(left, right)])
    if not agreement.eyes_agree:
        raise InputError(
            "The two images are not a stereo pair, or share too few features. If their rows are aligned, as "
            "in an anticorrelated stereogram, give the disparities to try: --search LOW HIGH, or search_px."
        )
    # Only the right eye is moved, so that the map lies on the left image as it was given.
    rows = agreement.rows.right_only()
    height, width = agreement.shape
    geometry = Geometry(agreement.scale, (height, width), rows, gains=(1, 1), lit=(left, right))
    eyes = list(geometry.apply_to_both(left, right))
    return Search(eyes, agreement.scale, range_of_matches(agreement.disparities_px))


def search_as_given(left: np.ndarray, right: np.ndarray, search_px: object) -> Search:
    """The user's range, on images whose rows are taken to be aligned."""
    height, width = left.shape
    ends_px = as_numbers(search_px, "The search range").astype(float)
    if ends_px.shape != (2,) or not -width < ends_px[0] < ends_px[1] < width:
        raise InputError(
            "The search range must be two disparities, the lower first, within the images' width of "
            f"{width} px either way; it is {search_px}."
        )
    scale = halvings_to(MAX_AREA_PX, width, height)
    low_px, high_px = scale * ends_px
    return Search([resize(left, scale), resize(right, scale)], scale, (low_px, high_px))


def truth_beside(left: Picture) -> Path | None:
    """The true disparity that lies beside the left image of a Middlebury pair."""
    if isinstance(left, np.ndarray):
        return None
    path = existing(left)
    files = scene_files(path.parent)
    return files.truth if files and files.left.name == path.name else None


def as_truth(truth: Picture | None, left: np.ndarray, right: np.ndarray) -> np.ndarray | None:
    """An array or a file as the true disparity of these images."""
    if truth is None:
        return None
    if isinstance(truth, str | PathLike):
        return read_truth(existing(truth), left, right)
    truth_px = as_numbers(truth, "The true disparity")
    if truth_px.shape != left.shape:
        raise InputError(f"The true disparity is shaped {truth_px.shape}, and the images {left.shape}.")
    if not np.isfinite(truth_px).any():
        raise InputError("The true disparity holds no known value.")
    return truth_px


def at_full_size(grid_px: np.ndarray, shape: tuple[int, ...], scale: float) -> np.ndarray:
    """A scan of images that were resized by `scale`, in the pixels of the images as they were given."""
    y, x = np.indices(shape, np.float32) * np.float32(scale / STRIDE_PX)
    return cv2.remap(grid_px, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE) / scale


@torch_on_one_thread()
def disparity_map(
    cells: Cells,
    left: Picture,
    right: Picture,
    truth: Picture | None = None,
    *,
    search_px: tuple[float, float] | None = None,
    scenes: SceneFolders = (),
    seed: int = 0,
) -> DisparityMap:
    """Apply cells to a stereo pair.

    Parameters
    ----------
    cells
        A population, filters (cell, subunit, eye, y, x), or the path of a `cells.npz`.
    left, right
        Image files, or uint8 arrays shaped (y, x) or (y, x, 3).
    truth
        The true disparity in pixels, as a file or an array (y, x) with NaN where it is unknown. Beside a
        Middlebury pair it is found unasked.
    search_px
        The least and the greatest disparity to try. The images' rows must then be aligned already. Unset,
        a feature matcher finds both the alignment and the range.
    scenes
        The folders on which the cells' read-out is first fitted, as for `load_scenes`.
    seed
        Draws the labelled patches.

    Returns
    -------
    DisparityMap
        Its `disparity_px` (y, x) is left minus right at each left pixel, and NaN where nothing matches.
        Its `save` writes that array.
    """
    seed = checked_seed(seed)
    cell_file = as_cells(cells)
    height, width = cell_file.filters.shape[-2:]
    if height != width:
        raise InputError("A disparity map needs square receptive fields.")
    images = as_grey(left), as_grey(right)
    if images[0].shape != images[1].shape:
        raise InputError("The two images are not a stereo pair: they differ in size.")
    search = search_by_features(*images) if search_px is None else search_as_given(*images, search_px)
    truth_px = as_truth(truth_beside(left) if truth is None else truth, *images)

    population = Population.from_cell_file(cell_file)
    readout = train_readout(population, load_scenes(scenes), seed)
    grid_px = scan(population.filters, readout, search.eyes, search.range_px, strict=search_px is not None)
    found_px = at_full_size(grid_px, images[0].shape, search.scale)
    low_px, high_px = (float(end_px / search.scale) for end_px in search.range_px)
    return DisparityMap(images[0], found_px, truth_px, cell_file.synthetic, (low_px, high_px))
