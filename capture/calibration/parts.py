"""The parts of a rig that all the formats share, from the numbers in a file."""

import cv2
import numpy as np

from .documents import numbers
from .model import FISHEYE_COEFFICIENTS, Lens

FISHEYE = {"equidistant", "equi", "fisheye"}
PINHOLE = {"", "none", "pinhole", "radtan", "radial-tangential", "plumb_bob", "rational_polynomial"}
PINHOLE_COEFFICIENTS = 14  # the most that OpenCV takes
MAX_TANGENTIAL = 0.01  # a pinhole's third and fourth coefficients seldom reach this


def lens(matrix: np.ndarray, distortion: np.ndarray, model: str = "") -> Lens:
    """A lens from flat numbers, and any tool's name for its model of distortion."""
    if model.lower() in FISHEYE:
        coefficients = distortion[:FISHEYE_COEFFICIENTS].reshape(FISHEYE_COEFFICIENTS)
        return Lens(matrix.reshape(3, 3), coefficients, fisheye=True)
    if model.lower() in PINHOLE:
        coefficients = np.pad(distortion, (0, PINHOLE_COEFFICIENTS - len(distortion)))
        return Lens(matrix.reshape(3, 3), coefficients)
    raise ValueError(f"the {model} lens model is not supported")


def may_be_fisheyes(distortions: list[np.ndarray]) -> bool:
    """Whether coefficients with no model's name could be a fisheye's as well as a pinhole's."""
    return all(len(each) == FISHEYE_COEFFICIENTS for each in distortions) and bool(np.any(distortions))


def likelier_model(distortions: list[np.ndarray]) -> str:
    """The model that the two lenses' coefficients suggest, where a file names none."""
    if may_be_fisheyes(distortions) and abs(np.array(distortions)[:, 2:]).max() > MAX_TANGENTIAL:
        return "fisheye"
    return "pinhole"


def frame_size(*nodes: object) -> tuple[int, int]:
    """(width, height) from one node that holds both, or from one for each."""
    width, height = np.concatenate([numbers(node) for node in nodes])
    return int(width), int(height)


def rotation_from(values: np.ndarray) -> np.ndarray:
    """A rotation matrix from its nine numbers, or from the three of a rotation vector."""
    return cv2.Rodrigues(values)[0] if len(values) == 3 else values.reshape(3, 3)
