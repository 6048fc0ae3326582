"""The paper's claims that one model beats another, and the paired test that judges each."""

from typing import Any

import numpy as np
from scipy import stats

SIGNIFICANCE = 0.05
# The paper's significant differences: by what percentage the first model's error is below the second's.
# It gives no figure for the order experiment.
PAPER = {
    ("solid", "C2M", "ND"): 16.5,
    ("solid", "F2M", "ND"): 12.2,
    ("solid", "C2M", "RD"): 19.3,
    ("solid", "F2M", "RD"): 15.2,
    ("noisy", "C2M", "ND"): 7.1,
    ("noisy", "F2M", "ND"): 4.3,
    ("noisy", "C2M", "RD"): 6.6,
    ("noisy", "C2M", "F2M"): 2.85,
    ("planar", "C2M", "ND"): 6.7,
    ("planar", "F2M", "ND"): 8.3,
    ("planar", "F2M", "RD"): 3.0,
    ("solid", "C2M", "C-CF-CMF"): None,
    ("solid", "F2M", "F-CF-CMF"): None,
}


def claimed_percent(task: str, model: str, rival: str) -> float:
    """The gain to be matched. Where the paper gives no size, "very poor" is read as the gain over ND."""
    return PAPER.get((task, model, rival)) or PAPER.get((task, model, "ND")) or 0


def verdict_on(low: float, high: float, claimed: float) -> str:
    """From the ends of a gain's 95% interval, and the gain that is claimed."""
    is_real = low > 0
    falls_short = high < claimed
    if is_real:
        return "smaller" if falls_short else "holds"
    return "fails" if falls_short else "inconclusive"


def judge_gain(task: str, model: str, rival: str, ours: np.ndarray, theirs: np.ndarray) -> dict[str, Any]:
    """Compare the final errors (run,) of `model` and `rival`, run by run."""
    interval, p_value, verdict = None, None, "inconclusive"
    differences_vary = np.ptp(theirs - ours) > 0
    if differences_vary:
        test = stats.ttest_rel(theirs, ours)
        ends_px = test.confidence_interval(1 - SIGNIFICANCE)
        interval = [float(100 * end / theirs.mean()) for end in ends_px]
        p_value = float(test.pvalue)
        verdict = verdict_on(interval[0], interval[1], claimed_percent(task, model, rival))
    return {
        "task": task,
        "model": model,
        "rival": rival,
        "percent": float(100 * (1 - ours.mean() / theirs.mean())),
        "interval": interval,
        "p": p_value,
        "paper_percent": PAPER.get((task, model, rival)),
        "verdict": verdict,
    }
