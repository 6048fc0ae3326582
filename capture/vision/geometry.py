"""The one fixed transform that takes a recording's frames to those that patches are cut from."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .borders import LIT
from .borders import lit_area as lit_area
from .row_alignment import LEFT, RIGHT, RowModel, half_widths
from .sizes import resize

MAP_STEP_PX = 8


def alignment_map(rows: RowModel, shape: tuple[int, int], eye: int) -> tuple[np.ndarray, ...]:
    """For `cv2.remap`: the recorded x and the recorded y, each (y, x), of every aligned pixel."""
    height, width = shape
    # The fields are smooth, so work them out on a lattice that overhangs the frame by a step.
    across = np.arange(-1, width // MAP_STEP_PX + 2)
    down = np.arange(-1, height // MAP_STEP_PX + 2)
    lattice_px = (np.dstack(np.meshgrid(across, down)) + 0.5) * MAP_STEP_PX - 0.5
    lattice = half_widths(lattice_px, shape)
    recorded = np.dstack(rows.recorded_at(lattice[..., 0], lattice[..., 1], eye))
    centre_px = [(width - 1) / 2, (height - 1) / 2]
    coarse_px = recorded * width / 2 + centre_px
    fine_px = cv2.resize(coarse_px.astype(np.float32), None, fx=MAP_STEP_PX, fy=MAP_STEP_PX)
    in_frame = fine_px[MAP_STEP_PX : MAP_STEP_PX + height, MAP_STEP_PX : MAP_STEP_PX + width]
    return tuple(cv2.split(in_frame))


@dataclass(frozen=True, eq=False)
class Geometry:
    """Scale, row alignment and exposure for both eyes. Eye 0 is the left.

    Attributes
    ----------
    scale
        The factor by which the recorded frames are resized.
    shape
        (y, x) of a frame after that.
    rows
        The alignment of the eyes' rows.
    gains
        The factor on each eye's grey levels.
    lit
        For each eye a uint8 image (y, x), at any scale, that is 255 except on black borders.
    """

    scale: float
    shape: tuple[int, int]
    rows: RowModel
    gains: tuple[float, float]
    lit: tuple[np.ndarray, np.ndarray]

    @cached_property
    def _maps(self) -> list[tuple[np.ndarray, ...]]:
        return [alignment_map(self.rows, self.shape, eye) for eye in (LEFT, RIGHT)]

    def _align(self, image: np.ndarray, eye: int) -> np.ndarray:
        if not self.rows.moves(eye):
            return image
        x, y = self._maps[eye]
        return cv2.remap(image, x, y, cv2.INTER_LINEAR)

    def apply(self, image: np.ndarray, eye: int) -> np.ndarray:
        """One eye's recorded uint8 frame, ready for cutting."""
        image = self._align(resize(image, self.scale), eye)
        if self.gains[eye] == 1:
            return image
        return cv2.convertScaleAbs(image, alpha=self.gains[eye])

    def apply_to_both(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A recorded pair, ready for cutting."""
        return self.apply(left, LEFT), self.apply(right, RIGHT)

    @cached_property
    def valid(self) -> np.ndarray:
        """(eye, y, x): the transformed pixels that show the scene and nothing else."""
        height, width = self.shape
        eyes = []
        for eye, lit in enumerate(self.lit):
            scaled = cv2.resize(lit, (width, height), interpolation=cv2.INTER_AREA)
            eyes.append(self._align(scaled, eye) == LIT)
        return np.array(eyes)

    def corners(self, size_px: int) -> np.ndarray:
        """(eye, y, x): whether the patch with its top left corner there is valid throughout."""
        patch = np.ones((size_px, size_px), np.uint8)
        eyes = [
            cv2.erode(valid, patch, anchor=(0, 0), borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
            for valid in self.valid.astype(np.uint8)
        ]
        return np.array(eyes, bool)
