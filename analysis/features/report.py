"""The figure and the table of feature stability, and the files of `features`."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..figures.saving import save_figure
from ..figures.style import PALETTE, mark_synthetic, note_pt, panels, tidy
from ..tables import write_table
from .maps import FEATURES
from .results import FeatureStability
from .scene_figure import plot_disparities

TABLE = "features.csv"
FIGURES = ("features.png", "features.svg")
SCENE_TABLE = "disparities.csv"
SCENE_FIGURES = ("disparities.png", "disparities.svg")


def colour_of(feature: str) -> str:
    return PALETTE[FEATURES.index(feature)]


def draw_curve(ax: Axes, steps: np.ndarray, curve: np.ndarray, name: str) -> None:
    """A correlation (value, low and high; step) as a line within its band."""
    value, low, high = curve
    colour = colour_of(name)
    ax.plot(steps, value, ".-", color=colour, label=name)
    ax.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)


def draw_over_time(ranks: Axes, in_time: Axes, found: FeatureStability) -> None:
    """The stability indices, and the correlations over lag."""
    for name in found.ranking:
        estimate = found.index[name]
        ranks.plot(estimate.value, name, "o", color=colour_of(name))
        if estimate.interval:
            ranks.plot(estimate.interval, [name] * 2, color=colour_of(name))
        draw_curve(in_time, found.lags, found.by_lag[name], name)
    ranks.set(xlim=(None, 0), ylim=(len(found.ranking) - 0.5, -0.5))
    in_time.xaxis.set_major_locator(MaxNLocator(integer=True))
    tidy(ranks, "Stability index (0 is constant)", "", "Slowest first")
    tidy(in_time, "Lag (frames)", "Correlation", "Over time")


def plot_features(found: FeatureStability, axes: Iterable[Axes] | None = None) -> Figure:
    """Stability indices, and correlation over lag and distance, with 95% intervals.

    Parameters
    ----------
    found
        What `feature_stability` returned.
    axes
        Three axes to draw in, or for photographs one. Unset, a new figure is made.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if found.index:
        figure, (ranks, in_time, in_space) = panels(axes, (10, 3.1), 1, 3)
        draw_over_time(ranks, in_time, found)
    else:
        figure, (in_space,) = panels(axes, (5, 3.1), 1, 1)
    for name in dict.fromkeys([*found.ranking, *found.by_distance]):
        draw_curve(in_space, found.distances_px, found.by_distance[name], name)
    tidy(in_space, "Distance (px)", "Correlation", "Over distance")
    in_space.legend(fontsize=note_pt(), frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    mark_synthetic(figure, found.synthetic)
    return figure


def feature_table(found: FeatureStability) -> pd.DataFrame:
    """A row for each index, and for each point of each curve."""
    rows: list[tuple[object, ...]] = []
    for name in dict.fromkeys([*found.ranking, *found.by_distance]):
        if name in found.index:
            estimate = found.index[name]
            rows.append((name, "stability_index", np.nan, estimate.value, *estimate.bounds))
            for lag, point in zip(found.lags, found.by_lag[name].T):
                rows.append((name, "correlation_by_lag", lag, *point))
        for distance_px, point in zip(found.distances_px, found.by_distance[name].T):
            rows.append((name, "correlation_by_distance_px", distance_px, *point))
    table = pd.DataFrame(rows, columns=["feature", "measure", "at", "value", "low", "high"])
    return table.assign(synthetic=found.synthetic)


def write_features(found: FeatureStability, folder: Path) -> None:
    """Write both tables, and both figures in both formats."""
    write_table(feature_table(found), folder / TABLE)
    write_table(found.disparities(), folder / SCENE_TABLE)
    for figure, names in ((plot_features(found), FIGURES), (plot_disparities(found), SCENE_FIGURES)):
        for name in names:
            save_figure(figure, folder / name)
