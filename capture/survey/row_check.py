"""Check a new pairing of frames by how well the eyes' rows then agree."""

from typing import NamedTuple

import numpy as np

from ..footage.source import FEWEST_PAIRS, GLANCE_PAIRS, StereoSource

ERROR_QUANTILE = 0.75
NO_WORSE_FACTOR, NO_WORSE_MARGIN_PX = 1.1, 0.06
BETTER_FACTOR, BETTER_MARGIN_PX = 2, 0.2
MORE_MATCHED_FACTOR = 3


class RowFit(NamedTuple):
    """How well some pairs line up."""

    error_px: float  # the vertical mismatch that alignment leaves, or inf if the eyes disagree
    matched_share: float  # of the features

    def is_no_worse(self, other: "RowFit") -> bool:
        return self.error_px < NO_WORSE_FACTOR * other.error_px + NO_WORSE_MARGIN_PX

    def is_clearly_better(self, other: "RowFit") -> bool:
        """Pairs that are far out of step have few matches, so their errors may not show."""
        is_closer = BETTER_FACTOR * self.error_px + BETTER_MARGIN_PX < other.error_px
        return is_closer or self.matched_share > MORE_MATCHED_FACTOR * other.matched_share


NO_FIT = RowFit(np.inf, 0.0)


def row_fit(source: StereoSource) -> RowFit:
    """From a glance at the source."""
    eyes = source.glance()
    if not eyes.eyes_agree:
        return NO_FIT
    error_px = np.quantile(abs(eyes.row_errors_px), ERROR_QUANTILE)
    return RowFit(float(error_px), float(eyes.inliers.sum() / eyes.matches.features))


def are_among(source: StereoSource, other: StereoSource) -> np.ndarray:
    """(pair,): whether the other source has the same pair."""
    partners = np.full(len(source.tracks[0]), -1)
    partners[other.frames[:, 0]] = other.frames[:, 1]
    return partners[source.frames[:, 0]] == source.frames[:, 1]


def borne_out(source: StereoSource, mended: StereoSource, is_convincing: bool) -> StereoSource:
    """Whichever the rows bear out: the source, its mended form, or only the pairs that both have.

    New pairs must line up clearly better than those that they replace. But in a level pan the rows
    agree at any delay, so where the motion `is_convincing`, no worse will do.
    """
    is_shared = are_among(mended, source)
    old, new, shared = (
        source.only(~are_among(source, mended)),
        mended.only(~is_shared),
        mended.only(is_shared),
    )
    if not len(old) or len(mended) < FEWEST_PAIRS:
        return source
    before = row_fit(old)
    after = row_fit(new) if len(new) else NO_FIT
    if len(shared) >= GLANCE_PAIRS:
        usual = row_fit(shared)
        if usual.is_clearly_better(before) and usual.is_clearly_better(after):
            return shared
    is_no_worse = not len(new) or after.is_no_worse(before)
    if after.is_clearly_better(before) or (is_convincing and is_no_worse):
        return mended
    return source
