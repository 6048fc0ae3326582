"""Two cameras on a head that strolls round the garden and looks about."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from .scene import PATH_RADIUS_M
from .settings import WorldSettings

WALK_M_PER_S = 0.45
EYE_HEIGHT_M = 0.6
GAZE_UP_RAD = 0.08
# Rows are yaw, pitch and roll in radians, then sway and bob in metres. Each is a sum of waves.
WAVE_HZ = np.array([0.05, 0.17, 0.6, 1.7])
WAVE_SIZE = np.array(
    [
        [0.45, 0.11, 0.022, 0.004],
        [0.10, 0.06, 0.022, 0.006],
        [0.08, 0.04, 0.012, 0.002],
        [0.10, 0.03, 0.005, 0.002],
        [0.06, 0.02, 0.005, 0.004],
    ]
)


class Pose(NamedTuple):
    """A camera's axes (as columns) and position, in the world."""

    axes: np.ndarray
    position_m: np.ndarray


class Rig:
    """The lens that both cameras share, and where each is at any time."""

    def __init__(self, settings: WorldSettings, rng: np.random.Generator) -> None:
        self.settings = settings
        self.focal_px = settings.width_px / 2 / np.tan(np.radians(settings.field_of_view_deg) / 2)
        self.centre_px = np.array([settings.width_px - 1, settings.height_px - 1]) / 2
        self.start_rad = rng.uniform(0, 2 * np.pi)
        self.phases = rng.uniform(0, 2 * np.pi, WAVE_SIZE.shape)
        self.waves_hz = WAVE_HZ * rng.uniform(0.75, 1.25, WAVE_SIZE.shape)
        # The division model of distortion, which inverts in closed form. It is scaled to the
        # frame's corner, so that every setting is one-to-one at every field of view.
        self.bend = settings.distortion * self.focal_px**2 / np.sum(self.centre_px**2)
        pixels = np.meshgrid(np.arange(settings.width_px), np.arange(settings.height_px))
        bent = (np.array(pixels) - self.centre_px[:, None, None]) / self.focal_px
        self.rays = (bent / (1 + self.bend * (bent**2).sum(0))).astype(np.float32)  # (xy, y, x) at z = 1

    def project(self, points: np.ndarray) -> np.ndarray:
        """Pixel positions (..., xy) of points (..., xyz) in front of a camera."""
        flat = points[..., :2] / points[..., 2:]
        root = np.sqrt(np.maximum(1 - 4 * self.bend * (flat**2).sum(-1, keepdims=True), 0))
        return self.centre_px + self.focal_px * 2 * flat / (1 + root)

    def pose(self, frame: int, eye: int) -> Pose:
        settings = self.settings
        time_s = frame / settings.rate_hz * settings.speed
        waves = WAVE_SIZE * np.sin(2 * np.pi * self.waves_hz * time_s + self.phases)
        yaw, pitch, roll, sway_m, bob_m = waves.sum(1)
        bearing = self.start_rad + WALK_M_PER_S * time_s / PATH_RADIUS_M
        radius_m = PATH_RADIUS_M + sway_m
        head_m = np.array([radius_m * np.cos(bearing), bob_m - EYE_HEIGHT_M, radius_m * np.sin(bearing)])
        head = Rotation.from_euler("YXZ", [yaw - bearing, GAZE_UP_RAD + pitch, roll])
        side = eye - 0.5
        mount_deg = [-side * settings.vergence_deg, -eye * settings.tilt_deg, eye * settings.roll_deg]
        camera = head * Rotation.from_euler("YXZ", mount_deg, degrees=True)
        return Pose(camera.as_matrix(), head_m + head.apply([side * settings.baseline_m, 0, 0]))
