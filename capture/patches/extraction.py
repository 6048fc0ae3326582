"""From recordings to a patch set, in memory or in a folder where the work can be resumed.

`supply` divides the samples among the recordings, `quotas` among a recording's moments, and
`searching` finds them there by the rule in `selection`.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from ..footage.source import StereoSource
from ..support.checkpoints import Checkpoint, flush_to_disk, holds_saved_work
from ..support.cluster import Cluster
from ..support.cores import libraries_on_one_thread
from ..support.messages import InputError, Progress, check_progress, silent
from ..support.outputs import bytes_within, check_space
from ..support.paths import AnyPath
from ..support.provenance import library_versions, opencv_version, signature
from ..support.seeds import checked_seed
from ..support.settings import checked_settings
from ..support.workspace import writing
from ..survey.holding import fit_in_memory
from ..survey.opening import Footage, as_sources, inputs_of
from ..survey.survey import check_all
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
from .on_cluster import run_each, surveyed, take_turn
from .origin import PatchOrigin
from .patchset import PatchSet
from .settings import PatchSettings
from .supply import Supply, due_next, first_shares

MAX_BYTES_IN_MEMORY = 2**32


class Extraction:
    """Checks all the recordings, and then has each give its share in turn."""

    def __init__(
        self, sources: Sequence[StereoSource], settings: PatchSettings, seed: int, allow_faults: bool
    ) -> None:
        self.settings = settings
        self.seed = checked_seed(seed)
        self.allow_faults = bool(allow_faults)
        self.shape = pixel_shape(settings)
        shares = zip(sources, fit_in_memory(sources), first_shares(sources, settings.samples))
        self.supplies = [
            Supply(number, source, settings, self.seed, hold, asked)
            for number, (source, hold, asked) in enumerate(shares)
        ]

    @property
    def done(self) -> int:
        """How many samples have been drawn."""
        return sum(supply.given for supply in self.supplies)

    @cached_property
    def _plan(self) -> PatchOrigin:
        return PatchOrigin(
            settings=self.settings,
            recordings=(),
            seed=self.seed,
            allow_faults=self.allow_faults,
            footage=signature([supply.source.fingerprint for supply in self.supplies]),
            versions=library_versions("av") | opencv_version(),
        )

    @property
    def origin(self) -> PatchOrigin:
        """How the patches are made, with the recordings that have had a turn."""
        return replace(
            self._plan, recordings=tuple(each.recording for each in self.supplies if each.recording)
        )

    @cached_property
    def identity(self) -> str:
        """The same for two extractions only if they give the same patch set. It names their saved work."""
        footage = [(supply.source.name, supply.source.revision()) for supply in self.supplies]
        return signature([self._plan.record(), footage])

    def draw(self, progress: Progress, checkpoint: Checkpoint | None = None) -> Iterator[Batch]:
        """The samples that are still to come, with the state saved now and then."""
        if not self.done:  # or else the recordings have passed before
            check_all([supply.survey(progress) for supply in self.supplies], self.allow_faults)
        while due := due_next(self.supplies, self.settings.samples):
            for batch in chain.from_iterable(supply.draw(progress) for supply in due):
                yield batch
                if checkpoint and checkpoint.due and self.done:
                    self._save(checkpoint)
                progress("Extracting", self.done, self.settings.samples)

    @libraries_on_one_thread()
    def write_stage(self, saved: Path, progress: Progress = silent, scheduler: str | None = None) -> Path:
        """Make the patch set within the folder `saved`, and return its own folder.

        It carries on from whatever this very extraction has left there, so it is safe to repeat.
        """
        checkpoint = Checkpoint(saved, "extraction", self.identity)
        with checkpoint.claimed(progress):
            if checkpoint.finished and is_patch_set(checkpoint.folder):
                return checkpoint.folder
            if scheduler:
                self._write_on_cluster(checkpoint.folder, progress, scheduler)
            else:
                self._write_here(checkpoint, progress)
            (checkpoint.folder / MANIFEST).write_text(json.dumps(self.origin.record(), indent=1))
            checkpoint.finish()
        self.supplies = [supply.released() for supply in self.supplies]
        return checkpoint.folder

    def _save(self, checkpoint: Checkpoint) -> None:
        for name in (PIXELS, RECORDS):
            flush_to_disk(checkpoint.folder / name)
        state = {key: value for supply in self.supplies for key, value in supply.state().items()}
        checkpoint.save(state | {"done": self.done})

    def _resume(self, checkpoint: Checkpoint) -> None:
        """Take up the saved state, if there is one and its samples are still on disk."""
        state = checkpoint.load()
        if state and holds_samples(checkpoint.folder, self.shape, state["done"]):
            for supply in self.supplies:
                supply.restore(state)

    def _write_here(self, checkpoint: Checkpoint, progress: Progress) -> None:
        self._resume(checkpoint)
        sample_bytes = math.prod(self.shape[1:])
        check_space(checkpoint.folder, (self.settings.samples - self.done) * sample_bytes)
        write_arrays(self.draw(progress, checkpoint), self.shape, checkpoint.folder, self.done)

    def _write_on_cluster(self, folder: Path, progress: Progress, scheduler: str) -> None:
        """Workers check the recordings and take their turns. The parts are then joined here."""
        copies = 2  # the workers' parts, and the whole
        check_space(folder, copies * math.prod(self.shape) - bytes_within(folder))
        self.supplies = [replace(supply, hold=False) for supply in self.supplies]  # they travel
        parts = []
        with Cluster(scheduler, progress) as cluster:
            if not holds_saved_work(folder):  # or else the recordings have passed before
                self.supplies = run_each(cluster, surveyed, self.supplies, "Surveying", progress)
                check_all([supply.survey(progress) for supply in self.supplies], self.allow_faults)
            while due := due_next(self.supplies, self.settings.samples):
                turns = run_each(cluster, partial(take_turn, saved=folder), due, "Extracting", progress)
                for supply, part in zip(due, turns):
                    supply.restore(part.state)
                parts += turns
        write_arrays(chain.from_iterable(part.batches() for part in parts), self.shape, folder)


def is_patch_set(folder: Path) -> bool:
    """Whether the folder holds a whole patch set."""
    try:
        PatchSet.load(folder)
    except InputError:
        return False
    return True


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
    return Extraction(as_sources(footage), settings, seed, allow_faults)


@libraries_on_one_thread()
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
        A `StereoSource`, a path that holds both eyes, or a list of these. All are checked first. Each
        gives a share of the samples in proportion to its length, and more if another falls short.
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
        Whether to accept footage that would be refused, such as eyes that are identical or unsynchronised.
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
