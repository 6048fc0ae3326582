"""Train every model on every task, many times over."""

from collections.abc import Mapping
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from capture import InputError
from capture.support import (
    Progress,
    checked_seed,
    checked_settings,
    libraries_on_one_thread,
    map_ahead,
    random_generator,
    silent,
)

from . import improved
from .archives import Arrays
from .energy import complex_cells, pool
from .network import START_RANGE, WEIGHTS, conjugate_gradients, predict
from .results import CurriculumResults
from .schedules import SCHEDULES, Schedule
from .settings import CurriculumSettings
from .stimuli import TASKS, TRAINING_ITEMS, Items

NETWORKS_AT_ONCE = 15
SCRAMBLING = len(TASKS)  # the purpose of a generator; those below it draw each task's data


class Trial(NamedTuple):
    """One run of one task: the data and starting weights that all models share."""

    run: int
    training: Items
    test: Items
    cells: np.ndarray  # (item, location, band, phase offset), the training items first
    start: np.ndarray


class Outcome(NamedTuple):
    """What one model gives in some trials. Every array has the trials along its first axis."""

    errors_px: np.ndarray  # (trial, iteration, test item)
    weights: Arrays


def draw_trial(task: str, run: int, reading: str, seed: int) -> Trial:
    rng = random_generator(seed, list(TASKS).index(task), run)
    training = TASKS[task](rng, False)
    test = TASKS[task](rng, True)
    start = rng.uniform(-START_RANGE, START_RANGE, WEIGHTS)
    cells = complex_cells(np.concatenate([training.images, test.images]), reading)
    return Trial(run, training, test, cells, start)


def errors_of(estimates_px: np.ndarray, trials: list[Trial]) -> np.ndarray:
    """Estimates (trial, iteration, test item) less the truth."""
    truths_px = np.array([trial.test.disparity_px for trial in trials], np.float32)
    return estimates_px - truths_px[:, None]


def follow_schedule(schedule: Schedule, trials: list[Trial], reading: str, seed: int) -> Outcome:
    """Train a network for each trial. Its errors begin before its training."""
    targets_px = np.array([trial.training.disparity_px for trial in trials], np.float32)
    weights = np.array([trial.start for trial in trials], np.float32)
    masks = []
    for trial in trials:
        masks.append(schedule.masks(trial.cells.shape[1:], random_generator(seed, SCRAMBLING, trial.run)))

    estimates_px = []
    for stage, iterations in enumerate(schedule.iterations):
        inputs = np.array([pool(trial.cells, mask[stage], reading) for trial, mask in zip(trials, masks)])
        training = np.ascontiguousarray(inputs[..., :TRAINING_ITEMS])
        test = np.ascontiguousarray(inputs[..., TRAINING_ITEMS:])
        if stage == 0:
            estimates_px.append(predict(weights, test))
        path = list(conjugate_gradients(weights, training, targets_px, iterations))
        estimates_px += [predict(reached, test) for reached in path]
        weights = path[-1]
    trained = {"weights": weights, "switched_on": np.array([mask[-1] for mask in masks])}
    return Outcome(errors_of(np.stack(estimates_px, axis=1), trials), trained)


def fit_improved(trials: list[Trial]) -> Outcome:
    """Fit the improved model for each trial. It has one iteration, its answer."""
    fits = [improved.fit(trial.training) for trial in trials]
    estimates_px = np.array([fit.predict(trial.test.images) for fit, trial in zip(fits, trials)])
    trained = {name: np.array(values) for name, values in zip(improved.Regression._fields, zip(*fits))}
    return Outcome(errors_of(estimates_px[:, None], trials), trained)


def train_batch(
    schedules: Mapping[str, Schedule],
    reading: str,
    seed: int,
    with_improved: bool,
    jobs: list[tuple[str, int]],
) -> dict[str, Outcome]:
    """By model, the outcome of some (task, run)."""
    trials = [draw_trial(task, run, reading, seed) for task, run in jobs]
    outcomes = {name: follow_schedule(each, trials, reading, seed) for name, each in schedules.items()}
    if with_improved:
        outcomes["improved"] = fit_improved(trials)
    return outcomes


def by_task(batches: list[np.ndarray]) -> dict[str, np.ndarray]:
    """Each task's runs, from batches whose jobs go through one task after another."""
    return dict(zip(TASKS, np.split(np.concatenate(batches), len(TASKS))))


def gathered(batches: list[dict[str, Outcome]]) -> tuple[dict[str, Arrays], dict[str, dict[str, Arrays]]]:
    """The errors and the weights of all the batches, each by task and model."""
    errors_px: dict[str, Arrays] = {task: {} for task in TASKS}
    weights: dict[str, dict[str, Arrays]] = {task: {model: {} for model in batches[0]} for task in TASKS}
    for model, first in batches[0].items():
        for task, runs in by_task([batch[model].errors_px for batch in batches]).items():
            errors_px[task][model] = runs
        for name in first.weights:
            for task, runs in by_task([batch[model].weights[name] for batch in batches]).items():
                weights[task][model][name] = runs
    return errors_px, weights


def check_schedules(schedules: object, with_improved: bool) -> None:
    example = "such as {'M2M': Schedule('M MF CMF')}"
    if not isinstance(schedules, Mapping):
        raise InputError(f"The schedules must be a dictionary, {example}, not {type(schedules).__name__}.")
    for name, schedule in schedules.items():
        if not isinstance(name, str) or not isinstance(schedule, Schedule):
            raise InputError(f"Each name needs a Schedule, {example}, not {name!r}: {schedule!r}.")
    if with_improved and "improved" in schedules:
        raise InputError("'improved' is the name of the improved model. Call the schedule something else.")
    if not schedules and not with_improved:
        raise InputError(f"There is nothing to train. Give schedules, {example}.")


def run_curriculum(
    settings: CurriculumSettings | None = None,
    schedules: Mapping[str, Schedule] = SCHEDULES,
    *,
    seed: int = 0,
    with_improved: bool = True,
    progress: Progress = silent,
) -> CurriculumResults:
    """Train a network under each schedule on the solid, noisy and planar tasks.

    Parameters
    ----------
    settings
        How many runs, and how the paper is read.
    schedules
        The models, by name. Unset, the paper's six.
    seed
        Draws each run's data and starting weights, which its models share.
    with_improved
        Also fit the model `improved`, a kernel regression on the same data.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    CurriculumResults
        The test errors in pixels, after every iteration. Its `model` gives any of the trained models.
    """
    settings = checked_settings(settings, CurriculumSettings)
    seed = checked_seed(seed)
    check_schedules(schedules, with_improved)

    jobs = list(product(TASKS, range(settings.runs)))
    batches = [jobs[first : first + NETWORKS_AT_ONCE] for first in range(0, len(jobs), NETWORKS_AT_ONCE)]
    train = partial(train_batch, schedules, settings.reading, seed, with_improved)
    finished = []
    with libraries_on_one_thread():
        for outcomes in map_ahead(train, batches):
            finished.append(outcomes)
            progress("Training", len(finished), len(batches))
    examples = {task: make(random_generator(seed), True) for task, make in TASKS.items()}
    errors_px, weights = gathered(finished)
    return CurriculumResults(errors_px, examples, schedules, settings, weights, seed)
