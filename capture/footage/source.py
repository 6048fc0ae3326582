"""The one stereo source that all commands read: frames paired by time, streamed on demand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..support.messages import Finding, InputError, Progress, silent
from ..support.outputs import Inputs
from ..support.paths import printable
from ..support.provenance import digest, files_revision, signature
from ..vision.agreement import EyeAgreement
from ..vision.sizes import spread
from .pairing import GAP_PERIODS, RetimedTrack, lacks_frames, pair_by_time, pair_in_order, period_s
from .rectification import Rectification, maps_digest
from .settings import FootageSettings
from .streaming import chosen_pairs, stream_pairs
from .track import ASSUMED_RATE_HZ, ArrayTrack, HeldTrack, Track

FEWEST_PAIRS = 2
SAMPLED_PAIRS, GLANCE_PAIRS = 16, 6
ROUNDING_S = 1e-6  # a frame this little before a time counts as at it


class StereoFrame(NamedTuple):
    """One pair of images.

    Attributes
    ----------
    number
        Its place among the source's pairs, from 0.
    time_s
        When the left image was taken, in seconds from the start of the recording.
    left, right
        uint8, shaped (y, x), or (y, x, RGB) in colour.
    """

    number: int
    time_s: float
    left: np.ndarray
    right: np.ndarray


def check_sizes(names: Sequence[str], shapes: Sequence[tuple[int, ...]]) -> None:
    """Refuse two views whose shapes, (y, x), differ."""
    left, right = (f"{shape[1]}x{shape[0]}" for shape in shapes)
    if left != right:
        raise InputError(
            f"The eyes differ in size: {names[0]} is {left} and {names[1]} is {right}. "
            "Give two views of one size."
        )


def check_eyes(left: Track, right: Track) -> None:
    """Refuse two tracks that cannot be the eyes of one movie."""
    for track in (left, right):
        if len(track) < FEWEST_PAIRS:
            count = "only one frame" if len(track) else "no frames"
            raise InputError(f"{track.name} has {count}. Give a movie, or photographs as image files.")
    check_sizes([left.name, right.name], [(left.height, left.width), (right.height, right.width)])


@dataclass(frozen=True, eq=False, repr=False)
class StereoSource:
    """A stereo recording. Iterate over it, or `read` chosen pairs; nothing is decoded until then.

    Get one from `open_footage`, `World.footage` or `StereoSource.from_arrays`. Its `len` counts pairs.

    Attributes
    ----------
    name
        What messages call it.
    tracks
        The left and the right eye's frames.
    frames
        Each pair's frame in each track, shaped (pair, eye).
    origins_s
        The same instant on each track's clock.
    findings, warnings
        Faults that were seen on opening it, and remarks that are not faults.
    span_s
        The stretch of time that it has been trimmed to.
    reading
        The settings that it was opened with.
    calibration_revision
        Changes with the calibrations that were given or lie beside it.
    layout
        How one picture holds both eyes, where it does.
    calibration
        What rectifies the frames, where something does.
    pending
        The steps that `settled` has yet to take.
    folder
        The folder that holds both eyes, where the user named one.
    stills
        Whether the pairs are unrelated photographs. These may differ in size, and `width` and `height`
        are then the first one's.
    sign_verified
        Whether the scene bears out which eye is which, and so the sign of disparity. None if unexamined.
    """

    name: str
    tracks: tuple[Track, Track]
    frames: np.ndarray
    origins_s: tuple[float, float]
    findings: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()
    span_s: tuple[float, float] = (-np.inf, np.inf)
    reading: FootageSettings | None = None
    calibration_revision: str = ""
    layout: str | None = None
    calibration: Rectification | None = None
    pending: "Callable[[StereoSource, Progress], StereoSource] | None" = None
    folder: Path | None = None
    stills: bool = False
    sign_verified: bool | None = None

    @classmethod
    def from_tracks(
        cls, left: Track, right: Track, name: str, origins_s: tuple[float, float], in_order: bool = False
    ) -> Self:
        """Pair two tracks by time, or one for one if they were stored `in_order`."""
        check_eyes(left, right)
        if in_order:
            frames = pair_in_order(len(left), len(right))
        else:
            frames = pair_by_time(left.times_s - origins_s[0], right.times_s - origins_s[1])
        if len(frames) < FEWEST_PAIRS:
            raise InputError(
                f"{left.name} and {right.name} have {len(frames)} frames at the same times or numbers. "
                "Check that they are the two eyes of one recording."
            )
        findings = tuple(dict.fromkeys(left.findings + right.findings))
        warnings = tuple(dict.fromkeys(left.warnings + right.warnings))
        return cls(printable(name), (left, right), frames, origins_s, findings, warnings)

    @classmethod
    def from_photographs(cls, left: Track, right: Track, name: str) -> Self:
        """Stills, from two tracks that hold the views of the same photographs in the same order."""
        source = cls(
            printable(name), (left, right), pair_in_order(len(left), len(right)), (0, 0), stills=True
        )
        source._check_photograph(0, [(left.height, left.width), (right.height, right.width)])
        return source

    @classmethod
    def from_arrays(cls, left: np.ndarray, right: np.ndarray, rate_hz: float = ASSUMED_RATE_HZ) -> Self:
        """Footage from frames that are in memory.

        Parameters
        ----------
        left, right
            uint8, shaped (frame, y, x) or (frame, y, x, RGB), or lists of such frames. The eyes
            start together; as with two videos, frames past the end of the shorter are left out.
        rate_hz
            Frames a second.

        Returns
        -------
        StereoSource
        """
        left_track = ArrayTrack(left, rate_hz, "The left array")
        right_track = ArrayTrack(right, rate_hz, "The right array")
        return cls.from_tracks(left_track, right_track, "arrays", origins_s=(0, 0))

    def __len__(self) -> int:
        return len(self.frames)

    def __iter__(self) -> Iterator[StereoFrame]:
        return self.read()

    def __repr__(self) -> str:
        rate = f" at {self.rate_hz:.4g} Hz" if self.timed and not self.stills else ""
        kind = "stereo photographs" if self.stills else "pairs"
        return f"{self.name}: {len(self):,} {kind} of {self.width}x{self.height}{rate}"

    @property
    def width(self) -> int:
        """Of each eye's frame, in pixels."""
        return self.tracks[0].width

    @property
    def height(self) -> int:
        """Of each eye's frame, in pixels."""
        return self.tracks[0].height

    @property
    def pair_names(self) -> list[str]:
        """What tables and messages call each pair. A photograph has its file's name, as `left12.jpg`."""
        return [self.tracks[0].frame_name(frame) for frame in self.frames[:, 0].tolist()]

    @property
    def timed(self) -> bool:
        """Whether the times are real. Numbered images are counted at an assumed rate."""
        return all(track.timed for track in self.tracks)

    @property
    def synthetic(self) -> bool:
        """Whether it shows the synthetic world."""
        return any(track.synthetic for track in self.tracks)

    @property
    def clocks_s(self) -> list[np.ndarray]:
        """For each eye, when all the frames of its track were taken, whether or not they are paired."""
        return [track.times_s - origin_s for track, origin_s in zip(self.tracks, self.origins_s)]

    @cached_property
    def eye_times_s(self) -> np.ndarray:
        """When each frame was taken, shaped (eye, pair)."""
        return np.array([clock_s[frames] for clock_s, frames in zip(self.clocks_s, self.frames.T)])

    @property
    def times_s(self) -> np.ndarray:
        """When each pair's left frame was taken."""
        return self.eye_times_s[0]

    @property
    def skews_s(self) -> np.ndarray:
        """How far apart in time each pair's frames were taken."""
        left_s, right_s = self.eye_times_s
        return abs(right_s - left_s)

    @cached_property
    def rate_hz(self) -> float:
        """The frame rate of the slower eye."""
        return 1 / max(period_s(track.times_s) for track in self.tracks)

    @cached_property
    def _pauses(self) -> np.ndarray:
        """For each pair but the last, whether the next comes too late to be the slower eye's next frame."""
        slower_eye = int(np.argmax([period_s(track.times_s) for track in self.tracks]))
        periods = np.diff(self.eye_times_s[slower_eye]) * self.rate_hz
        return periods > GAP_PERIODS

    @cached_property
    def gaps(self) -> np.ndarray:
        """For each pair but the last, whether either eye skips a frame on the way to the next.

        An eye that is twice as fast as the other gives every second frame, and that is no skip.
        """
        strides = [round(1 / (self.rate_hz * period_s(track.times_s))) for track in self.tracks]
        skips = (np.diff(self.frames, axis=0) > strides).any(axis=1)
        return (self._pauses | skips) & (not self.stills)

    @property
    def missing(self) -> np.ndarray:
        """Those `gaps` where the stated times show frames to be missing. At the rest, some are left out."""
        holes = [lacks_frames(track.stamped_s, frames) for track, frames in zip(self.tracks, self.frames.T)]
        return self.gaps & self._pauses & np.any(holes, axis=0)

    def unbroken(self, lag: int) -> np.ndarray:
        """The numbers of the pairs from which `lag` more follow with no gap."""
        gaps_before = np.concatenate([[0], np.cumsum(self.gaps)])
        return np.flatnonzero(gaps_before[lag:] == gaps_before[:-lag])

    def read(self, numbers: Iterable[int] | None = None, colour: bool = False) -> Iterator[StereoFrame]:
        """Decode some or all of the pairs.

        Parameters
        ----------
        numbers
            Which pairs, counted from 0. Unset, all of them.
        colour
            Whether the images are RGB or grey.

        Returns
        -------
        Iterator of StereoFrame
            In order of time, and once each.
        """
        if numbers is None:
            return self._stream(np.arange(len(self)), colour)
        return self._stream(chosen_pairs(numbers, len(self), self.name), colour)

    def _stream(self, numbers: np.ndarray, colour: bool) -> Iterator[StereoFrame]:
        with closing(stream_pairs(*self.tracks, self.frames[numbers], colour)) as images:
            for number, (left, right) in zip(numbers.tolist(), images):
                if self.stills:
                    self._check_photograph(number, [left.shape, right.shape])
                yield StereoFrame(number, float(self.times_s[number]), left, right)

    def _check_photograph(self, number: int, shapes: Sequence[tuple[int, ...]]) -> None:
        """Refuse, by name, a pair whose views differ in size."""
        check_sizes(
            [track.frame_name(frame) for track, frame in zip(self.tracks, self.frames[number])], shapes
        )

    def sampled(self, count: int = SAMPLED_PAIRS) -> np.ndarray:
        """The numbers of the pairs that stand for the whole: `spread(unbroken(1), SAMPLED_PAIRS)`, or some.

        Features are matched once for any two images, so a survey of these pairs, at the size of
        `EyeAgreement.of_pairs`, pays nothing for those that a `glance` has seen.
        """
        starts = self.unbroken(1)
        if self.stills or not len(starts):
            starts = np.arange(len(self))
        return spread(spread(starts, SAMPLED_PAIRS), count)

    def glance(self, count: int = GLANCE_PAIRS) -> EyeAgreement:
        """Some of the `sampled` pairs: by default, enough to tell whether the eyes' rows agree."""
        pairs = self.read(self.sampled(count))
        return EyeAgreement.of_pairs([(pair.left, pair.right) for pair in pairs])

    def settled(self, progress: Progress = silent) -> "StereoSource":
        """The source after the steps that `open_footage` was asked to defer."""
        if self.pending is None:
            return self
        return self.pending(replace(self, pending=None), progress)

    def swapped(self) -> Self:
        """The same source with left and right exchanged. A sign that was verified no longer is."""
        return replace(
            self,
            tracks=self.tracks[::-1],
            frames=self.frames[:, ::-1],
            origins_s=self.origins_s[::-1],
            calibration=self.calibration.swapped() if self.calibration else None,
            sign_verified=None if self.sign_verified is None else False,
        )

    def _paired_anew(self) -> Self:
        """Paired by the tracks' times, over the same stretch. There may be no pairs."""
        left_s, right_s = self.clocks_s
        pairs = pair_by_time(left_s, right_s)
        return replace(self, frames=pairs[is_within(left_s[pairs[:, 0]], self.span_s)])

    def delayed(self, frames: int) -> Self:
        """Paired anew over the same stretch, given that the right eye starts this many frames late."""
        left_origin_s, right_origin_s = self.origins_s
        right_origin_s -= frames * period_s(self.tracks[1].times_s)
        delayed = replace(self, origins_s=(left_origin_s, right_origin_s))._paired_anew()
        if len(delayed) < FEWEST_PAIRS:
            raise InputError(f"At an offset of {frames} frames, the eyes of {self.name} no longer overlap.")
        return delayed

    def retimed(self, right_s: np.ndarray) -> Self:
        """Paired anew over the same stretch, given when each of the right track's frames was truly taken."""
        left, right = self.tracks
        return replace(self, tracks=(left, RetimedTrack(right, right_s + self.origins_s[1])))._paired_anew()

    def only(self, kept: np.ndarray) -> Self:
        """Some of the pairs, chosen by a mask (pair,)."""
        return replace(self, frames=self.frames[kept])

    def between(self, start_s: float, end_s: float | None = None) -> Self:
        """The pairs from `start_s` up to, and not including, `end_s`."""
        if end_s is None:
            end_s = np.inf
        span_s = start_s - ROUNDING_S, end_s - ROUNDING_S
        inside = is_within(self.times_s, span_s)
        if inside.sum() < (1 if self.stills else FEWEST_PAIRS):
            raise InputError(
                f"{self.name} runs to {self.times_s[-1]:.2f} s, and has {inside.sum()} pairs "
                "between --start and --end. Choose a longer stretch."
            )
        return replace(self, frames=self.frames[inside], span_s=span_s)

    def held(self, progress: Progress = silent) -> Self:
        """The same source, decoded once into memory as grey."""
        if all(track.held for track in self.tracks):
            return self
        # One block is quicker to get from the system than many, but photographs may differ in size.
        shape = (len(self.tracks), len(self))
        images = (
            np.empty(shape, object) if self.stills else np.empty((*shape, self.height, self.width), np.uint8)
        )
        for pair in self:
            images[0, pair.number], images[1, pair.number] = pair.left, pair.right
            progress("Reading", pair.number + 1, len(self))
        left = HeldTrack(self.tracks[0], self.frames[:, 0], list(images[0]))
        right = HeldTrack(self.tracks[1], self.frames[:, 1], list(images[1]))
        return replace(self, tracks=(left, right))

    @property
    def inputs(self) -> Inputs:
        """The files and folders that the frames are read from."""
        inputs = Inputs.join(track.inputs for track in self.tracks)
        if self.folder and inputs.frame_folders:
            return inputs._replace(homes=(self.folder,))
        return inputs

    def revision(self) -> str:
        """A digest that changes whenever the pairs may have, by which saved work is matched to them."""
        files = files_revision(list(dict.fromkeys(self.inputs.files)))
        pairing = digest([self.frames.tobytes(), self.eye_times_s.tobytes()])
        lenses = maps_digest(self.calibration) if self.calibration else None
        tracks = [track.revision() for track in self.tracks]
        return signature([files, pairing, lenses, self.calibration_revision, repr(self.reading), tracks])

    @property
    def fingerprint(self) -> str:
        """A short digest that tells this footage from other footage, wherever it is copied to."""
        return "-".join(track.fingerprint() for track in self.tracks)


def is_within(times_s: np.ndarray, span_s: tuple[float, float]) -> np.ndarray:
    """Which times lie in a span, which includes its start and not its end."""
    start_s, end_s = span_s
    return (times_s >= start_s) & (times_s < end_s)


def checked_source(given: object) -> StereoSource:
    """The footage that a caller gave, which must be open already."""
    if not isinstance(given, StereoSource):
        raise InputError(
            f"The footage must be a StereoSource, not {type(given).__name__}. "
            "Get one from `open_footage`, `World.footage` or `StereoSource.from_arrays`."
        )
    return given
