"""Figures of a whole population: the poster's panels, and the course of training."""

from collections.abc import Iterable
from string import ascii_lowercase

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from capture import InputError

from ..fields.cells import Cells, as_cells
from ..fields.columns import defined
from ..fields.disparity import CLASSES
from ..measures.measurements import Measurements
from ..physiology.curve_centres import SHAPES
from .style import (
    BLUE,
    GREEN,
    GREY,
    NOTE_INK,
    ORANGE,
    PURPLE,
    RED,
    ink,
    mark_synthetic,
    note_pt,
    plain_panels,
    tidy,
)

PI_TICKS = np.pi * np.array([-1, -0.5, 0, 0.5, 1]), ["\N{MINUS SIGN}π", "\N{MINUS SIGN}π/2", "0", "π/2", "π"]
# Each histogram's label and bin edges. Without edges, the bins are centred on zero and fit the data.
HISTOGRAMS: dict[str, tuple[str, np.ndarray | None]] = {
    "orientation_deg": ("Orientation (deg; 90 is vertical)", np.linspace(-7.5, 172.5, 13)),
    "frequency_cpp": ("Frequency (cycles/px)", np.linspace(0, 0.5, 26)),
    "phase_disparity_rad": ("Phase disparity (rad; + is near)", np.linspace(-np.pi, np.pi, 14)),
    "position_invariance": ("Position invariance", np.linspace(0, 1, 21)),
    "ocular_dominance": ("Ocular dominance (+ is left)", np.linspace(-1, 1, 22)),
    "position_disparity_px": ("Position disparity (px; + is near)", None),
    "r_squared": ("R² of the dominant eye", np.linspace(0, 1, 21)),
    "ddi": ("Disparity discrimination index", np.linspace(0, 1, 21)),
    "subunit_orientation_difference_deg": ("Subunits' orientation difference (deg)", np.linspace(0, 90, 19)),
}
POPULATION_HISTOGRAMS = [column for column in HISTOGRAMS if not column.startswith("subunit")]
FITTED_BINS = 17
DOT_AREA_PT2 = 11
CLASS_COLOURS, CLASS_MARKERS = (GREY, ORANGE, GREEN, PURPLE), "os^D"


def plot_histogram(values: np.ndarray, column: str, ax: Axes, colour: str = BLUE, label: str = "") -> None:
    """A histogram of one column, without its blanks. A labelled one is an outline, for overlaying."""
    quantity, edges = HISTOGRAMS[column]
    values = values[defined(values)]
    if edges is None:
        reach = max(1, abs(values).max(initial=0))
        edges = np.linspace(-1, 1, FITTED_BINS + 1) * reach
    if column == "orientation_deg":
        values = (values - edges[0]) % 180 + edges[0]  # 179 degrees shares a bin with 1 degree
        ax.set_xticks([0, 45, 90, 135])
    if column == "phase_disparity_rad":
        ax.set_xticks(*PI_TICKS)
    counts, _ = np.histogram(values.clip(edges[0], edges[-1]), edges)
    ax.stairs(counts, edges, fill=not label, color=colour, label=label, linewidth=1.4 if label else 0)
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    tidy(ax, quantity, "Cells")


def plot_coding(measured: Measurements, ax: Axes) -> int:
    """Phase against position disparity, by class. Returns the number of cells shown."""
    for name, colour, marker in zip(CLASSES, CLASS_COLOURS, CLASS_MARKERS):
        chosen = measured["disparity_class"] == name
        position_px = measured["position_disparity_px"][chosen]
        phase_rad = measured["phase_disparity_rad"][chosen]
        ax.scatter(position_px, phase_rad, DOT_AREA_PT2, colour, marker=marker, label=name)
    ax.set_yticks(*PI_TICKS)
    ax.set_ylim(-3.4, 5.2)  # with room for the legend above pi
    ax.legend(fontsize="x-small", ncols=2, frameon=False, loc="upper center", handletextpad=0, borderpad=0)
    tidy(ax, "Position disparity (px)", "Phase disparity (rad)")
    return len(measured.values("phase_disparity_rad"))


def plot_peaks(measured: Measurements, ax: Axes) -> int:
    """The best vertical against the best horizontal disparity. Returns the number of cells shown."""
    horizontal_px = measured["peak_horizontal_disparity_px"]
    vertical_px = measured["peak_vertical_disparity_px"]
    ax.scatter(horizontal_px, vertical_px, DOT_AREA_PT2, BLUE)
    ax.set_aspect(1, adjustable="datalim")
    tidy(ax, "Best horizontal disparity (px)", "Best vertical disparity (px)")
    return int((defined(horizontal_px) & defined(vertical_px)).sum())


def plot_prediction(measured: Measurements, ax: Axes) -> int:
    """The preferred disparity against what the fit predicts. Returns the number of cells shown."""
    predicted_px, preferred_px = measured.prediction()
    ax.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    ax.scatter(predicted_px, preferred_px, DOT_AREA_PT2, BLUE)
    tidy(ax, "Predicted from the fit (px)", "Preferred disparity (px)")
    return len(predicted_px)


def plot_tuning_classes(measured: Measurements, ax: Axes) -> int:
    """A bar for each shape of tuning curve. Returns the number of cells shown."""
    from_bottom = SHAPES[::-1]
    names = [shape.replace("-", "-\n") for shape in from_bottom]
    counts = [(measured["tuning_class"] == shape).sum() for shape in from_bottom]
    ax.barh(names, counts, color=BLUE)
    tidy(ax, "Cells, by shape of disparity tuning", "")
    return sum(counts)


def plot_population(measured: Measurements, axes: Iterable[Axes] | None = None) -> Figure:
    """Draw the poster's population panels, and the same for the disparity experiments.

    Parameters
    ----------
    measured
        What `measure` returns.
    axes
        Twelve axes to draw in. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the panels.
    """
    if not isinstance(measured, Measurements):
        raise InputError(f"plot_population takes what `measure` returns, not {type(measured).__name__}.")
    figure, axes = plain_panels(axes, (11.6, 7.8), 3, 4)
    shown = []
    for ax, column in zip(axes, POPULATION_HISTOGRAMS):
        plot_histogram(measured[column], column, ax)
        shown.append(len(measured.values(column)))
    remaining = axes[len(POPULATION_HISTOGRAMS) :]
    for ax, plot in zip(remaining, (plot_coding, plot_peaks, plot_prediction, plot_tuning_classes)):
        shown.append(plot(measured, ax))

    for ax, letter, count in zip(axes, ascii_lowercase, shown):
        ax.set_title(letter, loc="left", weight="bold")
        ax.set_title(f"{count} of {len(measured)} cells", loc="right", size=note_pt(), color=ink(NOTE_INK))
    mark_synthetic(figure, measured.cells.synthetic)
    return figure


def plot_training(cells: Cells, axes: Iterable[Axes] | None = None) -> Figure:
    """Draw each term of the objective at each step, and its final value on held-out blocks of time.

    Parameters
    ----------
    cells
        A trained `Population`, or the path of its `cells.npz`.
    axes
        As many axes as the objective has terms: three for stability. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the panels.
    """
    run = as_cells(cells).run
    if run is None:
        raise InputError("These cells came without a record of their training.")
    figure, axes = plain_panels(axes, (10, 2.8), 1, len(run.curves))
    for ax, (term, values) in zip(axes, run.curves.items()):
        ax.plot(values, color=BLUE, linewidth=1, label="each step's samples")
        if run.held_out:
            ax.plot(len(values), run.held_out[term], "o", color=RED, label="held out")
        tidy(ax, "Step", term.capitalize())
    axes[0].legend(fontsize=note_pt(), frameon=False)
    mark_synthetic(figure, run.synthetic)
    return figure
