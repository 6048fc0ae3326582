"""The paper's figures 3, 4, 6, 7 and 8, drawn from our results, and the page that holds them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..figures.pages import embedded_svg, write_page
from ..figures.saving import save_figure
from ..figures.style import PALETTE, note_pt, tidy
from .results import CurriculumResults
from .schedules import OUT_OF_ORDER
from .stimuli import TASKS

FIGURES = ("stimuli", "rmse", "learning", "stages", "order")
RESULTS = (*(f"{name}.svg" for name in FIGURES), "report.html")
SIZES = {"Small (0 to 1 px)": (0, 1), "Midsize (1 to 2 px)": (1, 2), "Large (2 to 3 px)": (2, 3.01)}


def colour(results: CurriculumResults, model: str) -> str:
    """A model's colour, the same in every figure."""
    return PALETTE[list(results.errors_px["solid"]).index(model) % len(PALETTE)]


def bars(ax: Axes, results: CurriculumResults, task: str, models: Sequence[str]) -> None:
    """Each model's final error on a task, with its standard error over runs."""
    for model in models:
        runs = results.final_rmse_px(task, model)
        standard_error = runs.std() / np.sqrt(max(len(runs) - 1, 1))
        bar = ax.bar(model, runs.mean(), yerr=standard_error, color=colour(results, model))
        ax.bar_label(bar, fmt="%.3f", size=note_pt())
    ax.margins(y=0.12)
    tidy(ax, "", "Test RMSE (px)", task.capitalize())


def plot_stimuli(results: CurriculumResults) -> Figure:
    """Figure 3: an item of each task."""
    figure = Figure((7, 2.8), layout="constrained")
    for ax, (task, items) in zip(figure.subplots(len(TASKS)), results.examples.items()):
        item = int(items.disparity_px.argmax())
        ax.imshow(items.images[item], "gray", vmin=0, vmax=1, aspect="auto", interpolation="none")
        ax.set(xticks=[], yticks=[0, 1], yticklabels=["left", "right"])
        ax.set_title(
            f"{task.capitalize()}, at a disparity of {items.disparity_px[item]:.0f} px", size=10, loc="left"
        )
    return figure


def plot_rmse(results: CurriculumResults) -> Figure:
    """Figure 4: the final errors."""
    figure = Figure((10, 2.9), layout="constrained")
    for ax, task in zip(figure.subplots(1, len(TASKS)), TASKS):
        bars(ax, results, task, [model for model in results.errors_px[task] if model not in OUT_OF_ORDER])
    return figure


def plot_learning(results: CurriculumResults) -> Figure:
    """Figure 6: the error after each iteration."""
    figure = Figure((10, 2.9), layout="constrained")
    for ax, task in zip(figure.subplots(1, len(TASKS)), TASKS):
        for model in results.schedules:
            if model in OUT_OF_ORDER:
                continue
            curve = results.rmse_px(task, model).mean(0)[1:]
            ax.plot(np.arange(len(curve)) + 1, curve, color=colour(results, model), label=model)
        tidy(ax, "Iteration", "Test RMSE (px)", task.capitalize())
    figure.axes[-1].legend(fontsize=note_pt(), frameon=False)
    return figure


def plot_stages(results: CurriculumResults) -> Figure:
    """Figure 7: the solid task by size of disparity, at the end of each stage."""
    figure = Figure((10, 2.9), layout="constrained")
    disparity_px = results.examples["solid"].disparity_px  # the same in every run
    ends = np.cumsum(results.schedules["C2M"].iterations)
    for ax, (title, (low, high)) in zip(figure.subplots(1, len(SIZES), sharey=True), SIZES.items()):
        of_that_size = (disparity_px >= low) & (disparity_px < high)
        for model in ("C2M", "F2M", "ND"):
            curve = results.rmse_px("solid", model, of_that_size).mean(0)
            ax.plot(["1", "2", "3"], curve[ends], "o-", color=colour(results, model), label=model)
        tidy(ax, "End of stage", "Test RMSE (px)", title)
    figure.axes[1].legend(fontsize=note_pt(), frameon=False)
    return figure


def plot_order(results: CurriculumResults) -> Figure:
    """Figure 8: bands that come in order, and out of it."""
    figure = Figure((4.5, 2.9), layout="constrained")
    bars(figure.add_subplot(), results, "solid", ["C2M", "F2M", *OUT_OF_ORDER])
    return figure


def write_curriculum(results: CurriculumResults, summary: dict[str, Any], folder: Path) -> None:
    """Write the figures and `report.html`. The results must include the paper's six models."""
    for name, plot in zip(FIGURES, (plot_stimuli, plot_rmse, plot_learning, plot_stages, plot_order)):
        save_figure(plot(results), folder / f"{name}.svg")
    figures = {name: embedded_svg(folder / f"{name}.svg") for name in FIGURES}
    write_page(
        "curriculum/report.html",
        folder / "report.html",
        summary={"synthetic": False, **summary},
        figures=figures,
    )
