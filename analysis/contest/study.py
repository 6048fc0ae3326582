"""The contest, from footage to its report."""

from capture import PatchSettings, extract
from capture.support import AnyPath, Progress, checked_seed, checked_settings, silent, staged_folder
from capture.survey import Footage, as_sources, held_where_possible, inputs_of
from stability import unit_patches

from .contest import run_contest
from .report import RESULTS, write_contest
from .results import Contest
from .scenes import SceneFolders, load_scenes
from .settings import ContestSettings

NETWORKS = "networks.npz"


def compare(
    footage: Footage,
    output: AnyPath,
    settings: ContestSettings | None = None,
    *,
    scenes: SceneFolders = (),
    seed: int = 0,
    force: bool = False,
    progress: Progress = silent,
) -> Contest:
    """Learn from footage, hold the contest, and write `report.html`, its figure and `networks.npz`.

    Parameters
    ----------
    footage
        Sources, or paths that each hold both eyes, for the unsupervised methods to learn from.
    output
        The folder to write in.
    settings
        How many seeds, labels, cells and samples.
    scenes
        The folders to take labels from, as for `load_scenes`.
    seed
        Draws the samples, and is the first of the runs' seeds.
    force
        Replace results that are already there.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    Contest
    """
    settings = checked_settings(settings, ContestSettings)
    seed = checked_seed(seed)
    sources = as_sources(footage)
    with staged_folder(output, (NETWORKS, *RESULTS), force, inputs_of(sources)) as scratch:
        labelled = load_scenes(scenes)
        cutting = PatchSettings(samples=settings.samples)
        held = list(held_where_possible(sources, progress))
        patches = extract(held, cutting, seed=seed, progress=progress)
        glances = extract(held, unit_patches(cutting), seed=seed, progress=progress)
        del held  # to free its frames
        contest = run_contest(patches, labelled, settings, glances=glances, seed=seed, progress=progress)
        write_contest(contest, scratch)
        contest.save_networks(scratch / NETWORKS)
    return contest
