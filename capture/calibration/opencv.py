"""The results of OpenCV's stereo calibration, as programs and tutorials store them."""

from dataclasses import replace

import cv2
import numpy as np

from .documents import numbers
from .model import FORMAT_VERSION, Calibration, Doubt, Lens
from .names import Entries
from .parts import frame_size, lens, likelier_model, may_be_fisheyes, rotation_from
from .tables import RemapTables

MATLAB_FIRST_PIXEL = 1


def check_version(version: object) -> None:
    """Refuse a file from a later `Calibration.save`."""
    (number,) = numbers(version)
    if number > FORMAT_VERSION:
        raise ValueError(
            f"it is of format version {number:g}, and this cyclopean reads up to {FORMAT_VERSION}. "
            "Upgrade cyclopean"
        )


def missing_part(entries: Entries) -> str | None:
    """The first part of a rig that a file lacks, in words."""
    present = {
        "camera matrix for each eye (M1 and M2)": entries.of_each_eye("matrix"),
        "distortion for each eye (D1 and D2)": entries.of_each_eye("distortion"),
        "rotation between the cameras (R)": entries.get("rotation") is not None,
        "translation between the cameras (T)": entries.get("translation") is not None,
    }
    return next((part for part, is_present in present.items() if not is_present), None)


def opencv(entries: Entries) -> Calibration | RemapTables:
    """The rig, or failing that its remap tables, which say less."""
    missing = missing_part(entries)
    if missing is None:
        return from_matrices(entries)
    if tables := entries.tables():
        return RemapTables((as_maps(*tables[:2]), as_maps(*tables[2:])))
    raise KeyError(missing)


def from_matrices(entries: Entries) -> Calibration:
    """The rig in the terms of `cv2.stereoCalibrate`, which `Calibration.save` writes too."""
    matrices = [numbers(node) for node in entries.of_each_eye("matrix")]
    distortions = [numbers(node) for node in entries.of_each_eye("distortion")]
    stated_model = str(entries.get("model") or "")
    model = stated_model or likelier_model(distortions)
    left, right = (lens(matrix, distortion, model) for matrix, distortion in zip(matrices, distortions))
    rotation = rotation_from(numbers(entries.get("rotation")))
    doubts: tuple[Doubt, ...] = ("lens",) if not stated_model and may_be_fisheyes(distortions) else ()
    rig = Calibration((left, right), rotation, numbers(entries.get("translation")), doubts=doubts)
    if is_transposed(left) and is_transposed(right):
        rig = from_matlab(rig)
    return with_stated_size(rig, entries)


def is_transposed(lens: Lens) -> bool:
    """Whether a lens's centre is in the last row of its matrix, and not in the last column."""
    return bool(lens.matrix[2, :2].all() and not lens.centre_px.any())


def lens_from_matlab(lens: Lens) -> Lens:
    """MATLAB multiplies from the right, and counts pixels from 1."""
    matrix = lens.matrix.T.copy()
    matrix[:2, 2] -= MATLAB_FIRST_PIXEL
    return lens._replace(matrix=matrix)


def from_matlab(rig: Calibration) -> Calibration:
    """A rig whose matrices were copied from MATLAB. Whoever did so may have transposed the rotation."""
    left, right = map(lens_from_matlab, rig.lenses)
    return replace(rig, lenses=(left, right), rotation=rig.rotation.T, doubts=(*rig.doubts, "rotation"))


def with_stated_size(rig: Calibration, entries: Entries) -> Calibration:
    """The rig with the frame size in its file, if there is one."""
    width, height, both = (entries.get(quantity) for quantity in ("width", "height", "size"))
    if width is not None and height is not None:
        return replace(rig, size=frame_size(width, height))
    if both is None:
        return rig
    # Some programs store an image's shape, which has the height first.
    short, long = sorted(frame_size(numbers(both)[:2]))
    x, y = rig.lenses[0].centre_px
    return replace(rig, size=(long, short) if x > y else (short, long))


def as_maps(first: object, second: object) -> tuple[np.ndarray, np.ndarray]:
    """One eye's x and y, each shaped (y, x), from either form that `cv2.initUndistortRectifyMap` gives."""
    x, y = np.asarray(first), np.asarray(second)
    if y.ndim == 2 and x.shape == y.shape:
        return x.astype(np.float32), y.astype(np.float32)
    if y.ndim == 2 and x.shape == (*y.shape, 2):  # whole pixels, and then a code for the fractions
        return cv2.convertMaps(x.astype(np.int16), y.astype(np.uint16), cv2.CV_32FC1)
    raise ValueError("its remap tables are not shaped as OpenCV makes them")
