"""The gallery's text, which shrinks rather than overlap or leave the axes."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from .gallery_layout import BAR_GAP, BAR_NUMBERS, BAR_WIDTH, LINE, Fonts, Sheet
from .style import NOTE_INK, POINTS_AN_INCH, ink

SLACK = 1.1  # a renderer's text can be this much wider than its outline
NUMBER_WEIGHT = "bold"
BASELINE_RISE = 0.3  # of a label's size, above its cell


class FittedText(Text):
    """Text that has its wanted size, or less where the axes leave it less than that when it is drawn.

    A layout engine resizes axes after they are filled, so the size cannot be settled sooner.
    """

    def __init__(self, x: float, y: float, text: str, wanted_pt: float, room_px: float, **style: Any) -> None:
        super().__init__(x, y, text, size=wanted_pt, clip_on=False, in_layout=False, **style)
        self.wanted_pt = self.fitted_pt = wanted_pt
        self.room_px = room_px  # the largest size, in pixels of the fields

    def draw(self, renderer: RendererBase) -> None:
        if self.get_fontsize() != self.fitted_pt:  # the user has chosen another
            self.wanted_pt = float(self.get_fontsize())
        dots_a_pixel = abs(self.get_transform().get_matrix()[0, 0])
        room_pt = self.room_px * dots_a_pixel * POINTS_AN_INCH / self.figure.dpi
        size_pt = min(self.wanted_pt, room_pt)
        if size_pt != self.get_fontsize():
            self.set_fontsize(size_pt)
        self.fitted_pt = float(self.get_fontsize())
        super().draw(renderer)


def length(text: str, weight: str | None = None) -> float:
    """How long a line is in the font of `rcParams`, in units of its size."""
    font = FontProperties(size=text_to_path.FONT_SCALE, weight=weight)
    width, _, _ = text_to_path.get_text_width_height_descent(text, font, ismath=False)
    return SLACK * width / text_to_path.FONT_SCALE


def tick_colour() -> Any:
    colour = rcParams["xtick.labelcolor"]
    return rcParams["xtick.color"] if colour == "inherit" else colour


class Lettering:
    """Writes around a sheet. Places and the sizes `fonts_px` are in pixels of the fields."""

    def __init__(self, ax: Axes, sheet: Sheet, fonts_px: Fonts) -> None:
        self.ax = ax
        self.sheet = sheet
        self.fonts_px = fonts_px
        self.fonts_pt = Fonts.wanted_pt()

    def write(self, x: float, y: float, text: str, wanted_pt: float, room_px: float, **style: Any) -> None:
        self.ax.add_artist(FittedText(x, y, text, wanted_pt, room_px, **style))

    def tick(self, x: float, y: float, text: str, room_px: float = np.inf, **style: Any) -> None:
        """A short label, centred on a place unless `style` says otherwise."""
        style = {"ha": "center", "va": "center_baseline", "color": tick_colour()} | style
        self.write(x, y, text, self.fonts_pt.tick, min(room_px, self.fonts_px.tick), **style)

    def title(self, x: float, y: float, text: str, upright: bool) -> None:
        """The name of an axis, centred on a place."""
        middle, ends = (x, self.ax.get_xlim()) if upright else (y, self.ax.get_ylim())
        longest_px = 2 * min(abs(end - middle) for end in ends)
        room_px = min(self.fonts_px.title, longest_px / length(text, rcParams["axes.labelweight"]))
        style = {"color": rcParams["axes.labelcolor"], "weight": rcParams["axes.labelweight"]}
        turn_deg = 0 if upright else 90
        self.write(
            x, y, text, self.fonts_pt.title, room_px, ha="center", va="center", rotation=turn_deg, **style
        )

    def label_cells(self, numbers: np.ndarray, labels: list[str]) -> None:
        """Write each cell's number above its left corner, and its label above its right."""
        sheet = self.sheet
        longest = length(f"{numbers.max()}", NUMBER_WEIGHT) + max(
            length(f"_{label}") for label in set(labels)
        )
        room_px = min(2 * sheet.field_width / longest, sheet.gap_y / LINE, self.fonts_px.tick)
        number_style = {"weight": NUMBER_WEIGHT, "color": rcParams["text.color"]}
        label_style = {"ha": "right", "color": ink(NOTE_INK)}
        for place, (number, label) in enumerate(zip(numbers, labels)):
            left, top = sheet.corner(place)
            baseline = top - BASELINE_RISE * room_px
            self.write(left, baseline, str(number), self.fonts_pt.tick, room_px, **number_style)
            self.write(
                left + 2 * sheet.field_width, baseline, label, self.fonts_pt.tick, room_px, **label_style
            )

    def name_eyes(self) -> None:
        """Name the eye below each column of fields."""
        sheet, fonts = self.sheet, self.fonts_px
        for column, eye in np.ndindex(sheet.columns, 2):
            x = column * sheet.pitch_x + (eye + 0.5) * sheet.field_width
            self.tick(x, sheet.height + LINE * fonts.tick / 2, "LR"[eye], sheet.field_width / LINE)
        title = f"Eye (fields of {sheet.field_width}\N{MULTIPLICATION SIGN}{sheet.field_height} px)"
        self.title(sheet.width / 2, sheet.height + LINE * (fonts.tick + fonts.title / 2), title, upright=True)

    def name_subunits(self) -> None:
        """Number the subunit beside each row of fields."""
        sheet, fonts = self.sheet, self.fonts_px
        for row, subunit in np.ndindex(sheet.rows, sheet.subunits):
            y = sheet.top + row * sheet.pitch_y + (subunit + 0.5) * sheet.field_height
            self.tick(-LINE * fonts.tick / 2, y, str(subunit + 1), sheet.field_height / LINE)
        middle = (sheet.top + sheet.height) / 2
        self.title(-LINE * (fonts.tick + fonts.title / 2), middle, "Subunit", upright=False)

    def label_bar(self, top: float, bottom: float) -> None:
        """Number the colour bar, with its two ends kept within its height, and name it."""
        fonts = self.fonts_px
        right = self.sheet.width + (BAR_GAP + BAR_WIDTH + BAR_NUMBERS) * fonts.tick
        x = right - BAR_NUMBERS * fonts.tick / 2
        room_px = (bottom - top) / (3 * LINE)
        self.tick(x, top, "1", room_px, va="top")
        self.tick(x, (top + bottom) / 2, "0", room_px)
        self.tick(x, bottom, "\N{MINUS SIGN}1", room_px, va="baseline")
        self.title(right + LINE * fonts.title / 2, (top + bottom) / 2, "Weight / peak", upright=False)

    def note(self, text: str) -> None:
        """A faint line in the lower right corner."""
        left, right = self.ax.get_xlim()
        bottom, _ = self.ax.get_ylim()
        room_px = min(self.fonts_px.note, (right - left) / (length(text) + 1))
        x, y = right - room_px / 2, bottom - LINE * self.fonts_px.note / 2
        self.write(x, y, text, self.fonts_pt.note, room_px, ha="right", va="center", color=ink(NOTE_INK))
