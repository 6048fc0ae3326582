"""The live window for aiming a rig."""

import time
from typing import Literal, get_args

import numpy as np
from matplotlib.image import AxesImage

from capture import InputError
from capture.support import as_numbers

from .anaglyph import anaglyph

Mode = Literal["side-by-side", "anaglyph"]

WINDOW = "cyclopean"
EYE_WIDTH_PX = 400  # wider images are thinned to about this
GUIDES = 5  # horizontal lines, for levelling the cameras
DRAWING_SHARE = 0.15  # of the time, at most, so that drawing never starves the recording
MAX_WAIT_S = 1


class Preview:
    """A window for aiming a rig. Pass `show` every pair; it draws as many as it can afford.

    Parameters
    ----------
    mode
        Whether the eyes are shown beside each other, or over each other in red and cyan.

    Attributes
    ----------
    closed
        Whether the user has closed the window.
    """

    def __init__(self, mode: Mode = "side-by-side") -> None:
        if mode not in get_args(Mode):
            raise InputError(f"mode must be one of {', '.join(get_args(Mode))}, not {mode!r}.")
        from matplotlib import pyplot  # only a window needs a backend

        self.mode = mode
        self.pyplot = pyplot
        self.figure = pyplot.figure(WINDOW, layout="constrained")
        if self.figure.canvas.required_interactive_framework is None:
            pyplot.close(self.figure)
            raise InputError("A preview needs a display, and tkinter or Qt. Leave out --preview.")
        self.picture: AxesImage | None = None
        self.due_s = 0.0

    @property
    def closed(self) -> bool:
        return not self.pyplot.fignum_exists(WINDOW)

    def show(self, left: np.ndarray, right: np.ndarray, caption: str) -> None:
        """Draw a pair of uint8 images, (y, x) or (y, x, RGB), unless the last was drawn too recently."""
        start_s = time.monotonic()
        if start_s < self.due_s or self.closed:
            return
        image = self._combined(as_numbers(left, "left"), as_numbers(right, "right"))
        if self.picture is None:
            self.picture = self._open(image)
        self.picture.set_data(image)
        self.picture.axes.set_title(caption, size=9)
        self.figure.canvas.draw()
        self.figure.canvas.flush_events()
        drawing_s = time.monotonic() - start_s
        self.due_s = start_s + min(drawing_s / DRAWING_SHARE, MAX_WAIT_S)

    def _combined(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Both eyes as one small picture."""
        if left.ndim not in (2, 3) or left.shape != right.shape:
            raise InputError(f"A preview shows two images of one shape, not {left.shape} and {right.shape}.")
        step = max(1, round(left.shape[1] / EYE_WIDTH_PX))
        left = left[::step, ::step]
        right = right[::step, ::step]
        return anaglyph(left, right) if self.mode == "anaglyph" else np.hstack([left, right])

    def _open(self, image: np.ndarray) -> AxesImage:
        """Put the window on the screen, with its first picture and the guides."""
        ax = self.figure.add_subplot(xticks=[], yticks=[])
        picture = ax.imshow(image, interpolation="nearest")
        for row in np.linspace(0, len(image), GUIDES + 2)[1:-1]:
            ax.axhline(row, color="yellow", linewidth=0.5)
        self.pyplot.show(block=False)
        return picture
