"""The selection rule: which sites become samples.

A site is the top left corner of a left-eye patch at one moment. Sites are tried in random order,
and each becomes a sample unless it fails one of three tests, taken in this order:

1. `judge_motion`, in the default recipe only: the scene there moves neither too little nor too much.
2. `right_eye_sees`, always: the right patch, shifted by the vergence, lies within the right eye's view.
3. `judge_match`, in the confidence condition only: the patch has contrast, and the eyes match.

So the confidence and random conditions differ in the third test alone. No site is tried across a
gap or a cut, or where the left patch would touch a black border.
"""

from enum import IntEnum

import numpy as np

from .settings import PatchSettings


class Fate(IntEnum):
    """What became of a site."""

    KEPT = 0
    LOST = 1  # its motion could not be followed
    SLOW = 2
    FAST = 3
    OUTSIDE = 4  # of the right eye's view
    FLAT = 5
    UNMATCHED = 6


def judge_motion(speed_px: np.ndarray, settings: PatchSettings) -> np.ndarray:
    """Each site's fate by how far it moves in one lag, which is NaN where it could not be followed.

    The default recipe keeps speeds within the motion band, ends included. The poster's keeps all.
    """
    fates = np.full(len(speed_px), Fate.KEPT)
    if settings.recipe == "default":
        slowest_px, fastest_px = settings.motion_band_px
        fates[np.isnan(speed_px)] = Fate.LOST
        fates[speed_px < slowest_px] = Fate.SLOW
        fates[speed_px > fastest_px] = Fate.FAST
    return fates


def right_eye_sees(valid_corners: np.ndarray, y_px: np.ndarray, right_x_px: np.ndarray) -> np.ndarray:
    """Whether each right patch, given by its corner, shows the scene and nothing else.

    `valid_corners` (y, x) is the right eye's map from `Geometry.corners`.
    """
    last_column = valid_corners.shape[1] - 1
    nearest_x_px = right_x_px.clip(0, last_column)
    in_frame = nearest_x_px == right_x_px
    return in_frame & valid_corners[y_px, nearest_x_px]


def judge_match(confidence: np.ndarray, contrast: np.ndarray, settings: PatchSettings) -> np.ndarray:
    """Each site's fate under the condition.

    The confidence condition keeps a site if `confidence > threshold` and `contrast >= min_contrast`.
    The random condition keeps all. Both measures come from `vision.matching.match_patches`: the peak
    correlation between the eyes, and the SD of the left patch's middle in grey levels.
    """
    fates = np.full(len(confidence), Fate.KEPT)
    if settings.condition == "confidence":
        fates[confidence <= settings.threshold] = Fate.UNMATCHED
        fates[contrast < settings.min_contrast] = Fate.FLAT  # it comes last, as it explains a poor match
    return fates
