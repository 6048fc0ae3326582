"""How a patch set was made."""

from dataclasses import dataclass, field
from typing import Self

from ..support.records import Record, as_record, from_record
from ..survey.recording import Recording
from .settings import PatchSettings

FORMAT, FORMAT_VERSION = "cyclopean patches", 2


@dataclass(frozen=True, kw_only=True)
class PatchOrigin:
    """All that it takes to cut the same patches again.

    Attributes
    ----------
    settings, seed, allow_faults
        The arguments of `extract`. The seed is None for patches that came from a user's arrays.
    recordings
        What each recording was found to be, and how it was read.
    footage
        One digest of all the recordings.
    versions
        Of the libraries that decide the pixels.
    """

    settings: PatchSettings
    recordings: tuple[Recording, ...]
    seed: int | None = None
    allow_faults: bool = False
    footage: str = ""
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def synthetic(self) -> bool:
        """Whether any of the footage was rendered."""
        return any(recording.synthetic for recording in self.recordings)

    @property
    def near_and_far_shares(self) -> tuple[float, float] | None:
        """The shares of the samples that match best at a positive and at a negative disparity, if known."""
        counts = [recording.near_and_far for recording in self.recordings if recording.near_and_far]
        if not counts or len(counts) < len(self.recordings):
            return None
        near, far = (sum(side) / self.settings.samples for side in zip(*counts))
        return near, far

    @property
    def simulated_share(self) -> float:
        """The share of the samples whose motion is a simulated drift."""
        simulated = sum(recording.simulated_share * (recording.samples or 0) for recording in self.recordings)
        return round(simulated / self.settings.samples, 3)

    @property
    def was_extracted(self) -> bool:
        """Whether `extract` chose the samples, so that its settings describe them."""
        return self.seed is not None

    def record(self) -> Record:
        """The manifest of a stored patch set."""
        return {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            **as_record(self),
            "synthetic": self.synthetic,
            "simulated_share": self.simulated_share,
            "recordings": [recording.record() for recording in self.recordings],
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """The inverse of `record`. It also reads version 1, whose samples had no eye movements."""
        settings = {"eye_movements": "none"} | record["settings"]
        return from_record(
            cls,
            record,
            settings=from_record(PatchSettings, settings),
            recordings=tuple(map(Recording.from_record, record["recordings"])),
        )
