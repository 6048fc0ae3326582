"""The look that all figures share. The colours stay distinct to colour-blind readers.

Sizes and inks follow matplotlib's `rcParams`, as they stand when a figure is made.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from capture import InputError

BLUE = "#0072b2"
RED = "#d55e00"
GREEN = "#009e73"
ORANGE = "#e69f00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
GREY = "#999999"
PALETTE = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY)

# Of `font.size`, where the user has set no size for that kind of text.
LABEL_SHARE, SMALL_SHARE = 0.9, 0.8
NOTE_INK = 0.6
POINTS_AN_INCH = 72

# The room around a panel of `plain_grid`, in lines of its largest text.
LEFT_LINES, BOTTOM_LINES, TOP_LINES = 5.0, 3.2, 2.0
FONT_KEYS = ("font.size", "font.family", "font.weight")
SIZE_KEYS = ("axes.labelsize", "axes.titlesize", "xtick.labelsize", "ytick.labelsize")


def is_usual(key: Any) -> bool:
    """Whether the user has left a key of `rcParams` at its default."""
    return rcParams[key] == rcParamsDefault[key]


def font_pt(key: Any, share: float = 1) -> float:
    """The size that the user set under a key of `rcParams`, or else a share of `font.size`."""
    if is_usual(key):
        return share * rcParams["font.size"]
    return FontProperties(size=rcParams[key]).get_size_in_points()


def note_pt() -> float:
    """The size of legends and notes."""
    return font_pt("legend.fontsize", SMALL_SHARE)


def ink(strength: float, colour: Any = None) -> str:
    """A colour, by default that of text, faded toward the figure's background: 1 is full, and 0 is gone."""
    full = np.array(to_rgb(rcParams["text.color"] if colour is None else colour))
    background = np.array(to_rgb(rcParams["figure.facecolor"]))
    if rcParams["figure.facecolor"] == "none":
        background = np.full(3, 0.0 if full.mean() > 0.5 else 1.0)  # pale ink is meant for a dark page
    return to_hex(tuple(strength * full + (1 - strength) * background))


def figure_of(ax: Axes) -> Figure:
    """The whole figure that a user's axes lie in."""
    figure = ax.get_figure(root=True) if isinstance(ax, Axes) else None
    if figure is None:
        raise InputError(f"A plot is drawn in the axes of a matplotlib figure, not in {type(ax).__name__}.")
    return figure


def panels(
    axes: Iterable[Axes] | None, size_in: tuple[float, float], rows: int, columns: int, **options: Any
) -> tuple[Figure, list[Axes]]:
    """The user's axes with their figure, or a new figure with a grid of its own."""
    if axes is None:
        axes = Figure(size_in, layout="constrained").subplots(rows, columns, **options)
    flat = list(np.array(axes, object).flat)
    figures = [figure_of(ax) for ax in flat]
    if len(flat) != rows * columns:
        raise InputError(f"This plot needs {rows * columns} axes, not {len(flat)}.")
    return figures[0], flat


def plain_grid(size_in: tuple[float, float], rows: int, columns: int) -> list[Axes]:
    """A new figure's axes, with room for usual labels. Unlike a layout engine, it needs no trial drawing."""
    figure = Figure(size_in)
    figure.set_layout_engine("none")
    line_in = max(font_pt(key) for key in SIZE_KEYS) / POINTS_AN_INCH
    line_x, line_y = line_in / np.array(size_in)
    width, height = (1 - line_x) / columns, (1 - line_y) / rows  # a note may stand below
    left, bottom, top = LEFT_LINES * line_x, BOTTOM_LINES * line_y, TOP_LINES * line_y
    return [
        figure.add_axes(
            (column * width + left, 1 - (row + 1) * height + bottom, width - left, height - bottom - top)
        )
        for row, column in np.ndindex(rows, columns)
    ]


def plain_panels(
    axes: Iterable[Axes] | None, size_in: tuple[float, float], rows: int, columns: int
) -> tuple[Figure, list[Axes]]:
    """As `panels`, but a new figure is a `plain_grid`, unless the user's fonts need other room."""
    if axes is None and all(is_usual(key) for key in (*FONT_KEYS, *SIZE_KEYS)):
        axes = plain_grid(size_in, rows, columns)
    return panels(axes, size_in, rows, columns)


def tidy(ax: Axes, xlabel: str, ylabel: str, title: str = "") -> None:
    """Label a panel, and leave only two sides of its frame."""
    ax.spines[["top", "right"]].set_visible(False)
    label_pt = font_pt("axes.labelsize", LABEL_SHARE)
    ax.set_xlabel(xlabel, size=label_pt)
    ax.set_ylabel(ylabel, size=label_pt)
    ax.set_title(title, size=font_pt("axes.titlesize"), loc="left")
    ax.tick_params("x", labelsize=font_pt("xtick.labelsize", SMALL_SHARE))
    ax.tick_params("y", labelsize=font_pt("ytick.labelsize", SMALL_SHARE))


def mark_synthetic(figure: Figure, synthetic: bool) -> None:
    """Say in a corner of the figure if it comes from rendered footage."""
    if synthetic:
        figure.supxlabel("From synthetic footage", size=note_pt(), color=ink(NOTE_INK), x=0.99, ha="right")
