"""Try calibrations on footage, and keep one only if the frames bear it out."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..footage.source import StereoSource
from ..support.messages import Finding, InputError
from ..support.provenance import files_revision
from .formats import files_in, read_calibration, with_partner
from .model import Calibration, RectifiedTrack

MAX_ROW_ERROR_PX = 1.5  # at the probes' scale
MIN_SHARE_KEPT = 0.35


def rectified(source: StereoSource, calibration: Calibration) -> StereoSource:
    left, right = (RectifiedTrack(track, calibration, eye) for eye, track in enumerate(source.tracks))
    return replace(source, tracks=(left, right), calibration=calibration)


def best_fit(source: StereoSource, calibrations: list[Calibration]) -> tuple[StereoSource, str | None]:
    """The footage under the calibration that aligns it best, and what is still wrong, if anything."""
    size = source.width, source.height
    exact = [calibration for calibration in calibrations if calibration.size == size]
    sized = [fitted for calibration in exact or calibrations if (fitted := calibration.for_frames(*size))]
    name = calibrations[0].name
    if not sized:
        sizes = " or ".join(dict.fromkeys(calibration.describe_size() for calibration in calibrations))
        raise InputError(
            f"The calibration {name} is for frames of {sizes}, but {source.name} has {size[0]}x{size[1]}."
        )

    recorded = source.glance()
    if not recorded.eyes_agree:  # the footage has nothing to judge by, and its own checks will say so
        return rectified(source, sized[0]), None
    points = (recorded.matches.points[recorded.inliers] + 0.5) / recorded.scale - 0.5
    errors_px = [
        np.median(abs(each.rectify_points(points[:, 0], 0) - each.rectify_points(points[:, 1], 1))[:, 1])
        for each in sized
    ]
    best = int(np.argmin(errors_px))
    share, fault = sized[best].share_kept, None
    if not errors_px[best] * recorded.scale <= MAX_ROW_ERROR_PX or share < MIN_SHARE_KEPT:
        fault = (
            f"The calibration {name} does not fit: it leaves the rows {errors_px[best]:.1f} px apart "
            f"and keeps {share:.0%} of the view."
        )
    return rectified(source, sized[best]), fault


def apply_given(source: StereoSource, calibrations: list[Calibration]) -> StereoSource:
    result, fault = best_fit(source, calibrations)
    if fault is None:
        return result
    finding = Finding("calibration", f"{fault} Calibrate again, or leave out --calibration.")
    return replace(result, findings=(*result.findings, finding))


def nearby(folder: Path) -> list[Path]:
    """The files in and above the footage's folder that may each lead to its calibration."""
    above = folder.absolute().parent / "calib_cam_to_cam.txt"  # KITTI raw keeps one for a day's drives
    return files_in(folder, usual_only=True) + [above] * above.is_file()


def nearby_revision(folder: Path) -> str:
    """A digest that changes when a calibration beside the footage comes, goes or is edited."""
    files = [file for lead in nearby(folder) for file in with_partner(lead.absolute())]
    return files_revision([file for file in files if os.access(file, os.R_OK)])


def apply_nearby(source: StereoSource, folder: Path) -> StereoSource:
    """Use the first calibration in the footage's folder that fits. Any others only cost a warning."""
    skipped = []
    for path in nearby(folder):
        try:
            result, fault = best_fit(source, read_calibration(path))
        except (InputError, OSError) as error:
            fault = str(error)
        if fault is None:
            return result
        skipped.append(f"{fault} It was skipped.")
    return replace(source, warnings=(*source.warnings, *skipped))
