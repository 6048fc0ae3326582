"""A disparity map of a whole stereo pair, read out from a population."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import sliding_window_view

from capture import InputError
from capture.footage import ArrayTrack, read_grey
from capture.support import AnyPath, Inputs, existing, random_generator
from capture.vision import EyeAgreement, Geometry
from stability import Population
from stability.model import activity

from ..fields.cells import Cells, as_cells
from ..figures.style import mark_synthetic, panels
from ..measures.measurements import median
from .readout import Readout, estimate_px, fit_readout, normalised, soft_targets, within_1px
from .scenes import REACH_PX, Scene, cut, find_scenes, load_scenes, read_truth, scene_files

STRIDE_PX = 4
NO_MATCH = -1.5  # log-odds of the best disparity against being out of reach
LABELS = 12_000
Picture = np.ndarray | AnyPath


@dataclass(frozen=True, eq=False, repr=False)
class DisparityMap:
    """Arrays (y, x) at the size of the left image; NaN where unknown."""

    left: np.ndarray
    disparity_px: np.ndarray
    truth_px: np.ndarray | None
    synthetic: bool

    def __repr__(self) -> str:
        return f"DisparityMap({self.summary()})"

    def summary(self) -> dict[str, Any]:
        """A pixel that was left blank counts as a miss in `within_1px`."""
        summary: dict[str, Any] = {
            "width": self.left.shape[1],
            "height": self.left.shape[0],
            "synthetic": self.synthetic,
            "matched_share": float(np.isfinite(self.disparity_px).mean()),
            "within_1px": None,
            "median_error_px": None,
        }
        if self.truth_px is not None:
            found, true = (each[np.isfinite(self.truth_px)] for each in (self.disparity_px, self.truth_px))
            summary |= {"within_1px": within_1px(found, true), "median_error_px": median(abs(found - true))}
        return summary


def train_readout(population: Population, scenes: list[Scene], seed: int) -> Readout:
    """The contest's read-out, with one more class for a surface that is out of the cells' reach."""
    items = cut(
        scenes, LABELS, population.filters.shape[-1], random_generator(seed), tuple(range(5)), 3 * REACH_PX
    )
    beyond = torch.from_numpy(abs(items.disparity_px) > REACH_PX + 0.5)[:, None]
    features = torch.cat([normalised(population(part)) for part in np.array_split(items.patches, 12)])
    return fit_readout(features, torch.cat([soft_targets(items.disparity_px) * ~beyond, beyond], 1))


def scan(filters: torch.Tensor, readout: Readout, eyes: list[np.ndarray], vergences: range) -> np.ndarray:
    """Disparity on a grid. The cells reach only 8 px, so their evidence is pooled over many vergences."""
    size_px = filters.shape[-1]
    weights = (filters - filters.mean((3, 4), keepdim=True)).permute(2, 3, 4, 1, 0).flatten(1, 2).flatten(2)
    margins = (size_px // 2, (size_px - 1) // 2)
    grids = [
        sliding_window_view(np.pad(eye, margins, "reflect"), (size_px, size_px))[::STRIDE_PX, ::STRIDE_PX]
        for eye in eyes
    ]
    rows, columns = [], torch.arange(grids[0].shape[1])
    for windows in zip(*grids):
        left, right = (torch.tensor(each).flatten(1).float() @ eye for each, eye in zip(windows, weights))
        evidence, votes = torch.zeros(2, len(columns), STRIDE_PX * (len(vergences) - 1) + 2 * REACH_PX + 1)
        for index, vergence in enumerate(vergences):
            drive = left + right[(columns - vergence).clamp(0, len(columns) - 1)]
            scores = readout(normalised(activity(drive.unflatten(1, (filters.shape[1], -1)), 1)))
            span = np.s_[:, STRIDE_PX * index : STRIDE_PX * index + 2 * REACH_PX + 1]
            seen = ((columns >= vergence) & (columns - vergence < len(columns)))[:, None]
            evidence[span] += seen * (scores[:, :-1] - scores[:, -1:])
            votes[span] += seen
        evidence = (evidence / votes).nan_to_num(-1e3)
        found_px = estimate_px(evidence) + STRIDE_PX * vergences[0] - REACH_PX
        rows.append(np.where(evidence.amax(1) > NO_MATCH, found_px, np.nan))
    return np.array(rows, np.float32)


def as_grey(picture: Picture) -> np.ndarray:
    if isinstance(picture, np.ndarray):
        return next(ArrayTrack(picture[None], 1, "An image").read([0], colour=False))
    return read_grey(existing(picture))


def truth_beside(left: Picture) -> Path | None:
    """The true disparity that lies beside the left image of a Middlebury pair."""
    if isinstance(left, np.ndarray):
        return None
    path = existing(left)
    files = scene_files(path.parent)
    return files[2] if files and files[0].name == path.name else None


def map_inputs(
    cells: Cells, left: Picture, right: Picture, truth: Picture | None, scenes: Sequence[AnyPath]
) -> Inputs:
    """The files that `disparity_map` reads."""
    labelled = [path for files in find_scenes(scenes) for path in files]
    return Inputs.of_files(cells, left, right, truth, truth_beside(left), *labelled)


def disparity_map(
    cells: Cells,
    left: Picture,
    right: Picture,
    truth: Picture | None = None,
    *,
    scenes: Sequence[AnyPath] = (),
    seed: int = 0,
) -> DisparityMap:
    """Apply cells to a stereo pair. Their read-out is first fitted on `scenes`, as in the contest.

    `truth` is the true disparity; beside a Middlebury pair it is found unasked.
    """
    population, images = Population.from_cell_file(as_cells(cells)), (as_grey(left), as_grey(right))
    if population.filters.shape[-1] != population.filters.shape[-2]:
        raise InputError("A disparity map needs square receptive fields.")
    if images[0].shape != images[1].shape or not (probes := EyeAgreement.of_pairs([images])).eyes_agree:
        raise InputError(
            "The two images are not a stereo pair: they differ in size, or share too few features."
        )
    if truth is None:
        truth = truth_beside(left)
    truth_px = (
        truth if truth is None or isinstance(truth, np.ndarray) else read_truth(existing(truth), *images)
    )

    # Only the right eye is moved, so that the map lies on the left image as it was given.
    rows = probes.rows.right_only()
    geometry = Geometry(probes.scale, probes.shape, rows, (1, 1), images)  # type: ignore[arg-type]
    low, high = np.percentile(probes.disparities_px, [1, 99]) / STRIDE_PX
    vergences = range(int(np.floor(low)) - 1, int(np.ceil(high + 0.15 * (high - low))) + 2)
    readout = train_readout(population, load_scenes(scenes), seed)
    coarse = scan(
        population.filters,
        readout,
        [geometry.apply(image, eye) for eye, image in enumerate(images)],
        vergences,
    )
    y, x = np.indices(images[0].shape, np.float32) * np.float32(probes.scale / STRIDE_PX)
    found_px = cv2.remap(coarse, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE) / probes.scale
    return DisparityMap(images[0], found_px, truth_px, bool(population.provenance.get("synthetic")))


def plot_disparity(found: DisparityMap, axes: Iterable[Axes] | None = None) -> Figure:
    """The left image, the cells' map and, where it is known, the truth on the same scale."""
    maps = {"Read out from the cells": found.disparity_px}
    if found.truth_px is not None:
        maps = {
            f"From the cells: {found.summary()['within_1px']:.0%} within 1 px": found.disparity_px,
            "Truth": found.truth_px,
        }
    height, width = found.left.shape
    size_in = 3.6 * (1 + len(maps)) + 0.8, 3.6 * height / width + 0.6
    figure, (picture, *others) = panels(
        axes, size_in, 1, 1 + len(maps), subplot_kw={"xticks": [], "yticks": []}
    )
    picture.imshow(found.left, "gray")
    picture.set_title("Left eye", size=10)
    scale = [*maps.values()][-1]
    low, high = np.nanpercentile(scale, [1, 99]) if np.isfinite(scale).any() else (0, 1)
    for ax, (title, values) in zip(others, maps.items()):
        image = ax.imshow(values, "viridis", vmin=low, vmax=high)
        ax.set_title(title, size=10)
    figure.colorbar(image, ax=others, label="Disparity (px)", shrink=0.85)
    mark_synthetic(figure, found.synthetic)
    return figure
