"""The gallery of receptive fields."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from capture import InputError
from capture.support import as_numbers, checked_settings

from ..fields.cells import MAX_CELLS, Cells, as_cells, best_disparity_px, spectral_peaks
from .settings import GallerySettings
from .style import figure_of

CELL_WIDTH_IN = 0.85
MARGINS_IN = 1.3, 0.6  # for the labels and the colour bar
MIN_COLUMNS = 6
GAP_X, GAP_Y = 0.25, 0.45  # between cells, as shares of a field's width
POINTS_AN_INCH = 72
MAX_FONT_PT = 9
FONT_SHARE = 0.105  # of a cell's width
LAYOUT_GROWTH = 1.15  # by which the axes grow when the figure is laid out
COLOUR_BAR_ROWS = 2.5
HORIZONTAL_MARGIN_DEG = 5  # stripes this far short of 180 degrees are sorted with those at 0
SMALLEST_PEAK = 1e-30  # so that a blank cell is not divided by zero
INK, FAINT_INK, FRAME_INK = "0.25", "0.45", "0.7"


@dataclass(frozen=True)
class Sheet:
    """Where the cells lie on one large picture. Lengths are in pixels of the fields."""

    rows: int
    columns: int
    subunits: int
    field_height: int
    field_width: int

    @property
    def gap_x(self) -> int:
        return math.ceil(self.field_width * GAP_X)

    @property
    def gap_y(self) -> int:
        """The room for labels, above each row."""
        return math.ceil(self.field_width * GAP_Y)

    @property
    def pitch_x(self) -> int:
        return 2 * self.field_width + self.gap_x

    @property
    def pitch_y(self) -> int:
        return self.subunits * self.field_height + self.gap_y

    @property
    def width(self) -> int:
        return self.columns * self.pitch_x - self.gap_x

    @property
    def height(self) -> int:
        return self.rows * self.pitch_y

    def corner(self, place: int) -> tuple[int, int]:
        """The left and top of the cell at a place, counted along the rows."""
        row, column = divmod(place, self.columns)
        return column * self.pitch_x, row * self.pitch_y + self.gap_y


def peak_scaled(filters: np.ndarray) -> np.ndarray:
    """Each cell within -1 to 1 on one scale, so that its eyes and subunits can be compared."""
    peak = abs(filters).max((1, 2, 3, 4), keepdims=True)
    return filters / np.maximum(peak, SMALLEST_PEAK)


def blocks(fields: np.ndarray) -> np.ndarray:
    """A cell (subunit, eye, y, x) as one picture: subunits down, eyes across."""
    return np.vstack([np.hstack(list(subunit)) for subunit in fields])


def chosen_cells(count: int, select: Sequence[int] | None) -> np.ndarray:
    """The numbers of the cells to draw, out of `count`."""
    chosen = np.arange(count) if select is None else as_numbers(select, "select")
    if chosen.ndim != 1 or (chosen != chosen.round()).any():
        raise InputError("select must list cells by their whole numbers, such as [0, 3] or range(12).")
    if not 0 < len(chosen) <= MAX_CELLS:
        raise InputError(
            f"A gallery shows 1 to {MAX_CELLS} cells, not {len(chosen)}. Choose some with --cells."
        )
    missing = chosen[(chosen < 0) | (chosen >= count)]
    if len(missing):
        raise InputError(f"There is no cell {missing[0]}: the cells are numbered 0 to {count - 1}.")
    return chosen.astype(int)


def sheet_for(filters: np.ndarray, columns: int | None) -> Sheet:
    """A sheet with room for all cells, which is as square as can be unless `columns` is given."""
    count, subunits, eyes, height, width = filters.shape
    if columns is None:
        columns_of_square = math.ceil(math.sqrt(count * subunits / eyes))
        columns = max(MIN_COLUMNS, columns_of_square)
    columns = min(count, columns)
    return Sheet(math.ceil(count / columns), columns, subunits, height, width)


def arrange(filters: np.ndarray, order: str, columns: int) -> tuple[np.ndarray, list[str]]:
    """The order to draw cells in, and for each cell the value that it was ordered by."""
    waves = spectral_peaks(filters)
    if order == "disparity":
        disparities_px = best_disparity_px(filters)
        labels = [f"{disparity} px" for disparity in disparities_px]
        return np.lexsort((waves.orientation_deg, disparities_px)), labels
    if order == "frequency":
        labels = [f"{frequency:.2f} c/px" for frequency in waves.frequency_cpp]
        return np.argsort(waves.frequency_cpp, kind="stable"), labels
    labels = [f"{round(angle) % 180}°" for angle in waves.orientation_deg]
    if order == "given":
        return np.arange(len(filters)), labels
    # Orientation turns from row to row, and frequency rises along each.
    by_orientation = np.argsort((waves.orientation_deg + HORIZONTAL_MARGIN_DEG) % 180, kind="stable")
    rows = np.argsort(by_orientation) // columns
    return np.lexsort((waves.frequency_cpp, rows)), labels


def new_axes(sheet: Sheet) -> Axes:
    """Axes in a figure of their own, in which each cell is `CELL_WIDTH_IN` wide."""
    inches_a_pixel = CELL_WIDTH_IN / sheet.pitch_x
    width_in = sheet.width * inches_a_pixel + MARGINS_IN[0]
    height_in = sheet.height * inches_a_pixel + MARGINS_IN[1]
    return Figure((width_in, height_in), layout="constrained").add_subplot()


def font_size_pt(ax: Axes, sheet: Sheet) -> float:
    """The size at which two labels fit above a cell."""
    room_in = ax.get_position().size * figure_of(ax).get_size_inches()
    inches_a_pixel = min(room_in / np.array([sheet.width, sheet.height]))
    return min(MAX_FONT_PT, FONT_SHARE * POINTS_AN_INCH * sheet.pitch_x * inches_a_pixel * LAYOUT_GROWTH)


def draw_fields(ax: Axes, sheet: Sheet, filters: np.ndarray, colormap: str) -> AxesImage:
    """Draw cells in the order given, with a frame around each field."""
    height, width = sheet.field_height, sheet.field_width
    picture = np.full((sheet.height, sheet.width), np.nan, np.float32)
    frames = []
    for place, cell in enumerate(filters):
        left, top = sheet.corner(place)
        block = blocks(cell)
        picture[top : top + block.shape[0], left : left + block.shape[1]] = block
        for subunit, eye in np.ndindex(cell.shape[:2]):
            frames.append(Rectangle((left + eye * width, top + subunit * height), width, height))
    extent = 0, sheet.width, sheet.height, 0
    image = ax.imshow(picture, colormap, vmin=-1, vmax=1, interpolation="none", extent=extent)
    outlines = PatchCollection(frames, facecolor="none", edgecolor=FRAME_INK, linewidth=0.3, clip_on=False)
    ax.add_collection(outlines)
    return image


def label_cells(ax: Axes, sheet: Sheet, numbers: np.ndarray, labels: list[str], font_pt: float) -> None:
    """Write each cell's number above its left corner, and its label above its right."""
    style = {"size": font_pt, "va": "bottom", "in_layout": False}
    for place, (number, label) in enumerate(zip(numbers, labels)):
        left, top = sheet.corner(place)
        ax.text(left, top, str(number), None, weight="bold", color=INK, **style)
        ax.text(left + 2 * sheet.field_width, top, label, None, ha="right", color=FAINT_INK, **style)


def label_axes(ax: Axes, sheet: Sheet, synthetic: bool, font_pt: float) -> None:
    """Name the eye below each column of fields, and the subunit beside each row."""
    eye_ticks = []
    for column, eye in np.ndindex(sheet.columns, 2):
        eye_ticks.append(column * sheet.pitch_x + (eye + 0.5) * sheet.field_width)
    subunit_ticks, subunit_names = [], []
    for row, subunit in np.ndindex(sheet.rows, sheet.subunits):
        subunit_ticks.append(row * sheet.pitch_y + sheet.gap_y + (subunit + 0.5) * sheet.field_height)
        subunit_names.append(str(subunit + 1))
    ax.set_xticks(eye_ticks, ["L", "R"] * sheet.columns)
    ax.set_yticks(subunit_ticks, subunit_names)
    ax.tick_params(length=0, labelsize=font_pt, labelcolor=INK)
    ax.spines[:].set_visible(False)

    size = f"{sheet.field_width}\N{MULTIPLICATION SIGN}{sheet.field_height} px"
    origin = "; synthetic footage" if synthetic else ""
    ax.set_xlabel(f"Eye (fields of {size}{origin})", size=font_pt + 1)
    ax.set_ylabel("Subunit", size=font_pt + 1)


def add_colour_bar(ax: Axes, sheet: Sheet, image: AxesImage, font_pt: float) -> None:
    """A bar beside the last rows, as wide as the gap between cells."""
    gap = sheet.gap_x / sheet.width
    height = min(1, COLOUR_BAR_ROWS / sheet.rows) * (1 - sheet.gap_y / sheet.height)
    slot = ax.inset_axes((1 + 2 * gap, 0, gap, height))
    bar = figure_of(ax).colorbar(image, cax=slot, ticks=[-1, 0, 1])
    bar.set_label("Weight / peak", size=font_pt + 1)
    slot.tick_params(labelsize=font_pt, length=2)


def plot_gallery(
    cells: Cells,
    select: Sequence[int] | None = None,
    settings: GallerySettings | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """Draw each cell as a block, with a row for each subunit and a column for each eye.

    Parameters
    ----------
    cells
        A `Population`, the path of a `cells.npz`, or filters shaped (cell, subunit, eye, y, x).
    select
        The cells to draw, by their place in the filters. By default, all.
    settings
        The order, the number of columns and the colours.
    ax
        The axes to draw in. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the gallery.
    """
    settings = checked_settings(settings, GallerySettings)
    cells = as_cells(cells)
    if settings.colormap not in matplotlib.colormaps:
        raise InputError(f"{settings.colormap!r} is not a matplotlib colour map. Try RdBu_r or gray.")
    chosen = chosen_cells(len(cells.filters), select)
    filters = peak_scaled(cells.filters[chosen])
    sheet = sheet_for(filters, settings.columns)
    default_order = "orientation" if select is None else "given"
    order, labels = arrange(filters, settings.order or default_order, sheet.columns)

    if ax is None:
        ax = new_axes(sheet)
    figure = figure_of(ax)
    font_pt = font_size_pt(ax, sheet)
    label_cells(ax, sheet, chosen[order], [labels[cell] for cell in order], font_pt)
    image = draw_fields(ax, sheet, filters[order], settings.colormap)
    label_axes(ax, sheet, cells.synthetic, font_pt)
    add_colour_bar(ax, sheet, image, font_pt)
    return figure
