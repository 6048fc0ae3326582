"""Find which eye is which, and so the sign of disparity.

No cue holds for every rig, so each gives a score: positive if the eyes are in order, and negative if they
are swapped. The scores are added, and a swap takes a clear total.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..footage.source import GLANCE_PAIRS, SAMPLED_PAIRS, StereoSource
from ..support.concurrency import map_ahead
from ..support.messages import Finding
from ..vision.agreement import CLOSE_PX, EyeAgreement
from ..vision.occlusion import occlusion_score
from ..vision.row_alignment import MIN_MATCHES
from .views import views_of, with_finding

CLEAR = 2.0  # a total score
CLEAR_IN_ONE_PAIR = 3.0  # one scene can mislead several cues at once

NEARLY_ALL = 0.75

MIN_DEPTH_PX, DEPTH_QUANTILES = 1, [0.05, 0.95]
FULL_KEYSTONE = 0.015  # a degree or two of toe-in
NO_KEYSTONE = 0.004
KEYSTONE_WEIGHT, GROUND_WEIGHT = 1.5, 2.5
MOST_TRIALS = 90e6  # pixels times disparities, over all the pairs in which occlusions are sought
CHANCE_OCCLUSIONS = 1.0  # standard errors, which count for nothing

SWAPPED = Finding("swapped", "The eyes are swapped; corrected. Use --no-swap-eyes to overrule this.")


class Cues(NamedTuple):
    """The scores that matched points give, at no cost."""

    side: float = 0  # parallel cameras give no negative disparity; toe-in and cropping do
    keystone: float = 0  # rigs are seldom toed out, unless they are swapped
    ground: float = 0  # what lies lower is nearer, unless the rig is upside down or looks up

    @property
    def suffice(self) -> bool:
        """Whether they all bear out the order of the eyes, so that nothing more need be measured."""
        least_keystone = -KEYSTONE_WEIGHT * NO_KEYSTONE / FULL_KEYSTONE
        none_objects = self.side > 0 and self.keystone > least_keystone and self.ground >= 0
        return none_objects and sum(self) >= CLEAR


def ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place in ascending order."""
    return values.argsort().argsort()


def cues_of(eyes: EyeAgreement) -> Cues:
    """The cues in some pairs of one rig. Points that may be burnt into both eyes have no say."""
    in_scene = ~eyes.matches.coincident[eyes.inliers]
    if in_scene.sum() < MIN_MATCHES:
        return Cues()
    disparities_px = eyes.disparities_px[in_scene]
    rows_px = eyes.matches.points[eyes.inliers][in_scene, 0, 1]
    far_px, near_px = np.quantile(disparities_px, DEPTH_QUANTILES)
    has_depth = near_px - far_px > MIN_DEPTH_PX
    slope = np.corrcoef(ranks(rows_px), ranks(disparities_px))[0, 1] if has_depth else 0
    return Cues(
        side=int(far_px > 0) - int(near_px < 0),
        keystone=KEYSTONE_WEIGHT * float(np.clip(eyes.keystone.toe_in / FULL_KEYSTONE, -1, 1)),
        ground=GROUND_WEIGHT * float(slope),
    )


def score_of(views: Sequence[EyeAgreement]) -> float:
    """The total score of some views, each of which has a geometry of its own."""
    cues = Cues(*np.mean([cues_of(view) for view in views], 0))
    if cues.suffice:
        return sum(cues)
    trials = MOST_TRIALS / sum(len(view.pairs) for view in views)
    occlusions = sum(map_ahead(lambda view: occlusion_score(view, trials), views)) / np.sqrt(len(views))
    beyond_chance = np.sign(occlusions) * max(abs(occlusions) - CHANCE_OCCLUSIONS, 0)
    return float(sum(cues) + beyond_chance)


def rigid_views(source: StereoSource, count: int = GLANCE_PAIRS) -> list[EyeAgreement]:
    """The `views_of` whose eyes agree closely, and so show depth and not the motion between two times."""
    if any(finding.code == "unsynchronised" for finding in source.findings):
        return []
    views = views_of(source, count)
    rigid = [view for view in views if view.is_rigid]
    if rigid or source.stills:
        return rigid
    # If a camera was bumped, the pairs do not agree together, but nearly every one does on its own.
    singles = [EyeAgreement(views[0].scale, [pair]) for pair in views[0].pairs]
    close = [single for single in singles if single.row_scatter_px < CLOSE_PX]
    return close if len(close) > NEARLY_ALL * len(singles) else []


def sign_of(source: StereoSource) -> int:
    """1 if the scene clearly shows the eyes to be in order, -1 if swapped, and 0 if it is unclear."""
    clear = CLEAR if len(source) > 1 else CLEAR_IN_ONE_PAIR
    for count in (GLANCE_PAIRS, SAMPLED_PAIRS):
        views = rigid_views(source, count)
        score = score_of(views) if views else 0
        if abs(score) >= clear:
            return int(np.sign(score))
        if count >= len(source):
            break
    return 0


def calibrated_sign(source: StereoSource) -> int:
    """As `sign_of`, from a calibration that fits: its baseline and the disparities must say the same."""
    if not source.calibration or any(finding.code == "calibration" for finding in source.findings):
        return 0
    sign = source.calibration.baseline_sign
    medians_px = [np.median(view.disparities_px) for view in rigid_views(source)]
    return sign if medians_px and sign * np.median(medians_px) > MIN_DEPTH_PX else 0


def overruled(swap_eyes: bool) -> Finding:
    """The finding that the scene speaks against the user's choice."""
    option = "--swap-eyes" if swap_eyes else "--no-swap-eyes"
    return Finding("swapped", f"With {option}, the eyes seem to be swapped: near is far. Leave it out.")


def with_sign(source: StereoSource, sign: int, swap_eyes: bool | None) -> StereoSource:
    """Act on what `sign_of` says of a source, to which the user's choice has been applied already."""
    if sign >= 0:
        return replace(source, sign_verified=sign > 0)
    if swap_eyes is None:
        return replace(with_finding(source.swapped(), SWAPPED), sign_verified=True)
    return replace(with_finding(source, overruled(swap_eyes)), sign_verified=False)
