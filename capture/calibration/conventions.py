"""How OpenCV, KITTI, EuRoC, Kalibr, ROS and ZED each describe a rig.

A missing key raises `KeyError` here and a wrong value `ValueError`, for the caller to put in words.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from .documents import Document, numbers
from .model import Calibration, Lens, camera_matrix

FISHEYE = {"equidistant", "equi", "fisheye"}
PINHOLE = {"", "none", "pinhole", "radtan", "radial-tangential", "plumb_bob", "rational_polynomial"}
FISHEYE_COEFFICIENTS, PINHOLE_COEFFICIENTS = 4, 14  # the most that OpenCV takes
KITTI_PAIRS = (("00", "01"), ("02", "03"))  # its grey cameras, and its colour ones
ZED_SIZES = {"2K": (2208, 1242), "FHD": (1920, 1080), "HD": (1280, 720), "VGA": (672, 376)}
MM_PER_M = 1000


def interpret(documents: list[Document]) -> list[Calibration]:
    """Every rig that the documents describe together. Their keys tell which tool wrote them."""
    merged: Document = {}
    for document in documents:
        merged |= document
    if "STEREO" in merged:
        return list(zed(merged))
    if "cam0" in merged:
        return [kalibr(merged)]
    if "camera_matrix" in merged:
        return [ros(one_for_each_eye(documents))]
    if "T_BS" in merged:
        return [euroc(one_for_each_eye(documents))]
    if merged.keys() & {"D1", "R", "T"}:
        return [opencv(merged)]
    if "K_00" in merged:
        return list(kitti_raw(merged))
    if merged.keys() & {"P0", "P2"}:
        return [kitti_odometry(merged)]
    raise ValueError("it is not an OpenCV, KITTI, EuRoC, Kalibr, ROS or ZED file")


def one_for_each_eye(documents: list[Document]) -> list[Document]:
    if len(documents) != 2:
        raise ValueError("it describes one camera, so give --calibration once for each")
    return documents


def lens(matrix: np.ndarray, distortion: np.ndarray, model: str = "") -> Lens:
    """A lens from flat numbers, and any tool's name for its model of distortion."""
    if model.lower() in FISHEYE:
        coefficients = distortion[:FISHEYE_COEFFICIENTS].reshape(FISHEYE_COEFFICIENTS)
        return Lens(matrix.reshape(3, 3), coefficients, fisheye=True)
    if model.lower() in PINHOLE:
        coefficients = np.pad(distortion, (0, PINHOLE_COEFFICIENTS - len(distortion)))
        return Lens(matrix.reshape(3, 3), coefficients)
    raise ValueError(f"the {model} lens model is not supported")


def frame_size(*nodes: object) -> tuple[int, int]:
    """(width, height) from one node that holds both, or from one for each."""
    width, height = np.concatenate([numbers(node) for node in nodes])
    return int(width), int(height)


def rotation_from(values: np.ndarray) -> np.ndarray:
    """A rotation matrix from its nine numbers, or from the three of a rotation vector."""
    return cv2.Rodrigues(values)[0] if len(values) == 3 else values.reshape(3, 3)


def opencv_lens(document: Document, number: int) -> Lens:
    matrix = document.get(f"K{number}") or document[f"M{number}"]
    return lens(numbers(matrix), numbers(document[f"D{number}"]), document.get("distortion_model", ""))


def opencv(document: Document) -> Calibration:
    """The keys of OpenCV's stereo sample, which `Calibration.save` writes too."""
    lenses = opencv_lens(document, 1), opencv_lens(document, 2)
    rotation = rotation_from(numbers(document["R"]))
    size = None
    if "image_width" in document:
        size = frame_size(document["image_width"], document["image_height"])
    return Calibration(lenses, rotation, numbers(document["T"]), size)


def from_projections(left: object, right: object, size: tuple[int, int] | None) -> Calibration:
    """A rig whose frames are already rectified, from its two 3x4 projections."""
    first, second = numbers(left).reshape(3, 4), numbers(right).reshape(3, 4)
    shift = (second[0, 3] - first[0, 3]) / first[0, 0]  # the last column holds focal length times shift
    lenses = Lens(first[:, :3]), Lens(second[:, :3])
    return Calibration(lenses, np.eye(3), np.array([shift, 0, 0]), size)


def kitti_odometry(document: Document) -> Calibration:
    """Projections alone: those of the grey cameras, or else of the colour ones."""
    left, right = ("P0", "P1") if "P1" in document else ("P2", "P3")
    return from_projections(document[left], document[right], size=None)


def kitti_raw(document: Document) -> Iterator[Calibration]:
    """Each pair of cameras, as recorded and as rectified."""
    for left, right in KITTI_PAIRS:
        if f"K_{right}" in document:
            yield kitti_recorded(document, left, right)
        if f"P_rect_{right}" in document:
            projections = document[f"P_rect_{left}"], document[f"P_rect_{right}"]
            yield from_projections(*projections, frame_size(document[f"S_rect_{left}"]))


def kitti_recorded(document: Document, left: str, right: str) -> Calibration:
    """Two of KITTI's cameras, whose poses are both given from its camera 00."""

    def entry(key: str, camera: str) -> np.ndarray:
        return numbers(document[f"{key}_{camera}"])

    left_lens = lens(entry("K", left), entry("D", left))
    right_lens = lens(entry("K", right), entry("D", right))
    left_turn = entry("R", left).reshape(3, 3)
    right_turn = entry("R", right).reshape(3, 3)
    left_shift, right_shift = entry("T", left), entry("T", right)
    rotation = right_turn @ left_turn.T
    translation = right_shift - rotation @ left_shift
    return Calibration((left_lens, right_lens), rotation, translation, frame_size(entry("S", left)))


def kalibr(document: Document) -> Calibration:
    """A chain of cameras, each with its pose from the one before."""
    cameras = document["cam0"], document["cam1"]
    return asl_rig(cameras, numbers(cameras[1]["T_cn_cnm1"]).reshape(4, 4))


def euroc(cameras: Sequence[Document]) -> Calibration:
    """A file for each camera, with its pose on the body."""
    left_to_body, right_to_body = (numbers(camera["T_BS"]).reshape(4, 4) for camera in cameras)
    return asl_rig(cameras, np.linalg.solve(right_to_body, left_to_body))


def asl_lens(camera: Document) -> Lens:
    matrix = camera_matrix(*numbers(camera["intrinsics"]))
    key = "distortion_coeffs" if "distortion_coeffs" in camera else "distortion_coefficients"
    return lens(matrix, numbers(camera[key]), camera["distortion_model"])


def asl_rig(cameras: Sequence[Document], pose: np.ndarray) -> Calibration:
    """Kalibr and EuRoC, both from the ASL, describe a camera alike. `pose` is 4x4, left to right."""
    for camera in cameras:
        model = camera.get("camera_model", "pinhole")
        if model.lower() != "pinhole":
            raise ValueError(f"the {model} camera model is not supported")
    left, right = cameras
    lenses = asl_lens(left), asl_lens(right)
    return Calibration(lenses, pose[:3, :3], pose[:3, 3], frame_size(left["resolution"]))


def ros_lens(camera: Document) -> Lens:
    matrix, distortion = numbers(camera["camera_matrix"]), numbers(camera["distortion_coefficients"])
    return lens(matrix, distortion, camera.get("distortion_model", ""))


def ros(cameras: Sequence[Document]) -> Calibration:
    """A file for each camera, in either order, with the turn that rectifies it."""
    # Only the right camera's projection has a baseline in it.
    left, right = sorted(cameras, key=lambda camera: abs(numbers(camera["projection_matrix"])[3]))
    lenses = ros_lens(left), ros_lens(right)
    left_turn = numbers(left["rectification_matrix"]).reshape(3, 3)
    right_turn = numbers(right["rectification_matrix"]).reshape(3, 3)
    projection = numbers(right["projection_matrix"])
    translation = right_turn[0] * projection[3] / projection[0]  # along the rectified x
    size = frame_size(left["image_width"], left["image_height"])
    return Calibration(lenses, right_turn.T @ left_turn, translation, size)


def zed_lens(camera: Document) -> Lens:
    intrinsics = [float(camera[key]) for key in ("fx", "fy", "cx", "cy")]
    distortion = [camera.get(key, 0) for key in ("k1", "k2", "p1", "p2", "k3")]
    return lens(camera_matrix(*intrinsics), numbers(distortion))


def zed(document: Document) -> Iterator[Calibration]:
    """The rig in each of the camera's video modes."""
    stereo = document["STEREO"]
    for mode, size in ZED_SIZES.items():
        if f"LEFT_CAM_{mode}" not in document:
            continue
        lenses = zed_lens(document[f"LEFT_CAM_{mode}"]), zed_lens(document[f"RIGHT_CAM_{mode}"])
        turn = numbers([stereo[f"{axis}_{mode.lower()}"] for axis in ("rx", "cv", "rz")])
        baseline_mm, y_mm, z_mm = numbers([stereo["baseline"], stereo.get("ty", 0), stereo.get("tz", 0)])
        translation_m = np.array([-baseline_mm, y_mm, z_mm]) / MM_PER_M
        yield Calibration(lenses, rotation_from(turn), translation_m, size)
