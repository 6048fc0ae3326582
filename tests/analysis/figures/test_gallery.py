from itertools import combinations, pairwise

import matplotlib
import matplotlib.style
import numpy as np
import pandas as pd
import planted
import pytest
import torch
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from analysis import (
    GallerySettings,
    measure,
    plot_coverage,
    plot_gallery,
    plot_inspection,
    plot_population,
    plot_training,
    save_figure,
)
from analysis.fields.binocular import fit_cells
from analysis.figures import gallery_cells
from analysis.figures.style import mark_synthetic, tidy
from capture import InputError
from cyclopean.cli import run
from stability.model import CellFile

# Stripes at 120, 30 and 90 degrees.
CELLS = np.array(
    [
        planted.cell(np.radians(-30), 0.08, position_px=3),
        planted.cell(np.radians(60), 0.2),
        planted.cell(0, 0.12, position_px=-2),
    ]
)


MANY = np.array([planted.small(angle) for angle in np.linspace(-1.4, 1.4, 16)])
BARE = GallerySettings(labels=False, colorbar=False)


def labelled(figure):
    """Each cell's number, with the label that follows it."""
    texts = figure.axes[0].texts
    pairs = [(number, label) for number, label in pairwise(texts) if number.get_weight() == "bold"]
    return {int(number.get_text()): label.get_text() for number, label in pairs}


def shown(figure):
    return list(labelled(figure))


def drawn_text(figure):
    """The first text of each wording, once the figure has been drawn."""
    FigureCanvasAgg(figure).draw()
    return {text.get_text(): text for text in reversed(figure.axes[0].texts)}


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


@pytest.mark.parametrize("order", ["orientation", "frequency", "disparity"])
def test_labels_and_order_are_those_of_the_table(order):
    # The spectrum's grid is too coarse to tell these apart, and the last cell is blank.
    waves = [(1.03, 0.156, 1, 2), (1.0, 0.154, -1, -2), (1.05, 0.151, 0, 0)]
    cells = np.array([planted.small(*wave) for wave in waves] + [0 * planted.small()])
    measured = measure(cells)
    first, _, third, _ = (f"{px:z.1f} px" for px in measured["preferred_disparity_px"])
    second = f"\N{MINUS SIGN}{-measured['preferred_disparity_px'][1]:.1f} px"
    expected = {
        "orientation": [(2, "30°"), (0, "31°"), (1, "33°")],
        "frequency": [(2, "0.15 c/px"), (1, "0.15 c/px"), (0, "0.16 c/px")],
        "disparity": [(1, second), (2, third), (0, first)],
    }
    for given in (cells, measured):
        figure = plot_gallery(given, settings=GallerySettings(order=order, columns=1))
        assert list(labelled(figure).items()) == [*expected[order], (3, "\N{EN DASH}")]


def test_stripes_just_short_of_180_degrees_are_labelled_0():
    assert labelled(plot_gallery(planted.small(np.radians(-89.7))[None])) == {0: "0°"}


def test_only_what_is_needed_is_fitted(monkeypatch):
    measured, counts = measure(CELLS), []
    monkeypatch.setattr(
        gallery_cells, "fit_cells", lambda cells: counts.append(len(cells)) or fit_cells(cells)
    )
    assert labelled(plot_gallery(measured, [2, 0])) == {2: "90°", 0: "120°"}
    plot_gallery(CELLS, [2, 0], BARE)
    assert not counts
    plot_gallery(CELLS, [2, 0])
    assert counts == [2]


@pytest.mark.parametrize(
    "form", [list, np.array, pd.Series, torch.tensor, lambda mask: pd.Series(mask, dtype="boolean")]
)
def test_a_mask_chooses_cells(form):
    assert shown(plot_gallery(CELLS, form([True, False, True]))) == [0, 2]
    with pytest.raises(InputError, match=r"shaped \(2,\), but there are 3 cells"):
        plot_gallery(CELLS, form([True, False]))


@pytest.mark.parametrize(
    ("size_in", "layout", "count", "font_pt"),
    [
        (None, None, 16, 10),
        (None, None, 1, 16),
        ((3.3, 3), None, 16, 10),
        ((3.3, 1.5), "constrained", 16, 10),
        ((1, 3), "tight", 3, 14),
    ],
)
def test_no_text_is_clipped_or_overlaps(size_in, layout, count, font_pt):
    with matplotlib.rc_context({"font.size": font_pt}):
        ax = size_in and Figure(size_in, layout=layout).add_subplot()
        cells = CellFile(MANY, estimated=True)
        figure = plot_gallery(cells, range(count), GallerySettings(order="frequency"), ax=ax)
    figure.set_dpi(220)
    for scale in (1, 0.6):  # as when a layout engine, or the user, shrinks the axes afterwards
        figure.set_size_inches(scale * figure.get_size_inches())
        drawn_text(figure)
        ax = figure.axes[0]
        boxes = [part.get_window_extent() for part in (*ax.texts, *ax.child_axes)]
        assert all(ax.bbox.count_contains(box.corners()) == 4 for box in boxes)
        assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_the_cells_fill_the_users_axes():
    ax = Figure((8, 1)).add_axes((0, 0, 1, 1))
    (image,) = plot_gallery(MANY, range(8), BARE, ax=ax).axes[0].images
    assert image.get_array().shape == (2 * 24, 8 * 2 * 24 + 7 * 6)


def test_the_gallery_follows_the_users_style():
    own = {"font.family": "serif", "xtick.labelsize": 6, "axes.labelsize": 9, "axes.linewidth": 2}
    with matplotlib.style.context(["dark_background", own, {"image.origin": "lower"}]):
        figure = plot_gallery(CELLS)
    texts = drawn_text(figure)
    assert [texts[name].get_size() for name in ("L", "90°", "Subunit")] == pytest.approx([6, 6, 9])
    assert all(text.get_family() == ["serif"] for text in texts.values())
    assert min(min(to_rgb(text.get_color())) for text in texts.values()) > 0.5
    assert figure.axes[0].patches[0].get_linewidth() == 0.75
    assert figure.axes[0].images[0].origin == "upper"


@pytest.mark.parametrize(
    ("style", "expected_pt"),
    [
        ({}, [9, 10, 8, 8]),
        ({"font.size": 20}, [18, 20, 16, 16]),
        ({"axes.labelsize": 7, "axes.titlesize": "x-large", "ytick.labelsize": 5}, [7, 14.4, 5, 8]),
    ],
)
def test_other_figures_follow_the_users_sizes(style, expected_pt):
    with matplotlib.rc_context(style):
        figure = Figure()
        ax = figure.add_subplot()
        tidy(ax, "x", "y", "title")
        mark_synthetic(figure, True)
    (title,) = figure.findobj(lambda part: getattr(part, "get_text", str)() == "title")
    texts = ax.xaxis.label, title, ax.get_yticklabels()[0], figure.texts[0]
    assert [text.get_size() for text in texts] == pytest.approx(expected_pt)


def test_labels_and_the_bar_can_be_left_out_but_not_that_fields_are_estimates():
    without_bar = plot_gallery(CELLS, settings=GallerySettings(colorbar=False))
    assert not without_bar.axes[0].child_axes and "Subunit" in drawn_text(without_bar)
    without_labels = plot_gallery(CELLS, settings=GallerySettings(labels=False))
    assert set(drawn_text(without_labels)) == {"1", "0", "\N{MINUS SIGN}1", "Weight / peak"}
    assert not drawn_text(plot_gallery(CELLS, settings=BARE))
    estimates = plot_gallery(CellFile(CELLS, estimated=True), settings=BARE)
    assert list(drawn_text(estimates)) == ["Fields estimated from responses"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [([], [True, True]), (["--no-labels"], [False, True]), (["--labels", "--no-colorbar"], [True, False])],
)
def test_the_command_leaves_out_labels_and_the_bar(tmp_path, options, expected):
    np.savez(tmp_path / "cells.npz", filters=CELLS)
    assert run(["gallery", str(tmp_path / "cells.npz"), "-o", str(tmp_path / "out.svg"), *options]) == 0
    picture = (tmp_path / "out.svg").read_text(encoding="utf-8")
    assert [">Subunit<" in picture, ">Weight / peak<" in picture] == expected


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
        (lambda: plot_gallery(CELLS, [False] * 3), "false for every cell"),
        (lambda: plot_gallery(CELLS, pd.Series([True, None, False], dtype="boolean")), "blanks"),
        (lambda: plot_gallery(CELLS, np.ones((3, 1), bool)), "there are 3 cells"),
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
