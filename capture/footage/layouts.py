"""Find the two eyes in what the user points at."""

import re
from dataclasses import replace
from pathlib import Path

from ..support.folders import visible
from ..support.messages import InputError
from .containers import PAIRED_TAG
from .packing import unpack
from .pairing import period_s
from .source import StereoSource
from .stills import ImageTrack, list_images
from .timestamps import listed_times_s
from .track import Track, square_pixels
from .video import video_tracks

EYE_NAMES = (
    ("left", "right"),
    ("image_l", "image_r"),
    ("image_0", "image_1"),
    ("image_00", "image_01"),
    ("image_02", "image_03"),
    ("image_2", "image_3"),
    ("cam0", "cam1"),
)
EUROC_FOLDER = "mav0"
VIDEO_SUFFIXES = {".mp4", ".mkv", ".avi", ".mov", ".m4v", ".webm", ".mts", ".ts", ".mpg", ".nut", ".h264"}


def find_eyes(path: Path, right: Path | None, layout: str) -> StereoSource:
    """The footage in a file or folder that holds both eyes, or in `path` and `right` that hold one each."""
    if right is not None:
        left_track, right_track = one_eye(path), one_eye(right)
        return two_eyes(left_track, right_track, f"{left_track.name} + {right_track.name}")
    if path.is_dir():
        return replace(from_folder(path, layout), folder=path.absolute())
    return from_file(path, layout)


def one_eye(path: Path) -> Track:
    """The frames of a video file or of a folder of images."""
    if not path.is_dir():
        return square_pixels(video_tracks(path)[0])
    images = list_images(path)
    if not images:
        raise InputError(f"{path} holds no images. Give a folder of numbered frames, or a video file.")
    return ImageTrack(images, path.resolve().name)


def two_eyes(left: Track, right: Track, name: str) -> StereoSource:
    """Folders share one clock or one numbering; separate video files each start their own."""
    if isinstance(left, ImageTrack) and isinstance(right, ImageTrack):
        left.white = right.white = max(left.white, right.white)
        use_listed_times(left, right)
        return StereoSource.from_tracks(left, right, name, shared_origins_s(left, right))
    borrow_rate(left, right)
    borrow_rate(right, left)
    return StereoSource.from_tracks(left, right, name, (left.times_s[0], right.times_s[0]))


def shared_origins_s(left: Track, right: Track) -> tuple[float, float]:
    """Where time starts for two tracks on one clock: at the first frame of either."""
    origin_s = min(left.times_s[0], right.times_s[0])
    return origin_s, origin_s


def use_listed_times(left: ImageTrack, right: ImageTrack) -> None:
    """Time two folders by their lists of times, if both have one."""
    left_s, right_s = listed_times_s(left), listed_times_s(right)
    if left_s is not None and right_s is not None:
        left.times_s, right.times_s = left_s, right_s
        left.timed = right.timed = True


def borrow_rate(track: Track, other: Track) -> None:
    """Give a track that has no times of its own the frame rate of the other eye, if that has."""
    if other.timed and not track.timed:
        track.times_s = track.times_s * period_s(other.times_s) / period_s(track.times_s)


def entries_by_name(folder: Path) -> dict[str, Path]:
    """The folders and videos in a folder, by their names in lower case and without a video's suffix."""
    entries = {}
    for path in visible(folder):
        if path.is_dir():
            entries[path.name.lower()] = path
        elif path.suffix.lower() in VIDEO_SUFFIXES:
            entries[path.stem.lower()] = path
    return entries


def named_for(side: str, images: list[Path]) -> list[Path]:
    """The images that have "left", or "right", in their names."""
    return [path for path in images if re.search(side, path.stem, re.IGNORECASE)]


def from_folder(folder: Path, layout: str) -> StereoSource:
    """The footage in a folder: a folder or a video for each eye, or else the folder's own images."""
    name = folder.resolve().name
    entries = entries_by_name(folder)
    for left, right in EYE_NAMES:
        if left in entries and right in entries:
            return two_eyes(one_eye(entries[left]), one_eye(entries[right]), name)
    if EUROC_FOLDER in entries:
        return replace(from_folder(entries[EUROC_FOLDER], layout), name=name)

    images = list_images(folder)
    if not images:
        raise InputError(
            f"Found no two eyes in {folder}. Name them left and right, or give --left and --right."
        )
    lefts, rights = named_for("left", images), named_for("right", images)
    if lefts and rights:
        return two_eyes(ImageTrack(lefts, f"{name}/left"), ImageTrack(rights, f"{name}/right"), name)
    return unpack(ImageTrack(images, name), layout)


def from_file(path: Path, layout: str) -> StereoSource:
    """The footage in one video: a stream for each eye, or one stream whose pictures hold both."""
    tracks = video_tracks(path)
    if len(tracks) == 1 or layout != "auto":
        return unpack(tracks[0], layout)
    left, right = tracks[:2]
    if left.tags.get("TITLE", "").lower() == "right":
        left, right = right, left
    return StereoSource.from_tracks(
        square_pixels(left),
        square_pixels(right),
        path.name,
        shared_origins_s(left, right),
        in_order=PAIRED_TAG in left.tags,
    )
