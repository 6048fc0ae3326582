"""A calibrated rig, and the rectification that it implies."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import cv2
import numpy as np

from ..support.arrays import as_numbers
from ..support.messages import InputError
from ..support.paths import AnyPath
from ..support.workspace import staged_file

FORMAT_VERSION = 1
SUFFIXES = (".yaml", ".yml")
NO_DISTORTION = np.zeros(5)
FISHEYE_COEFFICIENTS = 4
MAX_OFF_CENTRE = 0.12  # of a lens's axis, as a share of the frame
MAX_ZOOM_ERROR = 0.05  # what an axis that is merely off centre does to `apparent_zoom`
SAME_SHAPE = 0.004  # frames whose proportions differ by less are rescales of each other
VIEW_BINS = 32  # each way, in which the kept part of the view is counted

Maps = tuple[np.ndarray, np.ndarray]  # for each rectified pixel (y, x), its x and its y as recorded
Doubt = Literal["lens", "rotation"]


class Lens(NamedTuple):
    """One camera in OpenCV's terms: its 3x3 matrix in pixels, and its distortion coefficients."""

    matrix: np.ndarray
    distortion: np.ndarray = NO_DISTORTION
    fisheye: bool = False

    @property
    def centre_px(self) -> np.ndarray:
        """Where the axis meets the frame, as (x, y)."""
        return self.matrix[:2, 2]


def camera_matrix(fx: float, fy: float, cx: float, cy: float) -> np.ndarray:
    """A camera's matrix, from its focal lengths and its centre in pixels."""
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


def is_rescale(size: tuple[int, int], other: tuple[int, int]) -> bool:
    """Whether frames of two sizes (width, height) have the same proportions."""
    across, down = np.divide(other, size)
    return bool(abs(across / down - 1) <= SAME_SHAPE)


def share_kept(maps: Maps) -> float:
    """The lesser of how much of the new frame is filled and how much of the old one is shown."""
    x, y = maps
    height, width = x.shape
    is_filled = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    uses, *_ = np.histogram2d(x[is_filled], y[is_filled], VIEW_BINS, [(0, width), (0, height)])
    return float(min(is_filled.mean(), np.mean(uses > 0)))


def as_floats(given: object, name: str, *shapes: tuple[int, ...]) -> np.ndarray:
    """Numbers in one of these shapes, or in any if none is given, as OpenCV takes them."""
    array = as_numbers(given, name)
    if shapes and array.shape not in shapes:
        raise InputError(f"{name} must be shaped {shapes[0]}, not {array.shape}.")
    return array if array.dtype.kind == "f" else array.astype(float)


def checked_lens(lens: Lens) -> Lens:
    """A lens whose numbers are arrays that OpenCV takes."""
    matrix = as_floats(lens.matrix, "A lens's matrix", (3, 3))
    distortion = as_floats(lens.distortion, "A lens's distortion")
    return Lens(matrix, distortion, lens.fisheye)


def checked_lenses(lenses: object) -> tuple[Lens, Lens]:
    """The left and the right lens."""
    match lenses:
        case (Lens() as left, Lens() as right):
            return checked_lens(left), checked_lens(right)
    raise InputError("A calibration needs two of `Lens`, the left and the right.")


def checked_size(size: object) -> tuple[int, int]:
    """A frame's (width, height) as plain whole numbers."""
    width, height = as_floats(size, "The frame size", (2,))
    if not (width.is_integer() and height.is_integer()):
        raise InputError(f"The frame size must be whole pixels, not {size!r}.")
    return int(width), int(height)


@dataclass(frozen=True, eq=False)
class Calibration:
    """The geometry of a rig. Get one from `calibrate` or `read_calibration`.

    A point x in the left camera's axes is `rotation @ x + translation` in the right camera's.

    Attributes
    ----------
    lenses
        The left and the right lens, each with its `matrix`, its `distortion` and whether it is a `fisheye`.
    rotation
        Shaped (3, 3).
    translation
        Shaped (3,), in the unit that the rig was measured in. Its x is negative if the eyes are in order.
    size
        The frames' (width, height) in pixels, where it is known.
    name
        What messages call it.
    doubts
        What its file left open, for the footage to settle: the model of "lens", or whether the
        "rotation" is transposed.
    """

    lenses: tuple[Lens, Lens]
    rotation: np.ndarray
    translation: np.ndarray
    size: tuple[int, int] | None = None
    name: str = "the calibration"
    doubts: tuple[Doubt, ...] = ()

    def __post_init__(self) -> None:
        checked = {
            "lenses": checked_lenses(self.lenses),
            "rotation": as_floats(self.rotation, "The rotation", (3, 3)),
            "translation": as_floats(self.translation, "The translation", (3,), (3, 1), (1, 3)).ravel(),
            "size": None if self.size is None else checked_size(self.size),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def _centre_px(self) -> np.ndarray:
        """The mean of the two lenses' centres, as (x, y)."""
        return np.mean([lens.centre_px for lens in self.lenses], axis=0)

    @property
    def _known_size(self) -> tuple[int, int]:
        if self.size is None:
            raise InputError(f"No frame size is stated in {self.name}. Give one with `for_frames`.")
        return self.size

    def is_centred_in(self, width: int, height: int) -> bool:
        """Whether the lenses' axes lie near enough the middle of such frames to be theirs."""
        return bool((abs(self._centre_px / (width, height) - 0.5) < MAX_OFF_CENTRE).all())

    def apparent_zoom(self, width: int, height: int) -> float:
        """The rescale that brings the lenses' axes nearest to the middle of such frames."""
        middle_px, centre_px = np.array([width, height]) / 2, self._centre_px + 0.5
        return float(middle_px @ centre_px / (centre_px @ centre_px))

    def for_frames(self, width: int, height: int) -> Self | None:
        """This calibration at a frame size in pixels, if that is its own or a plain rescale of it."""
        if self.size is None:
            # All there is to go by is that a lens's axis lies near the middle of its frame.
            is_unscaled = abs(self.apparent_zoom(width, height) - 1) <= MAX_ZOOM_ERROR
            is_own_size = is_unscaled and self.is_centred_in(width, height)
            return replace(self, size=(width, height)) if is_own_size else None
        if not is_rescale(self.size, (width, height)):
            return None
        return replace(self.zoomed(width / self.size[0], height / self.size[1]), size=(width, height))

    def zoomed(self, across: float, down: float) -> Self:
        """The rig with its lenses' pictures enlarged by these factors. Its `size` is left as it is."""
        # Pixels are counted from the middle of the first, and the frame grows from its corner.
        zoom = camera_matrix(across, down, (across - 1) / 2, (down - 1) / 2)
        left, right = (lens._replace(matrix=zoom @ lens.matrix) for lens in self.lenses)
        return replace(self, lenses=(left, right))

    @property
    def baseline_sign(self) -> int:
        """1 if the right camera is on the right, and -1 if it is on the left."""
        return -int(np.sign(self.translation[0]))

    def swapped(self) -> Self:
        """The same rig with left and right exchanged."""
        back = self.rotation.T
        return replace(self, lenses=self.lenses[::-1], rotation=back, translation=-back @ self.translation)

    def describe_size(self) -> str:
        """The frame size in words, guessed from the left lens's centre where it is not known."""
        if self.size:
            return f"{self.size[0]}x{self.size[1]}"
        width, height = 2 * self.lenses[0].centre_px
        return f"about {width:.0f}x{height:.0f}"

    @cached_property
    def _turns(self) -> tuple[np.ndarray, np.ndarray]:
        """The rotations that make the cameras parallel. They depend on the pose alone."""
        any_lens, any_size = (np.eye(3), NO_DISTORTION), (2, 2)
        left, right, *_ = cv2.stereoRectify(
            *any_lens, *any_lens, any_size, self.rotation, self.translation.reshape(3, 1)
        )
        return left, right

    @cached_property
    def rectified_matrix(self) -> np.ndarray:
        """The camera that both eyes become: the same focal length, centred on what they saw."""
        focal_px = float(np.mean([lens.matrix[1, 1] for lens in self.lenses]))
        old_axes = [turn[:2, 2] / turn[2, 2] for turn in self._turns]  # as (x, y) at a depth of 1
        x, y = self._centre_px - focal_px * np.mean(old_axes, axis=0)
        return camera_matrix(focal_px, focal_px, x, y)

    @property
    def deg_per_px(self) -> float:
        """The visual angle of a rectified pixel, straight ahead."""
        return float(np.degrees(1 / self.rectified_matrix[0, 0]))

    def maps(self, eye: int) -> Maps:
        """For each rectified pixel, its x and its y in the recorded frame. Each is shaped (y, x)."""
        lens = self.lenses[eye]
        build = cv2.fisheye.initUndistortRectifyMap if lens.fisheye else cv2.initUndistortRectifyMap
        turn = self._turns[eye]
        return build(
            lens.matrix, lens.distortion, turn, self.rectified_matrix, self._known_size, cv2.CV_32FC1
        )

    def rectify_points(self, points_px: np.ndarray, eye: int) -> np.ndarray:
        """Where points (..., xy) of one eye's recorded frame lie in its rectified frame."""
        lens = self.lenses[eye]
        undistort = cv2.fisheye.undistortPoints if lens.fisheye else cv2.undistortPoints
        points = points_px.reshape(-1, 1, 2).astype(float)
        found = undistort(points, lens.matrix, lens.distortion, R=self._turns[eye], P=self.rectified_matrix)
        return found.reshape(points_px.shape)

    @property
    def share_kept(self) -> float:
        """How much of the recorded view is left after rectification, in the worse eye."""
        return min(share_kept(self.maps(eye)) for eye in (0, 1))

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write YAML that `read_calibration` and `cv2.FileStorage` read.

        Parameters
        ----------
        path
            A `.yaml` or `.yml` file.
        force
            Whether to replace a file that is there.
        """
        with staged_file(path, SUFFIXES, force) as scratch:
            scratch.write_text(self._as_yaml())

    def _as_yaml(self) -> str:
        storage = cv2.FileStorage(".yaml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
        storage.write("format_version", FORMAT_VERSION)
        if self.size:
            storage.write("image_width", self.size[0])
            storage.write("image_height", self.size[1])
        storage.write("distortion_model", "fisheye" if self.lenses[0].fisheye else "pinhole")
        for number, lens in enumerate(self.lenses, 1):
            storage.write(f"M{number}", lens.matrix)
            storage.write(f"D{number}", lens.distortion.reshape(1, -1))
        storage.write("R", self.rotation)
        storage.write("T", self.translation.reshape(3, 1))
        return storage.releaseAndGetString()
