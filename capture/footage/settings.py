"""How a recording is read."""

from dataclasses import dataclass
from typing import Literal

from ..support.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class FootageSettings(Settings):
    """How a recording is read.

    Attributes
    ----------
    layout
        How one picture holds both eyes. In the "half" layouts each eye is squeezed to half its size.
    offset
        Frames by which the right eye starts late; negative if early. Unset, it is found from the motion.
    swap_eyes
        Whether to exchange left and right. Unset, they are exchanged if the scene clearly shows them swapped.
    as_recorded
        Whether to leave the pictures as they are, where one eye seems turned, mirrored or zoomed, or the
        cameras seem to be one above the other.
    stills
        Whether the pairs are unrelated photographs, or a movie. Unset, it is found from the pictures.
    start_s, end_s
        The stretch to use, in seconds from the start of the recording. The end is not included.
    """

    layout: Literal["auto", "side-by-side", "over-under", "half-side-by-side", "half-over-under"] = setting(
        "auto", "How one picture holds both eyes."
    )
    offset: int | None = setting(
        None,
        "Frames by which the right eye starts late; negative if early. Unset: from the motion.",
        (-(10**6), 10**6),
    )
    swap_eyes: bool | None = setting(None, "Exchange left and right. Unset: from the scene.")
    as_recorded: bool = setting(False, "Do not turn, mirror or rescale an eye to match the other.")
    stills: bool | None = setting(None, "The pairs are unrelated photographs. Unset: from the pictures.")
    start_s: float = setting(0.0, "Skip to this time.", (0, 10**7))
    end_s: float | None = setting(None, "Stop before this time.", (0, 10**7))
