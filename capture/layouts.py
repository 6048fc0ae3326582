"""Find the two eyes in what the user points at."""

from pathlib import Path

from .messages import InputError
from .source import StereoSource
from .stills import ImageTrack, list_images
from .storage import AnyPath
from .track import Track
from .video import video_tracks


def existing(path: AnyPath) -> Path:
    found = Path(path).expanduser()
    if not found.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    return found


def one_eye(path: Path) -> Track:
    if path.is_dir():
        if images := list_images(path):
            return ImageTrack(images, path.resolve().name)
        raise InputError(f"{path} holds no images. Give a folder of numbered frames, or a video file.")
    return video_tracks(path)[0]


def two_eyes(left: Track, right: Track, name: str) -> StereoSource:
    if isinstance(left, ImageTrack) and isinstance(right, ImageTrack):
        left.white = right.white = max(left.white, right.white)
        origin_s = min(left.times_s[0], right.times_s[0])
        return StereoSource.from_tracks(left, right, name, (origin_s, origin_s))
    return StereoSource.from_tracks(left, right, name, (left.times_s[0], right.times_s[0]))


def open_footage(path: AnyPath, right: AnyPath | None = None) -> StereoSource:
    """Open a recording that holds both eyes, or a left and a right video file or image folder."""
    path = existing(path)
    if right is not None:
        eyes = one_eye(path), one_eye(existing(right))
        return two_eyes(*eyes, f"{eyes[0].name} + {eyes[1].name}")
    tracks = [] if path.is_dir() else video_tracks(path)
    if len(tracks) < 2:
        raise InputError(f"{path} does not hold two eyes. Give them as --left and --right.")
    origin_s = min(track.times_s[0] for track in tracks[:2])
    return StereoSource.from_tracks(tracks[0], tracks[1], path.name, (origin_s, origin_s))
