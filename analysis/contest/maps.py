"""A disparity map of a whole stereo pair, read out from a population."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from capture import InputError
from capture.footage import read_grey
from capture.support import AnyPath, as_numbers, checked_seed, existing
from capture.vision import EyeAgreement, Geometry, convert
from stability import Population

from ..fields.cells import Cells, as_cells
from ..measures.measurements import median
from .readout import within_1px
from .scanning import STRIDE_PX, scan, train_readout, vergences_for
from .scenes import SceneFolders, load_scenes, read_truth, scene_files

Picture = np.ndarray | AnyPath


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
    """

    left: np.ndarray
    disparity_px: np.ndarray
    truth_px: np.ndarray | None
    synthetic: bool

    def __repr__(self) -> str:
        return f"DisparityMap({self.summary()})"

    def summary(self) -> dict[str, Any]:
        """What `disparity --json` prints. A pixel that was left blank counts as a miss in `within_1px`."""
        summary: dict[str, Any] = {
            "width": self.left.shape[1],
            "height": self.left.shape[0],
            "synthetic": self.synthetic,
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


def as_grey(picture: Picture) -> np.ndarray:
    """An array or a file as a grey image."""
    if not isinstance(picture, np.ndarray):
        return read_grey(existing(picture))
    is_shaped = picture.ndim >= 2 and picture.shape[2:] in ((), (3,)) and picture.size > 0
    if picture.dtype != np.uint8 or not is_shaped:
        raise InputError(
            "An image must be uint8, shaped (y, x) or (y, x, 3); "
            f"it is {picture.dtype}, shaped {picture.shape}."
        )
    return convert(np.ascontiguousarray(picture), colour=False)


def agreement_of(left: np.ndarray, right: np.ndarray) -> EyeAgreement:
    """The features that two images share, if they are a stereo pair."""
    if left.shape == right.shape:
        agreement = EyeAgreement.of_pairs([(left, right)])
        if agreement.eyes_agree:
            return agreement
    raise InputError("The two images are not a stereo pair: they differ in size, or share too few features.")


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


def disparity_map(
    cells: Cells,
    left: Picture,
    right: Picture,
    truth: Picture | None = None,
    *,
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
    scenes
        The folders on which the cells' read-out is first fitted, as for `load_scenes`.
    seed
        Draws the labelled patches.

    Returns
    -------
    DisparityMap
        Its `disparity_px` (y, x) is left minus right at each left pixel, and NaN where nothing matches.
    """
    seed = checked_seed(seed)
    cell_file = as_cells(cells)
    height, width = cell_file.filters.shape[-2:]
    if height != width:
        raise InputError("A disparity map needs square receptive fields.")
    images = as_grey(left), as_grey(right)
    agreement = agreement_of(*images)
    truth_px = as_truth(truth_beside(left) if truth is None else truth, *images)

    # Only the right eye is moved, so that the map lies on the left image as it was given.
    rows = agreement.rows.right_only()
    geometry = Geometry(agreement.scale, agreement.shape, rows, (1, 1), images)  # type: ignore[arg-type]
    aligned = [geometry.apply(image, eye) for eye, image in enumerate(images)]

    population = Population.from_cell_file(cell_file)
    readout = train_readout(population, load_scenes(scenes), seed)
    grid_px = scan(population.filters, readout, aligned, vergences_for(agreement.disparities_px))
    found_px = at_full_size(grid_px, images[0].shape, agreement.scale)
    return DisparityMap(images[0], found_px, truth_px, cell_file.synthetic)
