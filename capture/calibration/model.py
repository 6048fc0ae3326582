"""A calibrated rig, and the rectification that it implies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np

from ..footage.track import DerivedTrack, Track
from ..support.paths import AnyPath
from ..support.workspace import staged_file

NO_DISTORTION = np.zeros(5)
SUFFIXES = (".yaml", ".yml")


class Lens(NamedTuple):
    matrix: np.ndarray
    distortion: np.ndarray = NO_DISTORTION
    fisheye: bool = False


@dataclass(frozen=True, eq=False)
class Calibration:
    """Two lenses. A point x in the left camera is `rotation @ x + translation` in the right."""

    lenses: tuple[Lens, Lens]
    rotation: np.ndarray
    translation: np.ndarray
    size: tuple[int, int] | None = None  # (width, height), where the file says
    name: str = "the calibration"

    def for_frames(self, width: int, height: int) -> Self | None:
        """This calibration at a frame size, if that is its own or a plain rescale of it."""
        if self.size is None:
            # All there is to go by is that a lens's axis lies near the middle of its frame.
            centre = np.mean([lens.matrix[:2, 2] for lens in self.lenses], 0) / (width, height)
            return replace(self, size=(width, height)) if (abs(centre - 0.5) < 0.12).all() else None
        across, down = width / self.size[0], height / self.size[1]
        if abs(across / down - 1) > 0.004:
            return None
        zoom = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
        left, right = (lens._replace(matrix=zoom @ lens.matrix) for lens in self.lenses)
        return replace(self, lenses=(left, right), size=(width, height))

    def describe_size(self) -> str:
        if self.size:
            return "{}x{}".format(*self.size)
        return "about {:.0f}x{:.0f}".format(*2 * self.lenses[0].matrix[:2, 2])

    @cached_property
    def _turns(self) -> tuple[np.ndarray, np.ndarray]:
        """The rotations that make the cameras parallel. They depend on the pose alone."""
        plain = np.eye(3), NO_DISTORTION
        return cv2.stereoRectify(*plain, *plain, (2, 2), self.rotation, self.translation.reshape(3, 1))[:2]

    @cached_property
    def rectified_matrix(self) -> np.ndarray:
        """The camera that both eyes become: the same focal length, centred on what they saw."""
        focal_px = np.mean([lens.matrix[1, 1] for lens in self.lenses])
        shift = np.mean([turn[:2, 2] / turn[2, 2] for turn in self._turns], 0)
        x, y = np.mean([lens.matrix[:2, 2] for lens in self.lenses], 0) - focal_px * shift
        return np.array([[focal_px, 0, x], [0, focal_px, y], [0, 0, 1]])

    @property
    def deg_per_px(self) -> float:
        """The visual angle of a rectified pixel, straight ahead."""
        return float(np.degrees(1 / self.rectified_matrix[0, 0]))

    def maps(self, eye: int) -> tuple[np.ndarray, np.ndarray]:
        """For each rectified pixel, its x and y in the recorded frame."""
        assert self.size
        lens = self.lenses[eye]
        build = cv2.fisheye.initUndistortRectifyMap if lens.fisheye else cv2.initUndistortRectifyMap
        return build(
            lens.matrix, lens.distortion, self._turns[eye], self.rectified_matrix, self.size, cv2.CV_32FC1
        )

    def rectify_points(self, points_px: np.ndarray, eye: int) -> np.ndarray:
        lens = self.lenses[eye]
        undistort = cv2.fisheye.undistortPoints if lens.fisheye else cv2.undistortPoints
        points = points_px.reshape(-1, 1, 2).astype(float)
        found = undistort(points, lens.matrix, lens.distortion, R=self._turns[eye], P=self.rectified_matrix)
        return found.reshape(points_px.shape)

    @property
    def share_kept(self) -> float:
        """How much of the recorded view is left after rectification, in the worse eye."""
        assert self.size
        shares = []
        for eye in (0, 1):
            x, y = self.maps(eye)
            inside = (x >= 0) & (x < self.size[0]) & (y >= 0) & (y < self.size[1])
            seen = np.histogram2d(x[inside], y[inside], 32, [(0, self.size[0]), (0, self.size[1])])[0]
            shares.append(min(inside.mean(), np.mean(seen > 0)))
        return float(min(shares))

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write YAML that `cv2.FileStorage` reads."""
        storage = cv2.FileStorage(".yaml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
        storage.write("format_version", 1)
        for key, side in zip(("image_width", "image_height"), self.size or ()):
            storage.write(key, side)
        storage.write("distortion_model", "fisheye" if self.lenses[0].fisheye else "pinhole")
        for number, lens in enumerate(self.lenses, 1):
            storage.write(f"M{number}", lens.matrix)
            storage.write(f"D{number}", lens.distortion.reshape(1, -1))
        storage.write("R", self.rotation)
        storage.write("T", self.translation.reshape(3, 1))
        with staged_file(path, SUFFIXES, force) as scratch:
            scratch.write_text(storage.releaseAndGetString())


class RectifiedTrack(DerivedTrack):
    def __init__(self, base: Track, calibration: Calibration, eye: int) -> None:
        super().__init__(base)
        self.maps = calibration.maps(eye)

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        return (cv2.remap(image, *self.maps, cv2.INTER_LINEAR) for image in self.base.read(frames, colour))
