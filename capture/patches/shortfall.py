"""Tell the user why a recording gave too few samples, and what to try."""

import numpy as np

from .sampling import Sampler
from .selection import Fate

CURES = {
    Fate.LOST: "were too blank or too fast to follow (try a smaller --scale)",
    Fate.SLOW: "hardly moved (try a longer --lag)",
    Fate.FAST: "moved too far (try a smaller --scale or --lag)",
    Fate.OUTSIDE: "lay outside an eye's view",
    Fate.FLAT: "had too little contrast (try a lower --min-contrast)",
    Fate.UNMATCHED: "did not match between the eyes (try a lower --threshold)",
}
MOST_REASONS = 2
NOTABLE_SHARE = 0.02
MORE_FOOTAGE = "Ask for fewer --samples, or give more footage."


def commonest_failures(fates: np.ndarray) -> str:
    """The main reasons for which sites failed, from the count of each `Fate`."""
    shares = fates / max(fates.sum() - fates[Fate.COMMON], 1)  # those were passed over untried
    commonest = sorted(CURES, key=lambda fate: -shares[fate])[:MOST_REASONS]
    reasons = [f"{shares[fate]:.0%} {CURES[fate]}" for fate in commonest if shares[fate] > NOTABLE_SHARE]
    return " and ".join(reasons) or "all passed"


def explain_shortfall(sampler: Sampler) -> str:
    """Why the sampler found fewer samples than were wanted."""
    if not sampler.survey.valid_share:
        return "The footage is black. Check the lens caps and the exposure."
    if not sampler.grounds.most_sites:
        return f"No patch of {sampler.settings.size_px} px fits in the picture. Use a smaller --size."
    if not len(sampler.starts):
        return f"No two frames lie {sampler.survey.lag} apart without a gap. Use a shorter --lag."
    if sampler.cuts >= sampler.moments_tried:
        return "Most steps look like cuts: the frames are blank, out of order or very fast."
    return f"Of the places tried, {commonest_failures(sampler.fates)}."
