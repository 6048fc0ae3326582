"""The look that all figures share. The colours stay distinct to colour-blind readers."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from capture import InputError

BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY = PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
    "#999999",
)


def panels(
    axes: Iterable[Axes] | None, size_in: tuple[float, float], rows: int, columns: int, **options: Any
) -> tuple[Figure, list[Axes]]:
    """The user's axes with their figure, or a new figure with a grid of its own."""
    if axes is None:
        axes = Figure(size_in, layout="constrained").subplots(rows, columns, **options)
    flat = list(np.ravel(np.array(axes, object)))
    if len(flat) != rows * columns:
        raise InputError(f"This plot needs {rows * columns} axes, not {len(flat)}.")
    return flat[0].get_figure(root=True), flat


def tidy(ax: Axes, xlabel: str, ylabel: str, title: str = "") -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_xlabel(xlabel, size=9)
    ax.set_ylabel(ylabel, size=9)
    ax.set_title(title, size=10, loc="left")
    ax.tick_params(labelsize=8)


def mark_synthetic(figure: Figure, synthetic: bool) -> None:
    if synthetic:
        figure.supxlabel("From synthetic footage", size=8, color="0.4", x=0.99, ha="right")
