"""The calibration formats of OpenCV, KITTI, EuRoC, Kalibr, ROS and ZED."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ..support.folders import visible
from ..support.messages import InputError
from ..support.paths import AnyPath, existing, printable
from .documents import Document, numbers, read_document
from .model import Calibration, Lens

FISHEYE = {"equidistant", "equi", "fisheye"}
PINHOLE = {"", "none", "pinhole", "radtan", "radial-tangential", "plumb_bob", "rational_polynomial"}
ZED_SIZES = {"2K": (2208, 1242), "FHD": (1920, 1080), "HD": (1280, 720), "VGA": (672, 376)}
# Files that come in twos, by the part of the path that differs.
PARTNERS = (("left", "right"), ("intrinsics", "extrinsics"), ("cam0", "cam1"))
USUAL_NAMES = ("calib*", "camchain*", "rig.y*ml", "intrinsics.*", "left.y*ml", "sn*.conf", "zed*.conf")
SUFFIXES = {".yaml", ".yml", ".xml", ".txt", ".conf"}


def lens(matrix: np.ndarray, distortion: np.ndarray, model: str = "") -> Lens:
    if model.lower() not in FISHEYE | PINHOLE:
        raise ValueError(f"the {model} lens model is not supported")
    if fisheye := model.lower() in FISHEYE:
        return Lens(matrix.reshape(3, 3), distortion[:4].reshape(4), fisheye)
    return Lens(matrix.reshape(3, 3), np.pad(distortion, (0, 14 - len(distortion))))


def camera_matrix(fx: float, fy: float, cx: float, cy: float) -> np.ndarray:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


def frame_size(*nodes: object) -> tuple[int, int]:
    width, height = np.concatenate([numbers(node) for node in nodes])
    return int(width), int(height)


def opencv(document: Document) -> Calibration:
    model = document.get("distortion_model", "")
    left, right = (
        lens(numbers(document.get(f"K{n}") or document[f"M{n}"]), numbers(document[f"D{n}"]), model)
        for n in (1, 2)
    )
    rotation = numbers(document["R"])
    rotation = cv2.Rodrigues(rotation)[0] if len(rotation) == 3 else rotation.reshape(3, 3)
    size = (
        frame_size(document["image_width"], document["image_height"]) if "image_width" in document else None
    )
    return Calibration((left, right), rotation, numbers(document["T"]), size)


def from_projections(projections: list[object], size: tuple[int, int] | None) -> Calibration:
    """A rig whose frames are already rectified."""
    first, second = (numbers(node).reshape(3, 4) for node in projections)
    baseline = (second[0, 3] - first[0, 3]) / first[0, 0]
    return Calibration((Lens(first[:, :3]), Lens(second[:, :3])), np.eye(3), np.array([baseline, 0, 0]), size)


def kitti(document: Document) -> Iterator[Calibration]:
    """Each pair of cameras, as recorded and as rectified."""
    if "K_00" not in document:
        yield from_projections(
            [document[key] for key in (("P0", "P1") if "P1" in document else ("P2", "P3"))], None
        )
        return
    for pair in (("00", "01"), ("02", "03")):
        if f"K_{pair[1]}" in document:
            left, right = (lens(numbers(document[f"K_{n}"]), numbers(document[f"D_{n}"])) for n in pair)
            turns = [numbers(document[f"R_{n}"]).reshape(3, 3) for n in pair]
            shifts = [numbers(document[f"T_{n}"]) for n in pair]
            rotation = turns[1] @ turns[0].T
            yield Calibration(
                (left, right),
                rotation,
                shifts[1] - rotation @ shifts[0],
                frame_size(document[f"S_{pair[0]}"]),
            )
        if f"P_rect_{pair[1]}" in document:
            yield from_projections(
                [document[f"P_rect_{n}"] for n in pair], frame_size(document[f"S_rect_{pair[0]}"])
            )


def asl(cameras: Sequence[Document], pose: np.ndarray) -> Calibration:
    """Kalibr and EuRoC describe a camera alike."""
    for camera in cameras:
        if (model := camera.get("camera_model", "pinhole")).lower() != "pinhole":
            raise ValueError(f"the {model} camera model is not supported")
    left, right = (
        lens(
            camera_matrix(*numbers(camera["intrinsics"])),
            numbers(
                camera["distortion_coeffs" if "distortion_coeffs" in camera else "distortion_coefficients"]
            ),
            camera["distortion_model"],
        )
        for camera in cameras
    )
    return Calibration((left, right), pose[:3, :3], pose[:3, 3], frame_size(cameras[0]["resolution"]))


def ros(cameras: Sequence[Document]) -> Calibration:
    # Only the right camera's projection has a baseline in it.
    cameras = sorted(cameras, key=lambda camera: abs(numbers(camera["projection_matrix"])[3]))
    left, right = (
        lens(
            numbers(c["camera_matrix"]), numbers(c["distortion_coefficients"]), c.get("distortion_model", "")
        )
        for c in cameras
    )
    turns = [numbers(camera["rectification_matrix"]).reshape(3, 3) for camera in cameras]
    projection = numbers(cameras[1]["projection_matrix"])
    size = frame_size(cameras[0]["image_width"], cameras[0]["image_height"])
    return Calibration(
        (left, right), turns[1].T @ turns[0], turns[1][0] * projection[3] / projection[0], size
    )


def zed(document: Document) -> Iterator[Calibration]:
    stereo = document["STEREO"]
    for mode, size in ZED_SIZES.items():
        if f"LEFT_CAM_{mode}" in document:
            left, right = (
                lens(
                    camera_matrix(*(float(camera[key]) for key in ("fx", "fy", "cx", "cy"))),
                    numbers([camera.get(key, 0) for key in ("k1", "k2", "p1", "p2", "k3")]),
                )
                for camera in (document[f"{side}_CAM_{mode}"] for side in ("LEFT", "RIGHT"))
            )
            turn = numbers([stereo[f"{axis}_{mode.lower()}"] for axis in ("rx", "cv", "rz")])
            shift_mm = numbers([stereo["baseline"], stereo.get("ty", 0), stereo.get("tz", 0)]) * [-1, 1, 1]
            yield Calibration((left, right), cv2.Rodrigues(turn)[0], shift_mm / 1000, size)


def interpret(documents: list[Document]) -> list[Calibration]:
    merged = {key: value for document in documents for key, value in document.items()}
    if "STEREO" in merged:
        return list(zed(merged))
    if "cam0" in merged:
        return [asl([merged["cam0"], merged["cam1"]], numbers(merged["cam1"]["T_cn_cnm1"]).reshape(4, 4))]
    if "T_BS" in merged or "camera_matrix" in merged:
        if len(documents) != 2:
            raise ValueError("it describes one camera, so give --calibration once for each")
        if "camera_matrix" in merged:
            return [ros(documents)]
        left, right = (numbers(document["T_BS"]).reshape(4, 4) for document in documents)
        return [asl(documents, np.linalg.solve(right, left))]
    if merged.keys() & {"D1", "R", "T"}:
        return [opencv(merged)]
    if merged.keys() & {"K_00", "P0", "P2"}:
        return list(kitti(merged))
    raise ValueError("it is not an OpenCV, KITTI, EuRoC, Kalibr, ROS or ZED file")


def check(calibration: Calibration) -> None:
    parts = [
        calibration.rotation,
        calibration.translation,
        *(part for each in calibration.lenses for part in each[:2]),
    ]
    if not all(np.isfinite(part).all() for part in parts):
        raise ValueError("it holds values that are not numbers")
    if (
        min(each.matrix.diagonal().min() for each in calibration.lenses) <= 0
        or min(calibration.size or [1]) <= 0
    ):
        raise ValueError("a focal length or a frame size is not positive")
    if abs(calibration.rotation @ calibration.rotation.T - np.eye(3)).max() > 0.01:
        raise ValueError("its rotation is not a rotation")
    if not calibration.translation.reshape(3).any():
        raise ValueError("its two cameras are in one place")


def with_partner(path: Path) -> list[Path]:
    """A file with the other half of its calibration, if it has one, in order."""
    for names in PARTNERS:
        for own in names:
            if own in path.name:
                pair = [path.with_name(path.name.replace(own, name)) for name in names]
            else:
                pair = (
                    [path.parent.parent / name / path.name for name in names]
                    if path.parent.name == own
                    else []
                )
            if pair and all(file.is_file() for file in pair):
                return pair
    return [path]


def files_in(folder: Path, usual_only: bool) -> list[Path]:
    """The files in a folder that may each lead to a calibration, likeliest first."""
    texts = [path for path in visible(folder) if path.suffix.lower() in SUFFIXES and path.is_file()]
    usual = [path for path in texts if any(Path(path.name.lower()).match(name) for name in USUAL_NAMES)]
    sensors = [path for inner in ("cam0", "mav0/cam0") if (path := folder / inner / "sensor.yaml").is_file()]
    # KITTI keeps the calibrations of its other sensors alongside.
    found = sensors + [path for path in usual if "velo" not in path.name]
    return found if found or usual_only else texts


def read_calibration(*paths: AnyPath) -> list[Calibration]:
    """Every rig that a file, a pair of files or a folder describes.

    There are several where a file covers several frame sizes or camera pairs.
    """
    files = [existing(path) for path in paths]
    if len(files) == 1:
        leads = files_in(files[0], usual_only=False) if files[0].is_dir() else files
        groups = {tuple(with_partner(lead.absolute())) for lead in leads}
        if len(groups) != 1:
            raise InputError(f"{files[0]} holds {len(groups)} calibrations. Name the file to use.")
        files = list(groups.pop())
    name = printable(" + ".join(dict.fromkeys(file.name for file in files)))
    documents = [read_document(file) for file in files]
    try:
        with np.errstate(all="ignore"):
            calibrations = interpret(documents)
        for calibration in calibrations:
            check(calibration)
        if not calibrations:
            raise ValueError("it describes no pair of cameras")
    except KeyError as error:
        raise InputError(f"The calibration {name} is incomplete: it has no {error.args[0]}.") from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        raise InputError(f"The calibration {name} cannot be used: {error}.") from error
    return [replace(calibration, name=name) for calibration in calibrations]
