"""Align each photograph on its own, and leave out those that cannot be learned from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..footage.source import StereoFrame, StereoSource
from ..support.concurrency import map_ahead
from ..support.messages import Finding, Progress, first_few
from ..vision.agreement import EyeAgreement
from ..vision.sizes import MAX_AREA_PX, halvings_to, resize
from .findings import REFUSALS, UNSYNCHRONISED, check_eyes
from .mixed_order import exchanged, is_swapped, order_is_open
from .planning import suitable_shrinks
from .settings import SurveySettings
from .stretches import Stretch
from .views import with_finding

BORDER_SCALE = 0.25  # the map of a photograph's borders is kept at this size, since there may be thousands
UNMATCHED = Finding(
    "unmatched",
    "The left and right views have too little in common to be aligned. "
    "Check that they show one scene, with some texture, from side by side.",
)


class Photograph(NamedTuple):
    """One photograph's alignment."""

    stretch: Stretch
    fault: Finding | None  # why it cannot be learned from, if so
    was_swapped: bool


def fault_of(eyes: EyeAgreement) -> Finding | None:
    """The finding for which a photograph would be refused, if there is one."""
    for finding in check_eyes(eyes):
        if finding.code in REFUSALS and finding != UNSYNCHRONISED:  # which speaks of movies
            return finding
    return None if eyes.eyes_agree else UNMATCHED


def align_photograph(settings: SurveySettings, may_swap: bool, pair: StereoFrame) -> Photograph:
    """Fit a photograph's own transform."""
    scale = settings.scale or halvings_to(MAX_AREA_PX, *pair.left.shape)
    left, right = resize(pair.left, scale), resize(pair.right, scale)
    eyes = EyeAgreement(scale, [(left, right)])
    was_swapped = may_swap and is_swapped(eyes)
    if was_swapped:
        eyes = EyeAgreement(scale, [(right, left)])
    if settings.scale is None:
        scale *= suitable_shrinks(eyes, settings)[0]
    stretch = Stretch.plan(range(pair.number, pair.number + 1), eyes, pair.left.shape, scale)
    left_lit, right_lit = (resize(lit, BORDER_SCALE) for lit in stretch.geometry.lit)
    geometry = replace(stretch.geometry, lit=(left_lit, right_lit))
    return Photograph(replace(stretch, geometry=geometry), fault_of(eyes), was_swapped)


def check_left_out(names: Sequence[str], photographs: Sequence[Photograph]) -> Iterator[Finding]:
    """Name the photographs that cannot be used, for each reason."""
    for fault in dict.fromkeys(each.fault for each in photographs if each.fault):
        faulty = first_few([name for name, each in zip(names, photographs) if each.fault == fault])
        yield Finding("left-out", f"Left out, of {len(names)} photographs: {faulty}. {fault.message}")


def in_one_order(source: StereoSource, photographs: Sequence[Photograph]) -> StereoSource:
    """The source with the eyes of each photograph as they were aligned, and a finding if that changes it."""
    numbers = [number for number, each in enumerate(photographs) if each.was_swapped]
    if not numbers:
        return source
    names = source.pair_names
    swapped = first_few([names[number] for number in numbers])
    message = f"Unlike the rest, these have their eyes swapped: {swapped}. Corrected."
    return with_finding(exchanged(source, numbers), Finding("mixed-order", message))


def align_photographs(
    source: StereoSource, settings: SurveySettings, progress: Progress
) -> tuple[StereoSource, tuple[Stretch, ...], tuple[Finding, ...]]:
    """The source in one order, a stretch for each photograph that can be used, and findings on the others.

    If none can be used, all are kept, with the findings for which they will be refused.
    """
    photographs = []
    for photograph in map_ahead(partial(align_photograph, settings, order_is_open(source)), source):
        photographs.append(photograph)
        progress("Aligning photographs", len(photographs), len(source))
    source = in_one_order(source, photographs)
    usable = tuple(each.stretch for each in photographs if each.fault is None)
    if usable:
        return source, usable, tuple(check_left_out(source.pair_names, photographs))
    faults = tuple(each.fault for each in photographs if each.fault)
    return source, tuple(each.stretch for each in photographs), faults
