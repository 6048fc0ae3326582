"""Try calibrations on footage, and keep one only if the frames bear it out."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..footage.source import StereoSource
from ..footage.track import DerivedTrack, Track
from ..support.messages import Finding, InputError
from ..support.provenance import files_revision
from .conventions import Rig
from .formats import read_calibration
from .locating import nearby, with_partner
from .model import Doubt
from .trials import Evidence, Trial, best_reading, doubts_of, open_doubts, reread, shown_unscaled

UNSETTLED: dict[Doubt, str] = {
    "lens": "whether its lenses are fisheyes. Add `distortion_model: fisheye`, or `pinhole`, to it",
    "rotation": "which way its rotation turns. Convert it with MATLAB's `stereoParametersToOpenCV`",
}


class RectifiedTrack(DerivedTrack):
    """One eye's frames, redrawn so that their rows agree with the other's."""

    def __init__(self, base: Track, calibration: Rig, eye: int) -> None:
        super().__init__(base)
        self.maps = calibration.maps(eye)

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        return (cv2.remap(image, *self.maps, cv2.INTER_LINEAR) for image in self.base.read(frames, colour))


def rectified(source: StereoSource, calibration: Rig) -> StereoSource:
    """The footage under a calibration of its own frame size."""
    left = RectifiedTrack(source.tracks[0], calibration, eye=0)
    right = RectifiedTrack(source.tracks[1], calibration, eye=1)
    return replace(source, tracks=(left, right), calibration=calibration)


def unrectified(source: StereoSource) -> StereoSource:
    """The footage as the lenses drew it."""
    if source.calibration is None:
        return source
    left, right = source.tracks
    if not (isinstance(left, RectifiedTrack) and isinstance(right, RectifiedTrack)):
        raise InputError(f"{source.name} is rectified already. Open it with `calibration=[]`.")
    return replace(source, tracks=(left.base, right.base), calibration=None)


def wrong_size(source: StereoSource, rigs: list[Rig]) -> InputError:
    """The error for a calibration of other frames."""
    sizes = " or ".join(dict.fromkeys(rig.describe_size() for rig in rigs))
    cure = "" if rigs[0].size else " To rescale it, add its true `image_width` and `image_height` to it."
    return InputError(
        f"The calibration {rigs[0].name} is for frames of {sizes}, "
        f"but {source.name} has {source.width}x{source.height}.{cure}"
    )


def sized_for(source: StereoSource, rigs: list[Rig], evidence: Evidence | None) -> list[Rig]:
    """The rigs that were calibrated at the footage's frame size, or else those that rescale to it."""
    size = source.width, source.height
    exact = [rig for rig in rigs if rig.size == size]
    sized = [rig.for_frames(*size) for rig in exact or rigs]
    if evidence and not any(sized):
        sized = [shown_unscaled(rig, size, evidence) for rig in rigs]
    if not any(sized):
        raise wrong_size(source, rigs)
    return [rig for rig in sized if rig]


def misfit(trial: Trial, evidence: Evidence) -> str:
    """What is wrong with a rig that does not fit, and the cause where it can be told."""
    rig = trial.rig
    fault = (
        f"The calibration {rig.name} does not fit: it leaves the rows "
        f"{trial.row_error * evidence.pixel_px:.1f} px apart and keeps {rig.share_kept:.0%} of the view."
    )
    if best_reading(reread(rig, "rotation"), evidence).fits:
        return f"{fault} It would fit with its rotation transposed: MATLAB's is the transpose of OpenCV's."
    return fault


def with_doubts(source: StereoSource, rig: Rig, doubts: Sequence[Doubt]) -> StereoSource:
    """The footage under a rig, with a warning for each matter that had to be guessed."""
    warnings = [f"Neither {rig.name} nor the footage shows {UNSETTLED[doubt]}." for doubt in doubts]
    return replace(rectified(source, rig), warnings=(*source.warnings, *warnings))


class Fit(NamedTuple):
    """Footage under a calibration, and what is wrong with that, if anything."""

    source: StereoSource
    fault: str | None = None
    is_judged: bool = True  # false where the footage has nothing to judge by


def best_fit(source: StereoSource, rigs: list[Rig]) -> Fit:
    """The footage under the calibration that aligns it best."""
    eyes = source.glance()
    evidence = Evidence.of(eyes)
    candidates = sized_for(source, rigs, evidence)
    if evidence:
        trial = min((best_reading(rig, evidence) for rig in candidates), key=lambda each: each.row_error)
        if trial.fits:
            return Fit(with_doubts(source, trial.rig, open_doubts(trial, evidence)))
        if eyes.eyes_agree:
            return Fit(rectified(source, trial.rig), misfit(trial, evidence))
    first = candidates[0]
    fault = f"The calibration {first.name} cannot be checked, since too little matches between the eyes."
    return Fit(with_doubts(source, first, doubts_of(first)), fault, is_judged=False)


def apply_given(source: StereoSource, calibrations: list[Rig]) -> StereoSource:
    """Use the calibration that the user named. If it does not fit, that is a finding."""
    result, fault, is_judged = best_fit(source, calibrations)
    if fault is None or not is_judged:  # the footage's own checks say why it cannot judge
        return result
    finding = Finding("calibration", f"{fault} Calibrate again, or leave out --calibration.")
    return replace(result, findings=(*result.findings, finding))


def apply_nearby(source: StereoSource, folder: Path) -> StereoSource:
    """Use the first calibration in the footage's folder that fits. Any others only cost a warning."""
    skipped = []
    for path in nearby(folder):
        try:
            result, fault, _ = best_fit(source, read_calibration(path))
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
