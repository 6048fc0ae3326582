"""A camera pair, or one side-by-side camera, as a stream of timed pairs."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import cv2
import numpy as np

from ..footage.source import FEWEST_PAIRS, StereoSource
from ..footage.track import HalfTrack
from ..support.messages import InputError, Progress, silent
from ..support.settings import checked_settings
from ..support.urls import Address
from .camera import Camera, Stopwatch
from .pairing import MAX_WAIT_S, Pairer
from .settings import CameraSettings
from .timeline import Shot, Timeline

WARM_UP_S = 15.0  # at most; it usually takes one second to find each camera's rate
POLL_S = 0.004


class LivePair(NamedTuple):
    """RGB images, and their times since the first pair."""

    images: tuple[np.ndarray, np.ndarray]
    times_s: tuple[float, float]


@dataclass
class Tally:
    """How a stream is going.

    `dropped` counts, for each eye, the frames between the first pair and the last that are in no pair:
    those that never came, those whose time was in doubt, and those with no partner.
    """

    pairs: int = 0
    duration_s: float = 0.0
    rate_hz: float = 0.0
    skew_s: float = 0.0  # the mean size of the time between a pair's frames
    dropped: list[int] = field(default_factory=lambda: [0, 0])
    fault: str | None = None  # why it ended early
    set_aside: str | None = None  # where `record` has put an earlier recording of the same name

    def count(self, times_s: tuple[float, float], frames_taken: list[int]) -> None:
        """Enter a pair, given how many frames each camera has taken from the first pair to this one."""
        self.pairs += 1
        self.duration_s = min(times_s)
        self.rate_hz = (self.pairs - 1) / max(self.duration_s, 1e-9)
        self.skew_s += (abs(times_s[0] - times_s[1]) - self.skew_s) / self.pairs
        self.dropped = [taken - self.pairs for taken in frames_taken]


class LiveRig:
    """Iterate over it for pairs, until the duration is over, `stop` is set or a camera is lost.

    Use it in a `with` statement, which closes the cameras.

    Parameters
    ----------
    left, right
        Each camera's index, device path or URL. With no `right`, `left` is a side-by-side camera.
    settings
        What to ask of the cameras, and for how long to run.
    progress
        Is told of whatever the rig is waiting for.

    Attributes
    ----------
    tally
        The pairs so far, their rate and skew, and the frames that were dropped.
    stop
        A `threading.Event` that ends the stream.

    Yields
    ------
    LivePair
        Both eyes' `images`, as uint8 (y, x, RGB), and their `times_s` since the first pair.
    """

    def __init__(
        self,
        left: str | int,
        right: str | int | None = None,
        settings: CameraSettings | None = None,
        *,
        progress: Progress = silent,
    ) -> None:
        self.settings = checked_settings(settings, CameraSettings)
        self.tally, self.stop = Tally(), threading.Event()
        if Address(left).whole == Address(right).whole:
            raise InputError("Left and right are the same camera. Give a side-by-side camera on its own.")
        roles = [(left, "side-by-side", 2)] if right is None else [(left, "left", 1), (right, "right", 1)]
        self.cameras: list[Camera] = []
        self._pairer, self._progress = Pairer(), progress
        self._first: tuple[Shot, Shot] | None = None
        with ExitStack() as stack:
            for address, role, eyes in roles:
                self.cameras.append(Camera(Address(address), role, self.settings, eyes, progress))
                stack.callback(self.cameras[-1].close)
            if len(sizes := {"{width}x{height}".format(**camera.granted) for camera in self.cameras}) > 1:
                raise InputError(
                    f"The cameras give frames of {' and '.join(sorted(sizes))}. Set --width and --height."
                )
            self._warm_up()
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def _feed(self) -> bool:
        """Hand the oldest waiting frame to its timeline, so that a backlog stays in the bounded queues."""
        waiting = [eye for eye, camera in enumerate(self.cameras) if camera.arrivals]
        if waiting:
            eye = min(waiting, key=lambda eye: self.cameras[eye].arrivals[0].time_s)
            self._pairer.eyes[eye].add(self.cameras[eye].take())
        return bool(waiting)

    def _lost_camera(self) -> Camera | None:
        lost = [camera for camera in self.cameras if camera.is_lost()]
        return lost[0] if lost else None

    def _warm_up(self) -> None:
        """Wait until each camera's rate is known. The frames until then are not recorded."""
        waited = Stopwatch()
        while True:
            while self._feed():
                for timeline in self._pairer.eyes:
                    timeline.ready.clear()
            unsteady = [camera for camera, eye in zip(self.cameras, self._pairer.eyes) if not eye.period_s]
            if not unsteady:
                return
            if lost := self._lost_camera():
                raise InputError(f"{lost.name} stopped as soon as it had started. Check its cable.")
            if waited.elapsed_s() > WARM_UP_S:
                raise InputError(
                    f"{unsteady[0].name} sends frames too unevenly, or too fast for this machine. "
                    "Lock --exposure, or ask for a smaller size or a lower --rate."
                )
            time.sleep(POLL_S)

    @property
    def granted(self) -> list[dict[str, Any]]:
        """What each camera really gives. The rate is measured, since drivers misreport it."""
        return [
            {"camera": camera.name, **camera.granted, "rate_hz": round(1 / timeline.period_s, 1)}
            for camera, timeline in zip(self.cameras, self._pairer.eyes)
        ]

    def _take(self) -> tuple[Shot, Shot] | None:
        if len(self.cameras) == 2:
            return self._pairer.next_pair()
        if not (ready := self._pairer.eyes[0].ready):
            return None
        shot = ready.popleft()
        left, right = (shot._replace(image=HalfTrack.cut(shot.image, 1, side)) for side in (0, 1))
        return left, right

    def _shots(self) -> Iterator[tuple[Shot, Shot]]:
        """Pairs of trusted frames, until the end that is set by `stop`, the duration or a lost camera."""
        duration_s, stopped_s = self.settings.duration_s or math.inf, math.inf
        without_pair = Stopwatch()
        while True:
            if self.stop.is_set():
                stopped_s = min(stopped_s, time.perf_counter())
            origin_s = min(shot.time_s for shot in self._first) if self._first else math.inf
            end_s = min(stopped_s, origin_s + duration_s)
            if shots := self._take():
                if min(shot.time_s for shot in shots) >= end_s:
                    return
                yield shots
                without_pair.reset()
            elif not self._feed():
                if self.stop.is_set() or self._is_over(end_s, without_pair.elapsed_s()):
                    return
                time.sleep(POLL_S)

    def _is_over(self, end_s: float, without_pair_s: float) -> bool:
        """Whether to give up waiting for the next pair. A fault is entered in the tally."""
        if lost := self._lost_camera():
            self.tally.fault = f"{lost.name} stopped delivering frames."
        elif not self._first and without_pair_s > WARM_UP_S:
            self.tally.fault = "The cameras send frames too unevenly to pair them."
        elif without_pair_s > MAX_WAIT_S:
            self._progress("Waiting for steady frames", 0, None)
        return bool(self.tally.fault) or time.perf_counter() > end_s + MAX_WAIT_S

    def __iter__(self) -> Iterator[LivePair]:
        for left, right in self._shots():
            self._first = self._first or (left, right)
            origin_s = min(shot.time_s for shot in self._first)
            times_s = left.time_s - origin_s, right.time_s - origin_s
            timelines = self._pairer.eyes if len(self.cameras) == 2 else self._pairer.eyes[:1] * 2
            self.tally.count(times_s, list(map(Timeline.frames_taken, timelines, self._first, (left, right))))
            yield LivePair((left.image, right.image), times_s)

    def snapshots(self, count: int, every_s: float, progress: Progress = silent) -> StereoSource:
        """Grey pairs taken at intervals, for calibrating. A fault ends them early, and is in the `tally`."""
        taken: list[list[np.ndarray]] = []
        for pair in self:
            if pair.times_s[0] >= len(taken) * every_s:
                taken.append([cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in pair.images])
                progress("Show the board", len(taken), count)
            if len(taken) == count:
                break
        if not taken or (self.tally.fault and len(taken) < FEWEST_PAIRS):
            raise InputError(self.tally.fault or "No frames were taken.")
        left, right = np.array(taken).swapaxes(0, 1)
        return StereoSource.from_arrays(left, right, 1 / every_s)
