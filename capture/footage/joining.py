"""Join the files that hold the two eyes into one source."""

from collections.abc import Sequence
from pathlib import Path

from ..support.messages import InputError
from . import photographs
from .containers import PAIRED_TAG
from .image_tracks import ImageTrack
from .images import is_image, list_images
from .packing import unpack
from .pairing import period_s
from .series import are_photographs
from .settings import FootageSettings
from .source import StereoSource
from .timestamps import listed_times
from .track import Track, share_white, square_pixels
from .video import video_tracks


def images_at(path: Path) -> list[Path]:
    """The images of a folder, or an image by itself. A video has none."""
    if not path.is_dir():
        return [path] if is_image(path) else []
    images = list_images(path)
    if not images:
        raise InputError(f"{path} holds no images. Give a folder of images, or a video file.")
    return images


def name_of(path: Path) -> str:
    """What messages call a file or folder, even if it was given as `.`."""
    return path.resolve().name if path.is_dir() else path.name


def are_stills(images: Sequence[Path], settings: FootageSettings) -> bool:
    return are_photographs(images) if settings.stills is None else settings.stills


def one_eye(path: Path, settings: FootageSettings) -> Track:
    """The frames of a video file or of a folder of images."""
    if images := images_at(path):
        return ImageTrack(images, name_of(path))
    (track,) = video_tracks(path, settings, one_only=True)
    return track


def from_two_paths(left: Path, right: Path, name: str, settings: FootageSettings) -> StereoSource:
    """The footage in a video, an image or a folder of images for each eye."""
    lefts, rights = images_at(left), images_at(right)
    if lefts and rights:
        return from_two_sets(lefts, rights, (name_of(left), name_of(right)), name, settings)
    left_track, right_track = one_eye(left, settings), one_eye(right, settings)
    borrow_rate(left_track, right_track)
    borrow_rate(right_track, left_track)
    share_white(left_track, right_track)
    origins_s = left_track.start_s, right_track.start_s  # separate files each start their own clock
    return StereoSource.from_tracks(square_pixels(left_track), square_pixels(right_track), name, origins_s)


def from_two_sets(
    lefts: Sequence[Path],
    rights: Sequence[Path],
    eye_names: Sequence[str],
    name: str,
    settings: FootageSettings,
) -> StereoSource:
    """The footage in each eye's image files. A movie's share one clock or one numbering."""
    if are_stills(max(lefts, rights, key=len), settings):
        return photographs.from_two_sets(lefts, rights, name)
    left, right = map(ImageTrack, (lefts, rights), eye_names)
    share_white(left, right)
    use_listed_times(left, right)
    return StereoSource.from_tracks(left, right, name, shared_origins_s(left, right))


def from_packed_images(images: Sequence[Path], name: str, settings: FootageSettings) -> StereoSource:
    """The footage in image files that each hold both eyes."""
    if are_stills(images, settings):
        return photographs.from_whole_files(images, name, settings.layout)
    track = ImageTrack(images, name)
    use_listed_times(track)
    return unpack(track, settings.layout)


def from_video(path: Path, settings: FootageSettings) -> StereoSource:
    """The footage in one video: a stream for each eye, or one stream whose pictures hold both."""
    tracks = video_tracks(path, settings, one_only=settings.layout != "auto")
    if len(tracks) == 1:
        return unpack(tracks[0], settings.layout)
    left, right = tracks
    share_white(left, right)
    return StereoSource.from_tracks(
        square_pixels(left),
        square_pixels(right),
        path.name,
        shared_origins_s(left, right),
        in_order=PAIRED_TAG in left.tags,
    )


def shared_origins_s(left: Track, right: Track) -> tuple[float, float]:
    """Where time starts for two tracks on one clock: at the first frame of either."""
    origin_s = min(left.start_s, right.start_s)
    return origin_s, origin_s


def use_listed_times(*tracks: ImageTrack) -> None:
    """Time folders of images by their lists of times, if all have one."""
    lists = [found for found in map(listed_times, tracks) if found is not None]
    if len(lists) == len(tracks):
        for track, found in zip(tracks, lists):
            track.times_s, track.warnings = found
            track.timed = True


def borrow_rate(track: Track, other: Track) -> None:
    """Give a track that has no times of its own the frame rate of the other eye, if that has."""
    if other.timed and not track.timed:
        track.times_s = track.times_s * period_s(other.times_s) / period_s(track.times_s)
