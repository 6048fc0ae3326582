"""The figures and the page that present the verdicts."""

from itertools import product
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..features.report import plot_features
from ..features.results import FeatureStability
from ..figures.neurons import plot_comparison
from ..figures.pages import embedded_svg, write_page
from ..figures.population import plot_histogram
from ..figures.saving import save_figure
from ..figures.style import BLUE, GREY, RED, mark_synthetic, note_pt, tidy
from ..neurons.comparison import compare_tables
from ..neurons.recorded import macaque_neurons
from .evidence import Evidence, joined

FIGURES = {number: f"claim-{number}.svg" for number in range(1, 10)}
RESULTS = (*FIGURES.values(), "report.html")
# What to draw for each claim about cells: a histogram's column, or a scatter plot's two.
PANELS: dict[int, list[tuple[str, ...]]] = {
    2: [("r_squared",), ("subunit_orientation_difference_deg",)],
    3: [("phase_disparity_rad",), ("position_disparity_px",)],
    4: [("peak_horizontal_disparity_px", "peak_vertical_disparity_px")],
    5: [("orientation_deg",), ("frequency_cpp",)],
    6: [("phase_disparity_rad",)],
    7: [("position_invariance",)],
    8: [("ocular_dominance",)],
}


def draw_panel(ax: Axes, evidence: Evidence, columns: tuple[str, ...]) -> None:
    """Both conditions of one recipe, pooled over seeds."""
    conditions = (("confidence", evidence.confidence, BLUE), ("random", evidence.random, RED))
    for condition, tables, colour in conditions:
        pooled = [joined(tables)[column] for column in columns]
        if len(columns) == 1:
            plot_histogram(pooled[0], columns[0], ax, colour, condition)
        else:
            ax.scatter(pooled[0], pooled[1], 6, colour, label=condition, alpha=0.6, linewidths=0)
            ax.axhline(0, color=GREY, linewidth=0.5)
            ax.set_aspect(1, adjustable="datalim")
            tidy(ax, "Best horizontal disparity (px)", "Best vertical disparity (px)")


def plot_claim(number: int, evidence: dict[str, Evidence], synthetic: bool) -> Figure:
    """The distributions behind a claim about cells, under both recipes."""
    panels = list(product(("poster", "default"), PANELS[number]))
    figure = Figure((max(7, 2.7 * len(panels)), 2.6), layout="constrained")
    for ax, (recipe, columns) in zip(figure.subplots(1, len(panels)), panels):
        draw_panel(ax, evidence[recipe], columns)
        ax.set_title(f"{recipe.capitalize()} recipe", size=9, loc="left")
    figure.axes[-1].legend(fontsize=note_pt(), frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    mark_synthetic(figure, synthetic)
    return figure


def plot_beside_v1(evidence: dict[str, Evidence], synthetic: bool) -> Figure:
    """The shapes of the tuning curves behind the last claim, with a row for each recipe."""
    figure = Figure((10, 5.4), layout="constrained")
    for axes, recipe in zip(figure.subplots(2, 3), ("poster", "default")):
        comparison = compare_tables(joined(evidence[recipe].confidence), macaque_neurons("V1"))
        plot_comparison(comparison, axes, label=f"{recipe} recipe")
    mark_synthetic(figure, synthetic)
    return figure


def write_claims(
    summary: dict[str, Any], features: FeatureStability, evidence: dict[str, Evidence], folder: Path
) -> None:
    """Write a figure for each claim, and `report.html`."""
    save_figure(plot_features(features), folder / FIGURES[1])
    for number in PANELS:
        save_figure(plot_claim(number, evidence, features.synthetic), folder / FIGURES[number])
    save_figure(plot_beside_v1(evidence, features.synthetic), folder / FIGURES[len(FIGURES)])
    write_page(
        "claims/report.html",
        folder / "report.html",
        summary=summary,
        figures=[embedded_svg(folder / name) for name in FIGURES.values()],
        recordings=summary["recordings"],
    )
