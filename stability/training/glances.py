"""The samples that a second layer learns from."""

from dataclasses import replace

from capture import PatchSettings
from capture.support import checked_settings

GLANCE_SIDES = 0.8  # the longest eye movement, as a share of a patch's side
VERGENCE_ERROR_SIDES = 0.2
MOST_SAMPLES = 30_000


def unit_patches(settings: PatchSettings | None = None) -> PatchSettings:
    """How to cut the pairs that a second layer learns from.

    The eyes move far enough to see other texture, and keep their vergence. That has an error of its own in
    each sample, so that disparities vary even where the scene's do not.

    Parameters
    ----------
    settings
        How the first layer's patches were cut.

    Returns
    -------
    PatchSettings
    """
    settings = checked_settings(settings, PatchSettings)
    return replace(
        settings,
        eye_movements="only",
        drift=GLANCE_SIDES,
        jitter_px=VERGENCE_ERROR_SIDES * settings.size_px,
        samples=min(settings.samples, MOST_SAMPLES),
    )
