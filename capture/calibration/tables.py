"""A calibration of which only the remap tables were kept."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from ..footage.rectification import maps_digest
from .model import Maps, is_rescale, share_kept

SEARCH_STEPS = 24  # each way, in the grid from which a point's search starts
NEWTON_STEPS = 6
FOUND_PX = 0.25


def sample(planes: np.ndarray, points_px: np.ndarray) -> np.ndarray:
    """(point, plane): the values of `planes` (y, x, plane) at points (point, xy)."""
    places = points_px[None].astype(np.float32)
    return cv2.remap(planes, places[..., 0], places[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0]


def nearest_on_grid(table: np.ndarray, points_px: np.ndarray) -> np.ndarray:
    """For each point (point, xy), the place on a coarse grid at which `table` (y, x, xy) comes nearest."""
    height, width, _ = table.shape
    across, down = np.linspace(0, width - 1, SEARCH_STEPS), np.linspace(0, height - 1, SEARCH_STEPS)
    grid_px = np.stack(np.meshgrid(across, down), -1).reshape(-1, 2)
    distances_px = np.linalg.norm(points_px[:, None] - sample(table, grid_px), axis=-1)
    return grid_px[distances_px.argmin(1)]


def look_up(table: np.ndarray, points_px: np.ndarray) -> np.ndarray:
    """Where `table` (y, x, xy) holds each point (point, xy), by Newton's method. NaN where it does not."""
    by_y, by_x = np.gradient(table, axis=(0, 1))
    places_px = nearest_on_grid(table, points_px)
    for _ in range(NEWTON_STEPS):
        slopes = np.stack([sample(by_x, places_px), sample(by_y, places_px)], -1)
        misses_px = points_px - sample(table, places_px)
        places_px = places_px + (np.linalg.pinv(slopes) @ misses_px[..., None])[..., 0]
    is_found = abs(points_px - sample(table, places_px)).max(1) < FOUND_PX
    return np.where(is_found[:, None], places_px, np.nan)


@dataclass(frozen=True, eq=False, repr=False)
class RemapTables:
    """Tables that rectify a rig. They give no focal length, and so no degrees.

    Attributes
    ----------
    eyes
        For the left and the right eye, each rectified pixel's x and y in the recorded frame, as
        float32 (y, x).
    name
        What messages call it.
    """

    eyes: tuple[Maps, Maps]
    name: str = "the calibration"

    def __repr__(self) -> str:
        return f"RemapTables({self.name}, {self.describe_size()}, {maps_digest(self)})"

    @property
    def size(self) -> tuple[int, int]:
        """The frames' (width, height) in pixels."""
        height, width = self.eyes[0][0].shape
        return width, height

    @property
    def deg_per_px(self) -> None:
        """Not known."""

    @property
    def baseline_sign(self) -> int:
        """0, since tables do not say on which side either camera is."""
        return 0

    @property
    def share_kept(self) -> float:
        """How much of the recorded view is left after rectification, in the worse eye."""
        return min(map(share_kept, self.eyes))

    def describe_size(self) -> str:
        """The frame size in words."""
        return "{}x{}".format(*self.size)

    def for_frames(self, width: int, height: int) -> Self | None:
        """These tables at a frame size in pixels, if that is their own or a plain rescale of it."""
        if not is_rescale(self.size, (width, height)):
            return None

        def rescaled(plane: np.ndarray, zoom: float) -> np.ndarray:
            # Pixels are counted from the middle of the first, and the frame grows from its corner.
            return (cv2.resize(plane, (width, height)) + 0.5) * zoom - 0.5

        across, down = width / self.size[0], height / self.size[1]
        left, right = ((rescaled(x, across), rescaled(y, down)) for x, y in self.eyes)
        return replace(self, eyes=(left, right))

    def swapped(self) -> Self:
        """The same tables with left and right exchanged."""
        return replace(self, eyes=self.eyes[::-1])

    def maps(self, eye: int) -> Maps:
        """For each rectified pixel, its x and its y in the recorded frame. Each is shaped (y, x)."""
        return self.eyes[eye]

    def rectify_points(self, points_px: np.ndarray, eye: int) -> np.ndarray:
        """Where points (..., xy) of one eye's recorded frame lie in its rectified frame; NaN if outside."""
        return look_up(np.dstack(self.eyes[eye]), points_px.reshape(-1, 2)).reshape(points_px.shape)
