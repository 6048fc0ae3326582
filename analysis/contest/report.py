"""The contest's figure and page."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..figures.pages import embedded_svg, write_page
from ..figures.saving import save_figure
from ..figures.style import PALETTE, mark_synthetic, panels, tidy
from .contest import Contest

RESULTS = ("contest.svg", "report.html")
LINES = {"unsupervised": "o-", "supervised": "s--", "classical": ":"}


def plot_contest(contest: Contest, axes: Iterable[Axes] | None = None) -> Figure:
    """Accuracy and error against the number of labels, and training time, with intervals: 3 axes."""
    figure, (accuracy, error, seconds) = panels(axes, (11, 3.9), 1, 3, width_ratios=[3, 3, 2])
    for name in contest.ranking:
        kind, mean, margin = (
            contest.kinds[name],
            contest.scores[name].mean(0),
            np.nan_to_num(contest.margin(name)),
        )
        peers = [other for other in contest.scores if contest.kinds[other] == kind]
        colour = "black" if kind == "classical" else PALETTE[peers.index(name)]
        for measure, ax in enumerate((accuracy, error)):
            middle, half = mean[:, measure], margin[:, measure]
            ax.plot(
                contest.labels,
                middle,
                LINES[kind],
                color=colour,
                markersize=3.5,
                label=name,
                linewidth=2.4 if name == "stability" else 1.1,
            )
            ax.fill_between(
                contest.labels, middle - half, middle + half, color=colour, alpha=0.08, linewidth=0
            )
        seconds.barh(
            name,
            mean[-1, 2],
            xerr=margin[-1, 2],
            color=colour,
            hatch="///" * (kind == "supervised"),
            edgecolor="white",
        )
    for ax, label in ((accuracy, "Share within 1 px"), (error, "Mean error (px)")):
        ax.set_xscale("log")
        ax.set_xticks(contest.labels, map(str, contest.labels))
        ax.minorticks_off()
        ax.set_ylim(0, 1 if ax is accuracy else None)
        tidy(ax, "Labels", label)
    seconds.invert_yaxis()
    seconds.set_xlim(0)
    tidy(seconds, f"Training time at {contest.labels[-1]} labels (s)", "")
    error.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False, handlelength=3)
    mark_synthetic(figure, contest.setting["synthetic"])
    return figure


def write_contest(contest: Contest, folder: Path) -> None:
    save_figure(plot_contest(contest), folder / "contest.svg")
    summary = contest.summary()
    write_page(
        "contest.html",
        folder / "report.html",
        summary=summary,
        recordings=summary["recordings"],
        figure=embedded_svg(folder / "contest.svg"),
    )
