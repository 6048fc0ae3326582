"""Two cameras on a head that strolls round the garden and looks about."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from .scene import PATH_RADIUS_M
from .settings import WorldSettings

WALK_M_PER_S = 0.45
EYE_HEIGHT_M = 0.6
GAZE_UP_RAD = 0.08
# Each movement of the head is a sum of waves, at about these frequencies and with these amplitudes.
WAVE_HZ = np.array([0.05, 0.17, 0.6, 1.7])
WAVE_SIZE = np.array(
    [
        [0.45, 0.11, 0.022, 0.004],  # yaw, in radians
        [0.10, 0.06, 0.022, 0.006],  # pitch
        [0.08, 0.04, 0.012, 0.002],  # roll
        [0.10, 0.03, 0.005, 0.002],  # sway, in metres
        [0.06, 0.02, 0.005, 0.004],  # bob
    ]
)
DETUNING = (0.75, 1.25)  # of each wave's frequency, so that no two keep step


class Pose(NamedTuple):
    """A camera's axes (as columns) and position, in the world."""

    axes: np.ndarray
    position_m: np.ndarray


class Rig:
    """The lens that both cameras share, and where each is at any time.

    The lens follows the division model of distortion, which inverts in closed form: a pixel at
    distance r from the centre, in focal lengths, sees the ray at r / (1 + bend * r**2).
    """

    def __init__(self, settings: WorldSettings, rng: np.random.Generator) -> None:
        self.settings = settings
        self.start_rad = rng.uniform(0, 2 * np.pi)
        self.phases_rad = rng.uniform(0, 2 * np.pi, WAVE_SIZE.shape)
        self.waves_hz = WAVE_HZ * rng.uniform(*DETUNING, WAVE_SIZE.shape)

        self.size_px = np.array([settings.width_px, settings.height_px])
        self.centre_px = (self.size_px - 1) / 2
        self.focal_px = settings.width_px / 2 / np.tan(np.radians(settings.field_of_view_deg) / 2)
        # Scaled to the frame's corner, so that every setting is one-to-one at every field of view.
        self.bend = settings.distortion * self.focal_px**2 / np.sum(self.centre_px**2)
        self.rays = self._rays()

    def _rays(self) -> np.ndarray:
        """Where each pixel looks, as a point at a depth of 1. Shaped (xy, y, x)."""
        pixels = np.array(np.meshgrid(np.arange(self.settings.width_px), np.arange(self.settings.height_px)))
        bent = (pixels - self.centre_px[:, None, None]) / self.focal_px
        radius_squared = (bent**2).sum(axis=0)
        return (bent / (1 + self.bend * radius_squared)).astype(np.float32)

    def project(self, points: np.ndarray) -> np.ndarray:
        """Pixel positions (..., xy) of points (..., xyz) in front of a camera."""
        rays = points[..., :2] / points[..., 2:]
        radius_squared = (rays**2).sum(axis=-1, keepdims=True)
        root = np.sqrt(np.maximum(1 - 4 * self.bend * radius_squared, 0))
        return self.centre_px + self.focal_px * 2 * rays / (1 + root)

    def _head(self, frame: int) -> tuple[Rotation, np.ndarray]:
        """How the head is turned at a frame, and where the point between its eyes is in metres."""
        time_s = frame / self.settings.rate_hz * self.settings.speed
        waves = WAVE_SIZE * np.sin(2 * np.pi * self.waves_hz * time_s + self.phases_rad)
        yaw_rad, pitch_rad, roll_rad, sway_m, bob_m = waves.sum(axis=1)
        bearing_rad = self.start_rad + WALK_M_PER_S * time_s / PATH_RADIUS_M
        radius_m = PATH_RADIUS_M + sway_m
        x_m, z_m = radius_m * np.cos(bearing_rad), radius_m * np.sin(bearing_rad)
        turn = Rotation.from_euler("YXZ", [yaw_rad - bearing_rad, GAZE_UP_RAD + pitch_rad, roll_rad])
        return turn, np.array([x_m, bob_m - EYE_HEIGHT_M, z_m])

    def _mount(self, eye: int) -> tuple[Rotation, list[float]]:
        """How a camera is turned on the head, and where it sits in metres. Only the right one is askew."""
        side = eye - 0.5
        yaw_deg = -side * self.settings.vergence_deg
        pitch_deg = -eye * self.settings.tilt_deg
        roll_deg = eye * self.settings.roll_deg
        turn = Rotation.from_euler("YXZ", [yaw_deg, pitch_deg, roll_deg], degrees=True)
        return turn, [side * self.settings.baseline_m, 0, 0]

    def pose(self, frame: int, eye: int) -> Pose:
        """Where a camera is at a frame. The left eye is 0."""
        head, head_m = self._head(frame)
        mount, mount_m = self._mount(eye)
        return Pose((head * mount).as_matrix(), head_m + head.apply(mount_m))
