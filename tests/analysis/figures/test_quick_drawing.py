"""The short cuts in drawing give what matplotlib's own ways would."""

import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

import analysis
from analysis.figures.blocky import BlockyImage


def rendered(kind, values):
    figure = Figure((3, 2), dpi=100)
    ax = figure.add_axes((0.1, 0.1, 0.8, 0.8))
    image = kind(ax, cmap="RdBu_r", interpolation="none")
    image.set_data(values)
    ax.add_image(image)
    image.set_extent(image.get_extent())
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba(), int)


def test_a_blocky_image_looks_like_any_other():
    values = np.random.default_rng(0).normal(size=(8, 12))
    ours, stock = rendered(BlockyImage, values), rendered(AxesImage, values)
    assert len(np.unique(stock)) > 50 and abs(ours - stock).max() <= 1


@pytest.fixture(scope="module")
def measured(population):
    return analysis.measure(population)


@pytest.mark.parametrize("font_pt", [10, 7])
def test_no_label_is_cut_off_or_lies_on_another_panel(measured, population, font_pt):
    with rc_context({"font.size": font_pt}):
        figures = [
            analysis.plot_population(measured),
            analysis.plot_training(population),
            analysis.plot_comparison(measured.beside_v1),
        ]
        for figure in figures:
            figure.draw_without_rendering()
            renderer = FigureCanvasAgg(figure).get_renderer()
            for ax in figure.axes:
                box = ax.get_tightbbox(renderer)
                assert figure.bbox.padded(1).count_contains(box.corners()) == 4
                assert not any(box.overlaps(other.bbox) for other in figure.axes if other is not ax)
