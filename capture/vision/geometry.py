"""The one fixed transform that takes a recording's frames to those that patches are cut from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .matching import resize
from .row_alignment import RowModel

BLACK = 20  # borders are not quite 0 after compression, or in limited range
RINGING_PX = 4
MAP_STEP_PX = 8


def half_widths(points_px: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Pixel positions (..., xy) in the units of `RowModel`."""
    return (points_px - (np.array(shape[::-1]) - 1) / 2) / (shape[1] / 2)


def lit_area(images: Sequence[np.ndarray]) -> np.ndarray:
    """255 except on black borders: what stays dark in every image and reaches the frame's edge."""
    brightest = np.max(images, 0)
    dark = (brightest <= min(BLACK, 0.15 * brightest.max())).astype(np.uint8)
    regions = cv2.connectedComponents(np.pad(dark, 1, constant_values=1))[1]
    lit = (regions != regions[0, 0])[1:-1, 1:-1].astype(np.uint8) * 255
    return cv2.erode(lit, np.ones((2 * RINGING_PX + 1,) * 2, np.uint8))


@dataclass(frozen=True, eq=False)
class Geometry:
    """Scale, row alignment and exposure for both eyes."""

    scale: float
    shape: tuple[int, int]  # (y, x) after scaling
    rows: RowModel
    gains: tuple[float, float]
    lit: tuple[np.ndarray, np.ndarray]  # at any scale

    @cached_property
    def _maps(self) -> list[tuple[np.ndarray, ...]]:
        height, width = self.shape
        # The fields are smooth, so work them out on a lattice that overhangs the frame.
        lattice = np.dstack(np.meshgrid(*(np.arange(-1, n // MAP_STEP_PX + 2) for n in (width, height))))
        x, row = np.moveaxis(half_widths((lattice + 0.5) * MAP_STEP_PX - 0.5, self.shape), -1, 0)
        maps = []
        for eye in (0, 1):
            coarse = np.dstack(self.rows.recorded_at(x, row, eye)) * width / 2 + [
                (width - 1) / 2,
                (height - 1) / 2,
            ]
            fine = cv2.resize(coarse.astype(np.float32), None, fx=MAP_STEP_PX, fy=MAP_STEP_PX)
            maps.append(tuple(cv2.split(fine[MAP_STEP_PX:, MAP_STEP_PX:][:height, :width])))
        return maps

    def _align(self, image: np.ndarray, eye: int) -> np.ndarray:
        if not self.rows.moves(eye):
            return image
        x, y = self._maps[eye]
        return cv2.remap(image, x, y, cv2.INTER_LINEAR)

    def apply(self, image: np.ndarray, eye: int) -> np.ndarray:
        """A recorded frame, ready for cutting."""
        image = self._align(resize(image, self.scale), eye)
        return image if self.gains[eye] == 1 else cv2.convertScaleAbs(image, alpha=self.gains[eye])

    @cached_property
    def valid(self) -> np.ndarray:
        """(eye, y, x): the transformed pixels that show the scene and nothing else."""
        scaled = (cv2.resize(lit, self.shape[::-1], interpolation=cv2.INTER_AREA) for lit in self.lit)
        return np.array([self._align(lit, eye) == 255 for eye, lit in enumerate(scaled)])

    def corners(self, size_px: int) -> np.ndarray:
        """(eye, y, x): the top left corners of the patches that are valid throughout."""
        kernel = np.ones((size_px, size_px), np.uint8)
        return np.array(
            [
                cv2.erode(valid, kernel, anchor=(0, 0), borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
                for valid in self.valid.astype(np.uint8)
            ],
            bool,
        )
