"""What a recording was found to be, in the form that stays with all that is made from it."""

from dataclasses import dataclass
from typing import Any, Self

from ..footage.settings import FootageSettings
from ..support.messages import Finding
from ..support.records import Record, as_record, from_record


@dataclass(frozen=True, kw_only=True)
class Recording:
    """The facts of one recording. Lengths are in recorded pixels, and None means unknown.

    Attributes
    ----------
    name, fingerprint
        The footage's name, and a digest that tells it from other footage.
    synthetic, world
        Whether it was rendered, and if so the settings and seed that render it again.
    pairs, width, height, rate_hz
        How many pairs were used, and one eye's frames as they are stored.
    stills
        Whether the pairs are unrelated photographs.
    sign_verified
        Whether the scene bears out which eye is which, and so the sign of disparity.
    reading, layout, calibration
        The settings that it was opened with, how one picture holds both eyes, and the calibration's name.
    start_s, first_frames
        The time of the first pair, and its frame in each eye's file.
    deg_per_px
        The visual angle of a rectified pixel.
    row_error_px, aligned_row_error_px
        The median vertical mismatch between the eyes, before and after alignment.
    disparity_px, disparity_deg
        The 2nd, 50th and 98th percentile of horizontal disparity.
    motion_px
        The 10th, 50th and 90th percentile of the motion over one lag.
    valid_share
        The share of the view that both eyes fill.
    scale, lag
        The resizing before patches are cut, and the frames between a sample's two times. The lag is 0
        where all the motion is simulated.
    warnings, findings
        What was passed over, and what is wrong with it.
    cuts, pass_share
        Once patches have been cut: the steps that were skipped as cuts, and the share of sites that passed.
    samples, simulated_share
        How many samples it gave, and the share of them whose motion is a simulated drift.
    near_and_far
        How many of them match best at a positive disparity, and how many at a negative one.
    """

    name: str
    fingerprint: str = ""
    synthetic: bool = False
    world: dict[str, Any] | None = None
    pairs: int | None = None
    width: int | None = None
    height: int | None = None
    rate_hz: float | None = None
    stills: bool = False
    sign_verified: bool | None = None
    reading: FootageSettings | None = None
    layout: str | None = None
    calibration: str | None = None
    start_s: float | None = None
    first_frames: list[int] | None = None
    deg_per_px: float | None = None
    row_error_px: float | None = None
    aligned_row_error_px: float | None = None
    disparity_px: list[float] | None = None
    disparity_deg: list[float] | None = None
    motion_px: list[float] | None = None
    valid_share: float | None = None
    scale: float = 1.0
    lag: int = 1
    warnings: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    cuts: int | None = None
    pass_share: float | None = None
    samples: int | None = None
    simulated_share: float = 0.0
    near_and_far: list[int] | None = None

    def record(self) -> Record:
        """These facts as JSON holds them."""
        return as_record(self) | {"findings": [finding._asdict() for finding in self.findings]}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """The inverse of `record`."""
        reading = record.get("reading")
        return from_record(
            cls,
            record,
            reading=reading and from_record(FootageSettings, reading),
            warnings=tuple(record["warnings"]),
            findings=tuple(Finding(**finding) for finding in record["findings"]),
        )
