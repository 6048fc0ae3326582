"""Which tool wrote a calibration, and how KITTI, EuRoC, Kalibr and ROS each describe a rig.

A missing key raises `KeyError` here and a wrong value `ValueError`, for the caller to put in words.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from .documents import Document, numbers
from .model import FORMAT_VERSION, Calibration, Doubt, Lens, camera_matrix
from .names import Entries
from .opencv import check_version, opencv, with_stated_size
from .parts import frame_size, lens, likelier_model, may_be_fisheyes
from .tables import RemapTables
from .zed import zed

Rig = Calibration | RemapTables

KITTI_PAIRS = (("00", "01"), ("02", "03"))  # its grey cameras, and its colour ones


def interpret(documents: list[Document]) -> list[Rig]:
    """Every rig that the documents describe together. Their keys tell which tool wrote them."""
    merged: Document = {}
    for document in documents:
        merged |= document
    check_version(merged.get("format_version", FORMAT_VERSION))
    entries = Entries(merged)
    if "STEREO" in merged:
        return list(zed(merged))
    if "cam0" in merged:
        return [kalibr(merged)]
    if entries.of_each_eye("matrix") or entries.tables():
        return [opencv(entries)]
    if "camera_matrix" in merged:
        return [ros(one_for_each_eye(documents))]
    if "T_BS" in merged:
        return [posed_on_body(one_for_each_eye(documents), "T_BS")]
    if "K_00" in merged:
        return list(kitti_raw(merged))
    if merged.keys() & {"P0", "P2"}:
        return [with_stated_size(kitti_odometry(merged), entries)]
    if merged.keys() & {"D1", "R", "T"}:
        return [opencv(entries)]  # which says what is missing
    raise ValueError("it is not an OpenCV, KITTI, EuRoC, Kalibr, ROS or ZED file")


def one_for_each_eye(documents: list[Document]) -> list[Document]:
    if len(documents) != 2:
        raise ValueError("it describes one camera, so give --calibration once for each")
    return documents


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
    """A chain of cameras, each with its pose from the one before, or else to or from the inertial sensor."""
    left, right = cameras = document["cam0"], document["cam1"]
    if "T_cn_cnm1" not in right and "T_imu_cam" in right:
        return posed_on_body(cameras, "T_imu_cam")
    if "T_cn_cnm1" not in right and "T_cam_imu" in right:
        return asl_rig(cameras, pose_in(right, "T_cam_imu") @ np.linalg.inv(pose_in(left, "T_cam_imu")))
    return asl_rig(cameras, pose_in(right, "T_cn_cnm1"))


def pose_in(camera: Document, key: str) -> np.ndarray:
    """A 4x4 matrix that turns and shifts."""
    return numbers(camera[key]).reshape(4, 4)


def posed_on_body(cameras: Sequence[Document], key: str) -> Calibration:
    """Two cameras that each have, under `key`, the pose from their own axes to those of one body."""
    left_to_body, right_to_body = (pose_in(camera, key) for camera in cameras)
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


def ros_lenses(cameras: Sequence[Document]) -> tuple[tuple[Lens, Lens], tuple[Doubt, ...]]:
    """The two lenses, and what is in doubt of them: `ost.txt` names no model."""
    distortions = [numbers(camera["distortion_coefficients"]) for camera in cameras]
    guess = likelier_model(distortions)
    left, right = (
        lens(numbers(camera["camera_matrix"]), distortion, camera.get("distortion_model", guess))
        for camera, distortion in zip(cameras, distortions)
    )
    is_in_doubt = "distortion_model" not in cameras[0] and may_be_fisheyes(distortions)
    return (left, right), ("lens",) if is_in_doubt else ()


def ros(cameras: Sequence[Document]) -> Calibration:
    """A description of each camera, in either order, with the turn that rectifies it."""
    # Only the right camera's projection has a baseline in it.
    left, right = sorted(cameras, key=lambda camera: abs(numbers(camera["projection_matrix"])[3]))
    lenses, doubts = ros_lenses([left, right])
    left_turn = numbers(left["rectification_matrix"]).reshape(3, 3)
    right_turn = numbers(right["rectification_matrix"]).reshape(3, 3)
    projection = numbers(right["projection_matrix"])
    translation = right_turn[0] * projection[3] / projection[0]  # along the rectified x
    size = frame_size(left["image_width"], left["image_height"])
    return Calibration(lenses, right_turn.T @ left_turn, translation, size, doubts=doubts)
