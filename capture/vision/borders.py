"""Find black borders, from letterboxing, rectification or a fisheye's circle, and tell them from shadows.

Both are dark in every image and reach the frame's edge. But a border is blank, and the picture begins
all along its smooth outline, whereas a shadow has detail in it, or a ragged outline, or fades away.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

LIT = 255
BLACK = 20  # borders are not quite 0 after compression, or in limited range
BLACK_SHARE = 0.15  # of the brightest pixel; it lowers the limit for dim footage
BLANK_LEVELS = 2  # the most by which a border's grey varies
BLANK_QUANTILES = [0.05, 0.9]
NOISE_WINDOW = (5, 5)
RINGING_PX = 4  # compression smears a border this far
SHARPEST_BEND = 1 / 6  # the least radius of a border's outline, as a share of the frame's shorter side
OUTLINE_PX = 3
# Shares of an outline that the picture adjoins. Shadows may adjoin the rest.
MOSTLY_CRISP, WHOLLY_CRISP = 0.5, 0.9  # if wholly, even a region with glare in it is a border


def grown(area: np.ndarray, reach_px: int) -> np.ndarray:
    """An area (y, x) with all that lies this near to it."""
    side = 2 * reach_px + 1
    return cv2.dilate(area.astype(np.uint8), np.ones((side, side), np.uint8)) > 0


def reaching_the_edge(dark: np.ndarray) -> np.ndarray:
    """(y, x): the dark pixels that are joined to the frame's edge."""
    # A dark rim joins all that reaches the edge into one region.
    _, regions = cv2.connectedComponents(np.pad(dark.astype(np.uint8), 1, constant_values=1))
    return regions[1:-1, 1:-1] == regions[0, 0]


def runs_along_edge(area: np.ndarray, length_px: int) -> bool:
    """Whether an area (y, x) takes up this much of the frame's edge, without a break."""
    edge = np.concatenate([area[0], area[:, -1], area[-1, ::-1], area[::-1, 0], area[0]])
    return bool(sliding_window_view(edge, length_px).all(1).any())


def smooth_part(dark: np.ndarray, radius_px: int) -> np.ndarray:
    """(y, x): what a disc can sweep of a dark area, coming from beyond the frame."""
    rim_px = radius_px + 1
    padded = np.pad(dark.astype(np.uint8), rim_px, constant_values=1)
    is_centre = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) > radius_px
    from_centres_px = cv2.distanceTransform((~is_centre).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return dark & (from_centres_px[rim_px:-rim_px, rim_px:-rim_px] <= radius_px + 1)


def is_blank(region: np.ndarray, brightest: np.ndarray) -> bool:
    """Whether a region has one grey, but for noise and its outline. A thin one counts as blank."""
    core = cv2.blur(brightest, NOISE_WINDOW)[~grown(~region, RINGING_PX)]
    return not core.size or np.ptp(np.quantile(core, BLANK_QUANTILES)) <= BLANK_LEVELS


def borders_within(brightest: np.ndarray, black: float) -> Iterator[np.ndarray]:
    """Each border (y, x) that is nowhere lighter than `black`."""
    radius_px = int(SHARPEST_BEND * min(brightest.shape)) + 1
    dark = brightest <= black
    if dark.all():
        yield dark
    if dark.all() or not runs_along_edge(dark, radius_px):
        return
    smooth = smooth_part(reaching_the_edge(dark), radius_px)
    beside_picture = grown(brightest > black + BLANK_LEVELS, OUTLINE_PX)
    outlines = smooth & grown(~smooth, 1)
    count, labels = cv2.connectedComponents(smooth.astype(np.uint8))
    for label in range(1, count):
        region = labels == label
        if not runs_along_edge(region, radius_px):
            continue
        crisp = beside_picture[region & outlines].mean()
        if crisp > WHOLLY_CRISP or (crisp > MOSTLY_CRISP and is_blank(region, brightest)):
            yield region


def lit_area(images: Sequence[np.ndarray]) -> np.ndarray:
    """uint8 (y, x): 255 except on the black borders of one eye's images, of which there may be just one."""
    brightest = np.max(images, 0)
    usual_black = min(BLACK, BLACK_SHARE * brightest.max())
    # In a dark scene, only a border's own level sets it apart.
    deepest_black = min(usual_black, int(cv2.blur(brightest, NOISE_WINDOW).min()) + 2 * BLANK_LEVELS)
    border = np.zeros(brightest.shape, bool)
    for black in {usual_black, deepest_black}:
        for region in borders_within(brightest, black):
            border |= region
    return np.where(grown(border, RINGING_PX), 0, LIT).astype(np.uint8)
