"""Tell a copy of one picture from a second camera's view of a scene that is flat or far away."""

import cv2
import numpy as np

from .agreement import EyeAgreement
from .patterns import block_means

SHARE = 0.9  # of the matches lie within these distances of the usual shift:
EXACT_PX = 0.15
BLURRED_PX, ALIKE_BOTH_WAYS = 0.3, 1.3  # compression scatters them more, but as much down as across

FINEST_DETAIL = np.array([1, -2, 1], np.float32) / np.sqrt(6)  # passes white noise at its own strength
BLOCK_PX, BLANKEST_SHARE = 16, 0.25
OWN_GRAIN_LEVELS = 1.2  # compressing two copies seldom sets them further apart


def single_shift_px(eyes: EyeAgreement) -> np.ndarray | None:
    """The one shift (xy) that takes the left eye to the right, or None if the scene has depth."""
    displacements_px = eyes.matches.displacements_px
    shift_px = np.median(displacements_px, 0)
    across_px, down_px = np.quantile(abs(displacements_px - shift_px), SHARE, axis=0)
    limit_px = BLURRED_PX if across_px < ALIKE_BOTH_WAYS * down_px else EXACT_PX
    return shift_px if max(across_px, down_px) < limit_px else None


def own_grain(left: np.ndarray, right: np.ndarray, shift_px: np.ndarray) -> float:
    """The SD of the finest detail that the eyes do not share, in grey levels, where they share the most."""
    back = np.column_stack([np.eye(2), -shift_px])
    shifted = cv2.warpAffine(right, back, right.shape[::-1], flags=cv2.INTER_LANCZOS4)
    difference = cv2.subtract(left, shifted, dtype=cv2.CV_32F)
    grain = cv2.sepFilter2D(difference, -1, FINEST_DETAIL, FINEST_DETAIL)
    variances = block_means(grain**2, BLOCK_PX) / 2  # half of it is each eye's
    return float(np.sqrt(np.quantile(variances, BLANKEST_SHARE)))


def is_copy(eyes: EyeAgreement, shift_px: np.ndarray) -> bool:
    """Whether eyes that are one shift apart come from one camera. Two would each add noise of their own."""
    if abs(shift_px).max() < EXACT_PX:
        return True
    return bool(np.median([own_grain(*pair, shift_px) for pair in eyes.pairs]) < OWN_GRAIN_LEVELS)
