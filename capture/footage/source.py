"""The one stereo source that all commands read: frames paired by time, streamed on demand."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from ..support.concurrency import read_ahead
from ..support.messages import Finding, InputError, Progress, silent
from ..support.outputs import Inputs
from ..support.paths import printable
from ..support.provenance import digest, files_revision, signature
from ..vision.agreement import EyeAgreement
from ..vision.sizes import spread
from .settings import FootageSettings
from .track import ASSUMED_RATE_HZ, ArrayTrack, HalfTrack, HeldTrack, Track

if TYPE_CHECKING:
    from ..calibration.model import Calibration

GLANCE_PAIRS = 6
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
    warnings: tuple[str, ...] = ()
    span_s: tuple[float, float] = (-np.inf, np.inf)
    reading: FootageSettings | None = None  # the settings that it was opened with
    calibration_revision: str = ""  # of the calibrations that were given or lie beside it
    layout: str | None = None  # where one picture holds both eyes
    calibration: "Calibration | None" = None  # where the frames are rectified
    pending: "Callable[[StereoSource], StereoSource] | None" = None  # see `settled`
    folder: Path | None = None  # where the user named a folder that holds both eyes

    @classmethod
    def from_tracks(
        cls, left: Track, right: Track, name: str, origins_s: tuple[float, float], in_order: bool = False
    ) -> Self:
        """Pair two tracks by time, or one for one if they were stored `in_order`."""
        for track in (left, right):
            if len(track) < 2:
                count = "only one frame" if len(track) else "no frames"
                raise InputError(f"{track.name} has {count}. Cells learn from change, so give a movie.")
        if (left.width, left.height) != (right.width, right.height):
            raise InputError(
                f"The eyes differ in size: {left.name} is {left.width}x{left.height} and {right.name} is "
                f"{right.width}x{right.height}. Give two views of one size."
            )
        if in_order:
            frames = np.arange(min(len(left), len(right)))[:, None].repeat(2, 1)
        else:
            frames = pair_by_time(left.times_s - origins_s[0], right.times_s - origins_s[1])
        if len(frames) < 2:
            raise InputError(
                f"{left.name} and {right.name} have {len(frames)} frames at the same times or numbers. "
                "Check that they are the two eyes of one recording."
            )
        findings = tuple(dict.fromkeys(left.findings + right.findings))
        return cls(printable(name), (left, right), frames, origins_s, findings)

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
        with closing(self._images(self.frames[chosen], colour)) as images:
            for number, (left, right) in zip(chosen.tolist(), images):
                yield StereoFrame(number, float(self.times_s[number]), left, right)

    def _images(
        self, frames: np.ndarray, colour: bool
    ) -> Generator[tuple[np.ndarray, np.ndarray], None, None]:
        def ahead(track: Track, eye: int) -> closing[Generator[np.ndarray, None, None]]:
            return closing(read_ahead(track.read(frames[:, eye].tolist(), colour), len(frames)))

        left, right = self.tracks
        if isinstance(left, HalfTrack) and isinstance(right, HalfTrack) and not np.diff(frames).any():
            with ahead(left.base, 0) as pictures:  # decoded once for both eyes
                yield from ((left.show(picture), right.show(picture)) for picture in pictures)
        else:
            with ahead(left, 0) as lefts, ahead(right, 1) as rights:
                yield from zip(lefts, rights)

    def glance(self) -> EyeAgreement:
        """Enough pairs to tell whether the eyes' rows agree."""
        pairs = self.read(spread(np.arange(len(self)), GLANCE_PAIRS))
        return EyeAgreement.of_pairs([(pair.left, pair.right) for pair in pairs])

    def settled(self) -> "StereoSource":
        """The source after the steps that `open_footage` was asked to defer."""
        return self.pending(replace(self, pending=None)) if self.pending else self

    def swapped(self) -> Self:
        return replace(
            self, tracks=self.tracks[::-1], frames=self.frames[:, ::-1], origins_s=self.origins_s[::-1]
        )

    def delayed(self, frames: int) -> Self:
        """Paired anew over the same stretch, given that the right eye starts this many frames late."""
        origins_s = self.origins_s[0], self.origins_s[1] - frames * period_s(self.tracks[1].times_s)
        pairs = pair_by_time(*(track.times_s - origin_s for track, origin_s in zip(self.tracks, origins_s)))
        first, end = self.span_s
        times_s = self.tracks[0].times_s[pairs[:, 0]] - origins_s[0]
        pairs = pairs[(times_s >= first) & (times_s < end)]
        if len(pairs) < 2:
            raise InputError(f"At an offset of {frames} frames, the eyes of {self.name} no longer overlap.")
        return replace(self, frames=pairs, origins_s=origins_s)

    def between(self, start_s: float, end_s: float | None = None) -> Self:
        """The pairs from `start_s` up to, and not including, `end_s`."""
        first, end = start_s - 1e-6, (np.inf if end_s is None else end_s) - 1e-6
        inside = (self.times_s >= first) & (self.times_s < end)
        if inside.sum() < 2:
            raise InputError(
                f"{self.name} runs to {self.times_s[-1]:.2f} s, and has {inside.sum()} pairs "
                "between --start and --end. Choose a longer stretch."
            )
        return replace(self, frames=self.frames[inside], span_s=(first, end))

    def held(self, progress: Progress = silent) -> Self:
        """The same source, decoded once into memory as grey."""
        if all(track.held for track in self.tracks):
            return self
        images = np.empty((2, len(self), self.height, self.width), np.uint8)
        for pair in self:
            images[0, pair.number], images[1, pair.number] = pair.left, pair.right
            progress("Reading", pair.number + 1, len(self))
        left, right = map(HeldTrack, self.tracks, self.frames.T, images)
        return replace(self, tracks=(left, right))

    @property
    def inputs(self) -> Inputs:
        """The files and folders that the frames are read from."""
        inputs = Inputs.join(track.inputs for track in self.tracks)
        return inputs._replace(homes=(self.folder,)) if self.folder and inputs.frame_folders else inputs

    def revision(self) -> str:
        """A digest that changes whenever the pairs may have, by which saved work is matched to them."""
        files = files_revision(list(dict.fromkeys(self.inputs.files)))
        pairing = digest([self.frames.tobytes(), self.eye_times_s.tobytes()])
        lenses = self.calibration and digest(
            each.tobytes() for eye in (0, 1) for each in self.calibration.maps(eye)
        )
        return signature(
            [
                files,
                pairing,
                lenses,
                self.calibration_revision,
                repr(self.reading),
                [track.revision() for track in self.tracks],
            ]
        )

    @property
    def fingerprint(self) -> str:
        """A short digest that tells this footage from other footage, wherever it is copied to."""
        return "-".join(track.fingerprint() for track in self.tracks)
