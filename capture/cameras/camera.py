"""One live camera, drained on its own thread so that each frame is stamped as it arrives."""

import threading
import time
from collections import deque

import cv2
import numpy as np

from ..support.messages import Progress, silent
from ..support.urls import Address
from .backends import BACKENDS, OTHER_BACKEND
from .device import NoCameraError, check_address, configure, connect, describe_capture
from .settings import CameraSettings
from .timeline import Arrival

SILENCE_S = 6.0  # a camera that sends nothing for this long is lost
BUFFER_BYTES = 2**27
RETRY_S = 0.01
CLOSING_S = 1.5


class Stopwatch:
    """Counts only the time in which it is watched. A recorder that was paused has waited for nothing."""

    LONGEST_STEP_S = 0.25

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._elapsed_s, self._watched_s = 0.0, time.perf_counter()

    def elapsed_s(self) -> float:
        now_s = time.perf_counter()
        self._elapsed_s += min(now_s - self._watched_s, self.LONGEST_STEP_S)
        self._watched_s = now_s
        return self._elapsed_s


class Camera:
    """Opens a camera and waits for its first frame. Frames queue in `arrivals` until it is closed."""

    def __init__(
        self,
        address: Address,
        role: str,
        settings: CameraSettings,
        eyes: int = 1,
        progress: Progress = silent,
    ) -> None:
        check_address(address, role)
        self.name = f"The {role} camera ({address})"
        self.arrivals: deque[Arrival] = deque()
        self._capture = connect(address, self.name, progress)
        self._backend = BACKENDS.get(self._capture.getBackendName(), OTHER_BACKEND)
        exposure = configure(self._capture, self._backend, settings, eyes)
        self.granted = {**describe_capture(self._capture), "exposure": exposure}
        # Each count is written by one thread only.
        self._received = self._noticed = self._queued_bytes = self._taken_bytes = 0
        self._silence, self._closing = Stopwatch(), threading.Event()
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()
        height, width = self._first_image().shape[:2]
        self.granted |= {"width": width // eyes, "height": height}

    def _first_image(self) -> np.ndarray:
        while not self.arrivals:
            if not self._thread.is_alive() or self._silence.elapsed_s() > self._backend.first_frame_s:
                self.close()
                raise NoCameraError(
                    f"{self.name} opened but delivers no frames. {self._backend.silence_cure}"
                )
            time.sleep(RETRY_S)
        image = self.arrivals[0].image
        assert image is not None
        return image

    def _drain(self) -> None:
        try:
            while not self._closing.is_set():
                grabbed = self._capture.grab()
                # Before Python 3.13, `time.monotonic` ticks only 64 times a second on Windows.
                grabbed_s = time.perf_counter()
                delivered, image = self._capture.retrieve() if grabbed else (False, None)
                if delivered and image is not None:
                    self._queue(image, grabbed_s if self._backend.waits_in_grab else time.perf_counter())
                elif grabbed or self._backend.retries:
                    time.sleep(RETRY_S)
                else:
                    return
        finally:
            self._capture.release()

    def _queue(self, image: np.ndarray, time_s: float) -> None:
        if self._queued_bytes - self._taken_bytes > BUFFER_BYTES:
            self.arrivals.append(Arrival(time_s, time.thread_time(), None))
        else:
            image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if image.ndim == 2 else cv2.COLOR_BGR2RGB)
            self._queued_bytes += image.nbytes
            self.arrivals.append(Arrival(time_s, time.thread_time(), image))
        self._received += 1

    def take(self) -> Arrival:
        """The oldest frame in the queue."""
        arrival = self.arrivals.popleft()
        self._taken_bytes += 0 if arrival.image is None else arrival.image.nbytes
        return arrival

    def is_lost(self) -> bool:
        """Whether the stream has ended or has long been silent. Ask often: only watched time counts."""
        if self._noticed != self._received:
            self._noticed = self._received
            self._silence.reset()
        has_ended = not self._thread.is_alive() and not self.arrivals
        return has_ended or self._silence.elapsed_s() > SILENCE_S

    def close(self) -> None:
        self._closing.set()
        self._thread.join(CLOSING_S)
