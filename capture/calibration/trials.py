"""Let points that both eyes see choose among the ways in which a calibration can be meant.

A file does not say which of its cameras the footage calls the left. Some do not say their frame size,
their model of lens, or which way their rotation turns.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..vision.agreement import EyeAgreement
from ..vision.row_alignment import MIN_MATCHES
from .conventions import Rig
from .model import FISHEYE_COEFFICIENTS, Calibration, Doubt

MAX_ROW_ERROR = 1.5  # in the pixels of `Evidence.pixel_px`, as are the next two
ALIKE_MARGIN = 0.05
CLEAR_DISPARITY = 1.0
ALIKE_FACTOR = 1.5  # row errors that differ by no more than this and the margin settle nothing
MIN_SHARE_KEPT = 0.35


@dataclass(frozen=True)
class Evidence:
    """Points (match, eye, xy) of the recorded frames, and the size of the pixels they were matched in."""

    matches_px: np.ndarray
    pixel_px: float

    @classmethod
    def of(cls, eyes: EyeAgreement) -> Self | None:
        """The matches that are likely to be true, if there are enough."""
        # Strong distortion can defeat the row model, and that is what a calibration is for.
        shrunk_px = eyes.matches.points[eyes.inliers] if eyes.eyes_agree else eyes.matches.points
        if len(shrunk_px) < MIN_MATCHES:
            return None
        return cls((shrunk_px + 0.5) / eyes.scale - 0.5, 1 / eyes.scale)


@dataclass(frozen=True)
class Trial:
    """A rig, and the median row error and disparity that it gives, in the pixels of the matching."""

    rig: Rig
    row_error: float
    disparity: float

    @classmethod
    def of(cls, rig: Rig, evidence: Evidence) -> Self:
        left, right = (rig.rectify_points(evidence.matches_px[:, eye], eye) for eye in (0, 1))
        differences = (left - right) / evidence.pixel_px
        across, down = differences[np.isfinite(differences).all(1)].T
        if not len(across):
            return cls(rig, np.inf, 0.0)
        return cls(rig, float(np.median(abs(down))), float(np.median(across)))

    @property
    def fits(self) -> bool:
        return self.row_error <= MAX_ROW_ERROR and self.rig.share_kept >= MIN_SHARE_KEPT

    def rivals(self, other: "Trial") -> bool:
        """Whether its rows agree about as well as the other's, or better."""
        return self.row_error <= ALIKE_FACTOR * other.row_error + ALIKE_MARGIN

    @property
    def is_behind(self) -> bool:
        """Whether it puts the scene behind the cameras. Remap tables have no baseline to tell by."""
        return -self.rig.baseline_sign * self.disparity > CLEAR_DISPARITY


def doubts_of(rig: Rig) -> tuple[Doubt, ...]:
    return rig.doubts if isinstance(rig, Calibration) else ()


def reread(rig: Rig, doubt: Doubt) -> Rig:
    """The rig that the same numbers describe, if one doubtful matter is taken the other way."""
    if not isinstance(rig, Calibration):
        return rig
    if doubt == "rotation":
        return replace(rig, rotation=rig.rotation.T)
    left, right = (
        lens._replace(distortion=lens.distortion[:FISHEYE_COEFFICIENTS], fisheye=not lens.fisheye)
        for lens in rig.lenses
    )
    return replace(rig, lenses=(left, right))


def best_reading(rig: Rig, evidence: Evidence) -> Trial:
    """The way to take a rig that aligns the rows best. Of ways that do alike, it is the likeliest."""
    readings = [rig]
    for doubt in doubts_of(rig):
        readings += [reread(reading, doubt) for reading in readings]
    trials = [Trial.of(reading, evidence) for reading in readings]
    # Exchanging the cameras also undoes a transposed rotation, but only by an impossible geometry.
    exchanged = [Trial.of(reading.swapped(), evidence) for reading in readings]
    trials += [trial for trial in exchanged if not trial.is_behind]
    best = min(trials, key=lambda trial: trial.row_error)
    rivals = [trial for trial in trials if trial.rivals(best)]
    return min(rivals, key=lambda trial: (trial.is_behind, trial.rig.baseline_sign < 0))


def open_doubts(trial: Trial, evidence: Evidence) -> list[Doubt]:
    """The doubts that the rows do not settle."""
    rig = trial.rig
    return [doubt for doubt in doubts_of(rig) if Trial.of(reread(rig, doubt), evidence).rivals(trial)]


def shown_unscaled(rig: Rig, size: tuple[int, int], evidence: Evidence) -> Calibration | None:
    """A rig of no stated size as it stands, if the rows show it to be off centre and not rescaled."""
    if not isinstance(rig, Calibration) or rig.size or not rig.is_centred_in(*size):
        return None
    unscaled = replace(rig, size=size)
    rescaled = unscaled.zoomed(*[rig.apparent_zoom(*size)] * 2)
    return None if best_reading(rescaled, evidence).rivals(best_reading(unscaled, evidence)) else unscaled
