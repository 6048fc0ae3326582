"""Keep two eyes in step through a whole recording, by their motion, which a rigid rig gives to both at once.

`changes` records each eye's motion, `likeness` compares the records, `delays` aligns them, and
`following` pairs the frames anew. Here that pairing is checked against the rows, and reported.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..footage.pairing import period_s
from ..footage.source import FEWEST_PAIRS, StereoSource, is_within
from ..support.messages import Finding, Progress, first_few, silent
from .changes import Changes, extended, record_changes
from .delays import REACH
from .following import CONVINCING, FEWEST_TO_JUDGE, UNRELATED, Following
from .lapses import find_frozen, interleaved, runs
from .rates import at_best_rate
from .row_check import borne_out, row_fit
from .views import with_finding

MIN_FRAMES = 12
LEAST_SHARE = 0.1  # if fewer pairs than this and than MIN_FRAMES are in step, none is relied on
EYES = ("left", "right")
# Eyes in step are at least this alike, where a thumbnail's motion has this SD over time.
UNEVEN_PX, LEAST_LIKENESS = (0.1, 0.3, 1.0), (0.2, 0.2, 0.45)
MISMATCHED_PX = 1.5  # of the rows, after alignment
BACKWARDS_FACTOR = 1.5  # by which the right eye must be more alike when it is turned round

UNSYNCHRONISED = Finding(
    "unsynchronised",
    "The eyes do not show one scene at the same instants. "
    "Check that they are from the same take, or give their delay with --offset.",
)


def how_often(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def late_start(following: Following) -> Finding:
    """The finding that the first delay has been corrected."""
    delay = following.first_delay_s / period_s(following.clocks_s[1])
    eye = "right" if delay > 0 else "left"
    frames = f"{abs(round(delay, 1)):g}"
    frames += " frame" if frames == "1" else " frames"
    return Finding("offset", f"The {eye} eye starts {frames} late; corrected. Use --offset to overrule this.")


def slips(following: Following) -> Finding:
    """The finding that the eyes have lost step, or run at other rates than they say."""
    left_out = "Frames are paired again where that is sure, and the rest are left out."
    if following.stretch != 1:
        rate = f"{1 / following.stretch:.2f} times the rate that it states"
        return Finding("slipped", f"Against the left eye, the right runs at {rate}. {left_out}")
    doubts = runs(~following.sure | following.slips)
    doubts_s = following.comparison.times_s(doubts)
    times = first_few([f"{start_s:.2f} to {end_s:.2f} s" for start_s, end_s in doubts_s])
    return Finding("slipped", f"The eyes lose step {how_often(len(doubts))}, within {times}. {left_out}")


def freezes(source: StereoSource, eye: int, frames: np.ndarray) -> Finding:
    """The finding that these frames of an eye's track are frozen."""
    clock_s = source.clocks_s[eye]
    stretches = runs(np.isin(np.arange(len(clock_s)), frames))
    times = first_few([f"{clock_s[start]:.2f} to {clock_s[end - 1]:.2f} s" for start, end in stretches])
    message = (
        f"The {EYES[eye]} eye freezes {how_often(len(stretches))}, from {times}. Those pairs are left out."
    )
    return Finding("frozen", message)


def are_apart(source: StereoSource, as_given: Following, following: Following) -> bool:
    """Whether the eyes plainly move differently at every delay, or one is played backwards."""
    if following.weights.sum() < FEWEST_TO_JUDGE:
        return False
    likeness = following.mean_likeness()
    unevenness_px = min(following.comparison.left.unevenness_px, following.comparison.right.unevenness_px)
    if likeness < np.interp(unevenness_px, UNEVEN_PX, LEAST_LIKENESS, left=-np.inf):
        return True
    # Smooth motion is somewhat alike by chance. Eyes that disagree altogether are judged by the survey.
    if following.merit < UNRELATED and MISMATCHED_PX < row_fit(source).error_px < np.inf:
        return True
    return as_given.backwards().merit > max(BACKWARDS_FACTOR * likeness, CONVINCING)


def with_unpaired_ends(source: StereoSource, changes: Sequence[Changes], progress: Progress) -> list[Changes]:
    """The records with the frames before the first pair and after the last, which may yet find partners."""
    start_s, end_s = source.span_s
    reach_s = REACH / source.rate_hz
    spans_s = source.span_s, (start_s - reach_s, end_s + reach_s)
    wanted = [np.flatnonzero(is_within(clock_s, span_s)) for clock_s, span_s in zip(source.clocks_s, spans_s)]
    return [extended(*eye, progress) for eye in zip(changes, source.tracks, wanted)]


def paired_again(source: StereoSource, following: Following) -> StereoSource:
    """The source with as much of what was found as the rows bear out."""
    starts_late = bool(following.first_delay_s)
    is_convincing = following.is_convincing
    steady = source
    if starts_late and following.is_steady:
        steady = following.steadied(source)
        if borne_out(source, steady, is_convincing) is not steady:
            return source
        is_convincing = False  # the motion has made its case, and only its doubts remain
    mended = following.mended(source)
    chosen = borne_out(steady, mended, is_convincing)
    if starts_late and (steady is not source or chosen is mended):
        chosen = replace(chosen, findings=(*source.findings, late_start(following)))
    return chosen if chosen.frames is steady.frames else with_finding(chosen, slips(following))


def without_lapses(source: StereoSource, following: Following) -> StereoSource:
    """The source less the pairs in which an eye is frozen, or whose frames are too far apart in time."""
    changes = following.changes
    kept = ~interleaved(source, changes[0])
    for eye in range(len(EYES)):
        frozen = find_frozen(source, changes, eye, following.mean_likeness())
        if len(frozen):
            kept &= ~np.isin(source.frames[:, eye], frozen)
            source = with_finding(source, freezes(source, eye, frozen))
    return source if kept.all() else source.only(kept)


def followed(source: StereoSource, progress: Progress) -> StereoSource:
    """The pairs that are in step, with a finding for each fault. There may be none."""
    as_given = Following(record_changes(source, progress), source.clocks_s)
    if as_given.is_in_step and as_given.ends_well:
        return without_lapses(source, as_given)

    changes = with_unpaired_ends(source, as_given.changes, progress)
    following = at_best_rate(Following(changes, source.clocks_s))
    delay_is_given = source.reading is not None and source.reading.offset is not None
    if delay_is_given and following.first_delay_s:
        return source
    if not delay_is_given and are_apart(source, as_given, following):
        return with_finding(source, UNSYNCHRONISED)
    return without_lapses(paired_again(source, following), following)


def synchronise(source: StereoSource, progress: Progress = silent) -> StereoSource:
    """Pair the frames anew wherever the eyes are out of step, and leave out those that are in doubt.

    A delay that the user gave stands. If the motion starts at another one, the pairs are left as they are.
    """
    if source.stills or len(source) < MIN_FRAMES:
        return source
    in_step = followed(source, progress)
    if len(in_step) < min(LEAST_SHARE * len(source), MIN_FRAMES) + FEWEST_PAIRS:
        return replace(source, findings=(*in_step.findings, UNSYNCHRONISED))
    return in_step
