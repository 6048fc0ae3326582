"""What `extract` cuts from footage."""

from dataclasses import dataclass
from typing import Literal

from ..support.settings import setting
from ..survey.settings import SurveySettings


@dataclass(frozen=True, kw_only=True)
class PatchSettings(SurveySettings):
    """What `extract` cuts from footage."""

    condition: Literal["confidence", "random"] = setting(
        "confidence", "confidence keeps patches only where the eyes match; random keeps any."
    )
    samples: int = setting(50_000, "Number of samples.", (1, 10_000_000))
    threshold: float = setting(0.7, "Least correlation between the eyes, under confidence.", (-1, 1))
    min_contrast: float = setting(4.0, "Least SD of a patch in grey levels, under confidence.", (0, 128))
    jitter_px: float = setting(0.0, "Add a random vergence error of up to this, either way.", (0, 64))
