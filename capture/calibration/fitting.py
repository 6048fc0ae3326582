"""Try calibrations on footage, and keep one only if the frames bear it out."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ..footage.source import StereoSource
from ..footage.track import DerivedTrack, Track
from ..support.messages import Finding, InputError
from ..support.provenance import files_revision
from .formats import read_calibration
from .locating import nearby, with_partner
from .model import Calibration

MAX_ROW_ERROR_PX = 1.5  # at the scale at which features are matched
MIN_SHARE_KEPT = 0.35


class RectifiedTrack(DerivedTrack):
    """One eye's frames, redrawn so that their rows agree with the other's."""

    def __init__(self, base: Track, calibration: Calibration, eye: int) -> None:
        super().__init__(base)
        self.maps = calibration.maps(eye)

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        return (cv2.remap(image, *self.maps, cv2.INTER_LINEAR) for image in self.base.read(frames, colour))


def rectified(source: StereoSource, calibration: Calibration) -> StereoSource:
    """The footage under a calibration of its own frame size."""
    left = RectifiedTrack(source.tracks[0], calibration, eye=0)
    right = RectifiedTrack(source.tracks[1], calibration, eye=1)
    return replace(source, tracks=(left, right), calibration=calibration)


def sized_for(source: StereoSource, calibrations: list[Calibration]) -> list[Calibration]:
    """The calibrations that were made at the footage's frame size, or else those that rescale to it."""
    size = source.width, source.height
    exact = [calibration for calibration in calibrations if calibration.size == size]
    rescaled = [calibration.for_frames(*size) for calibration in exact or calibrations]
    usable = [calibration for calibration in rescaled if calibration is not None]
    if not usable:
        sizes = " or ".join(dict.fromkeys(calibration.describe_size() for calibration in calibrations))
        raise InputError(
            f"The calibration {calibrations[0].name} is for frames of {sizes}, "
            f"but {source.name} has {source.width}x{source.height}."
        )
    return usable


def row_error_px(calibration: Calibration, matches_px: np.ndarray) -> float:
    """The median vertical mismatch that a calibration leaves between matched points (match, eye, xy)."""
    left = calibration.rectify_points(matches_px[:, 0], eye=0)
    right = calibration.rectify_points(matches_px[:, 1], eye=1)
    return float(np.median(abs(left - right)[:, 1]))


def best_fit(source: StereoSource, calibrations: list[Calibration]) -> tuple[StereoSource, str | None]:
    """The footage under the calibration that aligns it best, and what is still wrong, if anything."""
    candidates = sized_for(source, calibrations)
    agreement = source.glance()
    if not agreement.eyes_agree:  # the footage has nothing to judge by, and its own checks will say so
        return rectified(source, candidates[0]), None

    shrunk_px = agreement.matches.points[agreement.inliers]
    matches_px = (shrunk_px + 0.5) / agreement.scale - 0.5
    errors_px = [row_error_px(candidate, matches_px) for candidate in candidates]
    index = int(np.argmin(errors_px))
    best, error_px = candidates[index], errors_px[index]
    share = best.share_kept
    if error_px * agreement.scale <= MAX_ROW_ERROR_PX and share >= MIN_SHARE_KEPT:
        return rectified(source, best), None
    fault = (
        f"The calibration {best.name} does not fit: it leaves the rows {error_px:.1f} px apart "
        f"and keeps {share:.0%} of the view."
    )
    return rectified(source, best), fault


def apply_given(source: StereoSource, calibrations: list[Calibration]) -> StereoSource:
    """Use the calibration that the user named. If it does not fit, that is a finding."""
    result, fault = best_fit(source, calibrations)
    if fault is None:
        return result
    finding = Finding("calibration", f"{fault} Calibrate again, or leave out --calibration.")
    return replace(result, findings=(*result.findings, finding))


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


def nearby_revision(folder: Path) -> str:
    """A digest that changes when a calibration beside the footage comes, goes or is edited."""
    files = []
    for lead in nearby(folder):
        files += with_partner(lead.absolute())
    return files_revision([file for file in files if os.access(file, os.R_OK)])
