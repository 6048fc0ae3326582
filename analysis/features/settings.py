"""How the stability of visual features is measured."""

from dataclasses import dataclass

from capture.support import Settings, setting


@dataclass(frozen=True, kw_only=True)
class FeatureSettings(Settings):
    """How the stability of visual features is measured.

    Attributes
    ----------
    size_px
        The side of a patch. Patches lie half of that apart.
    lag, max_lag
        In frames: between the two times of the index, and the longest of the correlations.
    blocks
        Runs of frames to measure. Intervals resample them, and need four.
    """

    size_px: int = setting(40, "Side of a patch.", (8, 128))
    lag: int = setting(1, "Frames between the two times of the stability index.", (1, 100))
    max_lag: int = setting(8, "Longest lag of the correlations, in frames.", (1, 100))
    blocks: int = setting(24, "Runs of frames to measure, spread over the footage.", (1, 1000))
