"""From recordings to a patch set, in memory or in a folder where the work can be resumed.

`shares` divides the samples among the recordings, `quotas` among a recording's moments, and
`sampling` finds them there by the rule in `selection`.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..support.checkpoints import Checkpoint, flush_to_disk
from ..support.cluster import Cluster
from ..support.messages import InputError, Progress, check_progress, silent
from ..support.outputs import bytes_within, check_space
from ..support.paths import AnyPath
from ..support.provenance import library_versions, opencv_version, signature
from ..support.seeds import checked_seed, random_generator
from ..support.settings import checked_settings
from ..support.workspace import writing
from ..survey.opening import Footage, as_sources, inputs_of
from ..survey.recording import Recording
from ..survey.survey import accepted, take_survey
from .arguments import check_scheduler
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
from .shares import Share, divide_samples

COPY_BATCH = 4096  # samples
MAX_BYTES_IN_MEMORY = 2**32


class Extraction:
    """Draws the shares in turn, noting what each recording was found to be."""

    def __init__(
        self, shares: Sequence[Share], settings: PatchSettings, seed: int, allow_faults: bool
    ) -> None:
        self.shares = shares
        self.settings = replace(settings, samples=sum(share.samples for share in shares))
        self.seed = checked_seed(seed)
        self.allow_faults = bool(allow_faults)
        self.shape = pixel_shape(self.settings)
        self.recordings: list[Recording] = []  # those that are finished
        self.done = 0  # samples

    @property
    def origin(self) -> PatchOrigin:
        """How the patches are made, with the recordings that have been drawn so far."""
        return PatchOrigin(
            settings=self.settings,
            recordings=tuple(self.recordings),
            seed=self.seed,
            allow_faults=self.allow_faults,
            footage=signature([share.source.fingerprint for share in self.shares]),
            versions=library_versions("av") | opencv_version(),
        )

    @cached_property
    def identity(self) -> str:
        """The same for two extractions only if they give the same patch set. It names their saved work."""
        plan = replace(self.origin, recordings=()).record()
        footage = [
            (each.number, each.samples, each.source.name, each.source.revision()) for each in self.shares
        ]
        return signature([plan, footage])

    def draw(
        self, progress: Progress, checkpoint: Checkpoint | None = None, state: dict[str, Any] | None = None
    ) -> Iterator[Batch]:
        """The samples of the unfinished shares, saved now and then. The first carries on from `state`."""
        for share in self.shares[len(self.recordings) :]:
            yield from self._draw_share(share, progress, checkpoint, state)
            state = None

    def write_stage(self, saved: Path, progress: Progress = silent, scheduler: str | None = None) -> Path:
        """Make the patch set within the folder `saved`, and return its own folder.

        It carries on from whatever this very extraction has left there, so it is safe to repeat.
        """
        checkpoint = Checkpoint(saved, "extraction", self.identity)
        with checkpoint.claimed(progress):
            if checkpoint.finished and is_patch_set(checkpoint.folder):
                return checkpoint.folder
            if scheduler:
                self._write_on_cluster(checkpoint, progress, scheduler)
            else:
                self._write_here(checkpoint, progress)
            (checkpoint.folder / MANIFEST).write_text(json.dumps(self.origin.record(), indent=1))
            checkpoint.finish()
        return checkpoint.folder

    def _draw_share(
        self, share: Share, progress: Progress, checkpoint: Checkpoint | None, state: dict[str, Any] | None
    ) -> Iterator[Batch]:
        survey = accepted(take_survey(share.source, self.settings, progress), self.allow_faults)
        sampler = Sampler(survey, self.settings, random_generator(self.seed, share.number))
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
        recording = replace(survey.describe(), cuts=sampler.cuts, pass_share=round(sampler.pass_share, 3))
        self.recordings.append(recording)

    def _save(self, quotas: Quotas, checkpoint: Checkpoint) -> None:
        for name in (PIXELS, RECORDS):
            flush_to_disk(checkpoint.folder / name)
        recordings = [recording.record() for recording in self.recordings]
        checkpoint.save(quotas.state() | {"recordings": recordings, "done": self.done})

    def _resume(self, checkpoint: Checkpoint) -> dict[str, Any] | None:
        """Take up the saved state and return it, if there is one and its samples are still on disk."""
        state = checkpoint.load()
        if not state or not holds_samples(checkpoint.folder, self.shape, state["done"]):
            return None
        self.recordings = [Recording.from_record(record) for record in state["recordings"]]
        self.done = state["done"]
        return state

    def _write_here(self, checkpoint: Checkpoint, progress: Progress) -> None:
        state = self._resume(checkpoint)
        sample_bytes = math.prod(self.shape[1:])
        check_space(checkpoint.folder, (self.settings.samples - self.done) * sample_bytes)
        batches = self.draw(progress, checkpoint, state)
        write_arrays(batches, self.shape, checkpoint.folder, self.done)

    def _write_on_cluster(self, checkpoint: Checkpoint, progress: Progress, scheduler: str) -> None:
        """Each recording is a stage of its own, which a worker makes. They are then joined here."""
        copies = 2  # the workers' parts, and the whole
        check_space(checkpoint.folder, copies * math.prod(self.shape) - bytes_within(checkpoint.folder))
        parts = [Extraction([share], self.settings, self.seed, self.allow_faults) for share in self.shares]
        folders = write_on_workers(parts, checkpoint.folder, scheduler, progress)
        patch_sets = [PatchSet.load(folder) for folder in folders]
        self.recordings = [patches.recordings[0] for patches in patch_sets]
        write_arrays(in_batches(patch_sets), self.shape, checkpoint.folder)


def write_on_workers(parts: list[Extraction], saved: Path, scheduler: str, progress: Progress) -> list[Path]:
    """Have a cluster write each part within `saved`, and return their folders in order."""
    with Cluster(scheduler, progress) as cluster:
        futures = [cluster.submit(part.write_stage, saved) for part in parts]
        running = set(futures)
        while running:
            for future in cluster.next_finished(running):
                future.result()  # raises a worker's error at once
                running.remove(future)
            progress("Extracting", len(parts) - len(running), len(parts))
    return [future.result() for future in futures]


def is_patch_set(folder: Path) -> bool:
    """Whether the folder holds a whole patch set."""
    try:
        PatchSet.load(folder)
    except InputError:
        return False
    return True


def in_batches(patch_sets: Sequence[PatchSet]) -> Iterator[Batch]:
    """All the samples of some patch sets, in order, without holding many at once."""
    for patches in patch_sets:
        for first in range(0, len(patches), COPY_BATCH):
            samples = np.arange(first, min(first + COPY_BATCH, len(patches)))
            yield patches.take(samples), patches.records[samples]


def plan_extraction(
    footage: Footage, settings: PatchSettings | None, seed: int, allow_faults: bool = False
) -> Extraction:
    """Plan what `extract` would do, for a job that has it as one stage.

    Parameters
    ----------
    footage, settings, seed, allow_faults
        As for `extract`.

    Returns
    -------
    Extraction
        Its `identity` names the result, and its `write_stage` does the work.
    """
    settings = checked_settings(settings, PatchSettings)
    shares = divide_samples(as_sources(footage), settings.samples)
    return Extraction(shares, settings, seed, allow_faults)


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
    """Cut a patch set from one or more recordings.

    Parameters
    ----------
    footage
        A `StereoSource`, a path that holds both eyes, or a list of these. Each recording gives a
        share of the samples in proportion to its length.
    settings
        How many samples to cut, how large, and under which condition.
    seed
        Decides which sites are tried. The same seed gives the same samples.
    output
        A folder to write. An interrupted call resumes when it is repeated. If unset, the samples
        are held in memory, up to 4 GB of them.
    force
        Whether to replace a patch set that is in `output` already.
    allow_faults
        Whether to accept footage that is still, or whose eyes are identical or unsynchronised.
    scheduler
        The address of a Dask cluster that sees the same files. It gives the same result.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    PatchSet
        Its `pixels` are uint8 grey levels, shaped (sample, time, eye, y, x).

    Examples
    --------
    >>> extract(World().footage(), PatchSettings(samples=1000, size_px=20)).pixels.shape
    (1000, 2, 2, 20, 20)
    """
    check_progress(progress)
    check_scheduler(scheduler)
    sources = as_sources(footage)
    extraction = plan_extraction(sources, settings, seed, allow_faults)
    if output is None:
        if scheduler or math.prod(extraction.shape) > MAX_BYTES_IN_MEMORY:
            raise InputError("A cluster's samples, or more than 4 GB of them, need an output folder.")
        pixels, records = gather(extraction.draw(progress), extraction.shape)
        return PatchSet(pixels, records, extraction.origin)

    with writing(output, FILES, force, inputs_of(sources), kind="extract") as workspace:
        stage = extraction.write_stage(workspace.saved, progress, scheduler)
        for name in FILES:
            workspace.adopt(name, stage / name)
    return PatchSet.load(output)
