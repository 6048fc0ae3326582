"""Find the two eyes in what the user points at."""

import re
from dataclasses import replace
from pathlib import Path

from ..support.folders import visible
from ..support.messages import InputError
from .packing import unpack
from .source import StereoSource, period_s
from .stills import ImageTrack, list_images
from .timestamps import listed_times_s
from .track import Track, square_pixels
from .video import PAIRED_TAG, video_tracks

EYE_NAMES = (
    ("left", "right"),
    ("image_l", "image_r"),
    ("image_0", "image_1"),
    ("image_00", "image_01"),
    ("image_02", "image_03"),
    ("image_2", "image_3"),
    ("cam0", "cam1"),
)
VIDEO_SUFFIXES = {".mp4", ".mkv", ".avi", ".mov", ".m4v", ".webm", ".mts", ".ts", ".mpg", ".nut", ".h264"}


def one_eye(path: Path) -> Track:
    if path.is_dir():
        if images := list_images(path):
            return ImageTrack(images, path.resolve().name)
        raise InputError(f"{path} holds no images. Give a folder of numbered frames, or a video file.")
    return square_pixels(video_tracks(path)[0])


def two_eyes(left: Track, right: Track, name: str) -> StereoSource:
    """Folders share one clock or one numbering; separate video files each start their own."""
    if isinstance(left, ImageTrack) and isinstance(right, ImageTrack):
        left.white = right.white = max(left.white, right.white)
        left_s, right_s = listed_times_s(left), listed_times_s(right)
        if left_s is not None and right_s is not None:
            left.times_s, right.times_s = left_s, right_s
            left.timed = right.timed = True
        origin_s = min(left.times_s[0], right.times_s[0])
        return StereoSource.from_tracks(left, right, name, (origin_s, origin_s))
    for track, other in ((left, right), (right, left)):
        if other.timed and not track.timed:
            track.times_s = track.times_s * period_s(other.times_s) / period_s(track.times_s)
    return StereoSource.from_tracks(left, right, name, (left.times_s[0], right.times_s[0]))


def from_folder(folder: Path, layout: str) -> StereoSource:
    name = folder.resolve().name
    entries = [path for path in visible(folder) if path.is_dir() or path.suffix.lower() in VIDEO_SUFFIXES]
    named = {(path.name if path.is_dir() else path.stem).lower(): path for path in entries}
    for left, right in EYE_NAMES:
        if left in named and right in named:
            return two_eyes(one_eye(named[left]), one_eye(named[right]), name)
    if "mav0" in named:
        return replace(from_folder(named["mav0"], layout), name=name)
    images = list_images(folder)
    sides = [
        [path for path in images if re.search(side, path.stem, re.IGNORECASE)] for side in ("left", "right")
    ]
    if all(sides):
        return two_eyes(ImageTrack(sides[0], f"{name}/left"), ImageTrack(sides[1], f"{name}/right"), name)
    if images:
        return unpack(ImageTrack(images, name), layout)
    raise InputError(f"Found no two eyes in {folder}. Name them left and right, or give --left and --right.")


def from_file(path: Path, layout: str) -> StereoSource:
    tracks = video_tracks(path)
    if len(tracks) == 1 or layout != "auto":
        return unpack(tracks[0], layout)
    left, right = tracks[1::-1] if tracks[0].tags.get("TITLE", "").lower() == "right" else tracks[:2]
    origin_s = min(left.times_s[0], right.times_s[0])
    eyes = square_pixels(left), square_pixels(right)
    return StereoSource.from_tracks(*eyes, path.name, (origin_s, origin_s), in_order=PAIRED_TAG in left.tags)


def find_eyes(path: Path, right: Path | None, layout: str) -> StereoSource:
    if right is not None:
        eyes = one_eye(path), one_eye(right)
        return two_eyes(*eyes, f"{eyes[0].name} + {eyes[1].name}")
    if path.is_dir():
        return replace(from_folder(path, layout), folder=path.absolute())
    return from_file(path, layout)
