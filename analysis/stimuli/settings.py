"""The stimuli that `measure` shows."""

from dataclasses import dataclass

from capture.support import Settings, setting


@dataclass(frozen=True, kw_only=True)
class StimulusSettings(Settings):
    """The stimuli that `measure` shows. Lengths are in pixels of the model's patches.

    Attributes
    ----------
    contrast
        Of every stimulus, about mid-grey. At 1 it runs from black to white.
    dot_size_px, dot_density
        The side of a square dot, and the share of the picture that dots cover. Half are dark.
    correlation
        Between the eyes' dots. At 1 they are the same, and at -1 each is inverted. In between, a random
        share is inverted. The "anticorrelated" curve is measured at the opposite correlation.
    disparity_range_px, disparity_step_px
        Dots are shown at every multiple of the step that lies within the range of zero, either way.
    trials
        Dot patterns at each disparity.
    noise_trials
        Noise patterns from which a model's fields are estimated. Linear filters need none.
    deg_per_px
        The visual angle of a pixel, which adds measures in degrees. It overrules a calibration's.
    """

    contrast: float = setting(1.0, "Contrast of the stimuli; 1 runs from black to white.", (0.001, 1))
    dot_size_px: int = setting(1, "Side of a random dot.", (1, 64))
    dot_density: float = setting(1.0, "Share of the picture that dots cover.", (0.001, 1))
    correlation: float = setting(1.0, "Correlation between the eyes' dots.", (-1, 1))
    disparity_range_px: int | None = setting(
        None, "Largest disparity of the dots, either way. Unset: 0.4 of the patch's width.", (1, 256)
    )
    disparity_step_px: int = setting(1, "Step between the dots' disparities.", (1, 64))
    trials: int = setting(2000, "Dot patterns at each disparity.", (10, 1_000_000))
    noise_trials: int = setting(
        50_000, "Noise patterns for estimating fields, where a model has no filters.", (1000, 10_000_000)
    )
    deg_per_px: float | None = setting(
        None, "Degrees that a patch's pixel spans. Unset: from the footage's calibration.", (1e-6, 10)
    )
