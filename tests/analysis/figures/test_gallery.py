import numpy as np
import planted
import pytest
from matplotlib.figure import Figure

from analysis import (
    GallerySettings,
    plot_coverage,
    plot_gallery,
    plot_inspection,
    plot_population,
    plot_training,
    save_figure,
)
from capture import InputError

# Stripes at 120, 30 and 90 degrees.
CELLS = np.array(
    [
        planted.cell(np.radians(-30), 0.08, position_px=3),
        planted.cell(np.radians(60), 0.2),
        planted.cell(0, 0.12, position_px=-2),
    ]
)


def shown(figure):
    return [int(text.get_text()) for text in figure.axes[0].texts[::2]]


@pytest.mark.parametrize(
    ("order", "expected"), [("orientation", [1, 2, 0]), ("frequency", [0, 2, 1]), ("disparity", [2, 1, 0])]
)
def test_orders(order, expected):
    assert shown(plot_gallery(CELLS, settings=GallerySettings(order=order, columns=1))) == expected


def test_a_cell_has_one_symmetric_scale_with_eyes_across_and_subunits_down():
    filters = np.ones((1, 2, 2, 4, 4)) * np.array([[8, -2], [4, 1]])[..., None, None]
    (image,) = plot_gallery(filters).axes[0].images
    assert image.get_clim() == (-1, 1)
    assert image.get_array().compressed().reshape(8, 8)[::4, ::4].tolist() == [[1, -0.25], [0.5, 0.125]]


def test_chosen_cells_keep_their_order_in_the_users_axes():
    figure = Figure()
    assert plot_gallery(CELLS, [2, 0], ax=figure.add_subplot()) is figure
    assert shown(figure) == [2, 0]
    with pytest.raises(InputError, match="no cell 3"):
        plot_gallery(CELLS, [3])


def test_other_plots_take_axes_too(population):
    figure = Figure()
    assert plot_training(population, figure.subplots(3)) is figure
    assert [ax.get_ylabel() for ax in figure.axes] == ["Stability", "Decorrelation", "Loss"]
    with pytest.raises(InputError, match="3 axes"):
        plot_training(population, figure.axes[:2])


@pytest.mark.parametrize(("suffix", "magic"), [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<?xml")])
def test_formats_and_blank_cells(tmp_path, suffix, magic):
    save_figure(plot_gallery(np.zeros((2, 3, 2, 9, 12))), tmp_path / f"gallery.{suffix}")
    assert (tmp_path / f"gallery.{suffix}").read_bytes().startswith(magic)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: plot_gallery(CELLS[0]), "must be shaped"),
        (lambda: plot_gallery(CELLS, 2), "whole numbers"),
        (lambda: plot_gallery(CELLS, [0.5]), "whole numbers"),
        (lambda: plot_gallery(CELLS, "0-2"), "select must be"),
        (lambda: plot_gallery(CELLS, []), "not 0"),
        (lambda: plot_gallery(CELLS, settings={"columns": 2}), "GallerySettings"),
        (lambda: plot_gallery(CELLS, ax=Figure()), "not in Figure"),
        (lambda: plot_training(CELLS), "without a record"),
        (lambda: plot_population(CELLS), "`measure`"),
        (lambda: plot_coverage("rig.yaml"), "`calibrate`"),
        (lambda: plot_inspection(), "`inspect`"),
        (lambda: plot_inspection("clip.mkv"), "`inspect`"),
        (lambda: save_figure("gallery.png", Figure()), "not str"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake()
