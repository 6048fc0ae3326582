"""What stays put in the frame while the scene moves: a colour mosaic, a projector's dots, a caption."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from .borders import BLACK, grown
from .motion import detail_of
from .sizes import resize

FEWEST_FRAMES = 4  # from which to tell what stays
BLOCK_PX = 32
TINY = 1e-6

# A colour mosaic
CELLS_A_BLOCK = 8  # each way; a cell is 2x2 pixels
MOSAIC_COHERENCE, MOSAIC_LEVELS = 0.5, 0.7  # by chance, the coherence is about 1 / CELLS_A_BLOCK
MOSAIC_SHARE = 0.25  # of the blocks; the mosaic does not show on all colours
TENT = np.array([0.25, 0.5, 0.25], np.float32)

# Any other pattern
COARSE_SCALE = 1 / 8
PATTERN_LEVELS = 2.5  # the SD of a pattern that matters
PATTERN_MARGIN = 0.25  # by which fine detail outlasts coarse, as correlations
CHANGING_SCENE = 0.5  # the correlation of coarse detail from one sampled frame to the next

# Captions and logos
STEADY_LEVELS = 32  # compression makes them flicker this much
STROKE_LEVELS, STROKE_SURROUND = 32, np.ones((15, 15), np.uint8)
MOST_STEADY_SHARE = 0.25  # of what is lit; with more, the camera may be standing still
STROKE_REACH_PX = 5
CAPTION_MATCHES = 8


def block_means(image: np.ndarray, side_px: int) -> np.ndarray:
    """The means of a float32 image (y, x) over the whole square blocks that fit in it."""
    down, across = (max(length // side_px, 1) for length in image.shape)
    whole_blocks = image[: down * side_px, : across * side_px]
    return cv2.resize(whole_blocks, (across, down), interpolation=cv2.INTER_AREA)


def has_mosaic(image: np.ndarray) -> bool:
    """Whether a grey image is a raw Bayer frame, whose green pixels form a chessboard."""
    height, width = np.array(image.shape) // 2 * 2
    if min(height, width) < BLOCK_PX:
        return False
    cells = image[:height, :width].astype(np.float32)
    chequer = (cells[::2, ::2] + cells[1::2, 1::2] - cells[::2, 1::2] - cells[1::2, ::2]) / 4
    steady = abs(block_means(chequer, CELLS_A_BLOCK))
    overall = np.sqrt(block_means(chequer**2, CELLS_A_BLOCK))
    shows = (steady > MOSAIC_COHERENCE * overall) & (steady > MOSAIC_LEVELS)
    return bool(shows.mean() > MOSAIC_SHARE)


def without_mosaic(image: np.ndarray) -> np.ndarray:
    """A raw Bayer frame as grey: (R + 2G + B) / 4 around each pixel, in whatever order the colours lie."""
    return cv2.sepFilter2D(image, -1, TENT, TENT, borderType=cv2.BORDER_REFLECT_101)


def lasting_detail(images: Sequence[np.ndarray], side_px: int) -> tuple[np.ndarray, np.ndarray]:
    """For each block, the covariance of each image's detail with the next one's, and their correlation."""
    details = [detail_of(image) for image in images]
    covariance = np.mean([block_means(now * later, side_px) for now, later in pairwise(details)], 0)
    variance = np.mean([block_means(detail * detail, side_px) for detail in details], 0)
    return covariance, covariance / (variance + TINY)


def has_fixed_pattern(images: Sequence[np.ndarray]) -> bool:
    """Whether, over most of one eye's view, fine detail stays while the scene behind it changes.

    The images are from far apart in time. Before a still camera, coarse detail lasts as well as fine.
    """
    if len(images) < FEWEST_FRAMES or min(images[0].shape) < BLOCK_PX:
        return False
    fixed_variance, fine = map(np.median, lasting_detail(images, BLOCK_PX))
    if fixed_variance < PATTERN_LEVELS**2:
        return False
    shrunk = [resize(image, COARSE_SCALE) for image in images]
    _, coarse = map(np.median, lasting_detail(shrunk, round(BLOCK_PX * COARSE_SCALE)))
    return bool(coarse < CHANGING_SCENE and fine > coarse + PATTERN_MARGIN)


def steady_strokes(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """(y, x): the surround of strokes that are the same in both eyes of all pairs of a moving scene."""
    images = np.array([image for pair in pairs for image in pair])
    darkest, brightest = images.min(0), images.max(0)
    steady, lit = brightest - darkest <= STEADY_LEVELS, brightest > BLACK
    if len(pairs) < FEWEST_FRAMES or (steady & lit).sum() > MOST_STEADY_SHARE * lit.sum():
        return np.zeros(steady.shape, bool)
    # The moving scene averages out, and opening or closing wipes thin strokes from what is left.
    average = images.mean(0).astype(np.uint8)
    lighter = cv2.subtract(darkest, cv2.morphologyEx(average, cv2.MORPH_OPEN, STROKE_SURROUND))
    darker = cv2.subtract(cv2.morphologyEx(average, cv2.MORPH_CLOSE, STROKE_SURROUND), brightest)
    return grown(steady & (np.maximum(lighter, darker) > STROKE_LEVELS), STROKE_REACH_PX)


def burnt_in_area(pairs: Sequence[tuple[np.ndarray, np.ndarray]], coincident_px: np.ndarray) -> np.ndarray:
    """(y, x): captions and logos. `coincident_px` (match, xy) were matched at one place in both eyes.

    In a few frames some of the scene is steady by chance, but is not matched there again and again.
    """
    if len(coincident_px) < CAPTION_MATCHES:
        return np.zeros(pairs[0][0].shape, bool)
    strokes = steady_strokes(pairs)
    lines = grown(strokes, STROKE_REACH_PX)  # joins the words
    count, regions = cv2.connectedComponents(lines.astype(np.uint8))
    x, y = coincident_px.astype(int).T
    is_matched = np.bincount(regions[y, x], minlength=count) >= CAPTION_MATCHES
    return strokes & np.isin(regions, np.flatnonzero(is_matched))
