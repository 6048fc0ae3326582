"""The gallery of receptive fields."""

import math
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from capture import InputError

from ..fields.cells import MAX_CELLS, Cells, as_cells, best_disparity_px, spectral_peaks
from .settings import GallerySettings

CELL_WIDTH_IN = 0.85
INK = "0.25"


def peak_scaled(filters: np.ndarray) -> np.ndarray:
    """Each cell within -1 to 1 on one scale, so that its eyes and subunits can be compared."""
    return filters / np.maximum(abs(filters).max((1, 2, 3, 4), keepdims=True), 1e-30)


def blocks(fields: np.ndarray) -> np.ndarray:
    """A cell (subunit, eye, y, x) as one picture: subunits down, eyes across."""
    return np.vstack([np.hstack(list(subunit)) for subunit in fields])


def arrange(filters: np.ndarray, order: str, columns: int) -> tuple[np.ndarray, list[str]]:
    """The order to draw cells in, and for each cell the value that it was ordered by."""
    waves = spectral_peaks(filters)
    if order == "disparity":
        disparity_px = best_disparity_px(filters)
        return np.lexsort((waves.orientation_deg, disparity_px)), [f"{d} px" for d in disparity_px]
    if order == "frequency":
        return np.argsort(waves.frequency_cpp, kind="stable"), [f"{f:.2f} c/px" for f in waves.frequency_cpp]
    labels = [f"{round(angle) % 180}°" for angle in waves.orientation_deg]
    if order == "given":
        return np.arange(len(filters)), labels
    # Orientation turns from row to row, with near-horizontals together; frequency rises along each.
    rows = np.argsort(np.argsort((waves.orientation_deg + 5) % 180, kind="stable")) // columns
    return np.lexsort((waves.frequency_cpp, rows)), labels


def chosen_cells(count: int, select: Sequence[int] | None) -> np.ndarray:
    chosen = np.arange(count) if select is None else np.asarray(select, int)
    if not 0 < len(chosen) <= MAX_CELLS:
        raise InputError(
            f"A gallery shows 1 to {MAX_CELLS} cells, not {len(chosen)}. Choose some with --cells."
        )
    if len(missing := chosen[(chosen < 0) | (chosen >= count)]):
        raise InputError(f"There is no cell {missing[0]}: the cells are numbered 0 to {count - 1}.")
    return chosen


def plot_gallery(
    cells: Cells,
    select: Sequence[int] | None = None,
    settings: GallerySettings | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """Draw each cell as a block, with a row for each subunit and a column for each eye.

    `select` chooses cells by their place in `filters`. Draws in `ax` if it is given.
    """
    settings, cells = settings or GallerySettings(), as_cells(cells)
    filters, provenance = cells.filters, cells.provenance
    if settings.colormap not in matplotlib.colormaps:
        raise InputError(f"{settings.colormap!r} is not a matplotlib colour map. Try RdBu_r or gray.")
    chosen = chosen_cells(len(filters), select)
    filters = peak_scaled(filters[chosen])
    count, subunits, _, height, width = filters.shape
    columns = min(count, settings.columns or max(6, math.ceil(math.sqrt(count * subunits / 2))))
    rows = math.ceil(count / columns)
    order, labels = arrange(
        filters, settings.order or ("orientation" if select is None else "given"), columns
    )

    gap_x, gap_y = math.ceil(width / 4), math.ceil(width * 0.45)
    pitch_x, pitch_y = 2 * width + gap_x, subunits * height + gap_y
    sheet = np.full((rows * pitch_y, columns * pitch_x - gap_x), np.nan, np.float32)
    if ax is None:
        inches = CELL_WIDTH_IN / pitch_x
        size_in = sheet.shape[1] * inches + 1.3, sheet.shape[0] * inches + 0.6
        ax = Figure(size_in, layout="constrained").add_subplot()
    figure = ax.get_figure(root=True)
    assert figure is not None
    room_in = ax.get_position().size * figure.get_size_inches()
    font = min(9, 0.105 * 72 * pitch_x * min(room_in / sheet.shape[::-1]) * 1.15)

    frames = []
    for place, cell in enumerate(order):
        top, left = place // columns * pitch_y + gap_y, place % columns * pitch_x
        block = blocks(filters[cell])
        sheet[top : top + len(block), left : left + 2 * width] = block
        frames += [
            Rectangle((left + eye * width, top + subunit * height), width, height)
            for subunit, eye in np.ndindex(subunits, 2)
        ]
        style = {"size": font, "va": "bottom", "in_layout": False}
        ax.text(left, top, str(chosen[cell]), None, weight="bold", color=INK, **style)
        ax.text(left + 2 * width, top, labels[cell], None, ha="right", color="0.45", **style)
    extent = 0, sheet.shape[1], len(sheet), 0
    image = ax.imshow(sheet, settings.colormap, vmin=-1, vmax=1, interpolation="none", extent=extent)
    ax.add_collection(
        PatchCollection(frames, facecolor="none", edgecolor="0.7", linewidth=0.3, clip_on=False)
    )

    ax.set_xticks(
        [c * pitch_x + (eye + 0.5) * width for c, eye in np.ndindex(columns, 2)], ["L", "R"] * columns
    )
    ax.set_yticks(
        [r * pitch_y + gap_y + (subunit + 0.5) * height for r, subunit in np.ndindex(rows, subunits)],
        [str(subunit + 1) for subunit in range(subunits)] * rows,
    )
    ax.tick_params(length=0, labelsize=font, labelcolor=INK)
    ax.spines[:].set_visible(False)
    origin = "; synthetic footage" if provenance.get("synthetic") else ""
    ax.set_xlabel(f"Eye (fields of {width}\N{MULTIPLICATION SIGN}{height} px{origin})", size=font + 1)
    ax.set_ylabel("Subunit", size=font + 1)
    reach = min(1, 2.5 / rows) * (1 - gap_y / len(sheet))
    slot = ax.inset_axes((1 + 2 * gap_x / sheet.shape[1], 0, gap_x / sheet.shape[1], reach))
    bar = figure.colorbar(image, cax=slot, ticks=[-1, 0, 1])
    bar.set_label("Weight / peak", size=font + 1)
    slot.tick_params(labelsize=font, length=2)
    return figure
