"""The settings of figures and measurements."""

from dataclasses import dataclass
from typing import Literal

from capture.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class GallerySettings(Settings):
    """How a gallery is laid out."""

    order: Literal["orientation", "frequency", "disparity", "given"] | None = setting(
        None, "Order of the cells. Unset: by orientation, or as given where cells are chosen."
    )
    columns: int | None = setting(None, "Cells in a row. Unset: as square as it can be.", (1, 100))
    colormap: str = setting("RdBu_r", "A matplotlib colour map, such as gray.")


@dataclass(frozen=True, kw_only=True)
class FeatureSettings(Settings):
    """How the stability of visual features is measured."""

    size_px: int = setting(40, "Side of a patch.", (8, 128))
    lag: int = setting(1, "Frames between the two times of the stability index.", (1, 100))
    max_lag: int = setting(8, "Longest lag of the correlations, in frames.", (1, 100))
    blocks: int = setting(24, "Runs of frames to measure, spread over the footage.", (1, 1000))


@dataclass(frozen=True, kw_only=True)
class ReplicationSettings(Settings):
    """The size of a replication. All else is fixed by the two recipes."""

    seeds: int = setting(3, "Runs of each condition.", (1, 100))
    samples: int = setting(50_000, "Samples in each run.", (100, 200_000))
    cells: int = setting(100, "Cells in each run.", (2, 1024))


Reading = Literal["literal", "reversed", "centred", "unit-peak", "mean-pooled"]


@dataclass(frozen=True, kw_only=True)
class CurriculumSettings(Settings):
    """How the experiment of Dominguez and Jacobs is run."""

    runs: int = setting(10, "Runs of each model on each task.", (1, 2000))
    reading: Reading = setting(
        "literal",
        "Where the paper is open: as printed, disparity's sign reversed, images minus 0.5, "
        "Gabors of unit peak, or the mean over a group of locations.",
    )


@dataclass(frozen=True, kw_only=True)
class ContestSettings(Settings):
    """The size of the contest."""

    seeds: int = setting(3, "Runs of each method.", (1, 100))
    labels: int = setting(6400, "The most labels that a method is given.", (25, 50_000))
    cells: int = setting(100, "Cells or features of each population.", (2, 1024))
    samples: int = setting(50_000, "Unlabelled samples from the footage.", (100, 200_000))
