"""Find the two eyes in what the user points at."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..support.folders import visible
from ..support.messages import InputError
from . import photographs
from .image_tracks import PhotographTrack
from .images import holds_two_views, is_image, list_images
from .joining import from_packed_images, from_two_paths, from_two_sets, from_video, images_at, name_of
from .names import EyeNames, eyes_among_images, matching_names, sorted_naturally, without_annotations
from .packing import find_layout
from .settings import FootageSettings
from .source import StereoSource
from .video import video_tracks

EUROC_FOLDER = "mav0"
VIDEO_SUFFIXES = {".mp4", ".mkv", ".avi", ".mov", ".m4v", ".webm", ".mts", ".ts", ".mpg", ".nut", ".h264"}


def find_eyes(path: Path, right: Path | None, settings: FootageSettings) -> StereoSource:
    """The footage in a file or folder that holds both eyes, or in `path` and `right` that hold one each."""
    if right is not None:
        source = from_two_paths(path, right, f"{name_of(path)} + {name_of(right)}", settings)
    elif path.is_dir():
        source = replace(from_folder(path, name_of(path), settings), folder=path.absolute())
    elif is_image(path):
        source = from_packed_images([path], path.name, settings)
    else:
        source = from_video(path, settings)
    if is_image(path):  # it was named, so that a new picture beside it cannot be taken for a frame
        for track in source.tracks:
            track.inputs = track.inputs._replace(frame_folders=())
    return source


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


def holds_images(path: Path) -> bool:
    return path.is_dir() and os.access(path, os.R_OK | os.X_OK) and bool(list_images(path))


def holds_left_and_right(path: Path) -> bool:
    """Whether this is a folder whose images are named for the two sides."""
    eyes = eyes_among_images(list_images(path)) if path.is_dir() else None
    return eyes is not None and eyes.says_sides


def holds_both_eyes(path: Path, settings: FootageSettings) -> bool:
    """Whether a video, an image or a folder of images is stereo by itself, and so is not one eye."""
    if is_video(path):
        tracks = video_tracks(path, settings)
        return len(tracks) > 1 or find_layout(tracks[0]) is not None
    images = images_at(path)
    if holds_left_and_right(path) or holds_two_views(images[0]):
        return True
    return find_layout(PhotographTrack(images[:1], path.name), stills=True) is not None


def certainty(eyes: EyeNames) -> tuple[bool, bool]:
    """How plainly some names are those of eyes."""
    return eyes.says_only_cameras, eyes.says_sides


def are_plain(eyes: EyeNames) -> bool:
    """Whether names alone show two videos or folders to be eyes. `view1` and `view2` may be two scenes."""
    return eyes.says_sides or (eyes.says_only_cameras and not holds_left_and_right(eyes.lefts[0]))


def eyes_among_entries(entries: Sequence[Path]) -> list[EyeNames]:
    """The pairs of videos or folders that are most plainly the eyes. One, unless it is unclear."""
    by_stem = {path.stem.lower() if is_video(path) else path.name.lower(): path for path in entries}
    found = list(matching_names(without_annotations(list(by_stem.values())), may_be_rig=True))
    best = [eyes for eyes in found if certainty(eyes) == max(map(certainty, found))]
    if best and best[0].says_only_cameras:
        return [min(best, key=lambda eyes: len(eyes.rests[0]))]
    return best


def from_entries(found: Sequence[EyeNames], name: str, settings: FootageSettings) -> StereoSource:
    """The footage in the one pair of videos or folders that was found."""
    paths = sorted({path for eyes in found for path in eyes.lefts + eyes.rights})
    if len(paths) > 2:
        raise InputError(
            f"More than two of these could be the eyes: {photographs.listed(paths)}. Give --left and --right."
        )
    return from_two_paths(found[0].lefts[0], found[0].rights[0], name, settings)


def from_images(images: Sequence[Path], name: str, settings: FootageSettings) -> StereoSource:
    """The footage in a folder's own images, which each hold one eye or both."""
    eyes = eyes_among_images(images)
    if (
        eyes
        and not eyes.says_sides
        and (settings.layout != "auto" or holds_both_eyes(eyes.lefts[0], settings))
    ):
        eyes = None
    if eyes is None:
        return from_packed_images(images, name, settings)
    eye_names = [f"{name}/{word}" for word in eyes.words]
    return from_two_sets(eyes.lefts, eyes.rights, eye_names, name, settings)


def from_scenes(folders: Sequence[Path], name: str) -> StereoSource | None:
    """The photographs in folders that each hold one pair, if half of them or more do."""
    pairs = {}
    for folder in sorted_naturally(folders):
        eyes = eyes_among_images(list_images(folder))
        if eyes and len(eyes.lefts) == len(eyes.rights) == 1:
            pairs[folder] = eyes.lefts[0], eyes.rights[0]
    if not pairs or 2 * len(pairs) < len(folders):
        return None
    source = photographs.from_pairs(list(pairs.values()), name)
    return photographs.without(source, [folder for folder in folders if folder not in pairs])


def from_folder(folder: Path, name: str, settings: FootageSettings) -> StereoSource:
    """The footage in a folder. Its forms are tried from the plainest to the least plain."""
    contents = visible(folder)
    videos = [path for path in contents if is_video(path)]
    folders = [path for path in contents if holds_images(path)]
    images = list_images(folder)

    found = eyes_among_entries(sorted(folders + videos))
    if found and are_plain(found[0]):
        return from_entries(found, name, settings)
    for path in contents:
        if path.name.lower() == EUROC_FOLDER:
            return from_folder(path, name, settings)
    if len(images) > 1:
        return from_images(images, name, settings)
    if settings.stills is not False and (scenes := from_scenes(folders, name)):
        return scenes
    if len(found) == 1 and not holds_both_eyes(found[0].lefts[0], settings):
        return from_entries(found, name, settings)
    if len(videos) == 1:
        return from_video(videos[0], settings)
    if images and not videos:
        return from_images(images, name, settings)
    raise InputError(
        f"Found no two eyes in {folder}. Name them left and right, or give --left and --right. "
        "If it holds several recordings, name each."
    )
