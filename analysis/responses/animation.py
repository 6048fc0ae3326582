"""Response maps as pictures: a grid of panels, each with its caption above it."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import NamedTuple, Self

import cv2
import imageio.v3 as iio
import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Normalize

from capture import InputError
from capture.vision import convert

COLOURS = colormaps["inferno"].with_extremes(bad="0.6")
COLOUR_PERCENTILES = (0.5, 99.5)
CAPTION_PX, GAP_PX, NARROWEST_PANEL_PX = 20, 4, 64
FONT_SCALE, BASELINE_PX = 0.45, 15
WHITE, BLACK = 255, (0, 0, 0)
STILL_S, SHORTEST_S = 1.0, 0.02  # browsers slow down pictures that are shown for less
TICK_MS = 10  # GIF counts time in these


class Layout(NamedTuple):
    """Rows and columns of panels of one size."""

    rows: int
    columns: int
    height_px: int
    width_px: int

    @classmethod
    def of(cls, image_shape: tuple[int, ...], panels: int, width_px: int) -> Self:
        """A grid that is about square, or wider, for images shaped (y, x)."""
        if not isinstance(width_px, Integral) or width_px < NARROWEST_PANEL_PX:
            raise InputError(
                f"panel_px must be a whole number, {NARROWEST_PANEL_PX} or more, not {width_px!r}."
            )
        aspect = image_shape[0] / image_shape[1]
        columns = min(math.ceil(math.sqrt(panels * aspect)), panels)
        return cls(math.ceil(panels / columns), columns, math.ceil(width_px * aspect), width_px)

    def corner(self, row: int, column: int) -> tuple[int, int]:
        """(y, x) of the top left of a panel's caption."""
        return row * (CAPTION_PX + self.height_px), column * (self.width_px + GAP_PX)

    @property
    def shape(self) -> tuple[int, int, int]:
        """(y, x, RGB) of the whole picture."""
        height, width = self.corner(self.rows, self.columns)
        return height, width - GAP_PX, 3

    def draw(self, picture: np.ndarray, number: int, panel: np.ndarray, caption: str) -> None:
        """Put a panel (y, x, RGB) and its caption in their place."""
        top, left = self.corner(*divmod(number, self.columns))
        place = picture[top : top + CAPTION_PX + self.height_px, left : left + self.width_px]
        place[CAPTION_PX:] = panel
        cv2.putText(
            place, caption, (2, BASELINE_PX), cv2.FONT_HERSHEY_SIMPLEX, FONT_SCALE, BLACK, 1, cv2.LINE_AA
        )


def colour_scale(responses: np.ndarray) -> Normalize:
    """The range of nearly all of one unit's responses."""
    known = responses[np.isfinite(responses)]
    low, high = np.percentile(known, COLOUR_PERCENTILES) if known.size else (0, 0)
    if known.size and low == high:  # a unit that seldom responds
        low, high = known.min(), known.max()
    return Normalize(low, high if high > low else low + 1)


def nearest_places(panel_px: int, image_px: int, first_px: float, stride_px: int, places: int) -> np.ndarray:
    """For each pixel along a panel's side, the map's nearest place. It is -1 beyond the map's ends."""
    in_image_px = (np.arange(panel_px) + 0.5) * image_px / panel_px - 0.5
    nearest = np.floor((in_image_px - first_px) / stride_px + 0.5).astype(int)
    return np.where((nearest >= 0) & (nearest < places), nearest, -1)


def draw_frames(
    layout: Layout,
    left: np.ndarray,
    maps: Mapping[int, np.ndarray],
    first_px: float,
    stride_px: int,
    captions: Sequence[str],
) -> np.ndarray:
    """Pictures (frame, y, x, RGB) of the images (frame, y, x) and of each unit's maps (frame, row, column).

    A map's first row and first column lie at `first_px` in the image.
    """
    pictures = np.full((len(left), *layout.shape), WHITE, np.uint8)
    for picture, image, caption in zip(pictures, left, captions):
        resized = cv2.resize(image, (layout.width_px, layout.height_px), interpolation=cv2.INTER_AREA)
        layout.draw(picture, 0, convert(resized, colour=True), caption)
    for number, (unit, responses) in enumerate(maps.items(), start=1):
        scale = colour_scale(responses)
        caption = f"Unit {unit}: {scale.vmin:.2g} (black) to {scale.vmax:.2g} (yellow)"
        rows = nearest_places(layout.height_px, left.shape[1], first_px, stride_px, responses.shape[1])
        columns = nearest_places(layout.width_px, left.shape[2], first_px, stride_px, responses.shape[2])
        for picture, frame in zip(pictures, responses):
            ending_blank = np.pad(frame, (0, 1), constant_values=np.nan)
            colours = COLOURS(scale(ending_blank), bytes=True)[..., :3]
            layout.draw(picture, number, colours[np.ix_(rows, columns)], caption)
    return pictures


def durations_ms(times_s: np.ndarray) -> list[int]:
    """How long each picture is shown: until the next one's time, and the last like the one before."""
    steps_s = np.diff(times_s)
    steps_s = np.append(steps_s, steps_s[-1] if len(steps_s) else np.nan)
    steps_s = np.maximum(np.nan_to_num(steps_s, nan=STILL_S), SHORTEST_S)
    ticks = np.rint(np.cumsum(1000 * steps_s) / TICK_MS).astype(int)  # so that rounding does not add up
    return (TICK_MS * np.diff(ticks, prepend=0)).tolist()


def write_animation(path: Path, pictures: np.ndarray, times_s: np.ndarray) -> None:
    """Write pictures (frame, y, x, RGB) as an animation that loops."""
    durations = durations_ms(times_s)
    duration = durations if len(durations) > 1 else durations[0]
    iio.imwrite(path, pictures, plugin="pillow", extension=path.suffix.lower(), duration=duration, loop=0)
