"""The factory calibration of a ZED camera."""

from collections.abc import Iterator

import numpy as np

from .documents import Document, numbers
from .model import Calibration, Lens, camera_matrix
from .parts import lens, rotation_from

SIZES = {
    "4K": (3840, 2160),
    "QHDPLUS": (3200, 1800),
    "2K": (2208, 1242),
    "FHD1200": (1920, 1200),
    "FHD": (1920, 1080),
    "HD": (1280, 720),
    "SVGA": (960, 600),
    "VGA": (672, 376),
}
PINHOLE_KEYS = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")  # in OpenCV's order
FISHEYE_KEYS = ("k1", "k2", "k3", "k4")
LEFT_CAMERA = "LEFT_CAM_"
MM_PER_M = 1000


def coefficients_in(section: Document) -> dict[str, float]:
    """Those of a section's distortion coefficients that are not zero."""
    return {key: value for key in PINHOLE_KEYS if (value := float(section.get(key, 0)))}


def zed_lens(document: Document, side: str, mode: str) -> Lens:
    """One lens. Newer files have a fuller model of its distortion, which serves all the modes."""
    camera = document[f"{side}_CAM_{mode}"]
    matrix = camera_matrix(*(float(camera[key]) for key in ("fx", "fy", "cx", "cy")))
    found = coefficients_in(document.get(f"{side}_DISTO", {})) or coefficients_in(camera)
    is_fisheye = "k4" in found and found.keys() <= set(FISHEYE_KEYS)  # the file names no model
    keys, model = (FISHEYE_KEYS, "fisheye") if is_fisheye else (PINHOLE_KEYS, "pinhole")
    return lens(matrix, numbers([found.get(key, 0) for key in keys]), model)


def zed(document: Document) -> Iterator[Calibration]:
    """The rig in each of the camera's video modes."""
    stereo = document["STEREO"]
    modes = [name.removeprefix(LEFT_CAMERA) for name in document if name.startswith(LEFT_CAMERA)]
    for mode in modes:
        lenses = zed_lens(document, "LEFT", mode), zed_lens(document, "RIGHT", mode)
        turn = numbers([stereo[f"{axis}_{mode.lower()}"] for axis in ("rx", "cv", "rz")])
        baseline_mm, y_mm, z_mm = numbers([stereo["baseline"], stereo.get("ty", 0), stereo.get("tz", 0)])
        translation_m = np.array([-baseline_mm, y_mm, z_mm]) / MM_PER_M
        yield Calibration(lenses, rotation_from(turn), translation_m, SIZES.get(mode))
