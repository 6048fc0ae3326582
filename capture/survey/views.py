"""Look at a recording before its geometry is known, and redraw its frames."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..footage.source import GLANCE_PAIRS, StereoSource
from ..footage.track import DerivedTrack, Track
from ..support.messages import Finding
from ..vision.agreement import EyeAgreement
from ..vision.row_alignment import LEFT, RIGHT


class Redrawing(NamedTuple):
    """A change to every frame of an eye. Its name completes "the eye was ..."."""

    name: str
    draw: Callable[[np.ndarray], np.ndarray]


class RedrawnTrack(DerivedTrack):
    """A track whose frames are redrawn as they are read."""

    def __init__(self, base: Track, redrawing: Redrawing) -> None:
        super().__init__(base)
        self.redrawing = redrawing
        self.height, self.width = redrawing.draw(np.zeros((base.height, base.width), np.uint8)).shape

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        return map(self.redrawing.draw, self.base.read(frames, colour))

    def revision(self) -> str:
        return f"{self.base.revision()} {self.redrawing.name}"


def redrawn(source: StereoSource, redrawing: Redrawing, eyes: Sequence[int] = (LEFT, RIGHT)) -> StereoSource:
    """The source with one or both eyes redrawn."""
    left, right = (
        RedrawnTrack(track, redrawing) if eye in eyes else track for eye, track in enumerate(source.tracks)
    )
    return replace(source, tracks=(left, right))


def with_finding(source: StereoSource, finding: Finding) -> StereoSource:
    return replace(source, findings=(*source.findings, finding))


def views_of(source: StereoSource, count: int = GLANCE_PAIRS) -> list[EyeAgreement]:
    """Some sampled pairs, grouped by geometry: all of a movie's together, and each photograph alone."""
    if not source.stills:
        return [source.glance(count)]
    return [EyeAgreement.of_pairs([(pair.left, pair.right)]) for pair in source.read(source.sampled(count))]
