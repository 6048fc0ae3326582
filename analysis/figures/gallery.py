"""The gallery of receptive fields."""

from dataclasses import replace
from typing import TYPE_CHECKING

import matplotlib
import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from capture import InputError
from capture.support import checked_settings, libraries_on_one_thread
from stability.model import CellFile

from ..fields.cells import Cells, as_cells
from .blocky import BlockyImage
from .gallery_cells import Selection, chosen_cells, drawing_order, tuning, value_labels
from .gallery_layout import (
    BAR_GAP,
    BAR_WIDTH,
    Fonts,
    Margins,
    Sheet,
    margins_for,
    natural_size_pt,
    scale_to_fit,
    square_columns,
    text_shrinkage,
)
from .gallery_text import Lettering
from .settings import GallerySettings
from .style import POINTS_AN_INCH, figure_of, ink

if TYPE_CHECKING:
    from ..measures.measurements import Measurements

COLOUR_BAR_HEIGHT = 20  # at most, in units of the size of a tick's label
SMALLEST_PEAK = 1e-30  # so that a blank cell is not divided by zero
FRAME_INK, FRAME_WIDTH = 0.3, 0.375  # as shares of an axes' own frame


def peak_scaled(filters: np.ndarray) -> np.ndarray:
    """Each cell within -1 to 1 on one scale, so that its eyes and subunits can be compared."""
    peak = abs(filters).max((1, 2, 3, 4), keepdims=True)
    return filters / np.maximum(peak, SMALLEST_PEAK)


def blocks(fields: np.ndarray) -> np.ndarray:
    """A cell (subunit, eye, y, x) as one picture: subunits down, eyes across."""
    return np.vstack([np.hstack(list(subunit)) for subunit in fields])


def origin_note(cells: CellFile) -> str:
    """What a reader must know about where the fields come from, if anything."""
    notes = {"fields estimated from responses": cells.estimated, "from synthetic footage": cells.synthetic}
    return "; ".join(note for note, applies in notes.items() if applies).capitalize()


def new_axes(size_pt: np.ndarray) -> Axes:
    """Axes that fill a figure of their own. It needs no layout engine, which would draw it twice."""
    figure = Figure(tuple(size_pt / POINTS_AN_INCH))
    figure.set_layout_engine("none")
    return figure.add_axes((0, 0, 1, 1))


def axes_size_pt(ax: Axes) -> np.ndarray:
    """The width and height that the axes may fill."""
    dots = np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size)
    return dots * POINTS_AN_INCH / figure_of(ax).dpi


def best_filling(sheet: Sheet, room_pt: np.ndarray) -> Sheet:
    """The sheet with as many columns as make its cells largest in a width and a height."""
    sheets = [replace(sheet, columns=columns) for columns in range(1, sheet.count + 1)]
    return max(sheets, key=lambda each: scale_to_fit(each, room_pt))


def draw_fields(ax: Axes, sheet: Sheet, filters: np.ndarray, colormap: str) -> AxesImage:
    """Draw cells in the order given, as one picture."""
    picture = np.full((sheet.height, sheet.width), np.nan, np.float32)
    for place, cell in enumerate(peak_scaled(filters)):
        left, top = sheet.corner(place)
        block = blocks(cell)
        picture[top : top + block.shape[0], left : left + block.shape[1]] = block
    image = BlockyImage(ax, cmap=colormap, norm=Normalize(-1, 1), interpolation="none", origin="upper")
    image.set_data(picture)
    image.set_extent((0, sheet.width, sheet.height, 0))
    ax.set_aspect("equal")
    return ax.add_image(image)


def draw_frames(ax: Axes, sheet: Sheet) -> None:
    """Frame every field, with one path."""
    size = np.array([sheet.field_width, sheet.field_height])
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    frames = []
    for place, subunit, eye in np.ndindex(sheet.count, sheet.subunits, 2):
        frames.append(sheet.corner(place) + size * (square + np.array([eye, subunit])))
    outlines = PathPatch(
        Path.make_compound_path_from_polys(np.array(frames)),
        fill=False,
        edgecolor=ink(FRAME_INK, rcParams["axes.edgecolor"]),
        linewidth=FRAME_WIDTH * rcParams["axes.linewidth"],
        snap=True,
    )
    ax.add_artist(outlines)


def clear_margins(ax: Axes, sheet: Sheet, margins: Margins) -> None:
    """Widen the view by the margins, and remove the axes' own frame and ticks."""
    ax.set_xlim(-margins.left, sheet.width + margins.right)
    ax.set_ylim(sheet.height + margins.bottom, -margins.top)
    ax.set(xticks=[], yticks=[], frame_on=False)


def add_colour_bar(lettering: Lettering, image: AxesImage) -> None:
    """A bar beside the last rows."""
    ax, sheet, unit = lettering.ax, lettering.sheet, lettering.fonts_px.tick
    height = min(sheet.height - sheet.top, COLOUR_BAR_HEIGHT * unit)
    top = sheet.height - height
    slot = ax.inset_axes(
        (sheet.width + BAR_GAP * unit, top, BAR_WIDTH * unit, height), transform=ax.transData
    )
    slot.set_in_layout(False)
    figure_of(ax).colorbar(image, cax=slot, ticks=[])
    lettering.label_bar(top, sheet.height)


def lay_out(
    shape: tuple[int, ...], settings: GallerySettings, has_note: bool, ax: Axes | None
) -> tuple[Lettering, Margins]:
    """Settle the axes, the sheet and the sizes of text for filters of this shape. Margins are in pixels."""
    count, subunits, _, height, width = shape
    columns = min(count, settings.columns or square_columns(count, subunits))
    sheet = Sheet(count, columns, subunits, height, width, settings.labels)
    fonts_pt = Fonts.wanted_pt()
    margins_pt = margins_for(fonts_pt, settings.labels, settings.colorbar, has_note)
    if ax is None:
        ax = new_axes(natural_size_pt(sheet, margins_pt, fonts_pt))
        shrinkage = 1.0
        room_pt = axes_size_pt(ax) - margins_pt.size
    else:
        shrinkage = text_shrinkage(axes_size_pt(ax), margins_pt)
        room_pt = axes_size_pt(ax) - shrinkage * margins_pt.size
        sheet = sheet if settings.columns else best_filling(sheet, room_pt)

    to_px = shrinkage / scale_to_fit(sheet, room_pt)
    fonts_px = Fonts(*np.multiply(fonts_pt, to_px))
    return Lettering(ax, sheet, fonts_px), Margins(*np.multiply(margins_pt, to_px))


@libraries_on_one_thread()
def plot_gallery(
    cells: "Cells | Measurements",
    select: Selection | None = None,
    settings: GallerySettings | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """Draw each cell as a block, with a row for each subunit and a column for each eye.

    Above a cell stand its number, and its `orientation_deg`, `frequency_cpp` or `preferred_disparity_px`
    as in `cells.csv`, with a dash for a blank. Fonts, inks and lines follow matplotlib's `rcParams`.
    Text shrinks where it would not fit.

    Parameters
    ----------
    cells
        What `measure` returns, whose table is used as it is. Or a `Population`, the path of a
        `cells.npz`, or filters shaped (cell, subunit, eye, y, x), of which the chosen cells are measured.
    select
        The cells to draw: their numbers, or a mask with a truth value for each cell. By default, all.
    settings
        The order, the number of columns, the colours, and whether there are labels and a colour bar.
    ax
        The axes to draw in, which hold the labels and the colour bar too. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the gallery.
    """
    settings = checked_settings(settings, GallerySettings)
    if settings.colormap not in matplotlib.colormaps:
        raise InputError(f"{settings.colormap!r} is not a matplotlib colour map. Try RdBu_r or gray.")
    if ax is not None:
        figure_of(ax)  # refuses anything but axes
    # Measurements are known by their table, since naming their class would load the experiments.
    table = getattr(cells, "table", None)
    loaded = as_cells(cells)  # type: ignore[arg-type]
    chosen = chosen_cells(len(loaded.filters), select)
    note = origin_note(loaded)
    lettering, margins = lay_out((len(chosen), *loaded.filters.shape[1:]), settings, bool(note), ax)
    ax, sheet = lettering.ax, lettering.sheet

    order = settings.order or ("orientation" if select is None else "given")
    labels: list[str] = []
    if settings.labels or order != "given":  # or else nothing need be fitted
        values = tuning(loaded.filters, chosen, order, table)
        places = drawing_order(values, order, sheet.columns)
        chosen = chosen[places]
        labels = value_labels({name: column[places] for name, column in values.items()}, order)

    image = draw_fields(ax, sheet, loaded.filters[chosen], settings.colormap)
    draw_frames(ax, sheet)
    clear_margins(ax, sheet, margins)
    if settings.labels:
        lettering.label_cells(chosen, labels)
        lettering.name_eyes()
        lettering.name_subunits()
    if settings.colorbar:
        add_colour_bar(lettering, image)
    if note:
        lettering.note(note)
    return figure_of(ax)
