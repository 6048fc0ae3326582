"""Tell a copy of one picture from a second camera's view of a scene that is flat or far away."""

import cv2
import numpy as np

from .agreement import EyeAgreement
from .patterns import COARSE_SCALE, block_means, lasting_detail
from .row_alignment import LEFT
from .sizes import resize

TILE_PX = 16
SHARE = 0.9  # of the matches lie within these distances of the usual shift:
EXACT_PX = 0.15
BLURRED_PX, ALIKE_BOTH_WAYS = 0.3, 1.3  # compression scatters them more, but as much down as across

COARSE_BLOCK_PX = 8
COARSELY_ALIKE, MOST_ALIKE = 0.9, 0.6  # a correlation, at this quantile of the blocks; blank ones have none

FINEST_DETAIL = np.array([1, -2, 1], np.float32) / np.sqrt(6)  # passes white noise at its own strength
BLOCK_PX, BLANKEST_SHARE = 16, 0.25
OWN_GRAIN_LEVELS = 1.2  # compressing two copies seldom sets them further apart


def single_shift_px(eyes: EyeAgreement) -> np.ndarray | None:
    """The one shift (xy) that takes the left eye to the right, or None if the scene has depth."""
    # One match for each tile, lest a caption outvote the scene by its many corners.
    _, firsts = np.unique(eyes.matches.points[:, LEFT] // TILE_PX, axis=0, return_index=True)
    displacements_px = eyes.matches.displacements_px[firsts]
    shift_px = np.median(displacements_px, 0)
    across_px, down_px = np.quantile(abs(displacements_px - shift_px), SHARE, axis=0)
    limit_px = BLURRED_PX if across_px < ALIKE_BOTH_WAYS * down_px else EXACT_PX
    return shift_px if max(across_px, down_px) < limit_px else None


def superposed(eyes: EyeAgreement, shift_px: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The pairs, with each right image shifted back onto its left."""
    back = np.column_stack([np.eye(2), -shift_px])
    size = eyes.shape[::-1]
    return [(left, cv2.warpAffine(right, back, size, flags=cv2.INTER_LANCZOS4)) for left, right in eyes.pairs]


def is_overlaid(eyes: EyeAgreement, shift_px: np.ndarray) -> bool:
    """Whether only fine detail is one shift apart, as where a pattern lies over a scene that is not."""
    shrunk = [[resize(image, COARSE_SCALE) for image in pair] for pair in superposed(eyes, shift_px)]
    correlations = [lasting_detail(pair, COARSE_BLOCK_PX)[1] for pair in shrunk]
    return bool(np.quantile(correlations, MOST_ALIKE) < COARSELY_ALIKE)


def own_grain(left: np.ndarray, right: np.ndarray) -> float:
    """The SD of the finest detail that the eyes do not share, in grey levels, where they share the most."""
    difference = cv2.subtract(left, right, dtype=cv2.CV_32F)
    grain = cv2.sepFilter2D(difference, -1, FINEST_DETAIL, FINEST_DETAIL)
    variances = block_means(grain**2, BLOCK_PX) / 2  # half of it is each eye's
    return float(np.sqrt(np.quantile(variances, BLANKEST_SHARE)))


def is_copy(eyes: EyeAgreement, shift_px: np.ndarray) -> bool:
    """Whether eyes that are one shift apart come from one camera. Two would each add noise of their own."""
    if abs(shift_px).max() < EXACT_PX:
        return True
    return bool(np.median([own_grain(*pair) for pair in superposed(eyes, shift_px)]) < OWN_GRAIN_LEVELS)
