"""The rig that films the synthetic world."""

from dataclasses import dataclass

from ..support.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class WorldSettings(Settings):
    """The rig that films the synthetic world. Baseline, size and rate default to the poster's.

    Attributes
    ----------
    frames, rate_hz
        The length of the movie, and its frames a second.
    width_px, height_px, field_of_view_deg
        Each eye's frame, and the angle that its width spans.
    baseline_m, vergence_deg
        The distance between the cameras, and the angle between their axes; positive is toed in.
    speed
        The pace of the head; 1 is a cat's stroll and 0 is still.
    distortion
        Radial distortion at the frame's corner; negative is barrel.
    tilt_deg, roll_deg
        How far the right camera looks down, and is turned about its axis.
    noise
        The SD of the sensor noise, in grey levels.
    """

    frames: int = setting(200, "Length of the movie.", (2, 1_000_000))
    width_px: int = setting(752, "Width of each eye's frame.", (64, 4096))
    height_px: int = setting(583, "Height of each eye's frame.", (64, 4096))
    rate_hz: float = setting(25.0, "Frames a second.", (1, 240))
    baseline_m: float = setting(0.048, "Distance between the cameras.", (0, 1))
    vergence_deg: float = setting(0.0, "Angle between the cameras' axes; positive is toed in.", (-10, 30))
    field_of_view_deg: float = setting(60.0, "Horizontal field of view.", (20, 110))
    speed: float = setting(1.0, "Pace of the head; 1 is a cat's stroll and 0 is still.", (0, 20))
    distortion: float = setting(0.0, "Radial lens distortion; negative is barrel.", (-0.3, 0.3))
    tilt_deg: float = setting(0.0, "The right camera looks down by this.", (-10, 10))
    roll_deg: float = setting(0.0, "The right camera is turned about its axis by this.", (-10, 10))
    noise: float = setting(2.0, "SD of the sensor noise, in grey levels.", (0, 50))
