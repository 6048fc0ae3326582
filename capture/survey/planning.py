"""Choose the lag and the scale at which a recording suits the patches.

Speeds are those of `SampledFrames.speeds_px`: NaN where the scene is blank, and inf where it was lost.
"""

from collections.abc import Sequence

import numpy as np

from ..vision.agreement import EyeAgreement
from ..vision.sharpness import sharpness
from ..vision.sizes import resize, spread
from .sampled_frames import SampledFrames
from .settings import SurveySettings

LAGS = (1, 2, 4, 8, 16, 32)
MIN_LAGS_A_RECORDING = 4
BRISK_SHARE = 0.25  # of the top of the motion band; speeds from here up are well inside it
BETTER_FACTOR, BETTER_MARGIN = 1.2, 0.002  # by which a longer lag must beat a shorter one

SCALES = (1, 0.7, 0.5, 0.35, 0.25)
MIN_PATCHES_A_SIDE = 4
LEAST_SHARPNESS, PAIRS_FOR_SHARPNESS = 0.45, 3
ENOUGH_IN_BAND, IN_BAND_SLACK = 0.25, 0.03  # shares of what moves, and of the whole scene


def percentiles(values: np.ndarray, levels: list[float], digits: int = 1) -> list[float] | None:
    """Percentiles as plain rounded numbers, or None if there are no values."""
    if not len(values):
        return None
    return np.percentile(values, levels).astype(float).round(digits).tolist()


def share_between(speeds_px: np.ndarray, low: float, high: float) -> float:
    """The share of the textured places whose speed is from `low` to `high`."""
    between = (speeds_px >= low) & (speeds_px <= high)
    textured = ~np.isnan(speeds_px)
    return float(between.sum() / max(textured.sum(), 1))


def candidate_lags(pairs: int, settings: SurveySettings) -> list[int]:
    """The lags to try on a recording of this many pairs."""
    if settings.eye_movements == "only":
        return []
    if settings.lag is not None:
        return [settings.lag]
    if settings.recipe == "poster":
        return [1]
    longest = max(1, pairs // MIN_LAGS_A_RECORDING)
    return [lag for lag in LAGS if lag <= longest]


def choose_lag(frames: SampledFrames, settings: SurveySettings) -> tuple[int, np.ndarray]:
    """The lag that puts most of the scene well inside the motion band, and the speeds at that lag.

    It is 0 where all the motion is simulated, since both of a sample's times then come from one pair.
    """
    _, fastest_px = settings.motion_band_px
    brisk_px = BRISK_SHARE * fastest_px
    best_share = -1.0
    best_lag = 0 if settings.eye_movements == "only" else settings.lag or 1
    best_speeds_px = np.full((1, 1), np.nan)
    for lag in frames.later:
        speeds_px = frames.speeds_px(lag)
        share = share_between(speeds_px, brisk_px, fastest_px)
        if share > BETTER_FACTOR * best_share + BETTER_MARGIN:
            best_share, best_lag, best_speeds_px = share, lag, speeds_px
        slower_share = share_between(speeds_px, 0, brisk_px)
        if slower_share < BETTER_FACTOR * best_share:  # too little is left for a longer lag to speed up
            break
    return best_lag, best_speeds_px


def is_slow_enough(speeds_px: np.ndarray, shrink: float, settings: SurveySettings) -> bool:
    """Whether enough of what moves would lie in the motion band after shrinking."""
    slowest_px, fastest_px = settings.motion_band_px
    moving = share_between(speeds_px, slowest_px, np.inf)
    in_band = share_between(speeds_px, slowest_px, fastest_px / shrink)
    return in_band >= ENOUGH_IN_BAND * moving - IN_BAND_SLACK


def is_shallow_enough(disparities_px: np.ndarray, shrink: float, settings: SurveySettings) -> bool:
    """With the poster's one vergence, the middle half of the disparities must fit the search."""
    if settings.adapts:
        return True
    far_px, near_px = percentiles(disparities_px, [25, 75]) or (0, 0)
    return (near_px - far_px) * shrink <= 2 * settings.search_px


def is_sharp(pairs: Sequence[tuple[np.ndarray, np.ndarray]], shrink: float = 1) -> bool:
    """Whether both eyes would hold enough fine detail after shrinking. Without it, fields have no stripes."""
    sampled = [pairs[number] for number in spread(np.arange(len(pairs)), PAIRS_FOR_SHARPNESS)]
    by_eye = [[sharpness(resize(image, shrink)) for image in images] for images in zip(*sampled)]
    return bool(np.median(by_eye, axis=1).min() >= LEAST_SHARPNESS)


def suitable_shrinks(eyes: EyeAgreement, settings: SurveySettings) -> list[float]:
    """The shrinkings that leave room for patches, mildest first. With eye movements, they remove blur too."""
    least_side_px = MIN_PATCHES_A_SIDE * settings.size_px
    options = [shrink for shrink in SCALES if shrink == 1 or shrink * min(eyes.shape) >= least_side_px]
    while settings.drifts and len(options) > 1 and not is_sharp(eyes.pairs, options[0]):
        del options[0]
    return options


def choose_shrink(eyes: EyeAgreement, speeds_px: np.ndarray, settings: SurveySettings) -> float:
    """The mildest shrinking of the frames that suits a patch, or else the most that leaves room."""
    options = suitable_shrinks(eyes, settings)
    slow_enough = [shrink for shrink in options if is_slow_enough(speeds_px, shrink, settings)]
    if settings.drifts and not slow_enough:  # the motion will be simulated, so keep the detail
        slow_enough = options
    for shrink in slow_enough:
        if is_shallow_enough(eyes.disparities_px, shrink, settings):
            return shrink
    return options[-1]
