"""The figure that compares a sweep's runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .style import BLUE, RED, mark_synthetic, tidy

MEASURES = {
    "held_out_stability": "Held-out stability",
    "held_out_decorrelation": "Held-out decorrelation",
    "median_r_squared": "Median R²",
    "tuned_share": "Share tuned to disparity",
}
MAX_HEIGHT_IN = 60


def plot_sweep(rows: Sequence[dict[str, Any]], varied: Sequence[str]) -> Figure:
    """A line for each combination of the `varied` columns: a dot for each seed, and a bar at the mean."""
    varied = [name for name in varied if len({row[name] for row in rows}) > 1] or varied[:1]
    groups: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        groups.setdefault(
            ", ".join(f"{name} {row[name]}".removeprefix("recording ") for name in varied), []
        ).append(row)
    height_in = min(0.28 * len(groups), MAX_HEIGHT_IN)
    figure = Figure((9 + 0.06 * max(map(len, groups)), height_in + 1.1), layout="constrained")
    axes = figure.subplots(1, len(MEASURES), sharey=True)
    for ax, (column, label) in zip(axes, MEASURES.items()):
        for place, group in enumerate(groups.values()):
            if values := [row[column] for row in group if row.get(column) is not None]:
                ax.plot(values, [place] * len(values), "o", color=BLUE, markersize=4, alpha=0.6)
                ax.plot(np.mean(values), place, "|", color=RED, markersize=11)
        ax.grid(axis="y", color="0.92")
        ax.locator_params("x", nbins=4)
        tidy(ax, label, "")
    failures = [sum(row["status"] == "failed" for row in group) for group in groups.values()]
    labels = [f"{name} ({count} failed)" if count else name for name, count in zip(groups, failures)]
    axes[0].set_yticks(range(len(groups)), labels, parse_math=False)
    axes[0].set_ylim(len(groups) - 0.5, -0.5)
    mark_synthetic(figure, any(row.get("synthetic") for row in rows))
    return figure
