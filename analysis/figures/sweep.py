"""The figure that compares a sweep's runs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .style import BLUE, GREY, RED, mark_synthetic, tidy

Row = dict[str, Any]
BySeed = dict[int, float]

MEASURES = {
    "median_r_squared": "Median R²",
    "tuned_share": "Share tuned\nto disparity",
    "v1_distance": "Distance from\nmacaque V1",
    "mean_ocular_dominance": "Mean ocular dominance\n(positive is left)",
    "mean_abs_ocular_dominance": "Mean size of\nocular dominance",
}
# These depend on the patches as much as on the cells, so only their changes on the same patches are drawn.
SCORES = {
    "held_out_stability": "Held-out stability,\nless the baseline's",
    "held_out_decorrelation": "Held-out decorrelation,\nless the baseline's",
}
PANEL_WIDTH_IN = 1.9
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


def by_seed(group: list[Row], column: str) -> BySeed:
    return {row["seed"]: row[column] for row in group if row.get(column) is not None}


def draw_line(ax: Axes, line: int, values: list[float]) -> None:
    """A dot for each seed, and a bar at their mean."""
    if values:
        ax.plot(values, [line] * len(values), "o", color=BLUE, markersize=4, alpha=0.6)
        ax.plot(np.mean(values), line, "|", color=RED, markersize=11)


def draw_measure(ax: Axes, groups: list[list[Row]], column: str) -> None:
    for line, group in enumerate(groups):
        draw_line(ax, line, list(by_seed(group, column).values()))


def comparable_scores(groups: list[list[Row]], column: str) -> list[dict[int, BySeed]]:
    """Each set of two or more lines that were scored on the same patches, as their scores by line."""
    sharing: dict[int, dict[int, BySeed]] = defaultdict(dict)
    for line, group in enumerate(groups):
        if scores := by_seed(group, column):
            sharing[group[0]["patch_group"]][line] = scores
    return [lines for lines in sharing.values() if len(lines) > 1]


def draw_score(ax: Axes, groups: list[list[Row]], column: str) -> None:
    """Each line less its baseline, which is the first line on the same patches, seed by seed."""
    ax.axvline(0, color=GREY, linewidth=0.5)
    for lines in comparable_scores(groups, column):
        (first_line, baseline), *others = lines.items()
        ax.text(
            0.5,
            first_line,
            "baseline",
            size=8,
            color="0.4",
            ha="center",
            va="center",
            backgroundcolor="white",
            transform=ax.get_yaxis_transform(),
        )
        for line, scores in others:
            draw_line(ax, line, [scores[seed] - baseline[seed] for seed in scores if seed in baseline])


def rule_off_patch_groups(ax: Axes, groups: list[list[Row]]) -> None:
    for line in range(1, len(groups)):
        if groups[line][0]["patch_group"] != groups[line - 1][0]["patch_group"]:
            ax.axhline(line - 0.5, color="0.3", linewidth=0.6)


def plot_sweep(rows: Sequence[Row], varied: Sequence[str]) -> Figure:
    """Draw a line for each combination of settings: a dot for each seed, and a bar at the mean.

    Parameters
    ----------
    rows
        The rows of `sweep.csv`, each with its `seed`, `status`, `patch_group` and the `varied` columns.
    varied
        The columns that tell one line from another.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, with a panel for each measure of the cells. The held-out scores get panels only
        where some lines were scored on the same patches.
    """
    named = grouped(sorted(rows, key=lambda row: row["patch_group"]), varied)
    groups = list(named.values())
    panels = MEASURES | {
        column: label for column, label in SCORES.items() if comparable_scores(groups, column)
    }
    width_in = PANEL_WIDTH_IN * len(panels) + LETTER_WIDTH_IN * max(len(name) for name in named)
    height_in = min(LINE_HEIGHT_IN * len(groups), MAX_HEIGHT_IN) + MARGIN_IN
    figure = Figure((width_in, height_in), layout="constrained")
    axes = figure.subplots(1, len(panels), sharey=True)
    for ax, (column, label) in zip(axes, panels.items()):
        if column in SCORES:
            draw_score(ax, groups, column)
            rule_off_patch_groups(ax, groups)
        else:
            draw_measure(ax, groups, column)
        ax.grid(axis="y", color="0.92")
        ax.locator_params("x", nbins=3)
        tidy(ax, label, "")
    labels = [group_label(name, group) for name, group in named.items()]
    axes[0].set_yticks(range(len(groups)), labels, parse_math=False)
    axes[0].set_ylim(len(groups) - 0.5, -0.5)
    mark_synthetic(figure, any(row.get("synthetic") for row in rows))
    return figure
