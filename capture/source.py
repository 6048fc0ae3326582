"""The one stereo source that all commands read: frames paired by time, streamed on demand."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from .concurrency import read_ahead
from .messages import Finding, InputError, Progress, silent
from .track import ASSUMED_RATE_HZ, ArrayTrack, HeldTrack, Track

GAP_PERIODS = 1.5  # a longer step between frames means that one is missing


class StereoFrame(NamedTuple):
    """One pair. The images are uint8: (y, x), or (y, x, RGB) in colour."""

    number: int
    time_s: float
    left: np.ndarray
    right: np.ndarray


def nearest(times_s: np.ndarray, others_s: np.ndarray) -> np.ndarray:
    """For each time, the index of the nearest among `others_s`, which ascend."""
    return np.searchsorted((others_s[1:] + others_s[:-1]) / 2, times_s)


def period_s(times_s: np.ndarray) -> float:
    """The usual time between frames, true even where stamps are rounded to milliseconds."""
    steps = np.diff(times_s)
    if not len(steps):
        return 1 / ASSUMED_RATE_HZ
    usual = np.quantile(steps, 0.5, method="lower")
    return float(steps[abs(steps - usual) <= 0.5 * usual].mean())


def pair_by_time(left_s: np.ndarray, right_s: np.ndarray) -> np.ndarray:
    """Frame numbers (pair, eye) of the frames that are each other's nearest, within half a period."""
    left = np.arange(len(left_s))
    right = nearest(left_s, right_s)
    tolerance_s = 0.501 * min(period_s(left_s), period_s(right_s))
    paired = (nearest(right_s, left_s)[right] == left) & (abs(left_s - right_s[right]) <= tolerance_s)
    return np.stack([left, right], 1)[paired]


@dataclass(frozen=True, eq=False, repr=False)
class StereoSource:
    """A stereo recording. Iterate over it, or `read` chosen pairs; nothing is decoded until then."""

    name: str
    tracks: tuple[Track, Track]
    frames: np.ndarray  # (pair, eye): each pair's frame in each track
    origins_s: tuple[float, float]  # the same instant on each track's clock
    findings: tuple[Finding, ...] = ()

    @classmethod
    def from_tracks(cls, left: Track, right: Track, name: str, origins_s: tuple[float, float]) -> Self:
        for track in (left, right):
            if len(track) < 2:
                count = "only one frame" if len(track) else "no frames"
                raise InputError(f"{track.name} has {count}. Cells learn from change, so give a movie.")
        if (left.width, left.height) != (right.width, right.height):
            raise InputError(
                f"The eyes differ in size: {left.name} is {left.width}x{left.height} and {right.name} is "
                f"{right.width}x{right.height}. Give two views of one size."
            )
        frames = pair_by_time(left.times_s - origins_s[0], right.times_s - origins_s[1])
        if len(frames) < 2:
            raise InputError(
                f"{left.name} and {right.name} have {len(frames)} frames at the same times or numbers. "
                "Check that they are the two eyes of one recording."
            )
        return cls(
            name, (left, right), frames, origins_s, tuple(dict.fromkeys(left.findings + right.findings))
        )

    @classmethod
    def from_arrays(cls, left: np.ndarray, right: np.ndarray, rate_hz: float = ASSUMED_RATE_HZ) -> Self:
        """Footage from two uint8 arrays, shaped (frame, y, x) or (frame, y, x, RGB)."""
        eyes = ArrayTrack(left, rate_hz, "The left array"), ArrayTrack(right, rate_hz, "The right array")
        return cls.from_tracks(*eyes, "arrays", (0, 0))

    def __len__(self) -> int:
        return len(self.frames)

    def __iter__(self) -> Iterator[StereoFrame]:
        return self.read()

    def __repr__(self) -> str:
        rate = f" at {self.rate_hz:.4g} Hz" if self.timed else ""
        return f"{self.name}: {len(self):,} pairs of {self.width}x{self.height}{rate}"

    @property
    def width(self) -> int:
        return self.tracks[0].width

    @property
    def height(self) -> int:
        return self.tracks[0].height

    @property
    def timed(self) -> bool:
        """Whether the times are real. Numbered images are counted at an assumed rate."""
        return all(track.timed for track in self.tracks)

    @property
    def synthetic(self) -> bool:
        return any(track.synthetic for track in self.tracks)

    @cached_property
    def eye_times_s(self) -> np.ndarray:
        """(eye, pair): when each frame was taken."""
        eyes = zip(self.tracks, self.frames.T, self.origins_s)
        return np.array([track.times_s[frames] - origin_s for track, frames, origin_s in eyes])

    @property
    def times_s(self) -> np.ndarray:
        return self.eye_times_s[0]

    @cached_property
    def rate_hz(self) -> float:
        """The frame rate of the slower eye."""
        return 1 / max(period_s(track.times_s) for track in self.tracks)

    @cached_property
    def gaps(self) -> np.ndarray:
        """For each pair but the last, whether frames are missing between it and the next."""
        slower = int(np.argmax([period_s(track.times_s) for track in self.tracks]))
        return np.diff(self.eye_times_s[slower]) * self.rate_hz > GAP_PERIODS

    def unbroken(self, lag: int) -> np.ndarray:
        """The pairs from which `lag` more follow with no gap."""
        stretch = np.concatenate([[0], np.cumsum(self.gaps)])
        return np.flatnonzero(stretch[lag:] == stretch[:-lag])

    def read(self, numbers: Iterable[int] | None = None, colour: bool = False) -> Iterator[StereoFrame]:
        """Yield the pairs with these numbers, or all, in order of time and once each."""
        chosen = np.arange(len(self)) if numbers is None else np.unique(np.fromiter(numbers, int))
        if len(chosen) and not 0 <= chosen[0] <= chosen[-1] < len(self):
            raise IndexError(f"{self.name} has pairs 0 to {len(self) - 1}.")
        eyes = [
            read_ahead(track.read(frames.tolist(), colour), len(frames))
            for track, frames in zip(self.tracks, self.frames[chosen].T)
        ]
        try:
            for number, left, right in zip(chosen.tolist(), *eyes):
                yield StereoFrame(number, float(self.times_s[number]), left, right)
        finally:
            for eye in eyes:
                eye.close()

    def held(self, progress: Progress = silent) -> Self:
        """The same source, decoded once into memory as grey."""
        images = np.empty((2, len(self), self.height, self.width), np.uint8)
        for pair in self:
            images[0, pair.number], images[1, pair.number] = pair.left, pair.right
            progress("Reading", pair.number + 1, len(self))
        left, right = map(HeldTrack, self.tracks, self.frames.T, images)
        return replace(self, tracks=(left, right))

    def provenance(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "fingerprint": "-".join(track.fingerprint() for track in self.tracks),
            "synthetic": self.synthetic,
            "pairs": len(self),
            "width": self.width,
            "height": self.height,
            "rate_hz": self.rate_hz if self.timed else None,
        }
