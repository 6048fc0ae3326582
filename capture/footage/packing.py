"""Pictures that hold both eyes, side by side or over-under."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..support.messages import InputError
from ..vision.agreement import EyeAgreement
from ..vision.sizes import spread
from .source import StereoSource
from .track import X_AXIS, Y_AXIS, HalfTrack, Track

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


def aspect_in_matroska(stereo_mode: str, aspect: float, width: int, height: int) -> float:
    """A pixel's width over its height, from what FFmpeg reports of a picture with Matroska's stereo tag.

    FFmpeg takes the size for display to be one eye's, but most writers give the whole picture's, and all
    eyes then seem squeezed. That is believed only where the whole picture has the usual shape of one eye.
    """
    if stereo_mode not in STEREO_MODES or is_usual(width, height):
        return aspect
    layout, _ = STEREO_MODES[stereo_mode]
    return 1 if aspect == SQUEEZED_ASPECT[AXES[layout]] else aspect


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


def matched_layout(groups: Sequence[Sequence[np.ndarray]]) -> str | None:
    """The layout whose two halves match best, if any do. The images of a group come from one rig."""
    shares = {
        layout: np.mean([shared_features(images, axis) for images in groups]) for layout, axis in AXES.items()
    }
    best = max(shares, key=lambda layout: shares[layout])
    return best if shares[best] >= MIN_SHARED_FEATURES else None


def may_be_squeezed(track: Track, stills: bool) -> bool:
    """Only video squeezes its eyes unannounced, so a photograph must have the shape of a video's frame."""
    return track.pixel_aspect == 1 and (not stills or 9 * track.width == 16 * track.height)


def find_layout(track: Track, stills: bool = False) -> str | None:
    """The layout from the file's tag or from matching its halves. None if it shows one eye."""
    frames = spread(np.arange(len(track)), SAMPLE_FRAMES).tolist()
    images = list(track.read(frames, colour=False))
    layout: str | None
    if track.stereo_mode in STEREO_MODES:
        layout, _ = STEREO_MODES[track.stereo_mode]
    else:
        layout = matched_layout([[image] for image in images] if stills else [images])
    if layout and may_be_squeezed(track, stills) and is_squeezed(images, AXES[layout]):
        return f"half-{layout}"
    return layout


def unpack(track: Track, layout: str, stills: bool = False) -> StereoSource:
    """The two eyes of a track, in one of the layouts of `FootageSettings`. A tag says which is first."""
    found = find_layout(track, stills) if layout == "auto" else layout
    if found is None:
        raise InputError(
            f"{track.name} seems to show one eye only. Give both with --left and --right, "
            "or say how it holds them with --layout."
        )
    axis = AXES[found.removeprefix("half-")]
    aspect = SQUEEZED_ASPECT[axis] if found.startswith("half-") else track.pixel_aspect
    first = HalfTrack(track, axis, 0, aspect)
    second = HalfTrack(track, axis, 1, aspect)
    _, right_first = STEREO_MODES.get(track.stereo_mode, (found, False))
    left, right = (second, first) if right_first else (first, second)
    if stills:
        return replace(StereoSource.from_photographs(left, right, track.name), layout=found)
    origin_s = track.start_s
    return replace(StereoSource.from_tracks(left, right, track.name, (origin_s, origin_s)), layout=found)
