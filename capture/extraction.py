"""From recordings to a patch set. Each recording gives a share of the samples, by its length."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import patchset
from .cluster import cluster_executor
from .footage.source import StereoSource
from .messages import InputError, Progress, silent
from .opening import Footage, as_sources
from .patchset import Batch, PatchSet
from .resuming import Checkpoint, check_space, resumable_folder, signature
from .sampling import Sampler
from .schedule import Schedule
from .settings import PatchSettings, random_generator
from .storage import AnyPath, library_versions
from .survey import accepted, take_survey

MAX_BYTES_IN_MEMORY = 2**32


class Share(NamedTuple):
    """One recording's part in a patch set."""

    number: int
    source: StereoSource
    samples: int


class Extraction:
    """Draws the shares in turn, noting what each recording was found to be."""

    def __init__(
        self, shares: Sequence[Share], settings: PatchSettings, seed: int, allow_faults: bool
    ) -> None:
        self.shares, self.seed, self.allow_faults = shares, seed, allow_faults
        self.settings = replace(settings, samples=sum(share.samples for share in shares))
        self.recordings: list[dict[str, Any]] = []
        self.done = 0
        # All that decides the result, known before any frame is decoded.
        self.job = {
            "format": patchset.FORMAT,
            "format_version": patchset.FORMAT_VERSION,
            "settings": asdict(self.settings),
            "seed": seed,
            "versions": library_versions("av", "opencv-python-headless"),
            "synthetic": any(share.source.synthetic for share in shares),
            "footage": signature([[share.source.provenance(), share.source.reading] for share in shares]),
        }
        self.shape = patchset.pixel_shape(self.job)

    @property
    def provenance(self) -> dict[str, Any]:
        return self.job | {"recordings": self.recordings}

    def _draw_share(
        self, share: Share, progress: Progress, checkpoint: Checkpoint | None, state: dict[str, Any] | None
    ) -> Iterator[Batch]:
        survey = take_survey(share.source, self.settings, progress)
        sampler = Sampler(
            accepted(survey, self.allow_faults), self.settings, random_generator(self.seed, share.number)
        )
        schedule = Schedule(sampler, share.samples)
        found = signature(survey.summary())
        if state and state["found"] != found:  # such as by a calibration that has appeared beside it
            raise InputError(f"{share.source.name} has changed since the run was interrupted. Run it again.")
        if state:
            schedule.restore(state)
        for pixels, records in schedule:
            records["recording"] = share.number
            yield pixels, records
            self.done += len(records)
            if checkpoint:
                checkpoint.save_when_due(
                    lambda: (
                        schedule.state() | {"recordings": self.recordings, "done": self.done, "found": found}
                    )
                )
            progress("Extracting", self.done, self.settings.samples)
        self.recordings.append(
            {
                **survey.summary(),
                "cuts": int(sampler.is_cut.sum()),
                "pass_share": round(sampler.pass_share, 3),
            }
        )

    def draw(
        self, progress: Progress, checkpoint: Checkpoint | None = None, state: dict[str, Any] | None = None
    ) -> Iterator[Batch]:
        for share in self.shares[len(self.recordings) :]:
            yield from self._draw_share(share, progress, checkpoint, state)
            state = None

    def _draw_on_cluster(self, scheduler: str, folder: Path, progress: Progress) -> Iterator[Batch]:
        parts = [Extraction([share], self.settings, self.seed, self.allow_faults) for share in self.shares]
        with cluster_executor(scheduler) as (executor, _):
            places = [folder.absolute() / f"part-{number}" for number in range(len(parts))]
            for place in executor.map(Extraction.write_once, parts, places):
                patches = PatchSet.load(place)
                self.recordings += patches.provenance["recordings"]
                for samples in np.array_split(np.arange(len(patches)), math.ceil(len(patches) / 4096)):
                    yield patches.take(samples), patches.records[samples]
                progress("Extracting", len(self.recordings), len(parts))

    def write(
        self, output: AnyPath, force: bool, progress: Progress = silent, scheduler: str | None = None
    ) -> None:
        with resumable_folder(output, patchset.FILES, force) as scratch:
            checkpoint = Checkpoint(scratch, "extraction", self.job)
            written = all((scratch / name).exists() for name in patchset.FILES[:2])
            if state := checkpoint.load() if written and not scheduler else None:
                self.recordings, self.done = state["recordings"], state["done"]
            copies = 2 if scheduler else 1  # the workers' parts, and the whole
            check_space(scratch, copies * (self.shape[0] - self.done) * math.prod(self.shape[1:]))
            batches = (
                self._draw_on_cluster(scheduler, scratch, progress)
                if scheduler
                else self.draw(progress, checkpoint, state)
            )
            patchset.write_arrays(batches, self.shape, scratch, self.done)
            patchset.write_manifest(self.provenance, scratch)

    def write_once(self, output: Path, progress: Progress = silent) -> Path:
        """Fill a working folder, unless it already holds this very patch set. Safe to repeat."""
        with suppress(InputError):
            if self.job.items() <= PatchSet.load(output).provenance.items():
                return output
        self.write(output, force=True, progress=progress)
        return output


def plan_extraction(
    footage: Footage, settings: PatchSettings | None, seed: int, allow_faults: bool = False
) -> Extraction:
    settings, sources = settings or PatchSettings(), as_sources(footage)
    if settings.samples < len(sources):
        raise InputError(f"{len(sources)} recordings need at least as many --samples.")
    lengths = np.cumsum([0, *map(len, sources)])
    counts = 1 + np.diff(lengths * (settings.samples - len(sources)) // lengths[-1])
    return Extraction(
        list(map(Share, range(len(sources)), sources, counts.tolist())), settings, seed, allow_faults
    )


def extract(
    footage: Footage,
    settings: PatchSettings | None = None,
    *,
    seed: int = 0,
    output: AnyPath | None = None,
    force: bool = False,
    allow_faults: bool = False,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> PatchSet:
    """Cut a patch set from one or more recordings, into memory or into the folder `output`.

    An interrupted call with an `output` resumes when it is repeated. `scheduler` is the address of a
    Dask cluster that sees the same files, and gives the same result. Footage that is still, or whose
    eyes are identical or unsynchronised, is refused unless `allow_faults` is set.
    """
    extraction = plan_extraction(footage, settings, seed, allow_faults)
    if output is not None:
        extraction.write(output, force, progress, scheduler)
        return PatchSet.load(output)
    if scheduler or math.prod(extraction.shape) > MAX_BYTES_IN_MEMORY:
        raise InputError("A cluster's samples, or more than 4 GB of them, need an output folder.")
    return PatchSet(*patchset.gather(extraction.draw(progress), extraction.shape), extraction.provenance)
