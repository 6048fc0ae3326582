"""One live camera, drained on its own thread so that each frame is stamped as it arrives."""

import re
import sys
import threading
import time
from collections import deque
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..messages import InputError
from ..settings import CameraSettings

PATIENCE_S = 4.0
BUFFER_BYTES = 2**27
MANUAL_EXPOSURE = 1 if sys.platform == "linux" else 0  # V4L2's menu entry; elsewhere it means auto off


class NoCameraError(InputError):
    """A camera is absent, or opens and delivers nothing."""


class Shot(NamedTuple):
    time_s: float  # on the monotonic clock
    image: np.ndarray  # BGR


def is_camera(address: str) -> bool:
    """Whether this names a camera (an index, a device or a URL) rather than stored footage."""
    path = Path(address)
    if "://" in address:
        return True
    return path.is_char_device() or (not path.exists() and (address.isdigit() or address.startswith("/dev/")))


def open_capture(address: str) -> cv2.VideoCapture:
    if "://" in address:
        limit_ms = int(1000 * PATIENCE_S)
        limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, limit_ms, cv2.CAP_PROP_READ_TIMEOUT_MSEC, limit_ms]
        return cv2.VideoCapture(address, cv2.CAP_FFMPEG, limits)
    if address.isdigit():
        return cv2.VideoCapture(int(address))
    return cv2.VideoCapture(address, cv2.CAP_V4L2)


def describe_capture(capture: cv2.VideoCapture) -> dict[str, Any]:
    code = int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF
    return {
        "width": int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)),
        "height": int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)),
        "pixel_format": re.sub(r"\W", "", code.to_bytes(4, "little").decode("ascii", "ignore")) or None,
    }


def list_cameras() -> list[dict[str, Any]]:
    """The attached cameras that open. On Linux, `path` names each in a way that survives a reboot."""
    stable = {link.resolve().name: str(link) for link in Path("/dev/v4l/by-id").glob("*")}
    found = []
    for index in range(10):
        capture = open_capture(str(index))
        if capture.isOpened():
            found.append({"index": index, "path": stable.get(f"video{index}"), **describe_capture(capture)})
        capture.release()
    return found


class Camera:
    """Opens a camera and waits for its first frame. Later frames queue in `shots` until it is closed."""

    def __init__(self, address: str, role: str, settings: CameraSettings, eyes: int = 1) -> None:
        self.address, self.settings, self.eyes = address, settings, eyes
        # A URL's password and query must not reach a log.
        shown = re.sub(r"(?<=://)[^/]*@|\?.*", "", address)
        self.name = f"The {role} camera ({shown})"
        if Path(address).is_file():
            raise InputError(f"{self.name} is a file. Give a camera's index, device path or URL.")
        self.shots: deque[Shot] = deque()
        self.granted: dict[str, Any] = {}
        self.last_arrival_s = time.monotonic()
        self._opened, self._delivering, self._closing = False, threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        deadline_s = time.monotonic() + PATIENCE_S + 1
        while not self._delivering.wait(0.02):
            if not self._thread.is_alive() or time.monotonic() > deadline_s:
                self.close()
                if self._opened:
                    raise NoCameraError(
                        f"{self.name} opened but delivers no frames. Try --pixel-format MJPG, "
                        "or another USB bus."
                    )
                raise NoCameraError(
                    f"{self.name} is absent or sends no video. See `cyclopean record --list`."
                )

    def _configure(self, capture: cv2.VideoCapture) -> None:
        settings = self.settings
        wishes = {
            cv2.CAP_PROP_FOURCC: settings.pixel_format and cv2.VideoWriter.fourcc(*settings.pixel_format),
            cv2.CAP_PROP_FRAME_WIDTH: settings.width_px and settings.width_px * self.eyes,
            cv2.CAP_PROP_FRAME_HEIGHT: settings.height_px,
            cv2.CAP_PROP_FPS: settings.rate_hz,
        }
        for name, value in wishes.items():
            if value:
                capture.set(name, float(value))
        exposure = None
        if settings.exposure is not None:
            capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE)
            if capture.set(cv2.CAP_PROP_EXPOSURE, settings.exposure):
                exposure = capture.get(cv2.CAP_PROP_EXPOSURE)
        self.granted = {**describe_capture(capture), "exposure": exposure}

    def _run(self) -> None:
        capture = open_capture(self.address)
        try:
            self._opened = capture.isOpened()
            if self._opened:
                self._configure(capture)
            while not self._closing.is_set() and capture.grab():
                self.last_arrival_s = time.monotonic()
                delivered, image = capture.retrieve()
                if not delivered:
                    continue
                if len(self.shots) * image.nbytes < BUFFER_BYTES:  # what overflows is counted as a gap
                    self.shots.append(Shot(self.last_arrival_s, image))
                if not self._delivering.is_set():
                    self.granted |= {"width": image.shape[1] // self.eyes, "height": image.shape[0]}
                    self._delivering.set()
        finally:
            capture.release()

    @property
    def lost(self) -> bool:
        return not self._thread.is_alive() or time.monotonic() - self.last_arrival_s > PATIENCE_S

    def close(self) -> None:
        self._closing.set()
        self._thread.join(PATIENCE_S + 1)
