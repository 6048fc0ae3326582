"""Judge a population as a whole: are its cells what the method is meant to give?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..fields.binocular import MONOCULAR
from ..fields.columns import Columns, defined

LEAST_SELECTIVITY = 0.3  # fields of two or three lobes are broadly tuned, and oriented all the same
MOST_RIPPLE = 0.25  # F2/F0; a single subunit has 0.67
ORIENTATION_BINS = 6  # the first is centred on 0 degrees
FAIR_SHARE = 0.2  # of the cells; any more in one bin add nothing
SPARE_CELLS = 2  # in a bin, since a small population cannot be even
LEAST_GOOD_SHARE = 0.7
NOTABLE_LOSS = 0.15  # of the cells


@dataclass(frozen=True)
class Verdict:
    """Shares of the cells, from 0 to 1.

    Attributes
    ----------
    binocular
        Both eyes drive the cell.
    oriented
        It fits a Gabor function, and is selective for orientation.
    invariant
        Its response hardly changes with a grating's phase. A share of the oriented cells.
    crowded
        Oriented cells beyond a fair share of their orientation.
    good
        All of the first three, and not crowded.
    """

    binocular: float
    oriented: float
    invariant: float
    crowded: float
    good: float

    @property
    def is_poor(self) -> bool:
        """Whether too few of the cells are good."""
        return self.good < LEAST_GOOD_SHARE

    @property
    def faults(self) -> list[str]:
        """What is most wrong with poor cells, worst first. It is empty if they are not poor."""
        losses = {
            "are not binocular": 1 - self.binocular,
            "are not oriented": 1 - self.oriented,
            "are not invariant to phase": self.oriented * (1 - self.invariant),
            "crowd into the same orientations": self.crowded,
        }
        worst_first = sorted(losses, key=lambda fault: -losses[fault])
        notable = [fault for fault in worst_first if losses[fault] >= NOTABLE_LOSS] or worst_first[:1]
        return [f"{losses[fault]:.0%} {fault}" for fault in notable] if self.is_poor else []

    def __str__(self) -> str:
        share = f"{self.good:.0%} are binocular, oriented, invariant and spread over orientations"
        if self.is_poor:
            return f"These cells are poor: {', '.join(self.faults)}. Only {share}."
        return f"These cells are good: {share}."

    def record(self) -> dict[str, Any]:
        """The shares and the judgement, as JSON holds them."""
        shares = {name: round(share, 3) for name, share in vars(self).items()}
        return {"poor": self.is_poor, "message": str(self), **shares}


def surplus(orientations_deg: np.ndarray, cells: int) -> float:
    """How many of the cells with these orientations are beyond their bin's fair share of all `cells`."""
    bins = np.rint(orientations_deg / 180 * ORIENTATION_BINS).astype(int) % ORIENTATION_BINS
    fair = max(FAIR_SHARE * cells, cells / ORIENTATION_BINS + SPARE_CELLS)
    return float(np.maximum(np.bincount(bins) - fair, 0).sum())


def judge(table: Columns) -> Verdict:
    """The verdict on the cells of a table. A blank counts as a failure."""
    orientations_deg = table["orientation_deg"]
    cells = len(orientations_deg)
    binocular = abs(table["ocular_dominance"]) <= MONOCULAR
    oriented = defined(orientations_deg) & (table["orientation_selectivity"] >= LEAST_SELECTIVITY)
    invariant = oriented & (table["f2_f0"] < MOST_RIPPLE)
    sound = binocular & invariant
    return Verdict(
        binocular=float(binocular.mean()),
        oriented=float(oriented.mean()),
        invariant=float(invariant.sum() / max(oriented.sum(), 1)),
        crowded=surplus(orientations_deg[oriented], cells) / cells,
        good=float(sound.sum() - surplus(orientations_deg[sound], cells)) / cells,
    )
