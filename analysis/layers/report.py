"""The second layer's table and figure, and what the report says of it."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from capture.support import Progress, silent
from stability import SecondLayer
from stability.model import torch_on_one_thread

from ..contest.scenes import load_scenes
from ..figures.files import UNITS_FIGURE, UNITS_TABLE
from ..figures.pages import embedded_svg
from ..figures.saving import save_figure
from ..figures.style import BLUE, GREY, RED, mark_synthetic, note_pt, tidy
from ..measures.measurements import Measurements, median
from ..measures.measuring import measure
from ..stimuli.settings import StimulusSettings
from ..tables import write_table
from .scene_tuning import SceneTuning, scene_tuning

STIMULI = StimulusSettings(noise_trials=10_000)  # the units' fields are not shown
SHOWN = 5  # of each layer
WELL_EXPLAINED = 0.4
WEAKENED = 0.9  # a size of the anticorrelated ratio; an energy cell's is 1


class Layer(NamedTuple):
    """One layer's responses to dots and to photographs."""

    name: str  # of one of its members
    measured: Measurements
    on_scenes: SceneTuning

    @property
    def best(self) -> np.ndarray:
        """The members that follow the photographs' disparity best, from far to near."""
        chosen = np.argsort(-np.nan_to_num(self.on_scenes.explained))[:SHOWN]
        return chosen[np.argsort(self.on_scenes.means[chosen].argmax(1))]

    def summary(self) -> dict[str, Any]:
        explained = np.nan_to_num(self.on_scenes.explained)
        ratio = median(abs(self.measured["anticorrelated_ratio"]))
        return {
            "members": len(explained),
            "most_explained": round(float(explained.max()), 3),
            "median_explained": round(float(np.median(explained)), 3),
            "well_explained": int((explained >= WELL_EXPLAINED).sum()),
            "tuned_to_dots": len(self.measured.values("tuning_class")),
            "median_ddi": median(self.measured["ddi"]),
            "anticorrelated_size": ratio,
            "anticorrelated_is_weakened": ratio is not None and ratio < WEAKENED,
        }


def draw_member(on_dots: Axes, on_scenes: Axes, layer: Layer, member: int) -> None:
    """One cell's or unit's tuning to dots, and below it that on photographs, within one SD."""
    dots, scenes = layer.measured.stereograms, layer.on_scenes
    on_dots.plot(dots.disparities_px, dots.correlated[member], color=BLUE, label="correlated")
    on_dots.plot(dots.disparities_px, dots.anticorrelated[member], color=RED, label="anticorrelated")
    on_dots.axhline(dots.uncorrelated[member], color=GREY, linestyle="--", linewidth=1, label="uncorrelated")
    tidy(on_dots, "", "", f"{layer.name} {member}")
    mean, sd = scenes.means[member], scenes.sds[member]
    on_scenes.plot(scenes.disparities_px, mean, color=BLUE)
    on_scenes.fill_between(scenes.disparities_px, mean - sd, mean + sd, color=BLUE, alpha=0.2, linewidth=0)
    tidy(on_scenes, "Disparity (px)", "", f"{scenes.explained[member]:.0%} explained")
    for ax in (on_dots, on_scenes):
        ax.set_ylim(bottom=0)
        ax.locator_params(nbins=3)


def plot_layers(layers: list[Layer], synthetic: bool) -> Figure:
    """Two rows for each layer, with a column for each of its best members."""
    columns = min(len(layer.best) for layer in layers)
    figure = Figure((2.1 * columns + 1, 7.4), layout="constrained")
    axes = figure.subplots(2 * len(layers), columns, squeeze=False)
    for layer, on_dots, on_scenes in zip(layers, axes[0::2], axes[1::2]):
        for column, member in enumerate(layer.best[:columns].tolist()):
            draw_member(on_dots[column], on_scenes[column], layer, member)
        on_dots[0].set_ylabel("Response to dots")
        on_scenes[0].set_ylabel("To photographs")
    axes[0, -1].legend(fontsize=note_pt(), frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    mark_synthetic(figure, synthetic)
    return figure


@torch_on_one_thread()
def write_layers(
    units: SecondLayer, cells: Measurements, folder: Path, *, seed: int = 0, progress: Progress = silent
) -> dict[str, Any]:
    """Measure a second layer, and write the files of `LAYER_RESULTS`.

    Parameters
    ----------
    units
        The second layer.
    cells
        The measurements of its first layer.
    folder
        A folder that holds none of those files yet.
    seed, progress
        As for `measure`.

    Returns
    -------
    dict
        For `write_analysis`: the `summary` of both layers as JSON holds it, the `run` and the `figure`.
    """
    size_px = units.run.patches.settings.size_px
    measured = measure(units, stimuli=STIMULI, seed=seed, progress=progress)
    scenes = load_scenes()
    second = Layer("Unit", measured, scene_tuning(units, size_px, scenes, seed=seed))
    first = Layer("Cell", cells, scene_tuning(units.cells, size_px, scenes, seed=seed))
    footage = "; ".join(recording.name for recording in units.run.patches.recordings)
    table = measured.to_frame().assign(footage=footage, synthetic=units.run.patches.synthetic)
    table.insert(1, "explained_in_scenes", second.on_scenes.explained)
    write_table(table.rename(columns={"cell": "unit"}), folder / UNITS_TABLE)
    save_figure(plot_layers([second, first], cells.cells.synthetic), folder / UNITS_FIGURE)
    summary = {"units": second.summary(), "cells": first.summary()}
    return {"summary": summary, "run": units.run, "figure": embedded_svg(folder / UNITS_FIGURE)}
