"""From recordings to a patch set. Each recording gives a share of the samples, by its length."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..footage.source import StereoSource
from ..support.checkpoints import Checkpoint, flush_to_disk
from ..support.cluster import Cluster
from ..support.messages import InputError, Progress, silent
from ..support.outputs import bytes_within, check_space
from ..support.paths import AnyPath
from ..support.provenance import library_versions, signature
from ..support.seeds import checked_seed, random_generator
from ..support.settings import checked_settings
from ..support.workspace import writing
from ..survey.opening import Footage, as_sources, inputs_of
from ..survey.recording import Recording
from ..survey.survey import accepted, take_survey
from .array_files import (
    FILES,
    MANIFEST,
    PIXELS,
    RECORDS,
    Batch,
    gather,
    holds_samples,
    pixel_shape,
    write_arrays,
)
from .origin import PatchOrigin
from .patchset import PatchSet
from .quotas import Quotas
from .sampling import Sampler
from .settings import PatchSettings

COPY_BATCH = 4096  # samples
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
        self.shares, self.seed, self.allow_faults = shares, checked_seed(seed), bool(allow_faults)
        self.settings = replace(settings, samples=sum(share.samples for share in shares))
        self.recordings: list[Recording] = []
        self.done = 0
        self.shape = pixel_shape(self.settings)

    @property
    def origin(self) -> PatchOrigin:
        """How the patches are made, with the recordings that have been drawn so far."""
        return PatchOrigin(
            settings=self.settings,
            recordings=tuple(self.recordings),
            seed=self.seed,
            allow_faults=self.allow_faults,
            footage=signature([share.source.fingerprint for share in self.shares]),
            versions=library_versions("av", "opencv-python-headless"),
        )

    @cached_property
    def identity(self) -> str:
        """The same for two extractions only if they give the same patch set. It names their saved work."""
        plan = replace(self.origin, recordings=()).record()
        footage = [
            (each.number, each.samples, each.source.name, each.source.revision()) for each in self.shares
        ]
        return signature([plan, footage])

    def _save(self, quotas: Quotas, checkpoint: Checkpoint) -> None:
        for name in (PIXELS, RECORDS):
            flush_to_disk(checkpoint.folder / name)
        recordings = [recording.record() for recording in self.recordings]
        checkpoint.save(quotas.state() | {"recordings": recordings, "done": self.done})

    def _draw_share(
        self, share: Share, progress: Progress, checkpoint: Checkpoint | None, state: dict[str, Any] | None
    ) -> Iterator[Batch]:
        survey = take_survey(share.source, self.settings, progress)
        sampler = Sampler(
            accepted(survey, self.allow_faults), self.settings, random_generator(self.seed, share.number)
        )
        quotas = Quotas(sampler, share.samples)
        if state:
            quotas.restore(state)
        for pixels, records in quotas:
            records["recording"] = share.number
            yield pixels, records
            self.done += len(records)
            if checkpoint and checkpoint.due and self.done:
                self._save(quotas, checkpoint)
            progress("Extracting", self.done, self.settings.samples)
        cuts, pass_share = int(sampler.is_cut.sum()), round(sampler.pass_share, 3)
        self.recordings.append(replace(survey.describe(), cuts=cuts, pass_share=pass_share))

    def draw(
        self, progress: Progress, checkpoint: Checkpoint | None = None, state: dict[str, Any] | None = None
    ) -> Iterator[Batch]:
        for share in self.shares[len(self.recordings) :]:
            yield from self._draw_share(share, progress, checkpoint, state)
            state = None

    def _write_here(self, checkpoint: Checkpoint, progress: Progress) -> None:
        state = checkpoint.load()
        if state and not holds_samples(checkpoint.folder, self.shape, state["done"]):
            state = None
        if state:
            self.recordings = [Recording.from_record(record) for record in state["recordings"]]
            self.done = state["done"]
        check_space(checkpoint.folder, (self.shape[0] - self.done) * math.prod(self.shape[1:]))
        batches = self.draw(progress, checkpoint, state)
        write_arrays(batches, self.shape, checkpoint.folder, self.done)

    def _write_on_cluster(self, checkpoint: Checkpoint, progress: Progress, scheduler: str) -> None:
        """Each recording is a stage of its own, which a worker makes. They are then joined here."""
        copies = 2  # the workers' parts, and the whole
        check_space(checkpoint.folder, copies * math.prod(self.shape) - bytes_within(checkpoint.folder))
        parts = [Extraction([share], self.settings, self.seed, self.allow_faults) for share in self.shares]
        with Cluster(scheduler, progress) as cluster:
            futures = [cluster.submit(part.write_stage, checkpoint.folder) for part in parts]
            running = set(futures)
            while running:
                for future in cluster.next_finished(running):
                    future.result()
                    running.remove(future)
                progress("Extracting", len(parts) - len(running), len(parts))
        patch_sets = [PatchSet.load(future.result()) for future in futures]
        self.recordings = [patches.recordings[0] for patches in patch_sets]
        batches = (batch for patches in patch_sets for batch in in_batches(patches))
        write_arrays(batches, self.shape, checkpoint.folder)

    def write_stage(self, saved: Path, progress: Progress = silent, scheduler: str | None = None) -> Path:
        """Make the patch set within the folder `saved`, and return its own folder.

        It carries on from whatever this very extraction has left there, so it is safe to repeat.
        """
        checkpoint = Checkpoint(saved, "extraction", self.identity)
        with checkpoint.claimed(progress):
            if not (checkpoint.finished and is_patch_set(checkpoint.folder)):
                if scheduler:
                    self._write_on_cluster(checkpoint, progress, scheduler)
                else:
                    self._write_here(checkpoint, progress)
                (checkpoint.folder / MANIFEST).write_text(json.dumps(self.origin.record(), indent=1))
                checkpoint.finish()
        return checkpoint.folder


def is_patch_set(folder: Path) -> bool:
    with suppress(InputError):
        return bool(PatchSet.load(folder))
    return False


def in_batches(patches: PatchSet) -> Iterator[Batch]:
    for first in range(0, len(patches), COPY_BATCH):
        samples = np.arange(first, min(first + COPY_BATCH, len(patches)))
        yield patches.take(samples), patches.records[samples]


def plan_extraction(
    footage: Footage, settings: PatchSettings | None, seed: int, allow_faults: bool = False
) -> Extraction:
    settings, sources = checked_settings(settings, PatchSettings), as_sources(footage)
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
    sources = as_sources(footage)
    extraction = plan_extraction(sources, settings, seed, allow_faults)
    if output is not None:
        with writing(output, FILES, force, inputs_of(sources), kind="extract") as workspace:
            stage = extraction.write_stage(workspace.saved, progress, scheduler)
            for name in FILES:
                workspace.adopt(name, stage / name)
        return PatchSet.load(output)
    if scheduler or math.prod(extraction.shape) > MAX_BYTES_IN_MEMORY:
        raise InputError("A cluster's samples, or more than 4 GB of them, need an output folder.")
    return PatchSet(*gather(extraction.draw(progress), extraction.shape), extraction.origin)
