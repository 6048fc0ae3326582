"""Choose the eyes among the streams of a video file, and among the views of a stream."""

from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from ..support.messages import InputError
from .containers import decode, is_movie, open_video
from .names import SIDES, parts_in
from .side_data import is_right_view, view_id

TITLE_TAGS = ("title", "handler_name")
ALL_VIEWS = -1


class View(NamedTuple):
    """A stream by its index and, if it holds several views as a phone's spatial video does, one of them."""

    stream_index: int
    view_id: int | None = None

    def stream_in(self, container: InputContainer) -> av.VideoStream:
        """The stream, set to decode this view."""
        (stream,) = (stream for stream in container.streams.video if stream.index == self.stream_index)
        if self.view_id is not None:
            stream.codec_context.options = {"view_ids": str(self.view_id)}
        return stream


def size_of(stream: av.VideoStream) -> tuple[int, int]:
    return stream.codec_context.width, stream.codec_context.height


def side_of(stream: av.VideoStream) -> str | None:
    """Which eye a stream's title says that it is, if it says."""
    titles = [text for name, text in stream.metadata.items() if name.lower() in TITLE_TAGS]
    sides = set(parts_in(" ".join(titles))) & set(SIDES)
    return sides.pop() if len(sides) == 1 else None


def likeness_to_eyes(pair: tuple[av.VideoStream, av.VideoStream]) -> tuple[bool, bool, bool]:
    """What speaks for two streams being the eyes, with the weightiest first."""
    first, second = pair
    return (
        {side_of(first), side_of(second)} == set(SIDES),
        size_of(first) == size_of(second),
        first.codec_context.pix_fmt == second.codec_context.pix_fmt,
    )


def two_streams(streams: list[av.VideoStream]) -> list[av.VideoStream]:
    """The left and the right stream: the two so titled, or else the first two alike. Empty if none are."""
    pair = max(combinations(streams, 2), key=likeness_to_eyes, default=None)
    if pair is None:
        return []
    are_titled, are_one_size, _ = likeness_to_eyes(pair)
    if not (are_titled or are_one_size):
        return []
    first, second = pair
    return [second, first] if side_of(first) == "right" or side_of(second) == "left" else [first, second]


def two_views(container: InputContainer, stream: av.VideoStream) -> list[View]:
    """The left and the right view of a stream in MV-HEVC. Empty if it has only one."""
    if not stream.disposition & av.stream.Disposition.multilayer:
        return []
    frames = islice(decode(container, View(stream.index, ALL_VIEWS).stream_in(container)), len(SIDES))
    views = [View(stream.index, view_id(frame)) for frame in sorted(frames, key=is_right_view)]
    return views if len(set(views)) == len(SIDES) else []


def choose_views(path: Path, one_only: bool) -> list[View]:
    """The left and the right eye, if the file keeps them apart; otherwise its largest moving picture."""
    with open_video(path) as container:
        streams = [stream for stream in container.streams.video if is_movie(stream)]
        if not streams:
            raise InputError(f"{path} holds no video. Give a video file or a folder of images.")
        largest = max(streams, key=lambda stream: stream.codec_context.width * stream.codec_context.height)
        if one_only:
            return [View(largest.index)]
        views = [View(stream.index) for stream in two_streams(streams)] or two_views(container, largest)
        return views or [View(largest.index)]
