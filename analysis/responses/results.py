"""What `response_maps` gives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from capture import Finding, InputError
from capture.support import AnyPath, staged_file

from .models import chosen_units

MAX_BYTES = 2e9
UNITS_SHOWN, PANEL_PX = 5, 480
ANIMATION_SUFFIXES = (".gif", ".webp", ".png")


def check_memory(needed_bytes: float, what: str, cure: str) -> None:
    """Refuse a result that is too large to hold."""
    if needed_bytes > MAX_BYTES:
        raise InputError(
            f"{what} could take {needed_bytes / 1e9:,.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. {cure}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class ResponseMaps:
    """Each unit's response at each place of each stereo pair. Lengths are in the pixels of `left`.

    Attributes
    ----------
    responses
        float32 (frame, unit, row, column). A single pair is one frame. They are NaN where either eye's
        patch would leave the view or touch a black border, and in frames that cannot be aligned.
    vergence_px
        (frame, row, column): how far to the left of the left eye's patch the right eye's was cut. The
        disparity that a unit sees is the scene's, less this. It is NaN where the responses are.
    y_px, x_px
        The centre of the left patch, for each row and for each column.
    frames, times_s
        Each frame's number among the footage's pairs, and its time. The times are NaN for photographs.
    units
        Each unit's number among the model's.
    left
        uint8 (frame, y, x): the left eye's images, as they were resized and aligned. Smaller photographs
        are padded with black, below and to the right.
    scales
        (frame,): the factor by which each was resized.
    stride_px
        The distance between rows, and between columns.
    findings
        What is wrong with the footage, and what was corrected.
    synthetic
        Whether the footage, or that which the cells learned from, was rendered.
    """

    responses: np.ndarray
    vergence_px: np.ndarray
    y_px: np.ndarray
    x_px: np.ndarray
    frames: np.ndarray
    times_s: np.ndarray
    units: np.ndarray
    left: np.ndarray
    scales: np.ndarray
    stride_px: int
    findings: tuple[Finding, ...]
    synthetic: bool

    def __repr__(self) -> str:
        frames, units, rows, columns = self.responses.shape
        return f"ResponseMaps({frames} frames, {units} units, {rows} rows, {columns} columns)"

    def animation(self, units: Sequence[int] | None = None, panel_px: int = PANEL_PX) -> np.ndarray:
        """Pictures of the left eye's image and of some units' maps, as `imageio.v3.imwrite` takes them.

        Parameters
        ----------
        units
            Which to show, by their numbers among the model's. Unset, the first five.
        panel_px
            The width of each panel.

        Returns
        -------
        numpy.ndarray
            uint8 (frame, y, x, RGB). Each unit has one colour scale for all frames, and blanks are grey.
        """
        from .animation import Layout, draw_frames  # not at the top: only figures load matplotlib

        shown = self.units[:UNITS_SHOWN] if units is None else chosen_units(units, self.units)
        layout = Layout.of(self.left.shape[1:], 1 + len(shown), panel_px)
        cure = "Show fewer units, or lower panel_px."
        check_memory(len(self.frames) * math.prod(layout.shape), "The animation", cure)
        maps = {unit: self.responses[:, list(self.units).index(unit)] for unit in shown.tolist()}
        first_px = float(self.x_px[0])
        return draw_frames(layout, self.left, maps, first_px, self.stride_px, self._captions())

    def _captions(self) -> list[str]:
        origin = " (synthetic)" if self.synthetic else ""
        return [
            f"Left eye, {f'pair {frame}' if np.isnan(time_s) else f'{time_s:.2f} s'}{origin}"
            for frame, time_s in zip(self.frames, self.times_s)
        ]

    def save_animation(
        self,
        path: AnyPath,
        units: Sequence[int] | None = None,
        panel_px: int = PANEL_PX,
        *,
        force: bool = False,
    ) -> None:
        """Write the `animation`, at the footage's own pace. Photographs are shown for a second each.

        Parameters
        ----------
        path
            A `.gif`, `.webp` or `.png` file.
        units, panel_px
            As for `animation`.
        force
            Whether to replace a file that exists.
        """
        from .animation import write_animation

        with staged_file(path, ANIMATION_SUFFIXES, force) as scratch:
            write_animation(scratch, self.animation(units, panel_px), self.times_s)
