"""Undo the ways in which one camera may be mounted or set unlike the other: turned, mirrored or zoomed."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from ..footage.source import StereoSource
from ..support.messages import Finding
from ..vision.agreement import MIN_INLIERS_A_FEATURE, SCATTER_QUANTILE, EyeAgreement
from ..vision.matching import Matches
from ..vision.row_alignment import LEFT, MIN_MATCHES, RIGHT, RIGHT_TERMS, RowModel, half_widths
from .sign import sign_of
from .views import Redrawing, redrawn, views_of, with_finding

UPSIDE_DOWN = Redrawing("upside down", partial(cv2.rotate, rotateCode=cv2.ROTATE_180))
MIRRORED = Redrawing("mirrored", partial(cv2.flip, flipCode=1))
FLIPPED = Redrawing("flipped top to bottom", partial(cv2.flip, flipCode=0))
CLOCKWISE = Redrawing("turned clockwise", partial(cv2.rotate, rotateCode=cv2.ROTATE_90_CLOCKWISE))
ANTICLOCKWISE = Redrawing(
    "turned anticlockwise", partial(cv2.rotate, rotateCode=cv2.ROTATE_90_COUNTERCLOCKWISE)
)

TRIAL_PAIRS = 3
AMPLE_SHARE = 0.08
CLEARLY_MORE = 4  # times as many matches as the eyes have as they are
ZOOMS = 1.2 ** np.array([1, -1, 2, -2, 3, -3, 4, -4])  # features match across a tenth either way
LEAST_ZOOM = 1.05  # row alignment copes with less
ALIGNED_PX = 1.0
CLEARLY_WIDER = 3  # times the scatter across columns

OVERRULE = "Use --as-recorded to overrule this."


class Option(NamedTuple):
    """A way to mend a source, and the finding that tells of it."""

    source: StereoSource
    finding: Finding


def shrink_in_frame(image: np.ndarray, zoom: float) -> np.ndarray:
    """An image made `zoom` times smaller about its centre, with a black border that keeps its size."""
    height, width = image.shape[:2]
    across, down = round(width * (1 - 1 / zoom) / 2), round(height * (1 - 1 / zoom) / 2)
    small = cv2.resize(image, (width - 2 * across, height - 2 * down), interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(small, down, down, across, across, cv2.BORDER_CONSTANT)


def unzoomed(source: StereoSource, zoom: float) -> Option:
    """Shrink the more magnified eye, given the right eye's magnification over the left's."""
    eye, side, zoom = (RIGHT, "right", zoom) if zoom > 1 else (LEFT, "left", 1 / zoom)
    shrinking = Redrawing(f"shrunk {zoom} times", partial(shrink_in_frame, zoom=zoom))
    message = f"The {side} eye is magnified {zoom:.2f} times as much as the other; corrected. {OVERRULE}"
    return Option(redrawn(source, shrinking, [eye]), Finding("zoomed", message))


def unflipped(source: StereoSource, flip: Redrawing, eye: int) -> Option:
    """Flip one eye back."""
    side = "right" if eye == RIGHT else "left"
    message = f"One eye is {flip.name}; corrected in the {side} eye. {OVERRULE}"
    return Option(redrawn(source, flip, [eye]), Finding("flipped", message))


def turned(source: StereoSource, turn: Redrawing) -> Option:
    """Turn both eyes, so that a vertical baseline lies along the rows."""
    message = (
        f"One camera is above the other, so both pictures were {turn.name} to put disparity "
        f"along the rows. Orientations are those of the turned pictures. {OVERRULE}"
    )
    return Option(redrawn(source, turn), Finding("vertical-rig", message))


def with_right_sign(usual: Option, other: Option, swap_eyes: bool | None) -> StereoSource:
    """Of two options that give opposite signs of disparity, the one that leaves the eyes as named."""
    wrong_sign = 1 if swap_eyes else -1
    return with_finding(*(other if sign_of(usual.source) == wrong_sign else usual))


def trial_matches(source: StereoSource) -> Matches:
    """The matches in a few pairs. Their number hardly depends on whether the eyes are in step."""
    return Matches.join([view.matches for view in views_of(source, TRIAL_PAIRS)])


def is_clear_gain(mended: Matches, before: Matches) -> bool:
    """Whether the eyes have come to match, where they did not."""
    fewest = max(MIN_MATCHES, MIN_INLIERS_A_FEATURE * mended.features, CLEARLY_MORE * len(before.points))
    return len(mended.points) >= fewest


def zoom_of(views: Sequence[EyeAgreement]) -> float | None:
    """The right eye's magnification over the left's, or None if no one value explains the rows.

    An eye that lags on a moving rig seems magnified too, but more so where the scene is near.
    """
    zooms = [1 + view.rows.right[RIGHT_TERMS.index((0, 1))] for view in views if view.is_rigid]
    return float(np.median(zooms)) if zooms else None


def scatter_px(points_px: np.ndarray, shape: tuple[int, ...]) -> float:
    """The vertical mismatch of matched points (match, eye, xy) that no alignment of rows takes away."""
    points, pixel = half_widths(points_px, shape), 2 / shape[1]
    errors = RowModel.fit(points, pixel).errors(points)
    return float(np.quantile(abs(errors), SCATTER_QUANTILE) / pixel)


def is_vertical(view: EyeAgreement) -> bool:
    """Whether depth shifts points along the columns and not along the rows.

    Rows are judged pair by pair, since they also differ over time if a camera is bumped or lags.
    """
    pairs = [matches.points for matches in view.matches_by_pair if len(matches.points) >= MIN_MATCHES]
    if not pairs:
        return False
    across_columns_px = scatter_px(view.matches.points[..., ::-1], view.shape[::-1])
    if across_columns_px > ALIGNED_PX:
        return False
    across_rows_px = np.median([scatter_px(points, view.shape) for points in pairs])
    return bool(across_rows_px > CLEARLY_WIDER * across_columns_px)


def matched_share(views: Sequence[EyeAgreement]) -> float:
    """The share of the features that are matched and explained. Symmetry lets a flipped eye match a few."""
    explained = sum(view.inliers.sum() for view in views if view.eyes_agree)
    return explained / max(sum(view.matches.features for view in views), 1)


def is_most(verdicts: Sequence[bool]) -> bool:
    return 2 * sum(verdicts) > len(verdicts)


def try_flips(source: StereoSource, swap_eyes: bool | None) -> StereoSource | None:
    """The source with one eye flipped, if that makes the eyes match."""
    before = trial_matches(source)
    for flip in (UPSIDE_DOWN, MIRRORED, FLIPPED):
        option = unflipped(source, flip, RIGHT)
        if is_clear_gain(trial_matches(option.source), before):
            if flip is FLIPPED:  # the sign is the same, whichever eye is flipped
                return with_finding(*option)
            return with_right_sign(option, unflipped(source, flip, LEFT), swap_eyes)
    return None


def search_zoom(source: StereoSource) -> float | None:
    """As `zoom_of`, for eyes that differ too much in size to be matched as they are."""
    for rough in ZOOMS:
        remaining = zoom_of(views_of(unzoomed(source, rough).source, TRIAL_PAIRS))
        if remaining:
            return rough * remaining
    return None


def remounted(source: StereoSource, views: Sequence[EyeAgreement], swap_eyes: bool | None) -> StereoSource:
    """The source with its eyes the same way up, of one size, and side by side; itself if they are so.

    `views` are its `views_of`. Alternatives are matched only where these agree poorly.
    """
    if is_most([is_vertical(view) for view in views]):
        return with_right_sign(turned(source, CLOCKWISE), turned(source, ANTICLOCKWISE), swap_eyes)
    if matched_share(views) < AMPLE_SHARE and (flipped := try_flips(source, swap_eyes)):
        return flipped
    zoom = zoom_of(views) if any(view.eyes_agree for view in views) else search_zoom(source)
    if zoom and max(zoom, 1 / zoom) > LEAST_ZOOM:
        return with_finding(*unzoomed(source, zoom))
    return source
