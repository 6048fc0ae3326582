"""The preview, drawn off screen by a backend that is made to pass for a window."""

from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg

from analysis import Preview
from capture import InputError

LEFT = np.full((60, 800, 3), (10, 20, 60), np.uint8)
RIGHT = np.full((60, 800, 3), 200, np.uint8)


@pytest.fixture
def no_display():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


@pytest.fixture
def display(no_display, monkeypatch):
    monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", "off screen")
    monkeypatch.setattr(pyplot, "show", lambda block: None)


@pytest.mark.parametrize(
    ("mode", "width", "ends"),
    [("side-by-side", 800, [[10, 20, 60], [200] * 3]), ("anaglyph", 400, [[30, 200, 200]] * 2)],
)
def test_the_left_eye_is_on_the_left_or_in_red(display, mode, width, ends):
    preview = Preview(mode)
    preview.show(LEFT, RIGHT, "3 pairs")
    (ax,) = preview.figure.axes
    shown = ax.images[0].get_array()
    assert shown.shape == (30, width, 3)
    assert shown[0, [0, -1]].tolist() == ends
    assert ax.get_title() == "3 pairs"
    assert [line.get_ydata()[0] for line in ax.lines] == [5, 10, 15, 20, 25]


def test_drawing_takes_a_small_share_of_the_time_and_ends_with_the_window(display, monkeypatch):
    # The first drawing takes 0.03 s, which is 15% of 0.2 s. The second takes long, but 1 s is waited at most.
    clock = iter([0, 0.03, 0.19, 0.21, 0.9, 1.2, 1.22, 1.23, 9])
    monkeypatch.setattr("analysis.figures.preview.time", SimpleNamespace(monotonic=lambda: next(clock)))
    preview, titles = Preview(), ""
    for caption in "abcde":
        preview.show(LEFT, RIGHT, caption)
        titles += preview.figure.axes[0].get_title()
    assert titles == "aacce" and not preview.closed
    pyplot.close(preview.figure)
    preview.show(LEFT, RIGHT, "f")
    assert preview.closed and preview.picture.axes.get_title() == "e"


def test_without_a_display_the_cure_is_named(no_display):
    with pytest.raises(InputError, match="Leave out --preview"):
        Preview()
    assert not pyplot.get_fignums()


def test_mistakes_are_named(display):
    with pytest.raises(InputError, match="side-by-side, anaglyph, not 'both'"):
        Preview("both")
    with pytest.raises(InputError, match="two images of one shape"):
        Preview().show(LEFT, RIGHT[:30], "")
