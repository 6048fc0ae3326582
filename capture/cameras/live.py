"""A camera pair, or one side-by-side camera, as a stream of timed pairs."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import cv2
import numpy as np

from ..footage.source import StereoSource
from ..footage.track import HalfTrack
from ..messages import InputError, Progress, silent
from ..settings import CameraSettings
from .camera import Camera, Shot
from .pairing import Pairer

WARM_UP_S = 1.0  # lets buffered frames drain and shows the true rate
POLL_S = 0.004


class LivePair(NamedTuple):
    """RGB images, and their times since the first pair."""

    images: tuple[np.ndarray, np.ndarray]
    times_s: tuple[float, float]


@dataclass
class Tally:
    """How a stream is going. `dropped` counts each eye's frames that are in no pair."""

    pairs: int = 0
    duration_s: float = 0.0
    rate_hz: float = 0.0
    skew_s: float = 0.0  # the mean size of the time between a pair's frames
    dropped: list[int] = field(default_factory=lambda: [0, 0])
    fault: str | None = None  # why it ended early


class LiveRig:
    """Iterate over it for pairs, until the duration is over, `stop` is set or a camera is lost."""

    def __init__(
        self, left: str | int, right: str | int | None = None, settings: CameraSettings | None = None
    ) -> None:
        self.settings, self.tally, self.stop = settings or CameraSettings(), Tally(), threading.Event()
        if str(left) == str(right):
            raise InputError("Left and right are the same camera. Give a side-by-side camera on its own.")
        roles = [(left, "side-by-side", 2)] if right is None else [(left, "left", 1), (right, "right", 1)]
        self.cameras: list[Camera] = []
        self._pairer = Pairer()
        with ExitStack() as stack:
            for address, role, eyes in roles:
                self.cameras.append(Camera(str(address), role, self.settings, eyes))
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

    def _warm_up(self) -> None:
        start_s, seen = time.monotonic(), [0] * len(self.cameras)
        while time.monotonic() < start_s + WARM_UP_S or min(seen) < 3:
            for eye, camera in enumerate(self.cameras):
                if camera.lost:
                    raise InputError(f"{camera.name} stopped as soon as it had started. Check its cable.")
                while camera.shots:
                    if (arrival_s := camera.shots.popleft().time_s) > start_s + WARM_UP_S / 3:
                        self._pairer.eyes[eye].observe(arrival_s)
                        seen[eye] += 1
            time.sleep(POLL_S)

    @property
    def granted(self) -> list[dict[str, Any]]:
        """What each camera really gives. The rate is measured, since drivers misreport it."""
        return [
            {"camera": camera.name, **camera.granted, "rate_hz": round(1 / timeline.period_s, 1)}
            for camera, timeline in zip(self.cameras, self._pairer.eyes)
        ]

    def _next_shots(self) -> tuple[Shot, Shot] | None:
        timelines = self._pairer.eyes
        # One frame at a time, so that a backlog stays in the cameras' bounded queues.
        while not (shots := self._take()) and any(camera.shots for camera in self.cameras):
            for camera, timeline in zip(self.cameras, timelines):
                if camera.shots:
                    timeline.add(camera.shots.popleft())
        dropped = [t.missed + unpaired for t, unpaired in zip(timelines, self._pairer.unpaired)]
        self.tally.dropped = dropped if len(self.cameras) == 2 else dropped[:1] * 2
        return shots

    def _take(self) -> tuple[Shot, Shot] | None:
        if len(self.cameras) == 2:
            return self._pairer.next_pair()
        if not (ready := self._pairer.eyes[0].ready):
            return None
        time_s, image = ready.popleft()
        return Shot(time_s, HalfTrack.cut(image, 1, 0)), Shot(time_s, HalfTrack.cut(image, 1, 1))

    def __iter__(self) -> Iterator[LivePair]:
        tally, origin_s, stopped_s = self.tally, None, np.inf
        while True:
            if self.stop.is_set():
                stopped_s = min(stopped_s, time.monotonic())
            shots = self._next_shots()
            if shots is None:
                tally.fault = next(
                    (f"{c.name} stopped delivering frames." for c in self.cameras if c.lost), None
                )
                if tally.fault or self.stop.is_set():
                    return
                time.sleep(POLL_S)
                continue
            left, right = shots
            origin_s = origin_s or min(left.time_s, right.time_s)
            times_s = left.time_s - origin_s, right.time_s - origin_s
            if left.time_s > stopped_s or min(times_s) >= (self.settings.duration_s or np.inf):
                return
            tally.pairs += 1
            tally.duration_s = min(times_s)
            tally.rate_hz = (tally.pairs - 1) / max(tally.duration_s, 1e-9)
            tally.skew_s += (abs(times_s[0] - times_s[1]) - tally.skew_s) / tally.pairs
            yield LivePair(
                (cv2.cvtColor(left.image, cv2.COLOR_BGR2RGB), cv2.cvtColor(right.image, cv2.COLOR_BGR2RGB)),
                times_s,
            )

    def snapshots(self, count: int, every_s: float, progress: Progress = silent) -> StereoSource:
        """Grey pairs taken at intervals, for calibrating."""
        taken: list[list[np.ndarray]] = []
        for pair in self:
            if pair.times_s[0] >= len(taken) * every_s:
                taken.append([cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in pair.images])
                progress("Show the board", len(taken), count)
            if len(taken) == count:
                break
        if self.tally.fault or not taken:
            raise InputError(self.tally.fault or "No frames were taken.")
        left, right = np.array(taken).swapaxes(0, 1)
        return StereoSource.from_arrays(left, right, 1 / every_s)
