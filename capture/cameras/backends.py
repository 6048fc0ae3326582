"""How OpenCV's camera back ends differ. All of it is from OpenCV's source; none was tried on a camera."""

import sys
from typing import NamedTuple

import cv2

RATE, WIDTH, HEIGHT, PIXEL_FORMAT = (
    cv2.CAP_PROP_FPS,
    cv2.CAP_PROP_FRAME_WIDTH,
    cv2.CAP_PROP_FRAME_HEIGHT,
    cv2.CAP_PROP_FOURCC,
)
TRY_MJPG = "Try --pixel-format MJPG, or another USB bus."
TRY_LESS = "Close other programs that use it, or try a smaller size, a lower --rate or another USB bus."


class Backend(NamedTuple):
    """What one of OpenCV's back ends takes, and how it fails."""

    properties: tuple[int, ...]  # those that it takes, in the order in which they must be set
    manual_exposure: int | None  # the value of CAP_PROP_AUTO_EXPOSURE that locks it, if it can be set
    silence_cure: str
    first_frame_s: float = 4.0
    retries: bool = True  # whether frames may still follow a failed read
    waits_in_grab: bool = True  # if not, it is `retrieve` that waits for the frame


BACKENDS = {
    # Linux. The format decides which sizes there are, and the size which rates.
    "V4L2": Backend((PIXEL_FORMAT, WIDTH, HEIGHT, RATE), 1, TRY_MJPG),
    # Windows, with the headless wheel. Setting a rate or a size starts it anew in its default format.
    "DSHOW": Backend((RATE, WIDTH, HEIGHT, PIXEL_FORMAT), 0, TRY_MJPG, waits_in_grab=False),
    # Windows, with other wheels. It picks the camera's format itself, and a read waits up to 10 s.
    "MSMF": Backend((WIDTH, HEIGHT, RATE), 0, TRY_LESS, first_frame_s=25.0),
    # macOS. A read gives up after 1 s.
    "AVFOUNDATION": Backend((WIDTH, HEIGHT, RATE), None, TRY_LESS),
    # A URL. The sender decides everything, and a failed read is the end of the stream.
    "FFMPEG": Backend((), None, "Check that the URL plays in a video player.", retries=False),
}
OTHER_BACKEND = Backend((PIXEL_FORMAT, WIDTH, HEIGHT, RATE), 0, TRY_LESS)


class System(NamedTuple):
    """What opening an attached camera is like on one operating system."""

    notice: str = ""  # said before opening
    permission: str = ""  # said if no camera opens
    asks_for_s: float = 0.0  # opening fails for as long as the system is asking the user


SYSTEMS = {
    "win32": System(
        notice=", which can take Windows 20 s",
        permission=" Desktop apps must be allowed under Settings > Privacy & security > Camera.",
    ),
    "darwin": System(
        permission=" Your terminal needs permission, under System Settings > Privacy & Security > Camera.",
        asks_for_s=15.0,
    ),
}


def this_system() -> System:
    """The ways of the operating system that is running."""
    return SYSTEMS.get(sys.platform, System())
