"""The two comparisons, each from its inputs to its report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import analysis
import capture
from analysis.curriculum.settings import Reading
from capture.support import AnyPath, Progress, checked_seed, silent, staged_folder
from capture.survey import Footage, as_sources, inputs_of


def curriculum(
    output: AnyPath,
    settings: analysis.CurriculumSettings | None = None,
    *,
    all_readings: bool = False,
    seed: int = 0,
    force: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Run the curriculum paper's experiment, write its figures and report, and return the summary."""
    from analysis.curriculum import SCHEDULES, report, run_curriculum

    seed = checked_seed(seed)
    with staged_folder(output, report.RESULTS, force) as scratch:
        results = run_curriculum(settings, seed=seed, progress=progress)
        readings = {}
        for reading in get_args(Reading) if all_readings else ():
            schedules = {model: SCHEDULES[model] for model in ("C2M", "F2M", "ND")}
            other = run_curriculum(
                replace(results.settings, reading=reading), schedules, seed=seed, with_improved=False
            )
            readings[reading] = {
                task: {model: other.paired_test(task, model, "ND")["percent"] for model in ("C2M", "F2M")}
                for task in other.errors_px
            }
        summary = {**results.summary(), "readings": readings, "seed": seed}
        report.write_curriculum(results, summary, scratch)
    return summary


def compare(
    footage: Footage,
    output: AnyPath,
    settings: analysis.ContestSettings | None = None,
    *,
    scenes: Sequence[AnyPath] = (),
    seed: int = 0,
    force: bool = False,
    progress: Progress = silent,
) -> "analysis.Contest":
    """Learn from `footage`, hold the contest on Middlebury `scenes`, and write its report."""
    from analysis.contest import report

    settings = settings or analysis.ContestSettings()
    sources = as_sources(footage)
    with staged_folder(output, report.RESULTS, force, inputs_of(sources)) as scratch:
        loaded = analysis.load_scenes(scenes)
        patches = capture.extract(
            sources, capture.PatchSettings(samples=settings.samples), seed=seed, progress=progress
        )
        contest = analysis.run_contest(patches, loaded, settings, seed=seed, progress=progress)
        report.write_contest(contest, scratch)
    return contest
