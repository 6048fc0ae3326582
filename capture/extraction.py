"""From recordings to a patch set."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from . import patchset
from .footage.source import StereoSource
from .messages import InputError, Progress, silent
from .opening import Footage, as_sources
from .patchset import PatchSet
from .resuming import Checkpoint, check_space, resumable_folder, signature
from .sampling import Sampler
from .schedule import Schedule
from .settings import PatchSettings, random_generator
from .storage import AnyPath, library_versions
from .survey import accepted, survey_all

MAX_BYTES_IN_MEMORY = 2**32


def job(sources: Sequence[StereoSource], settings: PatchSettings, seed: int) -> dict[str, Any]:
    """All that decides a patch set, known before any frame is decoded."""
    return {
        "format": patchset.FORMAT,
        "format_version": patchset.FORMAT_VERSION,
        "settings": asdict(settings),
        "seed": seed,
        "versions": library_versions("av", "opencv-python-headless"),
        "synthetic": any(source.synthetic for source in sources),
        "footage": signature([[source.provenance(), source.reading] for source in sources]),
    }


def plan(
    sources: Sequence[StereoSource],
    settings: PatchSettings,
    seed: int,
    allow_faults: bool,
    progress: Progress,
) -> Schedule:
    surveys = enumerate(survey_all(sources, settings, progress))
    return Schedule(
        [Sampler(accepted(each, allow_faults), settings, random_generator(seed, i)) for i, each in surveys],
        settings,
    )


def outcome(schedule: Schedule) -> dict[str, Any]:
    return {
        "recordings": [
            {
                **sampler.survey.summary(),
                "cuts": int(sampler.is_cut.sum()),
                "pass_share": round(sampler.pass_share, 3),
            }
            for sampler in schedule.samplers
        ]
    }


def extract(
    footage: Footage,
    settings: PatchSettings | None = None,
    *,
    seed: int = 0,
    output: AnyPath | None = None,
    force: bool = False,
    allow_faults: bool = False,
    progress: Progress = silent,
) -> PatchSet:
    """Cut a patch set from one or more recordings, into memory or into the folder `output`.

    An interrupted call with an `output` resumes when it is repeated. Footage that is still, or
    whose eyes are identical or unsynchronised, is refused unless `allow_faults` is set.
    """
    settings, sources = settings or PatchSettings(), as_sources(footage)
    provenance = job(sources, settings, seed)
    shape = patchset.pixel_shape(provenance)
    if output is None:
        if math.prod(shape) > MAX_BYTES_IN_MEMORY:
            raise InputError(
                f"These samples take {math.prod(shape) / 1e9:.0f} GB. Give an output folder for them."
            )
        schedule = plan(sources, settings, seed, allow_faults, progress)
        return PatchSet(*patchset.gather(schedule.draw(progress), shape), provenance | outcome(schedule))

    with resumable_folder(output, patchset.FILES, force) as scratch:
        checkpoint = Checkpoint(scratch, "extraction", provenance)
        state = checkpoint.load() if all((scratch / name).exists() for name in patchset.FILES[:2]) else None
        check_space(scratch, math.prod(shape) - ((scratch / patchset.PIXELS).stat().st_size if state else 0))
        schedule = plan(sources, settings, seed, allow_faults, progress)
        if state:
            schedule.restore(state)
        patchset.write_arrays(schedule.draw(progress, checkpoint), shape, scratch, schedule.done)
        patchset.write_manifest(provenance | outcome(schedule), scratch)
    return PatchSet.load(output)


def extract_once(
    footage: Footage,
    settings: PatchSettings,
    seed: int,
    output: AnyPath,
    allow_faults: bool = False,
    progress: Progress = silent,
) -> PatchSet:
    """The patch set in a working folder, extracted only if it is not already the one asked for."""
    sources = as_sources(footage)
    with suppress(InputError):
        if job(sources, settings, seed).items() <= (patches := PatchSet.load(output)).provenance.items():
            return patches
    return extract(
        sources, settings, seed=seed, output=output, force=True, allow_faults=allow_faults, progress=progress
    )
