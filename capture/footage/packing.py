"""Pictures that hold both eyes, side by side or over-under."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..support.messages import InputError
from ..vision.agreement import EyeAgreement
from ..vision.sizes import spread
from .source import StereoSource
from .track import HalfTrack, Track
from .video import VideoTrack

AXES = {"side-by-side": 1, "over-under": 0}
# Matroska's tag: the layout, and whether the right eye comes first.
STEREO_MODES = {
    "left_right": ("side-by-side", False),
    "right_left": ("side-by-side", True),
    "top_bottom": ("over-under", False),
    "bottom_top": ("over-under", True),
}
SAMPLE_FRAMES = 5


def halves(images: Sequence[np.ndarray], axis: int) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(HalfTrack.cut(image, axis, 0), HalfTrack.cut(image, axis, 1)) for image in images]


def agreement(images: Sequence[np.ndarray], axis: int) -> float:
    """The share of features that the two halves have in common, on about the same rows."""
    probes = EyeAgreement.of_pairs(halves(images, axis))
    if not probes.eyes_agree:
        return 0
    rise_px = np.diff(probes.matches.points[probes.inliers, :, 1])
    return (
        probes.inliers.sum() / probes.matches.features
        if abs(np.median(rise_px)) < 0.12 * probes.shape[0]
        else 0
    )


def is_usual(width: int, height: int) -> bool:
    return 3 * width == 4 * height or 9 * width == 16 * height


def is_squeezed(images: Sequence[np.ndarray], axis: int) -> bool:
    """Whether each eye was halved along `axis`: its shape is odd, and its detail is finer that way."""
    eyes = [cv2.GaussianBlur(left.astype(np.float32), (0, 0), 1.5) for left, _ in halves(images, axis)]
    down, across = (sum(abs(np.diff(eye, axis=way)).mean() for eye in eyes) + 1e-6 for way in (0, 1))
    height, width = eyes[0].shape
    fineness = across / down  # 0.75 to 1.15 in whole pictures; halving changes it by half again
    if axis == 1:
        return bool(not is_usual(width, height) and fineness > (1.05 if width < height else 1.18))
    return bool(width > 2.2 * height and fineness < (0.95 if is_usual(width, 2 * height) else 0.72))


def find_layout(track: Track) -> tuple[str, bool]:
    """The layout from the file's tag or from matching its halves, and whether the right eye is first."""
    frames = spread(np.arange(len(track)), SAMPLE_FRAMES).tolist()
    images = list(track.read(frames, colour=False))
    mode = track.stereo_mode if isinstance(track, VideoTrack) else ""
    if mode in STEREO_MODES:
        layout, right_first = STEREO_MODES[mode]
    else:
        shares = {layout: agreement(images, axis) for layout, axis in AXES.items()}
        layout, right_first = max(shares, key=shares.__getitem__), False
        if shares[layout] < 0.05:
            raise InputError(
                f"{track.name} seems to show one eye only. Give both with --left and --right, "
                "or say how it holds them with --layout."
            )
    squeezed = track.pixel_aspect == 1 and is_squeezed(images, AXES[layout])
    return f"half-{layout}" if squeezed else layout, right_first


def unpack(track: Track, layout: str) -> StereoSource:
    right_first = False
    if len(track) < 2:
        raise InputError(f"{track.name} has only one frame. Cells learn from change, so give a movie.")
    if layout == "auto":
        layout, right_first = find_layout(track)
    axis = AXES[layout.removeprefix("half-")]
    aspect = (0.5, 2)[axis] if layout.startswith("half-") else track.pixel_aspect
    left, right = (HalfTrack(track, axis, side ^ right_first, aspect) for side in (0, 1))
    source = StereoSource.from_tracks(left, right, track.name, (track.times_s[0],) * 2)
    return replace(source, layout=layout)
