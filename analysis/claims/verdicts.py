"""From a claim's criteria to its verdict.

A claim holds if all its criteria hold, and fails if any fails. Otherwise, or where something stood in
the way of a fair test, it is inconclusive.
"""

from collections.abc import Mapping
from typing import Any

from ..intervals import Estimate, no_estimate
from .evidence import Evidence
from .rules import CELL_CLAIMS, FEATURE_CLAIM, Criterion, feature_order, imposed

WORST_FIRST = ("fails", "inconclusive", "holds")

Verdict = dict[str, Any]  # as JSON holds it


def deciding_criterion(criteria: list[Criterion]) -> Criterion:
    """The one with the worst verdict and, among those, the least margin over its bar."""

    def standing(criterion: Criterion) -> tuple[int, float]:
        return WORST_FIRST.index(criterion.verdict), criterion.estimate.value - criterion.bar

    return min(criteria, key=standing)


def why_open(criterion: Criterion) -> str | None:
    """Why a criterion is inconclusive, if it is."""
    if criterion.verdict != "inconclusive":
        return None
    if criterion.estimate.interval:
        return "The interval spans the bar."
    return "Too few cells, seeds or blocks count."


def judge(criteria: list[Criterion], obstacle: str | None = None) -> Verdict:
    """The verdict, led by the statistic that decided it. An `obstacle` is a reason to leave it open."""
    deciding = deciding_criterion(criteria)
    return {
        "verdict": "inconclusive" if obstacle else deciding.verdict,
        "reason": obstacle or why_open(deciding),
        "statistic": deciding.estimate.summary()["value"],
        "interval": deciding.estimate.interval,
        "tests": [
            {"name": each.name, **each.estimate.summary(), "bar": each.bar, "verdict": each.verdict}
            for each in criteria
        ],
    }


def judge_features(index: Mapping[str, Estimate]) -> Verdict:
    """The first claim, from each feature's stability index. Grey footage can refute it, but not prove it."""
    criteria = list(feature_order(index))
    if not criteria:
        return judge([Criterion("No two features vary", no_estimate(), 0)])
    verdict = judge(criteria)
    if "colour" not in index and verdict["verdict"] == "holds":
        return judge(criteria, "The footage is grey, so colour could not be ranked.")
    return verdict


def judge_claims(index: Mapping[str, Estimate], evidence: Mapping[str, Evidence]) -> list[Verdict]:
    """Each claim under the poster recipe, with the same for the other groups under `beside`."""
    claims = [{"number": 1, "claim": FEATURE_CLAIM, **judge_features(index), "beside": {}}]
    for number, (claim, rule) in enumerate(CELL_CLAIMS.items(), start=2):
        by_group = {}
        for group, cells in evidence.items():
            by_group[group] = judge(list(rule(cells)), imposed(rule, cells))
        poster = by_group.pop("poster")
        claims.append({"number": number, "claim": claim, **poster, "beside": by_group})
    return claims
