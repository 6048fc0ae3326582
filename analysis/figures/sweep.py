"""The figure that compares a sweep's runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import BLUE, RED, mark_synthetic, tidy

Row = dict[str, Any]

MEASURES = {
    "held_out_stability": "Held-out stability",
    "held_out_decorrelation": "Held-out decorrelation",
    "median_r_squared": "Median R²",
    "tuned_share": "Share tuned to disparity",
}
PANELS_WIDTH_IN = 9
LETTER_WIDTH_IN = 0.06
LINE_HEIGHT_IN = 0.28
MAX_HEIGHT_IN = 60
MARGIN_IN = 1.1


def grouped(rows: Sequence[Row], varied: Sequence[str]) -> dict[str, list[Row]]:
    """The rows by a name such as "walk.mkv, cells 50", of those `varied` columns that do differ."""
    differing = [column for column in varied if len({row[column] for row in rows}) > 1]
    groups: dict[str, list[Row]] = {}
    for row in rows:
        parts = [f"{column} {row[column]}".removeprefix("recording ") for column in differing or varied[:1]]
        groups.setdefault(", ".join(parts), []).append(row)
    return groups


def group_label(name: str, group: list[Row]) -> str:
    failures = sum(row["status"] == "failed" for row in group)
    return f"{name} ({failures} failed)" if failures else name


def draw_measure(ax: Axes, groups: dict[str, list[Row]], column: str) -> None:
    """A line for each group, with a dot for each run and a bar at their mean."""
    for line, group in enumerate(groups.values()):
        values = [row[column] for row in group if row.get(column) is not None]
        if values:
            ax.plot(values, [line] * len(values), "o", color=BLUE, markersize=4, alpha=0.6)
            ax.plot(np.mean(values), line, "|", color=RED, markersize=11)
    ax.grid(axis="y", color="0.92")
    ax.locator_params("x", nbins=4)
    tidy(ax, MEASURES[column], "")


def plot_sweep(rows: Sequence[Row], varied: Sequence[str]) -> Figure:
    """Draw a line for each combination of settings: a dot for each seed, and a bar at the mean.

    Parameters
    ----------
    rows
        The rows of `sweep.csv`, each with its `status` and the `varied` columns.
    varied
        The columns that tell one line from another.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, with a panel for each of four measures.
    """
    groups = grouped(rows, varied)
    width_in = PANELS_WIDTH_IN + LETTER_WIDTH_IN * max(len(name) for name in groups)
    height_in = min(LINE_HEIGHT_IN * len(groups), MAX_HEIGHT_IN) + MARGIN_IN
    figure = Figure((width_in, height_in), layout="constrained")
    axes = figure.subplots(1, len(MEASURES), sharey=True)
    for ax, column in zip(axes, MEASURES):
        draw_measure(ax, groups, column)
    labels = [group_label(name, group) for name, group in groups.items()]
    axes[0].set_yticks(range(len(groups)), labels, parse_math=False)
    axes[0].set_ylim(len(groups) - 0.5, -0.5)
    mark_synthetic(figure, any(row.get("synthetic") for row in rows))
    return figure
