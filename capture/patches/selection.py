"""The selection rule: which sites become samples.

A site is the top left corner of a left-eye patch at one moment. Sites are tried in random order,
and each becomes a sample unless it fails one of four tests, taken in this order:

1. `chances_by_orientation`, with eye movements only: sites of the scene's commoner orientations are
   passed over at random, so that all orientations are sampled about as often.
2. `judge_motion`, except in the poster's recipe: the scene there moves neither too little nor too much.
   With eye movements, a site that moves too little drifts instead; see `drift.py`.
3. `stays_in_view`, always: both eyes' patches, at both times, lie within the view.
4. `judge_match`, in the confidence condition only: the patch has contrast, and the eyes match.

So the confidence and random conditions differ in the last test alone. No motion is taken across a
gap, a cut or a bump, and no site lies where the left patch would touch a black border.
"""

from enum import IntEnum

import numpy as np

from ..vision.orientation import Texture
from .settings import PatchSettings

ORIENTATION_BINS = 8
COMMON_SHARE = 0.6 / ORIENTATION_BINS  # of the textured places; bins that hold more are thinned to this


class Fate(IntEnum):
    """What became of a site."""

    KEPT = 0
    LOST = 1  # its motion could not be followed
    SLOW = 2
    FAST = 3
    OUTSIDE = 4  # of an eye's view
    FLAT = 5
    UNMATCHED = 6
    COMMON = 7  # its orientation was


def chances_by_orientation(texture: Texture) -> np.ndarray:
    """The chance (y, x) that the site at each place is tried. It falls as its orientation gets commoner."""
    bins = np.rint(texture.orientation_rad / np.pi * ORIENTATION_BINS).astype(int) % ORIENTATION_BINS
    counts = np.bincount(bins[texture.is_textured], minlength=ORIENTATION_BINS)
    shares = counts / max(counts.sum(), 1)
    chances = COMMON_SHARE / np.maximum(shares, COMMON_SHARE)
    return chances[bins]


def judge_motion(speed_px: np.ndarray, settings: PatchSettings) -> np.ndarray:
    """Each site's fate by how far it moves in one lag, which is NaN where it could not be followed.

    The default recipe keeps speeds within the motion band, ends included. The poster's keeps all.
    """
    fates = np.full(len(speed_px), Fate.KEPT)
    if settings.adapts:
        slowest_px, fastest_px = settings.motion_band_px
        fates[np.isnan(speed_px)] = Fate.LOST
        fates[speed_px < slowest_px] = Fate.SLOW
        fates[speed_px > fastest_px] = Fate.FAST
    return fates


def is_in_view(valid_corners: np.ndarray, y_px: np.ndarray, x_px: np.ndarray) -> np.ndarray:
    """Whether each patch, given by its corner, shows the scene and nothing else.

    `valid_corners` (y, x) is one eye's map from `Geometry.corners`.
    """
    rows, columns = valid_corners.shape
    nearest_y_px, nearest_x_px = y_px.clip(0, rows - 1), x_px.clip(0, columns - 1)
    in_frame = (nearest_y_px == y_px) & (nearest_x_px == x_px)
    return in_frame & valid_corners[nearest_y_px, nearest_x_px]


def stays_in_view(corners: np.ndarray, records: np.ndarray) -> np.ndarray:
    """Whether all four patches of each sample are in view. `corners` (eye, y, x) has both eyes' maps."""
    left, right = corners
    y_px, x_px, vergence_px = records["y_px"], records["x_px"], records["vergence_px"]
    at_first = is_in_view(right, y_px, x_px - vergence_px)  # the left patch is, or it would be no site
    y_px, x_px = y_px + records["drift_y_px"], x_px + records["drift_x_px"]
    return at_first & is_in_view(left, y_px, x_px) & is_in_view(right, y_px, x_px - vergence_px)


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
