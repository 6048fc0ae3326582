"""The contest's figure and page."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..figures.pages import embedded_svg, write_page
from ..figures.saving import save_figure
from ..figures.style import PALETTE, mark_synthetic, note_pt, panels, tidy
from .results import ERROR_PX, TRAINING_S, WITHIN_1PX, Contest

RESULTS = ("contest.svg", "report.html")
LINES = {"unsupervised": "o-", "supervised": "s--", "classical": ":"}


def colour_of(contest: Contest, name: str) -> str:
    """Each kind has its own style of line, so the colours start afresh for each."""
    kind = contest.kinds[name]
    peers = [other for other in contest.scores if contest.kinds[other] == kind]
    return "black" if kind == "classical" else PALETTE[peers.index(name)]


def draw_curves(ax: Axes, contest: Contest, measure: int) -> None:
    """One measure of every method against the number of labels, each within its interval."""
    for name in contest.ranking:
        colour = colour_of(contest, name)
        mean = contest.scores[name].mean(0)[:, measure]
        margin = np.nan_to_num(contest.margin(name))[:, measure]
        style = LINES[contest.kinds[name]]
        width = 2.4 if name == "stability" else 1.1
        ax.plot(contest.labels, mean, style, color=colour, markersize=3.5, label=name, linewidth=width)
        ax.fill_between(contest.labels, mean - margin, mean + margin, color=colour, alpha=0.08, linewidth=0)
    ax.set_xscale("log")
    ax.set_xticks(contest.labels, map(str, contest.labels))
    ax.minorticks_off()


def draw_training_times(ax: Axes, contest: Contest) -> None:
    """A bar for each method, at the most labels."""
    for name in contest.ranking:
        ax.barh(
            name,
            contest.scores[name].mean(0)[-1, TRAINING_S],
            xerr=np.nan_to_num(contest.margin(name))[-1, TRAINING_S],
            color=colour_of(contest, name),
            hatch="///" if contest.kinds[name] == "supervised" else "",
            edgecolor="white",
        )
    ax.invert_yaxis()
    ax.set_xlim(0)
    tidy(ax, f"Training time at {contest.labels[-1]} labels (s)", "")


def plot_contest(contest: Contest, axes: Iterable[Axes] | None = None) -> Figure:
    """Accuracy and error against the number of labels, and training time, with 95% intervals.

    Parameters
    ----------
    contest
        What `run_contest` or `compare` returned.
    axes
        Three axes to draw in. Unset, a new figure is made.

    Returns
    -------
    matplotlib.figure.Figure
    """
    figure, (accuracy, error, seconds) = panels(axes, (11, 3.9), 1, 3, width_ratios=[3, 3, 2])
    draw_curves(accuracy, contest, WITHIN_1PX)
    accuracy.set_ylim(0, 1)
    tidy(accuracy, "Labels", "Share within 1 px")

    draw_curves(error, contest, ERROR_PX)
    error.set_ylim(0, None)
    tidy(error, "Labels", "Mean error (px)")
    error.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=note_pt(), frameon=False, handlelength=3)

    draw_training_times(seconds, contest)
    mark_synthetic(figure, contest.synthetic)
    return figure


def write_contest(contest: Contest, folder: Path) -> None:
    """Write the figure and `report.html`."""
    save_figure(plot_contest(contest), folder / "contest.svg")
    summary = contest.summary()
    write_page(
        "contest/report.html",
        folder / "report.html",
        summary=summary,
        recordings=summary["recordings"],
        contest_figure=embedded_svg(folder / "contest.svg"),
    )
