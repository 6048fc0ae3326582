"""The look that all figures share. The colours stay distinct to colour-blind readers."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY = PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
    "#999999",
)


def tidy(ax: Axes, xlabel: str, ylabel: str, title: str = "") -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_xlabel(xlabel, size=9)
    ax.set_ylabel(ylabel, size=9)
    ax.set_title(title, size=10, loc="left")
    ax.tick_params(labelsize=8)


def mark_synthetic(figure: Figure, synthetic: bool) -> None:
    if synthetic:
        figure.supxlabel("From synthetic footage", size=8, color="0.4", x=0.99, ha="right")
