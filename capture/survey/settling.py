"""The steps of opening a recording that decode frames, in their order."""

from collections.abc import Callable
from dataclasses import replace

from ..footage.settings import FootageSettings
from ..footage.source import StereoSource
from ..support.messages import Progress, silent
from .mounting import remounted
from .sensor import FIXED_PATTERN, demosaiced, shows_fixed_pattern
from .sign import calibrated_sign, sign_of, with_sign
from .synchrony import synchronise
from .views import views_of, with_finding

Step = Callable[[StereoSource], StereoSource]


def unchanged(source: StereoSource) -> StereoSource:
    return source


def in_step(source: StereoSource, settings: FootageSettings, progress: Progress) -> StereoSource:
    """The source with its eyes at the same instants, and in the order that the user chose."""
    source = synchronise(source, progress)
    return source.swapped() if settings.swap_eyes else source


def in_order(source: StereoSource, swap_eyes: bool | None, rectify: Step) -> StereoSource:
    """The source with near positive, and rectified. A calibration is surer of the sign than the scene."""
    rectified = rectify(source)
    return with_sign(rectified, calibrated_sign(rectified) or sign_of(source), swap_eyes)


def settle(
    source: StereoSource, progress: Progress = silent, *, settings: FootageSettings, rectify: Step
) -> StereoSource:
    """Correct what can be corrected, with a finding for each. `rectify` applies a calibration, if any."""
    source = demosaiced(source)
    views = views_of(source)
    if shows_fixed_pattern(views):  # it is what the eyes match by, so they say nothing of the scene
        source = replace(with_finding(source, FIXED_PATTERN), sign_verified=False)
        return rectify(in_step(source, settings, progress))

    if not settings.as_recorded and (mounted := remounted(source, views, settings.swap_eyes)) is not source:
        # A calibration describes the frames as they were recorded, and may itself explain them.
        rectified = rectify(source)
        if rectified.calibration:
            mounted = remounted(rectified, views_of(rectified), settings.swap_eyes)
        source, rectify = replace(mounted, warnings=rectified.warnings), unchanged
    return in_order(in_step(source, settings, progress), settings.swap_eyes, rectify)
