"""Divide the samples among the recordings, and let the others make up for one that falls short."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..footage.source import StereoSource
from ..support.messages import Finding, InputError, Progress
from ..support.seeds import random_generator
from ..survey.recording import Recording
from ..survey.survey import Survey, take_survey
from .array_files import Batch, drifts_of
from .quotas import Quotas
from .sampling import Sampler
from .settings import PatchSettings
from .shortfall import MORE_FOOTAGE, explain_shortfall

SHARE_DECIMALS = 3


@dataclass(eq=False)
class Supply:
    """One recording's part in a patch set, and how far it has come.

    Attributes
    ----------
    number, source, settings, seed
        Its place among the recordings, and the extraction's arguments.
    hold
        Whether its frames may be held in memory.
    asked, given, simulated
        How many samples it has been asked for, how many it has given, and how many of those drift.
    near, far
        How many of them match best at a positive disparity, and at a negative one.
    shortfall
        Why it can give no more, once it has fallen short.
    recording
        What it was found to be, as of its last turn.
    """

    number: int
    source: StereoSource
    settings: PatchSettings
    seed: int
    hold: bool
    asked: int = 0
    given: int = 0
    simulated: int = 0
    near: int = 0
    far: int = 0
    shortfall: str | None = None
    recording: Recording | None = None
    _survey: Survey | None = None
    _quotas_state: dict[str, Any] | None = None

    @property
    def is_due(self) -> bool:
        """Whether it has a turn to take or to finish."""
        if self.recording is None or self.recording.samples != self.given:
            return True
        return self.given < self.asked and not self.shortfall

    def survey(self, progress: Progress) -> Survey:
        """The recording's survey, which is taken once."""
        self._survey = self._survey or take_survey(self.source, self.settings, progress, self.hold)
        return self._survey

    def released(self) -> "Supply":
        """The same supply without its survey, which may hold all of the recording's frames."""
        return replace(self, _survey=None)

    def draw(self, progress: Progress) -> Iterator[Batch]:
        """Take a turn: yield samples until it has given all that were asked for, or has no more."""
        survey = self.survey(progress)
        sampler = Sampler(survey, self.settings, random_generator(self.seed, self.number))
        quotas = Quotas(sampler, self.asked)
        if self._quotas_state:
            quotas.restore(self._quotas_state)
        for pixels, records in quotas:
            records["recording"] = self.number
            self.given += len(records)
            self.simulated += int(drifts_of(records).any(axis=1).sum())
            self.near += int((records["disparity_px"] > 0).sum())
            self.far += int((records["disparity_px"] < 0).sum())
            self._quotas_state = quotas.state()
            yield pixels, records
        if self.given < self.asked:
            self.shortfall = explain_shortfall(sampler)
        self.recording = self._describe(survey, sampler)

    def _describe(self, survey: Survey, sampler: Sampler) -> Recording:
        findings = survey.findings
        if self.shortfall:
            count = f"It gave only {self.given:,} of its {self.asked:,} samples"
            findings += (Finding("shortfall", f"{count}; the others made up the rest. {self.shortfall}"),)
        return replace(
            survey.describe(),
            findings=findings,
            cuts=sampler.cuts,
            pass_share=round(sampler.pass_share, SHARE_DECIMALS),
            samples=self.given,
            near_and_far=[self.near, self.far],
            simulated_share=round(self.simulated / max(self.given, 1), SHARE_DECIMALS),
        )

    def state(self) -> dict[str, Any]:
        """All that its turns have changed, for a checkpoint. Its keys differ from other recordings'."""
        counts = [self.asked, self.given, self.simulated, self.near, self.far]
        own = {
            "counts": counts,
            "shortfall": self.shortfall,
            "recording": self.recording and self.recording.record(),
        }
        quotas = {f"quotas {key}": value for key, value in (self._quotas_state or {}).items()}
        return {f"{self.number} {key}": value for key, value in (own | quotas).items()}

    def restore(self, state: dict[str, Any]) -> None:
        """Carry on from its part of a checkpoint's `state`."""
        own = entries_under(f"{self.number} ", state)
        self.asked, self.given, self.simulated, self.near, self.far = own["counts"]
        self.shortfall = own["shortfall"]
        self.recording = own["recording"] and Recording.from_record(own["recording"])
        self._quotas_state = entries_under("quotas ", own)


def entries_under(prefix: str, state: dict[str, Any]) -> dict[str, Any]:
    """The entries whose keys begin with `prefix`, by the rest of their keys."""
    return {key.removeprefix(prefix): value for key, value in state.items() if key.startswith(prefix)}


def divide(samples: int, lengths: Sequence[int]) -> list[int]:
    """Whole shares of the samples, in proportion to the lengths."""
    # Rounding the running total, and not each share, makes the shares add up exactly.
    length_so_far = np.cumsum(lengths)
    return np.diff(length_so_far * samples // length_so_far[-1], prepend=0).tolist()


def first_shares(sources: Sequence[StereoSource], samples: int) -> list[int]:
    """One sample for each recording, and the rest in proportion to its pairs."""
    spare = samples - len(sources)
    if spare < 0:
        raise InputError(f"{len(sources)} recordings need at least as many --samples.")
    return [1 + share for share in divide(spare, [len(source) for source in sources])]


def due_next(supplies: Sequence[Supply], samples: int) -> list[Supply]:
    """The recordings whose turn it is, if any. What is missing after a round is asked of those with more."""
    due = [supply for supply in supplies if supply.is_due]
    found = sum(supply.given for supply in supplies)
    if due or found == samples:
        return due
    able = [supply for supply in supplies if not supply.shortfall]
    if not able:
        reasons = [f"{supply.source.name}: {supply.shortfall}" for supply in supplies]
        raise InputError(
            "\n".join([f"Only {found:,} of {samples:,} samples were found. {MORE_FOOTAGE}", *reasons])
        )
    for supply, more in zip(able, divide(samples - found, [len(supply.source) for supply in able])):
        supply.asked += more
    return [supply for supply in able if supply.is_due]
