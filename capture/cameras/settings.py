"""What to ask of live cameras."""

from dataclasses import dataclass

from ..support.messages import InputError
from ..support.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class CameraSettings(Settings):
    """What to ask of the cameras. Each grants the nearest that it can, and None leaves it to OpenCV.

    Attributes
    ----------
    width_px, height_px
        Of each eye's frame. If only one is given, the other keeps the picture's shape.
    rate_hz
        Frames a second.
    pixel_format
        A four-letter code, such as MJPG.
    exposure
        Locks the exposure, in the driver's own unit.
    duration_s
        How long a `LiveRig` runs. If unset, until it is stopped.
    """

    width_px: int | None = setting(
        None,
        "Width of each eye's frame. Unset: in proportion to the height. With neither, OpenCV chooses; "
        "on Linux it asks for 640x480.",
        (16, 16_384),
    )
    height_px: int | None = setting(
        None, "Height of each eye's frame. Unset: in proportion to the width.", (16, 16_384)
    )
    rate_hz: float | None = setting(None, "Frames a second. Unset: OpenCV chooses, usually 30.", (1, 240))
    pixel_format: str | None = setting(None, "A four-letter code; MJPG lets two cameras share a USB bus.")
    exposure: float | None = setting(
        None, "Lock the exposure at this, in the driver's own unit.", (-100, 10**6)
    )
    duration_s: float | None = setting(None, "Stop after this long. Unset: at Ctrl-C.", (0.1, 10**6))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pixel_format is not None and len(self.pixel_format) != 4:
            raise InputError(f"pixel_format must have four letters, such as MJPG, not {self.pixel_format!r}.")
