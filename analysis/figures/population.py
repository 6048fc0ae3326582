"""Figures of a whole population: the poster's panels, and the course of training."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from capture import InputError

from ..fields.binocular import CLASSES
from ..fields.cells import Cells, as_cells
from ..measures.measurements import Measurements, defined
from ..physiology.experiments import SHAPES
from .style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, mark_synthetic, panels, tidy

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


def plot_histogram(values: np.ndarray, column: str, ax: Axes, colour: str = BLUE, label: str = "") -> None:
    """A histogram of one column, without its blanks. A labelled one is an outline, for overlaying."""
    quantity, edges = HISTOGRAMS[column]
    values = values[defined(values)]
    if edges is None:
        edges = np.linspace(-1, 1, 18) * max(1, abs(values).max(initial=0))
    if column == "orientation_deg":
        values = (values - edges[0]) % 180 + edges[0]
        ax.set_xticks([0, 45, 90, 135])
    if column == "phase_disparity_rad":
        ax.set_xticks(*PI_TICKS)
    counts = np.histogram(values.clip(edges[0], edges[-1]), edges)[0]
    ax.stairs(counts, edges, fill=not label, color=colour, label=label, linewidth=1.4 * bool(label))
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    tidy(ax, quantity, "Cells")


def plot_population(measured: Measurements, axes: Iterable[Axes] | None = None) -> Figure:
    """The poster's population panels, and the same for the disparity experiments: 12 axes."""
    figure, axes = panels(axes, (11, 7.4), 3, 4)
    shown = []
    for ax, column in zip(axes, list(HISTOGRAMS)[:8]):
        plot_histogram(measured[column], column, ax)
        shown.append(len(measured.values(column)))
    coding, peaks, prediction, shapes = axes[8:]

    for name, colour, marker in zip(CLASSES, (GREY, ORANGE, GREEN, PURPLE), "os^D"):
        chosen = measured["disparity_class"] == name
        points = measured["position_disparity_px"][chosen], measured["phase_disparity_rad"][chosen]
        coding.scatter(*points, 11, colour, marker=marker, label=name)
    coding.set_yticks(*PI_TICKS)
    coding.set_ylim(-3.4, 5.2)
    coding.legend(fontsize=7, ncols=2, frameon=False, loc="upper center", handletextpad=0, borderpad=0)
    tidy(coding, "Position disparity (px)", "Phase disparity (rad)")
    shown.append(len(measured.values("phase_disparity_rad")))

    horizontal, vertical = measured["peak_horizontal_disparity_px"], measured["peak_vertical_disparity_px"]
    peaks.scatter(horizontal, vertical, 11, BLUE)
    peaks.set_aspect(1, adjustable="datalim")
    tidy(peaks, "Best horizontal disparity (px)", "Best vertical disparity (px)")
    shown.append(int(defined(horizontal + vertical).sum()))

    prediction.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    prediction.scatter(*measured.prediction(), 11, BLUE)
    tidy(prediction, "Predicted from the fit (px)", "Preferred disparity (px)")
    shown.append(len(measured.prediction()[0]))

    names = [name.replace("-", "-\n") for name in SHAPES]
    shapes.barh(names[::-1], [(measured["tuning_class"] == name).sum() for name in SHAPES[::-1]], color=BLUE)
    tidy(shapes, "Cells, by shape of disparity tuning", "")
    shown.append(len(measured.values("tuning_class")))

    for ax, letter, count in zip(axes, "abcdefghijkl", shown):
        ax.set_title(letter, loc="left", weight="bold")
        ax.set_title(f"{count} of {len(measured)} cells", loc="right", size=8, color="0.4")
    mark_synthetic(figure, bool(measured.cells.provenance.get("synthetic")))
    return figure


def plot_training(cells: Cells, axes: Iterable[Axes] | None = None) -> Figure:
    """Each term of the objective at each step, and its final value on held-out blocks of time."""
    provenance = as_cells(cells).provenance
    if "curves" not in provenance:
        raise InputError("These cells came without a record of their training.")
    figure, axes = panels(axes, (10, 2.8), 1, len(provenance["curves"]))
    for ax, (term, values) in zip(axes, provenance["curves"].items()):
        ax.plot(values, color=BLUE, linewidth=1, label="each step's samples")
        if provenance["held_out"]:
            ax.plot(len(values), provenance["held_out"][term], "o", color=RED, label="held out")
        tidy(ax, "Step", term.capitalize())
    axes[0].legend(fontsize=8, frameon=False)
    mark_synthetic(figure, provenance["synthetic"])
    return figure
