"""Find, open and set up cameras through OpenCV."""

import re
import time
from pathlib import Path
from typing import Any

import cv2

from ..support.messages import InputError, Progress
from ..support.urls import Address, is_url
from .backends import HEIGHT, PIXEL_FORMAT, RATE, WIDTH, Backend, this_system
from .settings import CameraSettings

CONNECT_MS = 4000
# FFmpeg's limit also runs while the recorder is paused, so it is set far off and silence is timed here.
READ_MS = 600_000
ASK_AGAIN_S = 1.0
INDICES = range(10)


class NoCameraError(InputError):
    """A camera is absent, or opens and delivers nothing."""


def is_camera(address: str) -> bool:
    """Whether this names a camera (an index, a device or a URL) rather than stored footage."""
    if is_url(address):
        return True
    path = Path(address)
    return path.is_char_device() or (not path.exists() and (address.isdigit() or address.startswith("/dev/")))


def check_address(address: Address, role: str) -> None:
    """Refuse what cannot be a camera."""
    cure = "Give a camera's index, device path or URL, such as 0, /dev/video2 or rtsp://host/stream."
    if is_camera(address):
        return
    if Path(address).is_file():
        raise InputError(f"The {role} camera ({address}) is a file. {cure}")
    # It is not repeated, since it may be a URL that has its password and lacks its scheme.
    raise NoCameraError(f"The {role} camera is absent. {cure}")


def open_capture(address: Address) -> cv2.VideoCapture:
    if is_url(address):
        limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, CONNECT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, READ_MS]
        return cv2.VideoCapture(address.whole, cv2.CAP_FFMPEG, limits)
    if address.isdigit():
        return cv2.VideoCapture(int(address))
    return cv2.VideoCapture(address.whole, cv2.CAP_V4L2)


def connect(address: Address, name: str, progress: Progress) -> cv2.VideoCapture:
    """Open a camera, on the caller's thread: macOS shows its question only from the main one."""
    system = this_system() if not is_url(address) else None
    if system and system.notice:
        progress(f"Opening camera {address}{system.notice}", 0, None)
    deadline_s = time.perf_counter() + (system.asks_for_s if system else 0)
    while not (capture := open_capture(address)).isOpened():
        if system is None:
            raise NoCameraError(f"{name} is absent or sends no video. Check its URL and password.")
        if time.perf_counter() >= deadline_s:
            raise NoCameraError(f"{name} is absent. See `cyclopean record --list`.{system.permission}")
        progress(f"Waiting for camera {address}, or for your permission to use it", 0, None)
        time.sleep(ASK_AGAIN_S)
    return capture


def whole_size_px(capture: cv2.VideoCapture, settings: CameraSettings, eyes: int) -> tuple[int, int] | None:
    """The frame size to ask for. Most back ends ignore one side alone, so the other keeps the shape."""
    width_px, height_px = settings.width_px and settings.width_px * eyes, settings.height_px
    aspect = (capture.get(WIDTH) or 1) / (capture.get(HEIGHT) or 1)
    if width_px:
        return width_px, height_px or round(width_px / aspect)
    return (round(height_px * aspect), height_px) if height_px else None


def configure(
    capture: cv2.VideoCapture, backend: Backend, settings: CameraSettings, eyes: int
) -> float | None:
    """Ask for the settings. Returns the exposure if it was locked."""
    width_px, height_px = whole_size_px(capture, settings, eyes) or (None, None)
    wishes = {
        PIXEL_FORMAT: settings.pixel_format and cv2.VideoWriter.fourcc(*settings.pixel_format),
        WIDTH: width_px,
        HEIGHT: height_px,
        RATE: settings.rate_hz,
    }
    for name in backend.properties:
        if value := wishes[name]:
            capture.set(name, float(value))
    if settings.exposure is None or backend.manual_exposure is None:
        return None
    capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, backend.manual_exposure)
    granted = capture.set(cv2.CAP_PROP_EXPOSURE, settings.exposure)
    return capture.get(cv2.CAP_PROP_EXPOSURE) if granted else None


def describe_capture(capture: cv2.VideoCapture) -> dict[str, Any]:
    code = int(capture.get(PIXEL_FORMAT)) & 0xFFFFFFFF
    return {
        "width": int(capture.get(WIDTH)),
        "height": int(capture.get(HEIGHT)),
        "pixel_format": re.sub(r"\W", "", code.to_bytes(4, "little").decode("ascii", "ignore")) or None,
    }


def list_cameras() -> list[dict[str, Any]]:
    """The attached cameras that open.

    Returns
    -------
    list of dict
        Each one's `index`, `width` and `height` in pixels, and `pixel_format`. On Linux, `path` names it
        in a way that survives a reboot.
    """
    stable = {link.resolve().name: str(link) for link in Path("/dev/v4l/by-id").glob("*")}
    found = []
    for index in INDICES:
        capture = open_capture(Address(index))
        if capture.isOpened():
            found.append({"index": index, "path": stable.get(f"video{index}"), **describe_capture(capture)})
        capture.release()
    return found
