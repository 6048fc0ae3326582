"""Find the files of a calibration: in a folder, beside footage, or from one half of a pair."""

import os
from pathlib import Path

from ..support.folders import visible

# Files that come in twos, by the part of the path that differs.
PARTNERS = (("left", "right"), ("intrinsics", "extrinsics"), ("cam0", "cam1"))
USUAL_NAMES = (
    *("calib*", "stereo*calib*", "stereo*map*", "rig.y*ml", "intrinsics.*"),  # OpenCV and KITTI
    *("camchain*", "*imucam*"),  # Kalibr and OpenVINS
    *("left.y*ml", "ost.txt"),  # ROS
    *("sn*.conf", "zed*.conf"),
)
SUFFIXES = {".yaml", ".yml", ".xml", ".txt", ".conf", ".npz"}
EUROC_FILES = ("cam0/sensor.yaml", "mav0/cam0/sensor.yaml")
KITTI_DAY_FILE = "calib_cam_to_cam.txt"  # KITTI raw keeps one above all of a day's drives


def renamed_pair(path: Path, own: str, names: tuple[str, str]) -> list[Path]:
    """The path under each of `names`, where `own` is part of its name or is its folder. Else nothing."""
    if own in path.name:
        return [path.with_name(path.name.replace(own, name)) for name in names]
    if path.parent.name == own:
        return [path.parent.parent / name / path.name for name in names]
    return []


def with_partner(path: Path) -> list[Path]:
    """A file with the other half of its calibration, if it has one, in order."""
    for names in PARTNERS:
        for own in names:
            pair = renamed_pair(path, own, names)
            if pair and all(file.is_file() for file in pair):
                return pair
    return [path]


def possible_files(folder: Path) -> list[Path]:
    """The files in a folder that have the suffix of some calibration format."""
    return [path for path in visible(folder) if path.suffix.lower() in SUFFIXES and path.is_file()]


def has_usual_name(path: Path) -> bool:
    """Whether some tool names its calibration so."""
    if "velo" in path.name:  # KITTI keeps the calibrations of its laser scanner alongside
        return False
    name = Path(path.name.lower())
    return any(name.match(pattern) for pattern in USUAL_NAMES)


def usual_files(folder: Path) -> list[Path]:
    """The files in a folder whose names say that each leads to a calibration, likeliest first."""
    sensors = [folder / name for name in EUROC_FILES if (folder / name).is_file()]
    return sensors + [path for path in possible_files(folder) if has_usual_name(path)]


def nearby(folder: Path) -> list[Path]:
    """The files in and above the footage's folder that may each lead to its calibration."""
    files = usual_files(folder) if os.access(folder, os.R_OK) else []  # a shared folder may not be listed
    above = folder.absolute().parent / KITTI_DAY_FILE
    if above.is_file():
        files.append(above)
    return files
