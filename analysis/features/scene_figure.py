"""The figure of scene statistics."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..figures.style import BLUE, mark_synthetic, note_pt, panels, tidy
from .results import FeatureStability
from .scenes import DIRECTIONS, FEWEST_POINTS, Scene, pooled_scene, ring_edges_px

BINS = 80
SHOWN_PERCENTILES, MARGIN = (5, 95), 0.5  # the margin is a share of their range
BAND_PERCENTILES = 5, 25, 50, 75, 95
OUTER_ALPHA, INNER_ALPHA = 0.2, 0.45


def bands(groups: Sequence[np.ndarray]) -> np.ndarray:
    """(level, group): the `BAND_PERCENTILES` of each group, or NaN for one that is too small."""
    blank = np.full(len(BAND_PERCENTILES), np.nan)
    return np.transpose(
        [np.percentile(group, BAND_PERCENTILES) if len(group) >= FEWEST_POINTS else blank for group in groups]
    )


def draw_histogram(ax: Axes, values_px: np.ndarray) -> None:
    if len(values_px):
        low_px, high_px = np.percentile(values_px, SHOWN_PERCENTILES)
        margin_px = MARGIN * (high_px - low_px)
        percent = np.full(len(values_px), 100 / len(values_px))
        ax.hist(values_px, BINS, range=(low_px - margin_px, high_px + margin_px), weights=percent, color=BLUE)


def draw_by_eccentricity(ax: Axes, scene: Scene, direction: int) -> None:
    edges_px = ring_edges_px([scene])
    rings = np.digitize(scene.eccentricities_px, edges_px[1:])
    groups = [scene.disparities_px[rings == ring, direction] for ring in range(len(edges_px) - 1)]
    lowest, low, median, high, highest = bands(groups)
    middles_px = (edges_px[1:] + edges_px[:-1]) / 2
    ax.fill_between(
        middles_px, lowest, highest, color=BLUE, alpha=OUTER_ALPHA, linewidth=0, label="middle 90%"
    )
    ax.fill_between(middles_px, low, high, color=BLUE, alpha=INNER_ALPHA, linewidth=0, label="middle 50%")
    ax.plot(middles_px, median, ".-", color=BLUE, label="median")


def draw_by_scene(ax: Axes, scenes: Sequence[Scene], direction: int) -> None:
    lowest, low, median, high, highest = bands([scene.disparities_px[:, direction] for scene in scenes])
    places = np.arange(1, len(scenes) + 1)
    ax.vlines(places, lowest, highest, color=BLUE, alpha=OUTER_ALPHA, linewidth=2.5)
    ax.vlines(places, low, high, color=BLUE, alpha=INNER_ALPHA, linewidth=2.5)
    ax.plot(places, median, ".", color=BLUE, markersize=4)
    ax.set_xlim(0, len(scenes) + 1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, prune="both"))


def plot_disparities(found: FeatureStability, axes: Iterable[Axes] | None = None) -> Figure:
    """The distributions of horizontal and vertical disparity: in all, by eccentricity and by scene.

    Parameters
    ----------
    found
        What `feature_stability` returned.
    axes
        Six axes to draw in: three for each direction. Unset, a new figure is made.

    Returns
    -------
    matplotlib.figure.Figure
    """
    figure, drawn = panels(axes, (10, 5.6), 2, 3)
    scenes = [scene for recording in found.scenes for scene in recording]
    whole = pooled_scene(scenes)
    unit = "photograph" if all(scene.photograph for scene in scenes) else "scene"
    for direction, name in enumerate(DIRECTIONS):
        in_all, by_eccentricity, by_scene = drawn[3 * direction : 3 * direction + 3]
        label = f"{name.capitalize()} disparity (px)"
        draw_histogram(in_all, whole.disparities_px[:, direction])
        draw_by_eccentricity(by_eccentricity, whole, direction)
        draw_by_scene(by_scene, scenes, direction)
        tidy(in_all, label, "Share of points (%)", "In all")
        tidy(by_eccentricity, "Eccentricity (px)", label, "By eccentricity")
        tidy(by_scene, f"{unit.capitalize()}, in the table's order", label, f"By {unit}")
    drawn[1].legend(fontsize=note_pt(), frameon=False)
    mark_synthetic(figure, found.synthetic)
    return figure
