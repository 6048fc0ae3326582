"""Patterns that are fixed to the sensor. Cells would learn them in place of the scene."""

from collections.abc import Sequence

from ..footage.source import StereoSource
from ..support.messages import Finding
from ..vision.agreement import EyeAgreement
from ..vision.patterns import has_fixed_pattern, has_mosaic, without_mosaic
from ..vision.row_alignment import LEFT, RIGHT
from .views import Redrawing, redrawn, with_finding

MOSAIC_PAIRS = 2
DEMOSAICED = Redrawing("demosaiced", without_mosaic)
MOSAIC = Finding("raw-mosaic", "The frames are raw, and show the sensor's colour mosaic; removed.")
FIXED_PATTERN = Finding(
    "fixed-pattern",
    "A fine pattern is fixed in the frame, and cells would learn it in place of the scene. "
    "Turn off the camera's dot projector, or clear its view, and record again.",
)


def demosaiced(source: StereoSource) -> StereoSource:
    """The source without a raw frame's mosaic, if it has one. Both eyes are treated alike."""
    pairs = list(source.read(source.sampled(MOSAIC_PAIRS)))  # at full size, since halving hides it
    if any(has_mosaic(pair.left) or has_mosaic(pair.right) for pair in pairs):
        return with_finding(redrawn(source, DEMOSAICED), MOSAIC)
    return source


def shows_fixed_pattern(views: Sequence[EyeAgreement]) -> bool:
    """Whether either eye has a pattern that lasts through all the pairs of one size."""
    pairs = [pair for view in views if view.shape == views[0].shape for pair in view.pairs]
    return any(has_fixed_pattern([pair[eye] for pair in pairs]) for eye in (LEFT, RIGHT))
