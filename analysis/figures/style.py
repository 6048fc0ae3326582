"""The look that all figures share. The colours stay distinct to colour-blind readers."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from capture import InputError

BLUE = "#0072b2"
RED = "#d55e00"
GREEN = "#009e73"
ORANGE = "#e69f00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
GREY = "#999999"
PALETTE = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY)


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


def tidy(ax: Axes, xlabel: str, ylabel: str, title: str = "") -> None:
    """Label a panel, and leave only two sides of its frame."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_xlabel(xlabel, size=9)
    ax.set_ylabel(ylabel, size=9)
    ax.set_title(title, size=10, loc="left")
    ax.tick_params(labelsize=8)


def mark_synthetic(figure: Figure, synthetic: bool) -> None:
    """Say in a corner of the figure if it comes from rendered footage."""
    if synthetic:
        figure.supxlabel("From synthetic footage", size=8, color="0.4", x=0.99, ha="right")
