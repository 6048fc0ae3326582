"""How the curriculum experiment is run."""

from dataclasses import dataclass
from typing import Literal

from capture.support import Settings, setting

Reading = Literal["literal", "reversed", "centred", "unit-peak", "mean-pooled"]


@dataclass(frozen=True, kw_only=True)
class CurriculumSettings(Settings):
    """How the experiment of Dominguez and Jacobs is run.

    Attributes
    ----------
    runs
        Runs of each model on each task. One gives no interval.
    reading
        How the paper is read where it is open. `literal` is as it is printed.
    """

    runs: int = setting(10, "Runs of each model on each task.", (1, 2000))
    reading: Reading = setting(
        "literal",
        "Where the paper is open: as printed, disparity's sign reversed, images minus 0.5, "
        "Gabors of unit peak, or the mean over a group of locations.",
    )
