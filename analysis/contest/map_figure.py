"""The figure of a disparity map."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from capture.support import FIGURE_SUFFIXES, AnyPath, Inputs, staged_file

from ..fields.cells import Cells
from ..figures.saving import save_figure
from ..figures.style import mark_synthetic, panels
from ..responses.pictures import Picture
from .maps import ARRAY_SUFFIX, DisparityMap, disparity_map, truth_beside
from .scenes import SceneFolders, find_scenes

PANEL_IN, COLOUR_BAR_IN, TITLE_IN = 3.6, 0.8, 0.6
COLOUR_PERCENTILES = (1, 99)


def colour_range(disparity_px: np.ndarray) -> tuple[float, float]:
    if not np.isfinite(disparity_px).any():
        return 0, 1
    low, high = np.nanpercentile(disparity_px, COLOUR_PERCENTILES)
    return low, high


def plot_disparity(found: DisparityMap, axes: Iterable[Axes] | None = None) -> Figure:
    """The left image, the cells' map and, where it is known, the truth on the same scale.

    Parameters
    ----------
    found
        What `disparity_map` returned.
    axes
        Two axes to draw in, or three if there is a truth. Unset, a new figure is made.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if found.truth_px is None:
        maps = {"Read out from the cells": found.disparity_px}
        low, high = colour_range(found.disparity_px)
    else:
        share = found.summary()["within_1px"]
        maps = {f"From the cells: {share:.0%} within 1 px": found.disparity_px, "Truth": found.truth_px}
        low, high = colour_range(found.truth_px)

    height, width = found.left.shape
    count = 1 + len(maps)
    size_in = PANEL_IN * count + COLOUR_BAR_IN, PANEL_IN * height / width + TITLE_IN
    figure, (picture, *others) = panels(axes, size_in, 1, count, subplot_kw={"xticks": [], "yticks": []})
    picture.imshow(found.left, "gray")
    picture.set_title("Left eye", size=10)
    for ax, (title, values) in zip(others, maps.items()):
        image = ax.imshow(values, "viridis", vmin=low, vmax=high)
        ax.set_title(title, size=10)
    figure.colorbar(image, ax=others, label="Disparity (px)", shrink=0.85)
    mark_synthetic(figure, found.synthetic)
    return figure


def write_disparity_map(
    cells: Cells,
    left: Picture,
    right: Picture,
    output: AnyPath,
    truth: Picture | None = None,
    *,
    search_px: tuple[float, float] | None = None,
    scenes: SceneFolders = (),
    seed: int = 0,
    force: bool = False,
) -> DisparityMap:
    """Apply cells to a stereo pair, and write the figure or the array.

    Parameters
    ----------
    cells, left, right, truth, search_px, scenes, seed
        As for `disparity_map`.
    output
        A PNG, PDF or SVG file for the figure, or an `.npy` file for the array. It may be none of the inputs.
    force
        Replace a file that is already there.

    Returns
    -------
    DisparityMap
    """
    read = [cells, left, right, truth, truth_beside(left)]
    for files in find_scenes(scenes):
        read += files
    with staged_file(output, (*FIGURE_SUFFIXES, ARRAY_SUFFIX), force, Inputs.of_files(*read)) as scratch:
        found = disparity_map(cells, left, right, truth, search_px=search_px, scenes=scenes, seed=seed)
        if scratch.suffix.lower() == ARRAY_SUFFIX:
            found.save(scratch)
        else:
            save_figure(plot_disparity(found), scratch)
    return found
