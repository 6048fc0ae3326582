"""The poster's nine claims, each as statistics that must lie above a bar.

No bar is fitted to a result. `verdicts.py` judges by them.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..fields.binocular import MONOCULAR, NEAR_HORIZONTAL_DEG, angle_between_deg
from ..fields.columns import Columns, defined
from ..intervals import Estimate, SeedEstimate
from ..neurons.distance import Shapes, distances
from ..neurons.recorded import macaque_neurons
from .evidence import Evidence, joined

# The poster's order, slowest first. It does not order features of one rank.
FEATURE_RANKS = {"disparity": 0, "colour": 1, "orientation": 1, "luminance": 2, "contrast": 2}

MOST = 0.5
ALIKE_DEG, ALIKE_OCTAVES = 15, 0.5
MIN_CODE_SHARE = 0.15  # of the cells, for a code to have arisen
DIAGONAL_DEG, OBLIQUE_WITHIN_DEG = 45, 22.5
MIN_DIRECTED_PX = 1  # a smaller disparity has no clear direction
ORIENTATION_BINS = 6
MIN_BIN_SHARE = 1 / 24  # a quarter of an even share
SPAN_QUANTILES = (0.05, 0.95)
MIN_SPAN_OCTAVES = 1
MOST_DISTANCE = 0.15  # from V1; about twice that between two halves of it
MIN_LEAN = 0.1  # the excess of near over far patches, or the reverse, that counts as a lean
INVARIANT = 0.5  # the position invariance from which a cell counts as invariant

# Two conditions always differ a little, so a difference must be large enough to matter. It does if it
# equals a change of kind in as many cells as it takes for a code to have arisen.
MIN_INVARIANCE_GAIN = MIN_CODE_SHARE * (1 - INVARIANT)  # from barely invariant to wholly so
MIN_DOMINANCE_GAIN = MIN_CODE_SHARE * MONOCULAR  # from balanced to nearly monocular


class Criterion(NamedTuple):
    """One statistic of a claim, and the bar that it must lie above."""

    name: str
    estimate: Estimate
    bar: float

    @property
    def verdict(self) -> str:
        """It holds if the whole 95% interval is above the bar, and fails if the whole is below."""
        low, high = self.estimate.bounds
        if low > self.bar:
            return "holds"
        if high < self.bar:
            return "fails"
        return "inconclusive"


Rule = Callable[[Evidence], Iterator[Criterion]]


def among(counted: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The values of the cells that count, and NaN for the others."""
    return np.where(counted, values, np.nan)


def tilt_deg(table: Columns) -> np.ndarray:
    """How far each cell's stripes are from horizontal, from 0 to 90."""
    return angle_between_deg(table["orientation_deg"], np.array(0))


def feature_order(index: Mapping[str, Estimate]) -> Iterator[Criterion]:
    """Claim 1: of every two features that the poster orders, the slower has the higher stability index."""
    measured = [name for name in FEATURE_RANKS if name in index]
    for slow, fast in combinations(measured, 2):
        if FEATURE_RANKS[slow] < FEATURE_RANKS[fast]:
            yield Criterion(f"Index of {slow} minus {fast}", index[slow].minus(index[fast]), 0)


def is_alike(table: Columns) -> np.ndarray:
    """1 where both subunits and both eyes agree. A cell that was not fitted counts, as 0."""
    agreements = []
    for part in ("subunit", "eye"):
        agreements.append(table[f"{part}_orientation_difference_deg"] < ALIKE_DEG)
        agreements.append(table[f"{part}_frequency_difference_octaves"] < ALIKE_OCTAVES)
    return np.all(agreements, axis=0).astype(float)


def alike_subunits(evidence: Evidence) -> Iterator[Criterion]:
    """Claim 2."""
    name = "Share of all cells that fit, and agree within 15° and half an octave"
    yield Criterion(name, evidence.estimate(is_alike), MOST)


def uses_code(code: str, table: Columns) -> np.ndarray:
    """Among classed cells, 1 for those with this code. A hybrid cell has both."""
    classes = table["disparity_class"]
    return among(defined(classes), np.isin(classes, [code, "hybrid"]))


def both_codes(evidence: Evidence) -> Iterator[Criterion]:
    """Claim 3."""
    for code in ("phase", "position"):
        share = evidence.estimate(partial(uses_code, code))
        yield Criterion(f"Share of classed cells with {code} disparity", share, MIN_CODE_SHARE)


def prefers_horizontal(table: Columns) -> np.ndarray:
    """Among oblique cells, which alone could as well prefer either direction."""
    is_oblique = abs(tilt_deg(table) - DIAGONAL_DEG) < OBLIQUE_WITHIN_DEG
    across_px = abs(table["peak_horizontal_disparity_px"])
    down_px = abs(table["peak_vertical_disparity_px"])
    has_direction = np.hypot(across_px, down_px) >= MIN_DIRECTED_PX
    return among(is_oblique & has_direction, across_px > down_px)


def horizontal_preference(evidence: Evidence) -> Iterator[Criterion]:
    """Claim 4."""
    name = "Share of oblique cells whose best disparity is more horizontal than vertical"
    yield Criterion(name, evidence.estimate(prefers_horizontal), MOST)


def emptiest_bin_share(orientations_deg: np.ndarray) -> float:
    """The bins are centred on 0, 30, ... 150 degrees, and the first wraps round."""
    bin_width_deg = 180 / ORIENTATION_BINS
    bins = np.round(orientations_deg / bin_width_deg).astype(int) % ORIENTATION_BINS
    return np.bincount(bins, minlength=ORIENTATION_BINS).min() / len(orientations_deg)


def span_octaves(frequencies_cpp: np.ndarray) -> float:
    """The range of the frequencies, leaving out the extremes."""
    lowest, highest = np.log2(np.quantile(frequencies_cpp, SPAN_QUANTILES))
    return highest - lowest


def coverage(evidence: Evidence) -> Iterator[Criterion]:
    """Claim 5."""
    emptiest = evidence.estimate(lambda table: table["orientation_deg"], emptiest_bin_share)
    yield Criterion("Share in the emptiest of six orientation bins", emptiest, MIN_BIN_SHARE)
    span = evidence.estimate(lambda table: table["frequency_cpp"], span_octaves)
    yield Criterion("Octaves between the 5th and 95th percentile of frequency", span, MIN_SPAN_OCTAVES)


def leans_with(lean: float, table: Columns) -> np.ndarray:
    """Among cells that are steep enough for phase to mean depth, 1 where it has the sign of `lean`."""
    phase_rad = table["phase_disparity_rad"]
    is_steep = tilt_deg(table) > NEAR_HORIZONTAL_DEG
    on_that_side = phase_rad < 0 if np.signbit(lean) else phase_rad > 0
    return among(is_steep & defined(phase_rad), on_that_side)


def phase_lean(evidence: Evidence) -> Iterator[Criterion]:
    """Claim 6."""
    share = evidence.estimate(partial(leans_with, evidence.lean))
    yield Criterion("Share of phase disparities on the side that the patches lean to", share, MOST)


def degree_of_invariance(table: Columns) -> np.ndarray:
    """Among the cells that were fitted."""
    return among(defined(table["orientation_deg"]), table["position_invariance"])


def is_invariant(table: Columns) -> np.ndarray:
    degree = degree_of_invariance(table)
    return among(defined(degree), degree >= INVARIANT)


def invariance(evidence: Evidence) -> Iterator[Criterion]:
    """Claim 7."""
    share = evidence.estimate(is_invariant)
    yield Criterion("Share of fitted cells that are position invariant", share, MOST)
    by_confidence = evidence.estimate(degree_of_invariance)
    at_random = evidence.estimate(degree_of_invariance, random=True)
    gain = by_confidence.minus(at_random)
    yield Criterion("Mean invariance, confidence minus random", gain, MIN_INVARIANCE_GAIN)


def size_of_dominance(table: Columns) -> np.ndarray:
    return abs(table["ocular_dominance"])


def imbalance(evidence: Evidence) -> Iterator[Criterion]:
    """Claim 8."""
    at_random = evidence.estimate(size_of_dominance, random=True)
    by_confidence = evidence.estimate(size_of_dominance)
    name = "Mean size of ocular dominance, random minus confidence"
    yield Criterion(name, at_random.minus(by_confidence), MIN_DOMINANCE_GAIN)


def likeness_to_v1(tables: list[Columns]) -> float:
    """1 minus the distance of some seeds' tuning curves, pooled, from those of macaque V1."""
    if not tables:
        return np.nan
    return 1 - float(distances(Shapes.of(joined(tables)), Shapes.of(macaque_neurons("V1").table)).mean())


def like_cortex(evidence: Evidence) -> Iterator[Criterion]:
    """Claim 9."""
    tables = evidence.confidence
    without_each = [likeness_to_v1(tables[:seed] + tables[seed + 1 :]) for seed in range(len(tables))]
    likeness = SeedEstimate(likeness_to_v1(tables), np.array(without_each))
    yield Criterion("1 minus the distance of the tuning curves from macaque V1", likeness, 1 - MOST_DISTANCE)


FEATURE_CLAIM = "Disparity is the slowest feature, then colour and orientation."
CELL_CLAIMS: dict[str, Rule] = {
    "Subunits are tuned to orientation and frequency, alike across subunits and eyes.": alike_subunits,
    "Both phase and position coding arise.": both_codes,
    "Cells prefer horizontal disparities whatever their orientation.": horizontal_preference,
    "The cells cover orientations and frequencies.": coverage,
    "Phase differences lean to the same side as the patches' own disparities.": phase_lean,
    "Most cells are position invariant, more so under confidence selection.": invariance,
    "Random selection gives more unbalanced cells.": imbalance,
    "The cells' disparity tuning resembles that of cortical neurons.": like_cortex,
}


def imposed(rule: Rule, evidence: Evidence) -> str | None:
    """Why the data could not have answered otherwise, if so."""
    if rule is coverage and evidence.patches_are_adapted:
        return "The recipe samples all orientations about equally."
    if rule is not phase_lean:
        return None
    if evidence.patches_are_adapted:
        return "Verging on a nearby point sets which side the patches' disparities fall on."
    if abs(evidence.lean) < MIN_LEAN:
        return "The recipe's shift centres the patches' disparities, which leaves no side to lean to."
    return None
