"""Where each part of a gallery lies. All of it is inside one axes, so that no figure's edge can clip it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .style import SMALL_SHARE, font_pt, note_pt

GAP_X, LABELLED_GAP_Y = 0.25, 0.45  # between cells, as shares of a field's width
MIN_COLUMNS = 6
TICK_SHARE = 0.7  # of `font.size`
LINE = 1.5  # the room for a line of text, in units of its size
# These are in units of the size of a tick's label.
CELL_WIDTH = 8.7  # with its gap, in a figure of the gallery's own
EDGE, BAR_GAP, BAR_WIDTH, BAR_NUMBERS = 0.3, 1.2, 1.0, 2.2
MOST_MARGIN = 0.4  # of the axes' width or height; in smaller axes the text shrinks


@dataclass(frozen=True)
class Sheet:
    """Where the cells lie on one large picture. Lengths are in pixels of the fields."""

    count: int
    columns: int
    subunits: int
    field_height: int
    field_width: int
    labelled: bool

    @property
    def rows(self) -> int:
        return math.ceil(self.count / self.columns)

    @property
    def gap_x(self) -> int:
        return math.ceil(self.field_width * GAP_X)

    @property
    def gap_y(self) -> int:
        return math.ceil(self.field_width * LABELLED_GAP_Y) if self.labelled else self.gap_x

    @property
    def top(self) -> int:
        """The room for the first row's labels."""
        return self.gap_y if self.labelled else 0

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
        return self.top + self.rows * self.pitch_y - self.gap_y

    def corner(self, place: int) -> tuple[int, int]:
        """The left and top of the cell at a place, counted along the rows."""
        row, column = divmod(place, self.columns)
        return column * self.pitch_x, self.top + row * self.pitch_y


class Fonts(NamedTuple):
    """The size of each kind of text: in points, or on a sheet in pixels of the fields."""

    tick: float
    title: float
    note: float

    @classmethod
    def wanted_pt(cls) -> "Fonts":
        return cls(font_pt("xtick.labelsize", TICK_SHARE), font_pt("axes.labelsize", SMALL_SHARE), note_pt())


class Margins(NamedTuple):
    """The room around a sheet, in the unit of the fonts that it was made for."""

    left: float
    right: float
    top: float
    bottom: float

    @property
    def size(self) -> np.ndarray:
        """What they add to the width and to the height."""
        return np.array([self.left + self.right, self.top + self.bottom])


def margins_for(fonts: Fonts, labels: bool, colorbar: bool, note: bool) -> Margins:
    """Room for the names of the eyes and subunits, the colour bar, and a note below."""
    edge = EDGE * fonts.tick
    names = LINE * (fonts.tick + fonts.title)
    bar = (BAR_GAP + BAR_WIDTH + BAR_NUMBERS) * fonts.tick + LINE * fonts.title
    return Margins(
        left=edge + labels * names,
        right=edge + colorbar * bar,
        top=edge,
        bottom=edge + labels * names + note * LINE * fonts.note,
    )


def square_columns(count: int, subunits: int) -> int:
    """The columns of a sheet that is as square as can be, unless it would be narrow."""
    return min(count, max(MIN_COLUMNS, math.ceil(math.sqrt(count * subunits / 2))))


def natural_size_pt(sheet: Sheet, margins_pt: Margins, fonts_pt: Fonts) -> np.ndarray:
    """The width and height at which a cell's labels have room at their full size."""
    points_a_pixel = CELL_WIDTH * fonts_pt.tick / sheet.pitch_x
    return points_a_pixel * np.array([sheet.width, sheet.height]) + margins_pt.size


def text_shrinkage(room_pt: np.ndarray, margins_pt: Margins) -> float:
    """The share of their size that the margins and their text keep, so as to leave room for the cells."""
    return min(1, *(MOST_MARGIN * room_pt / margins_pt.size))


def scale_to_fit(sheet: Sheet, room_pt: np.ndarray) -> float:
    """The points to a pixel of the fields, when the sheet just fits a width and a height."""
    return min(room_pt / [sheet.width, sheet.height])
