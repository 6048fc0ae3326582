"""From recordings to a patch set: survey each, then spread the samples over all their moments."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from . import patchset
from .checks import REFUSALS
from .footage.source import StereoSource
from .messages import InputError, Progress, silent
from .patchset import Batch, PatchSet
from .probes import spread
from .sampling import Fate, Sampler
from .settings import PatchSettings, random_generator
from .storage import AnyPath, library_versions, staged_folder
from .survey import Survey, survey_all

SAMPLES_A_MOMENT = 100
MIN_MOMENTS = 100
MOMENT_SPACING = 3  # neighbouring frames are near copies, so skip some where there are enough
ROUNDS = 6
CURES = {
    Fate.LOST: "were too blank or too fast to follow (try a smaller --scale)",
    Fate.SLOW: "hardly moved (try a longer --lag)",
    Fate.FAST: "moved too far (try a smaller --scale or --lag)",
    Fate.OUTSIDE: "lay outside the right eye's view",
    Fate.FLAT: "had too little contrast (try a lower --min-contrast)",
    Fate.UNMATCHED: "did not match between the eyes (try a lower --threshold)",
}


def accepted(survey: Survey, allow_faults: bool) -> Survey:
    faults = [
        f"{finding.message} [{finding.code}]" for finding in survey.findings if finding.code in REFUSALS
    ]
    if faults and not allow_faults:
        raise InputError(f"{survey.source.name}: {' '.join(faults)}\nFor a control, add --allow-faults.")
    return survey


def shortfall(samplers: list[Sampler], settings: PatchSettings, found: int) -> InputError:
    """Say why there are too few samples."""
    fates = np.sum([sampler.fates for sampler in samplers], 0)
    cuts = sum(sampler.is_cut.sum() for sampler in samplers)
    if not any(sampler.survey.geometry.valid.any() for sampler in samplers):
        return InputError("The footage is black. Check the lens caps and the exposure.")
    if not any(len(sampler.sites) for sampler in samplers):
        return InputError(f"No patch of {settings.size_px} px fits in the picture. Use a smaller --size.")
    if not any(len(sampler.starts) for sampler in samplers):
        return InputError(
            f"No two frames lie {samplers[0].survey.lag} apart without a gap. Use a shorter --lag."
        )
    if cuts >= sum(np.count_nonzero(sampler.visited) for sampler in samplers):
        reason = "Most steps look like cuts: the frames are blank, out of order or very fast"
    else:
        worst = sorted(CURES, key=lambda fate: -fates[fate])[:2]
        reasons = [
            f"{share:.0%} {CURES[fate]}" for fate in worst if (share := fates[fate] / fates.sum()) > 0.02
        ]
        reason = f"Of the places tried, {' and '.join(reasons) or 'all passed'}"
    return InputError(
        f"Only {found:,} of {settings.samples:,} samples were found. {reason}. "
        "Ask for fewer --samples, or give more footage."
    )


def draw_samples(samplers: list[Sampler], settings: PatchSettings, progress: Progress) -> Iterator[Batch]:
    """Give each of many evenly spaced moments its share. Further rounds make up for barren ones."""
    moments = np.array([(i, start) for i, s in enumerate(samplers) for start in s.starts], int).reshape(-1, 2)
    barren: set[tuple[int, int]] = set()
    done = 0
    for _ in range(ROUNDS):
        moments = moments[[tuple(moment) not in barren for moment in moments.tolist()]]
        before, needed = done, settings.samples - done
        count = min(math.ceil(needed / SAMPLES_A_MOMENT), len(moments) // MOMENT_SPACING)
        chosen = spread(moments, max(count, math.ceil(MIN_MOMENTS * needed / settings.samples)))
        step = 0
        for index, sampler in enumerate(samplers):
            for moment in sampler.moments(chosen[chosen[:, 0] == index, 1]):
                step += 1
                due = before + math.ceil(needed * step / len(chosen)) - done
                quota = min(due, 2 * math.ceil(needed / len(chosen)))
                pixels, records = sampler.sample(moment, quota)
                records["recording"] = index
                if len(records) < quota:
                    barren.add((index, moment.now.number))
                done += len(records)
                progress("Extracting", done, settings.samples)
                if len(records):
                    yield pixels, records
        if done == settings.samples:
            return
    raise shortfall(samplers, settings, done)


def describe(samplers: list[Sampler], settings: PatchSettings, seed: int) -> dict[str, Any]:
    return {
        "format": patchset.FORMAT,
        "format_version": patchset.FORMAT_VERSION,
        "settings": asdict(settings),
        "seed": seed,
        "versions": library_versions("av", "opencv-python-headless"),
        "synthetic": any(sampler.survey.source.synthetic for sampler in samplers),
        "recordings": [
            {**s.survey.summary(), "cuts": int(s.is_cut.sum()), "pass_share": round(s.pass_share, 3)}
            for s in samplers
        ],
    }


def extract(
    footage: StereoSource | Sequence[StereoSource],
    settings: PatchSettings | None = None,
    *,
    seed: int = 0,
    output: AnyPath | None = None,
    force: bool = False,
    allow_faults: bool = False,
    progress: Progress = silent,
) -> PatchSet:
    """Cut a patch set from one or more recordings, into memory or into the folder `output`.

    Footage that is still, or whose eyes are identical or unsynchronised, is refused unless
    `allow_faults` is set.
    """
    settings = settings or PatchSettings()
    sources = [footage] if isinstance(footage, StereoSource) else footage
    generators = [random_generator(seed, index) for index in range(len(sources))]
    shape = settings.samples, 2, 2, settings.size_px, settings.size_px

    def prepare() -> list[Sampler]:
        surveys = survey_all(sources, settings, progress)
        return [
            Sampler(accepted(found, allow_faults), settings, rng) for found, rng in zip(surveys, generators)
        ]

    if output is None:
        samplers = prepare()
        arrays = patchset.gather(draw_samples(samplers, settings, progress), shape)
        return PatchSet(*arrays, describe(samplers, settings, seed))
    with staged_folder(output, patchset.FILES, force) as scratch:
        samplers = prepare()
        patchset.write_arrays(draw_samples(samplers, settings, progress), shape, scratch)
        patchset.write_manifest(describe(samplers, settings, seed), scratch)
    return PatchSet.load(output)
