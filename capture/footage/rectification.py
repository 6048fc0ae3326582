"""What a stereo source needs to know of the calibration that rectified it."""

from typing import Protocol, Self

import numpy as np

from ..support.provenance import digest


class Rectification(Protocol):
    """A way to redraw both eyes so that their rows agree. `capture.Calibration` is one."""

    @property
    def name(self) -> str:
        """What to call it in messages and summaries."""

    @property
    def deg_per_px(self) -> float | None:
        """The visual angle of a rectified pixel, straight ahead, where it is known."""

    @property
    def baseline_sign(self) -> int:
        """1 if the right camera is on the right, -1 if it is on the left, and 0 if that is not known."""

    def swapped(self) -> Self:
        """The same with left and right exchanged."""

    def maps(self, eye: int) -> tuple[np.ndarray, np.ndarray]:
        """For each rectified pixel, its x and its y in the recorded frame. Each is shaped (y, x)."""


def maps_digest(rectification: Rectification) -> str:
    """A digest that changes if any pixel of either eye would be taken from another place."""
    planes = [*rectification.maps(0), *rectification.maps(1)]
    return digest(plane.tobytes() for plane in planes)
