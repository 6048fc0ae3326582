"""The size of the contest."""

from dataclasses import dataclass

from capture.support import Settings, setting


@dataclass(frozen=True, kw_only=True)
class ContestSettings(Settings):
    """The size of the contest.

    Attributes
    ----------
    seeds
        Runs of each method, each on labelled patches of its own.
    labels
        The most labels. Each method is also scored at 25, 100, 400 and so on below that.
    cells
        Cells or features of each population.
    samples
        Unlabelled samples that `compare` cuts from the footage.
    """

    seeds: int = setting(3, "Runs of each method.", (1, 100))
    labels: int = setting(6400, "The most labels that a method is given.", (25, 50_000))
    cells: int = setting(100, "Cells or features of each population.", (2, 1024))
    samples: int = setting(50_000, "Unlabelled samples from the footage.", (100, 200_000))
