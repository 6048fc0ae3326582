"""Even out two cameras' exposures. A patch's mean is removed, so it is their contrast that cells see."""

from collections.abc import Iterator

from ..support.messages import Finding
from ..vision.agreement import EyeAgreement

WORTH_CORRECTING, WORTH_REPORTING = 1.05, 1.25  # ratios between the eyes


def imbalance(ratio: float) -> float:
    """A ratio, taken whichever way round makes it 1 or more."""
    return max(ratio, 1 / ratio)


def exposure_ratio(eyes: EyeAgreement) -> float:
    """By how much the right eye's picture is stronger than the left's.

    Brightness measures that best, unless glare or another tone curve has parted the contrast from it.
    """
    have_parted = imbalance(eyes.contrast_ratio / eyes.brightness_ratio) > WORTH_REPORTING
    return eyes.contrast_ratio if have_parted else eyes.brightness_ratio


def choose_gains(ratio: float) -> tuple[float, float]:
    """The factors on the left and right eye that even out a ratio of right over left."""
    if imbalance(ratio) <= WORTH_CORRECTING:
        return 1, 1
    # Dim the stronger eye, since brightening the other would clip it.
    return min(ratio, 1), min(1 / ratio, 1)


def check_exposure(eyes: EyeAgreement) -> Iterator[Finding]:
    """One eye much brighter than the other, or with much more contrast."""
    ratio = exposure_ratio(eyes)
    if imbalance(ratio) > WORTH_REPORTING:
        eye = "right" if ratio > 1 else "left"
        excess = f"{imbalance(ratio) - 1:.0%}"
        how = f"is {excess} brighter" if ratio == eyes.brightness_ratio else f"has {excess} more contrast"
        yield Finding("exposure", f"The {eye} eye {how}; corrected.")
