"""The figure and the table of feature stability."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..figures.saving import save_figure
from ..figures.style import PALETTE, mark_synthetic, panels, tidy
from ..tables import write_table
from .maps import FEATURES
from .stability_index import FeatureStability

RESULTS = ("features.csv", "features.png", "features.svg")


def plot_features(found: FeatureStability, axes: Iterable[Axes] | None = None) -> Figure:
    """Stability indices, and correlation over lag and distance, with 95% intervals: 3 axes."""
    figure, (ranks, in_time, in_space) = panels(axes, (10, 3.1), 1, 3)
    for name in found.ranking:
        colour, estimate = PALETTE[FEATURES.index(name)], found.index[name]
        ranks.plot(estimate.value, name, "o", color=colour)
        if estimate.interval:
            ranks.plot(estimate.interval, [name] * 2, color=colour)
        for ax, steps, curves in (
            (in_time, found.lags, found.by_lag),
            (in_space, found.distances_px, found.by_distance),
        ):
            value, low, high = curves[name]
            ax.plot(steps, value, ".-", color=colour, label=name)
            ax.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
    ranks.set(xlim=(None, 0), ylim=(len(found.ranking) - 0.5, -0.5))
    in_time.xaxis.set_major_locator(MaxNLocator(integer=True))
    tidy(ranks, "Stability index (0 is constant)", "", "Slowest first")
    tidy(in_time, "Lag (frames)", "Correlation", "Over time")
    tidy(in_space, "Distance (px)", "Correlation", "Over distance")
    in_space.legend(fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    mark_synthetic(figure, found.synthetic)
    return figure


def write_features(found: FeatureStability, folder: Path) -> None:
    rows: list[list[object]] = []
    for name in found.ranking:
        estimate = found.index[name]
        rows.append([name, "stability_index", "", estimate.value, *(estimate.interval or (np.nan, np.nan))])
        rows += [[name, "correlation_by_lag", *row] for row in zip(found.lags, *found.by_lag[name])]
        rows += [
            [name, "correlation_by_distance_px", *row]
            for row in zip(found.distances_px, *found.by_distance[name])
        ]
    columns = ("feature", "measure", "at", "value", "low", "high")
    write_table(
        [dict(zip(columns, row)) | {"synthetic": found.synthetic} for row in rows], folder / "features.csv"
    )
    figure = plot_features(found)
    for name in RESULTS[1:]:
        save_figure(figure, folder / name)
