"""What `extract` cuts from footage."""

from dataclasses import dataclass
from typing import Literal

from ..support.settings import setting
from ..survey.settings import SurveySettings


@dataclass(frozen=True, kw_only=True)
class PatchSettings(SurveySettings):
    """What `extract` cuts from footage. Lengths are in pixels of the footage after it is resized.

    Attributes
    ----------
    recipe, size_px, lag, scale
        Whether to adapt to the footage or follow the poster; a patch's side; the frames between a
        sample's two times; and the resizing of the footage. Unset, the last two suit the footage.
    eye_movements
        Whether both eyes drift where the movie's own motion is lacking ("auto"), never ("none"), or
        always ("only"). Under the poster's recipe, "auto" becomes "none".
    drift
        The longest eye movement, as a share of a patch's side. The shortest is a quarter of it.
    condition
        "confidence" keeps patches only where the eyes match, and "random" keeps any.
    samples
        How many to cut, from all the recordings together.
    threshold, min_contrast
        Under "confidence": the correlation between the eyes that a patch must exceed, and the SD
        in grey levels that it must reach.
    jitter_px
        The largest random error, either way, that is added to each sample's vergence.
    """

    condition: Literal["confidence", "random"] = setting(
        "confidence", "confidence keeps patches only where the eyes match; random keeps any."
    )
    samples: int = setting(50_000, "Number of samples.", (1, 10_000_000))
    threshold: float = setting(0.7, "Least correlation between the eyes, under confidence.", (-1, 1))
    min_contrast: float = setting(4.0, "Least SD of a patch in grey levels, under confidence.", (0, 128))
    jitter_px: float = setting(0.0, "Add a random vergence error of up to this, either way.", (0, 64))

    @property
    def evens_orientations(self) -> bool:
        """Whether the eyes seek out the scene's rarer orientations, as they do when they are free to move."""
        return self.adapts and self.drifts
