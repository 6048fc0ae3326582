"""The poster's eight claims, and the rule that judges each. The rules take no account of any result.

A claim is a few statistics, each with a bar. It holds if every 95% interval lies above its bar,
and fails if any lies below. Otherwise, or where too few cells count, it is inconclusive.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..features.stability_index import FeatureStability
from ..fields.binocular import NEAR_HORIZONTAL_DEG, Columns, angle_between_deg
from ..intervals import RESAMPLES, Estimate
from ..measures.measurements import defined

MIN_CELLS_A_SEED, MIN_SEEDS = 10, 2
ALIKE_DEG, ALIKE_OCTAVES = 15, 0.5
INVARIANT = 0.5
MIN_LEAN = 0.1  # the excess of near over far patches, or the reverse, that counts as a lean
FEATURE_RANKS = {"disparity": 0, "colour": 1, "orientation": 1, "luminance": 2, "contrast": 2}


class Test(NamedTuple):
    name: str
    estimate: Estimate
    bar: float

    @property
    def verdict(self) -> str:
        low, high = self.estimate.interval or (-np.inf, np.inf)
        return "holds" if low > self.bar else "fails" if high < self.bar else "inconclusive"


@dataclass(frozen=True)
class Evidence:
    """One table for each seed, in each condition; a control has the confidence condition only."""

    confidence: list[Columns]
    random: list[Columns]
    lean: float  # the share of patches that are near, less the share that are far
    vergence_is_local: bool
    rng: np.random.Generator

    def estimate(
        self,
        values: Callable[[Columns], np.ndarray],
        reduce: Callable[[np.ndarray], Any] = np.mean,
        random: bool = False,
    ) -> Estimate:
        """A statistic of the pooled cells. Seeds are resampled, and then the cells within each."""
        groups = [values(table) for table in (self.random if random else self.confidence)]
        groups = [group[defined(group)] for group in groups]
        if not groups or sum(map(len, groups)) < MIN_CELLS_A_SEED * len(groups):
            return Estimate(np.nan, np.full(RESAMPLES, np.nan))
        draws = np.full(RESAMPLES, np.nan)
        for draw in range(RESAMPLES if len(groups) >= MIN_SEEDS else 0):
            chosen = (groups[seed] for seed in self.rng.integers(len(groups), size=len(groups)))
            cells = np.concatenate(
                [group[self.rng.integers(max(len(group), 1), size=len(group))] for group in chosen]
            )
            draws[draw] = reduce(cells) if len(cells) else np.nan
        return Estimate(float(reduce(np.concatenate(groups))), draws)


def among(chosen: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.where(chosen, values, np.nan)


def feature_order(features: FeatureStability) -> Iterator[Test]:
    for slow, fast in combinations(FEATURE_RANKS, 2):
        if FEATURE_RANKS[slow] < FEATURE_RANKS[fast] and {slow, fast} <= features.index.keys():
            yield Test(f"Index of {slow} minus {fast}", features.index[slow].minus(features.index[fast]), 0)


def alike_subunits(evidence: Evidence) -> Iterator[Test]:
    def alike(table: Columns) -> np.ndarray:
        agree = [
            (table[f"{part}_orientation_difference_deg"] < ALIKE_DEG)
            & (table[f"{part}_frequency_difference_octaves"] < ALIKE_OCTAVES)
            for part in ("subunit", "eye")
        ]
        return np.all(agree, 0).astype(float)

    yield Test(
        "Share of all cells that fit, and agree within 15° and half an octave", evidence.estimate(alike), 0.5
    )


def both_codes(evidence: Evidence) -> Iterator[Test]:
    for code in ("phase", "position"):

        def uses(table: Columns, code: str = code) -> np.ndarray:
            return among(
                defined(table["disparity_class"]), np.isin(table["disparity_class"], [code, "hybrid"])
            )

        yield Test(f"Share of classed cells with {code} disparity", evidence.estimate(uses), 0.15)


def horizontal_preference(evidence: Evidence) -> Iterator[Test]:
    def bias(table: Columns) -> np.ndarray:
        # Only an oblique cell could as well prefer either direction.
        oblique = abs(angle_between_deg(table["orientation_deg"], np.array(0)) - 45) < 22.5
        across, down = abs(table["peak_horizontal_disparity_px"]), abs(table["peak_vertical_disparity_px"])
        return among(oblique & (np.hypot(across, down) >= 1), across > down)

    yield Test(
        "Share of oblique cells whose best disparity is more horizontal than vertical",
        evidence.estimate(bias),
        0.5,
    )


def coverage(evidence: Evidence) -> Iterator[Test]:
    def rarest(orientations_deg: np.ndarray) -> float:
        return np.bincount(np.round(orientations_deg / 30).astype(int) % 6, minlength=6).min() / len(
            orientations_deg
        )

    def span(frequencies_cpp: np.ndarray) -> float:
        return np.ptp(np.log2(np.quantile(frequencies_cpp, [0.05, 0.95])))

    yield Test(
        "Share in the emptiest of six orientation bins",
        evidence.estimate(lambda t: t["orientation_deg"], rarest),
        1 / 24,
    )
    yield Test(
        "Octaves between the 5th and 95th percentile of frequency",
        evidence.estimate(lambda t: t["frequency_cpp"], span),
        1,
    )


def phase_lean(evidence: Evidence) -> Iterator[Test]:
    def agrees(table: Columns) -> np.ndarray:
        steep = angle_between_deg(table["orientation_deg"], np.array(0)) > NEAR_HORIZONTAL_DEG
        phase_rad = table["phase_disparity_rad"]
        return among(steep & defined(phase_rad), phase_rad * np.copysign(1, evidence.lean) > 0)

    yield Test(
        "Share of phase disparities on the side that the patches lean to", evidence.estimate(agrees), 0.5
    )


def invariance(evidence: Evidence) -> Iterator[Test]:
    def invariant(table: Columns) -> np.ndarray:
        return among(defined(table["position_invariance"]), table["position_invariance"] >= INVARIANT)

    def degree(table: Columns) -> np.ndarray:
        return table["position_invariance"]

    yield Test("Share of fitted cells that are position invariant", evidence.estimate(invariant), 0.5)
    yield Test(
        "Mean invariance, confidence minus random",
        evidence.estimate(degree).minus(evidence.estimate(degree, random=True)),
        0,
    )


def imbalance(evidence: Evidence) -> Iterator[Test]:
    def size(table: Columns) -> np.ndarray:
        return abs(table["ocular_dominance"])

    yield Test(
        "Mean size of ocular dominance, random minus confidence",
        evidence.estimate(size, random=True).minus(evidence.estimate(size)),
        0,
    )


FEATURE_CLAIM = "Disparity is the slowest feature, then colour and orientation."
CELL_CLAIMS: dict[str, Callable[[Evidence], Iterator[Test]]] = {
    "Subunits are tuned to orientation and frequency, alike across subunits and eyes.": alike_subunits,
    "Both phase and position coding arise.": both_codes,
    "Cells prefer horizontal disparities whatever their orientation.": horizontal_preference,
    "The cells cover orientations and frequencies.": coverage,
    "Phase differences lean to the same side as the patches' own disparities.": phase_lean,
    "Most cells are position invariant, more so under confidence selection.": invariance,
    "Random selection gives more unbalanced cells.": imbalance,
}


def imposed(rule: Callable[[Evidence], Iterator[Test]], evidence: Evidence) -> str | None:
    """Why the data could not have answered otherwise, if so."""
    if rule is phase_lean and evidence.vergence_is_local:
        return "Verging on a nearby point sets which side the patches' disparities fall on."
    if rule is phase_lean and abs(evidence.lean) < MIN_LEAN:
        return "The recipe's shift centres the patches' disparities, which leaves no side to lean to."
    return None


def judge(tests: list[Test], obstacle: str | None = None) -> dict[str, Any]:
    """The verdict, led by the statistic that decided it."""
    order = ("fails", "inconclusive", "holds")
    deciding = min(tests, key=lambda test: (order.index(test.verdict), test.estimate.value - test.bar))
    reason = obstacle
    if not reason and deciding.verdict == "inconclusive":
        reason = (
            "The interval spans the bar."
            if deciding.estimate.interval
            else "Too few cells, seeds or blocks count."
        )
    return {
        "verdict": "inconclusive" if obstacle else deciding.verdict,
        "reason": reason,
        "statistic": deciding.estimate.summary()["value"],
        "interval": deciding.estimate.interval,
        "tests": [
            {"name": t.name, **t.estimate.summary(), "bar": t.bar, "verdict": t.verdict} for t in tests
        ],
    }


def judge_claims(features: FeatureStability, evidence: dict[str, Evidence]) -> list[dict[str, Any]]:
    """Each claim under the poster recipe, with the same for the other groups under `beside`."""
    tests = list(feature_order(features)) or [Test("No two features vary", Estimate(np.nan, np.empty(0)), 0)]
    first = judge(tests)
    if "colour" not in features.index and first["verdict"] == "holds":
        first = judge(tests, "The footage is grey, so colour could not be ranked.")
    claims = [{"number": 1, "claim": FEATURE_CLAIM, **first, "beside": {}}]
    for number, (claim, rule) in enumerate(CELL_CLAIMS.items(), 2):
        verdicts = {group: judge(list(rule(each)), imposed(rule, each)) for group, each in evidence.items()}
        claims.append({"number": number, "claim": claim, **verdicts.pop("poster"), "beside": verdicts})
    return claims
