"""Align each photograph on its own, and leave out those that cannot be learned from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..footage.source import StereoFrame, StereoSource
from ..support.concurrency import map_ahead
from ..support.messages import Finding, Progress
from ..vision.agreement import EyeAgreement
from ..vision.sizes import MAX_AREA_PX, halvings_to, resize
from .findings import REFUSALS, UNSYNCHRONISED, check_eyes
from .settings import SurveySettings
from .stretches import Stretch

BORDER_SCALE = 0.25  # the map of a photograph's borders is kept at this size, since there may be thousands
NAMES_GIVEN = 3
UNMATCHED = Finding(
    "unmatched",
    "The left and right views have too little in common to be aligned. "
    "Check that they show one scene, with some texture, from side by side.",
)


class Photograph(NamedTuple):
    """One photograph's alignment."""

    stretch: Stretch
    fault: Finding | None  # why it cannot be learned from, if so


def fault_of(eyes: EyeAgreement) -> Finding | None:
    """The finding for which a photograph would be refused, if there is one."""
    for finding in check_eyes(eyes):
        if finding.code in REFUSALS and finding != UNSYNCHRONISED:  # which speaks of movies
            return finding
    return None if eyes.eyes_agree else UNMATCHED


def align_photograph(settings: SurveySettings, pair: StereoFrame) -> Photograph:
    """Fit a photograph's own transform."""
    scale = settings.scale or halvings_to(MAX_AREA_PX, *pair.left.shape)
    eyes = EyeAgreement(scale, [(resize(pair.left, scale), resize(pair.right, scale))])
    stretch = Stretch.plan(range(pair.number, pair.number + 1), eyes, pair.left.shape, scale)
    left_lit, right_lit = (resize(lit, BORDER_SCALE) for lit in stretch.geometry.lit)
    geometry = replace(stretch.geometry, lit=(left_lit, right_lit))
    return Photograph(replace(stretch, geometry=geometry), fault_of(eyes))


def check_left_out(names: Sequence[str], photographs: Sequence[Photograph]) -> Iterator[Finding]:
    """Name the photographs that cannot be used, for each reason."""
    for fault in dict.fromkeys(each.fault for each in photographs if each.fault):
        faulty = [name for name, each in zip(names, photographs) if each.fault == fault]
        further = f" and {len(faulty) - NAMES_GIVEN} more" if len(faulty) > NAMES_GIVEN else ""
        listed = ", ".join(faulty[:NAMES_GIVEN]) + further
        yield Finding("left-out", f"Left out, of {len(names)} photographs: {listed}. {fault.message}")


def align_photographs(
    source: StereoSource, settings: SurveySettings, progress: Progress
) -> tuple[tuple[Stretch, ...], tuple[Finding, ...]]:
    """A stretch for each photograph that can be used, and the findings on the others.

    If none can be used, all are kept, with the findings for which they will be refused.
    """
    photographs = []
    for photograph in map_ahead(partial(align_photograph, settings), source):
        photographs.append(photograph)
        progress("Aligning photographs", len(photographs), len(source))
    usable = tuple(each.stretch for each in photographs if each.fault is None)
    if usable:
        return usable, tuple(check_left_out(source.pair_names, photographs))
    faults = tuple(each.fault for each in photographs if each.fault)
    return tuple(each.stretch for each in photographs), faults
