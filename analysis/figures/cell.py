"""One cell in full: its fields, its tuning curves, and the recorded neuron that is most like it."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from capture import InputError

from ..measures.measurements import Measurements
from ..neurons.recorded import macaque_neurons
from ..physiology.gratings import FREQUENCIES_CPP, ORIENTATIONS_DEG
from .gallery import blocks
from .style import BLUE, GREY, RED, mark_synthetic, panels, tidy

FREQUENCY_TICKS_CPP = (0.025, 0.05, 0.1, 0.2, 0.4)
HEADROOM = 1.45  # times the curves' range, for the legend


def draw_fields(ax: Axes, measured: Measurements, cell: int) -> None:
    fields = measured.cells.filters[cell]
    subunits, eyes, _, _ = fields.shape
    peak = abs(fields).max() or 1
    ax.imshow(blocks(fields), "RdBu_r", vmin=-peak, vmax=peak, extent=(0, eyes, subunits, 0))
    ax.set_xticks([0.5, 1.5], ["Left", "Right"])
    ax.set_yticks(np.arange(subunits) + 0.5, [str(number + 1) for number in range(subunits)])
    kind = "estimated fields" if measured.cells.estimated else "fields"
    tidy(ax, "Eye", "Subunit", f"Cell {cell}: {kind}")
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def draw_curve(ax: Axes, values: np.ndarray, responses: np.ndarray, quantity: str, title: str) -> None:
    ax.plot(values, responses, color=BLUE)
    ax.set_ylim(bottom=0)
    tidy(ax, quantity, "Response", title)


def draw_dots(ax: Axes, measured: Measurements, cell: int) -> None:
    """The tuning to dots, within a standard error, and a mark at the preferred disparity."""
    dots = measured.stereograms
    curves = (dots.correlated, BLUE, "correlated"), (dots.anticorrelated, RED, "anticorrelated")
    for (means, colour, name), errors in zip(curves, dots.standard_errors):
        low, high = means[cell] - errors[cell], means[cell] + errors[cell]
        ax.plot(dots.disparities_px, means[cell], color=colour, label=name)
        ax.fill_between(dots.disparities_px, low, high, color=colour, alpha=0.25, linewidth=0)
    ax.axhline(dots.uncorrelated[cell], color=GREY, linestyle="--", linewidth=1, label="uncorrelated")
    bottom, top = ax.get_ylim()
    ax.plot(measured["preferred_disparity_px"][cell], bottom, "^", color=BLUE, clip_on=False)
    ax.set_ylim(bottom, bottom + HEADROOM * (top - bottom))
    ax.legend(frameon=False, fontsize="x-small", loc="upper left", borderaxespad=0, labelspacing=0.2)
    tidy(ax, "Disparity (px; + is near)", "Response", f"Dots: {measured['tuning_class'][cell] or 'untuned'}")


def draw_neuron(ax: Axes, name: str) -> None:
    tidy(ax, "Disparity (deg; + is near)", "Spikes a trial", f"Nearest macaque neuron: {name or 'none'}")
    if name:
        ax.plot(*macaque_neurons("V1").curve_of(name), "o-", color=GREY, markersize=3)
    else:
        ax.set(xticks=[], yticks=[])


def plot_cell(measured: Measurements, cell: int, axes: Iterable[Axes] | None = None) -> Figure:
    """Draw one cell's fields and tuning curves, and the curve of the V1 neuron whose shape is nearest.

    Parameters
    ----------
    measured
        What `measure` returns.
    cell
        The cell's number.
    axes
        Six axes to draw in. By default, those of a new figure.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the panels.
    """
    if not isinstance(measured, Measurements):
        raise InputError(f"plot_cell takes what `measure` returns, not {type(measured).__name__}.")
    if not isinstance(cell, Integral) or not 0 <= cell < len(measured):
        raise InputError(f"There is no cell {cell!r}: the cells are numbered 0 to {len(measured) - 1}.")
    figure, (fields, orientation, frequency, position, dots, neuron) = panels(axes, (9.5, 5.6), 2, 3)
    gratings, bars = measured.gratings, measured.bars
    draw_fields(fields, measured, cell)
    draw_curve(orientation, ORIENTATIONS_DEG, gratings.by_orientation[cell], "Orientation (deg)", "Gratings")
    orientation.set_xticks([0, 45, 90, 135, 180])
    draw_curve(frequency, FREQUENCIES_CPP, gratings.by_frequency[cell], "Frequency (cycles/px)", "Gratings")
    frequency.set_xscale("log")
    frequency.set_xticks(FREQUENCY_TICKS_CPP, [f"{tick:g}" for tick in FREQUENCY_TICKS_CPP])
    frequency.xaxis.set_minor_formatter(NullFormatter())
    draw_curve(position, bars.positions_px, bars.by_position[cell], "Position (px)", "A bar in one eye")
    draw_dots(dots, measured, cell)
    draw_neuron(neuron, str(measured["nearest_neuron"][cell]))
    mark_synthetic(figure, measured.cells.synthetic)
    return figure
