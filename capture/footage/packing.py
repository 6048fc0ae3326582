"""Pictures that hold both eyes, side by side or over-under."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..support.messages import InputError
from ..vision.agreement import EyeAgreement
from ..vision.sizes import spread
from .source import FEWEST_PAIRS, StereoSource
from .track import X_AXIS, Y_AXIS, HalfTrack, Track
from .video import VideoTrack

AXES = {"side-by-side": X_AXIS, "over-under": Y_AXIS}
SQUEEZED_ASPECT = {X_AXIS: 2, Y_AXIS: 0.5}  # of a pixel, where each eye was halved along this axis
# Matroska's tag: the layout, and whether the right eye comes first.
STEREO_MODES = {
    "left_right": ("side-by-side", False),
    "right_left": ("side-by-side", True),
    "top_bottom": ("over-under", False),
    "bottom_top": ("over-under", True),
}
SAMPLE_FRAMES = 5
MIN_SHARED_FEATURES = 0.05  # halves that share less are not two eyes
MAX_RISE = 0.12  # between one eye and the other, as a share of the height

# Fineness is the detail across an eye over the detail down it. In whole pictures it is 0.75 to 1.15, and
# squeezing changes it by half again. Less of a change is asked where the eye's shape already suggests one.
NARROWED_IF_UPRIGHT, NARROWED = 1.05, 1.18
FLATTENED_IF_HALF_USUAL, FLATTENED = 0.95, 0.72
WIDEST_WHOLE_PICTURE = 2.2  # width over height
NOISE_BLUR_PX = 1.5
TINY = 1e-6


def halves(images: Sequence[np.ndarray], axis: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each image cut in two along an axis."""
    return [(HalfTrack.cut(image, axis, 0), HalfTrack.cut(image, axis, 1)) for image in images]


def shared_features(images: Sequence[np.ndarray], axis: int) -> float:
    """The share of features that the two halves have in common, on about the same rows."""
    agreement = EyeAgreement.of_pairs(halves(images, axis))
    if not agreement.eyes_agree:
        return 0
    rows_px = agreement.matches.points[agreement.inliers, :, 1]
    rise_px = np.median(np.diff(rows_px))
    if abs(rise_px) >= MAX_RISE * agreement.shape[0]:
        return 0
    return agreement.inliers.sum() / agreement.matches.features


def is_usual(width: int, height: int) -> bool:
    """Whether a picture is 4:3 or 16:9."""
    return 3 * width == 4 * height or 9 * width == 16 * height


def detail(images: Sequence[np.ndarray], axis: int) -> float:
    """The mean step in grey between neighbours along an axis, summed over the images."""
    return sum(abs(np.diff(image, axis=axis)).mean() for image in images) + TINY


def is_squeezed(images: Sequence[np.ndarray], axis: int) -> bool:
    """Whether each eye was halved along `axis`: its shape is odd, and its detail is finer that way."""
    sharp = [HalfTrack.cut(image, axis, 0).astype(np.float32) for image in images]
    eyes = [cv2.GaussianBlur(eye, (0, 0), NOISE_BLUR_PX) for eye in sharp]
    fineness = detail(eyes, X_AXIS) / detail(eyes, Y_AXIS)
    height, width = eyes[0].shape
    if axis == X_AXIS:
        limit = NARROWED_IF_UPRIGHT if width < height else NARROWED
        return bool(not is_usual(width, height) and fineness > limit)
    limit = FLATTENED_IF_HALF_USUAL if is_usual(width, 2 * height) else FLATTENED
    return bool(width > WIDEST_WHOLE_PICTURE * height and fineness < limit)


def matched_layout(images: Sequence[np.ndarray], name: str) -> str:
    """The layout whose two halves match best."""
    shares = {layout: shared_features(images, axis) for layout, axis in AXES.items()}
    best = max(shares, key=lambda layout: shares[layout])
    if shares[best] < MIN_SHARED_FEATURES:
        raise InputError(
            f"{name} seems to show one eye only. Give both with --left and --right, "
            "or say how it holds them with --layout."
        )
    return best


def find_layout(track: Track) -> tuple[str, bool]:
    """The layout from the file's tag or from matching its halves, and whether the right eye is first."""
    frames = spread(np.arange(len(track)), SAMPLE_FRAMES).tolist()
    images = list(track.read(frames, colour=False))
    if isinstance(track, VideoTrack) and track.stereo_mode in STEREO_MODES:
        layout, right_first = STEREO_MODES[track.stereo_mode]
    else:
        layout, right_first = matched_layout(images, track.name), False
    if track.pixel_aspect == 1 and is_squeezed(images, AXES[layout]):
        layout = f"half-{layout}"
    return layout, right_first


def unpack(track: Track, layout: str) -> StereoSource:
    """The two eyes of a track, in one of the layouts of `FootageSettings`."""
    if len(track) < FEWEST_PAIRS:
        raise InputError(f"{track.name} has only one frame. Cells learn from change, so give a movie.")
    right_first = False
    if layout == "auto":
        layout, right_first = find_layout(track)
    axis = AXES[layout.removeprefix("half-")]
    aspect = SQUEEZED_ASPECT[axis] if layout.startswith("half-") else track.pixel_aspect
    first = HalfTrack(track, axis, 0, aspect)
    second = HalfTrack(track, axis, 1, aspect)
    left, right = (second, first) if right_first else (first, second)
    origin_s = track.times_s[0]
    source = StereoSource.from_tracks(left, right, track.name, (origin_s, origin_s))
    return replace(source, layout=layout)
