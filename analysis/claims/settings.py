"""The size of a replication."""

from dataclasses import dataclass

from capture.support import Settings, setting


@dataclass(frozen=True, kw_only=True)
class ReplicationSettings(Settings):
    """The size of a replication. All else is fixed by the two recipes.

    Attributes
    ----------
    seeds
        Runs of each condition. One gives no interval, and so no verdict on the cells. Three give
        intervals twice as wide as five do, which leave clear effects to chance.
    samples, cells
        The size of each run.
    """

    seeds: int = setting(5, "Runs of each condition.", (1, 100))
    samples: int = setting(50_000, "Samples in each run.", (100, 200_000))
    cells: int = setting(100, "Cells in each run.", (2, 1024))
