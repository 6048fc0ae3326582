"""The shapes of a population's tuning curves, beside those of recorded neurons."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from capture import InputError

from ..neurons.comparison import TuningComparison
from ..neurons.distance import Shapes
from .style import BLUE, GREY, note_pt, plain_panels, tidy

# Each measure's label and bin edges. Larger values go into the last bin.
MEASURES = {
    "tuning_polarity": ("Polarity (\N{MINUS SIGN}1 is a trough, 1 a peak)", np.linspace(-1, 1, 12)),
    "tuning_side_lobe": ("Third lobe over the largest", np.linspace(0, 1, 11)),
    "tuning_cycles": ("Cycles in one SD of the envelope", np.linspace(0, 1.2, 13)),
}
HEADROOM = 1.3  # for the legend


def percentages(shapes: Shapes, measure: int, edges: np.ndarray) -> np.ndarray:
    """The weighted share of the curves in each bin."""
    values = shapes.values[:, measure].clip(edges[0], edges[-1])
    return 100 * np.histogram(values, edges, weights=shapes.weights)[0]


def plot_comparison(
    comparison: TuningComparison, axes: Iterable[Axes] | None = None, *, label: str = "model"
) -> Figure:
    """Draw the distributions of three measures of a tuning curve's shape, for a population and for neurons.

    Parameters
    ----------
    comparison
        What `compare_tuning` returns.
    axes
        Three axes to draw in. By default, those of a new figure.
    label
        What the legend calls the population.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the panels.
    """
    if not isinstance(comparison, TuningComparison):
        raise InputError(
            f"plot_comparison takes what `compare_tuning` returns, not {type(comparison).__name__}."
        )
    figure, axes = plain_panels(axes, (10, 3), 1, len(MEASURES))
    ours, theirs = comparison.shapes, comparison.reference
    for measure, (ax, (column, (quantity, edges))) in enumerate(zip(axes, MEASURES.items())):
        named = f"{comparison.name} ({len(theirs.values)})"
        ax.stairs(percentages(theirs, measure, edges), edges, fill=True, color=GREY, alpha=0.6, label=named)
        named = f"{label} ({len(ours.values)})"
        ax.stairs(percentages(ours, measure, edges), edges, color=BLUE, linewidth=1.8, label=named)
        distance = comparison.by_measure[column]
        tidy(
            ax,
            quantity,
            "Curves (%)",
            f"Distance {distance:.2f}" if np.isfinite(distance) else "Too few curves",
        )
    axes[0].set_ylim(0, HEADROOM * axes[0].get_ylim()[1])
    for text in axes[0].legend(frameon=False, fontsize=note_pt(), loc="upper left").get_texts():
        text.set_parse_math(False)  # a file's name stays text
    return figure
