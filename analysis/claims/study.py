"""The replication, from footage to its report."""

from dataclasses import asdict
from typing import Any

from capture import World
from capture.support import AnyPath, Progress, checked_seed, checked_settings, silent, staged_folder
from capture.survey import Footage, as_sources, held_where_possible, inputs_of

from ..features.measurement import feature_stability
from .report import RESULTS, write_claims
from .runs import gather_evidence
from .settings import ReplicationSettings
from .verdicts import judge_claims


def replicate(
    footage: Footage | None,
    output: AnyPath,
    settings: ReplicationSettings | None = None,
    *,
    seed: int = 0,
    force: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Judge the poster's nine claims, and write `report.html` and its figures.

    Parameters
    ----------
    footage
        Sources, or paths that each hold both eyes. With None, the synthetic world is filmed at the
        poster's geometry.
    output
        The folder to write in.
    settings
        How many seeds, samples and cells.
    seed
        The first of the runs' seeds. It also draws the resamplings of the features.
    force
        Replace results that are already there.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    dict
        What `--json` prints. `claims` has each claim's verdict under the poster recipe, and under
        `beside` those of the default recipe and the controls.
    """
    settings = checked_settings(settings, ReplicationSettings)
    seed = checked_seed(seed)
    sources = as_sources(World(seed=seed).footage() if footage is None else footage)
    with staged_folder(output, RESULTS, force, inputs_of(sources)) as scratch:
        sources = list(held_where_possible(sources, progress))
        features = feature_stability(sources, seed=seed, progress=progress)
        evidence, recordings = gather_evidence(sources, settings, seed, progress)
        summary = {
            "claims": judge_claims(features.index, evidence),
            **asdict(settings),
            "seed": seed,
            "synthetic": features.synthetic,
            "patch_lean": evidence["poster"].lean,
            "features": features.summary()["features"],
            "recordings": [recording.record() for recording in recordings],
        }
        write_claims(summary, features, evidence, scratch)
    return summary
