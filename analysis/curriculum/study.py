"""The curriculum experiment, from its settings to its report."""

from dataclasses import replace
from typing import Any, get_args

from capture.support import AnyPath, Progress, checked_seed, checked_settings, silent, staged_folder

from .experiment import run_curriculum
from .report import RESULTS, write_curriculum
from .schedules import SCHEDULES
from .settings import CurriculumSettings, Reading

DEVELOPING = ("C2M", "F2M")
MODELS = "models.npz"


def gains_over_nd(settings: CurriculumSettings, seed: int) -> dict[str, dict[str, float]]:
    """By task, the percentage by which each developing model's error lies below ND's."""
    schedules = {model: SCHEDULES[model] for model in (*DEVELOPING, "ND")}
    results = run_curriculum(settings, schedules, seed=seed, with_improved=False)
    gains = {}
    for task in results.errors_px:
        gains[task] = {model: results.paired_test(task, model, "ND")["percent"] for model in DEVELOPING}
    return gains


def curriculum(
    output: AnyPath,
    settings: CurriculumSettings | None = None,
    *,
    all_readings: bool = False,
    seed: int = 0,
    force: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Run the experiment of Dominguez and Jacobs, and write `report.html`, its figures and `models.npz`.

    Parameters
    ----------
    output
        The folder to write in.
    settings
        How many runs, and how the paper is read.
    all_readings
        Also tabulate the main gains under every reading.
    seed
        Draws each run's data and starting weights.
    force
        Replace results that are already there.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    dict
        What `--json` prints: the final `rmse` in pixels by task and model, and the verdicts in `claims`.
    """
    settings = checked_settings(settings, CurriculumSettings)
    seed = checked_seed(seed)
    with staged_folder(output, (MODELS, *RESULTS), force) as scratch:
        results = run_curriculum(settings, seed=seed, progress=progress)
        readings = {}
        if all_readings:
            for reading in get_args(Reading):
                readings[reading] = gains_over_nd(replace(settings, reading=reading), seed)
        summary = {**results.summary(), "readings": readings, "seed": seed}
        write_curriculum(results, summary, scratch)
        results.save_models(scratch / MODELS)
    return summary
