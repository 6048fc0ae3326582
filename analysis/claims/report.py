"""The figures and the page that present the verdicts."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..features.report import plot_features
from ..features.stability_index import FeatureStability
from ..figures.pages import embedded_svg, write_page
from ..figures.population import plot_histogram
from ..figures.saving import save_figure
from ..figures.style import BLUE, GREY, RED, mark_synthetic, tidy
from .verdicts import Evidence

RESULTS = (*(f"claim-{number}.svg" for number in range(1, 9)), "report.html")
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


def plot_claim(number: int, evidence: dict[str, Evidence], synthetic: bool) -> Figure:
    """The distributions behind a claim, in both conditions under both recipes, pooled over seeds."""
    panels = [(recipe, columns) for recipe in ("poster", "default") for columns in PANELS[number]]
    figure = Figure((max(7, 2.7 * len(panels)), 2.6), layout="constrained")
    for ax, (recipe, columns) in zip(figure.subplots(1, len(panels)), panels):
        for condition, colour in (("confidence", BLUE), ("random", RED)):
            values = [
                np.concatenate([table[name] for table in getattr(evidence[recipe], condition)])
                for name in columns
            ]
            if len(columns) == 1:
                plot_histogram(values[0], columns[0], ax, colour, condition)
            else:
                ax.scatter(values[0], values[1], 6, colour, label=condition, alpha=0.6, linewidths=0)
                ax.axhline(0, color=GREY, linewidth=0.5)
                ax.set_aspect(1, adjustable="datalim")
                tidy(ax, "Best horizontal disparity (px)", "Best vertical disparity (px)")
        ax.set_title(f"{recipe.capitalize()} recipe", size=9, loc="left")
    figure.axes[-1].legend(fontsize=8, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    mark_synthetic(figure, synthetic)
    return figure


def write_claims(
    summary: dict[str, Any], features: FeatureStability, evidence: dict[str, Evidence], folder: Path
) -> None:
    for number, name in enumerate(RESULTS[:-1], 1):
        figure = (
            plot_features(features) if number == 1 else plot_claim(number, evidence, summary["synthetic"])
        )
        save_figure(figure, folder / name)
    figures = [embedded_svg(folder / name) for name in RESULTS[:-1]]
    write_page(
        "claims.html",
        folder / "report.html",
        summary=summary,
        figures=figures,
        recordings=summary["recordings"],
    )
