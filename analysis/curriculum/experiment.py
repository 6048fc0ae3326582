"""Train every model on every task, many times over, and compare them in pairs."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

from capture.support import Progress, map_ahead, random_generator, silent

from . import improved
from .energy import complex_cells, pool
from .network import START_RANGE, WEIGHTS, conjugate_gradients, predict
from .schedules import SCHEDULES, Schedule
from .settings import CurriculumSettings
from .stimuli import TASKS, TRAINING_ITEMS, Items

BATCH = 15
SIGNIFICANCE = 0.05
# The paper's significant differences: by what percentage the first model's error is below the second's.
# It gives no figure for the order experiment.
PAPER = {
    ("solid", "C2M", "ND"): 16.5,
    ("solid", "F2M", "ND"): 12.2,
    ("solid", "C2M", "RD"): 19.3,
    ("solid", "F2M", "RD"): 15.2,
    ("noisy", "C2M", "ND"): 7.1,
    ("noisy", "F2M", "ND"): 4.3,
    ("noisy", "C2M", "RD"): 6.6,
    ("noisy", "C2M", "F2M"): 2.85,
    ("planar", "C2M", "ND"): 6.7,
    ("planar", "F2M", "ND"): 8.3,
    ("planar", "F2M", "RD"): 3.0,
    ("solid", "C2M", "C-CF-CMF"): None,
    ("solid", "F2M", "F-CF-CMF"): None,
}


@dataclass(frozen=True, eq=False, repr=False)
class CurriculumResults:
    """`errors_px[task][model]` is (run, iteration, test item), with the untrained network first."""

    errors_px: dict[str, dict[str, np.ndarray]]
    examples: dict[str, Items]  # one run's test items
    schedules: Mapping[str, Schedule]
    settings: CurriculumSettings

    def __repr__(self) -> str:
        return f"CurriculumResults({self.settings.runs} runs; test RMSE {self.summary()['rmse']})"

    def rmse_px(self, task: str, model: str, items: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(run, iteration)."""
        return np.sqrt(np.mean(np.square(self.errors_px[task][model][..., items]), -1, float))

    def paired_test(self, task: str, model: str, rival: str) -> dict[str, Any]:
        """By how much `model` beats `rival`, with a verdict on the claim that it does."""
        ours, theirs = (self.rmse_px(task, name)[:, -1] for name in (model, rival))
        paper, interval, p_value, verdict = PAPER.get((task, model, rival)), None, None, "inconclusive"
        if len(ours) > 1 and np.ptp(theirs - ours):
            test = stats.ttest_rel(theirs, ours)
            interval = [
                float(100 * end / theirs.mean()) for end in test.confidence_interval(1 - SIGNIFICANCE)
            ]
            p_value = float(test.pvalue)
            # Where the paper gives no size, "very poor" is read as at least its gain over ND.
            claimed = paper or PAPER.get((task, model, "ND")) or 0
            verdict = "holds" if interval[0] > 0 else "fails" if interval[1] < claimed else "inconclusive"
            verdict = "smaller" if verdict == "holds" and interval[1] < claimed else verdict
        percent = float(100 * (1 - ours.mean() / theirs.mean()))
        return {
            "task": task,
            "model": model,
            "rival": rival,
            "percent": percent,
            "interval": interval,
            "p": p_value,
            "paper_percent": paper,
            "verdict": verdict,
        }

    def summary(self) -> dict[str, Any]:
        final = {
            task: {m: self.rmse_px(task, m)[:, -1] for m in models} for task, models in self.errors_px.items()
        }
        return {
            "runs": self.settings.runs,
            "reading": self.settings.reading,
            "rmse": {
                task: {m: float(runs.mean()) for m, runs in models.items()} for task, models in final.items()
            },
            "standard_error": {
                task: {m: float(stats.sem(runs)) if len(runs) > 1 else None for m, runs in models.items()}
                for task, models in final.items()
            },
            "claims": [self.paired_test(*claim) for claim in PAPER if {*claim[1:]} <= self.schedules.keys()],
        }


def train_batch(
    jobs: list[tuple[str, int]],
    schedules: Mapping[str, Schedule],
    reading: str,
    seed: int,
    with_improved: bool,
) -> dict[str, np.ndarray]:
    """Test errors for some (task, run). A run's models share their data and their starting weights."""
    generators = [random_generator(seed, list(TASKS).index(task), run) for task, run in jobs]
    data = [(TASKS[task](rng, False), TASKS[task](rng, True)) for (task, _), rng in zip(jobs, generators)]
    cells = [complex_cells(np.concatenate([part.images for part in parts]), reading) for parts in data]
    targets, truths = (np.array([parts[side].disparity_px for parts in data], np.float32) for side in (0, 1))
    start = np.array([rng.uniform(-START_RANGE, START_RANGE, WEIGHTS) for rng in generators], np.float32)
    errors = {}
    for name, schedule in schedules.items():
        masks = [
            schedule.masks(cells[0].shape[1:], random_generator(seed, len(TASKS), run)) for _, run in jobs
        ]
        weights, guesses = start, []
        for stage, iterations in enumerate(schedule.iterations):
            inputs = np.array([pool(each, mask[stage], reading) for each, mask in zip(cells, masks)])
            training, test = (np.ascontiguousarray(part) for part in np.split(inputs, [TRAINING_ITEMS], -1))
            path = [weights, *conjugate_gradients(weights, training, targets, iterations)]
            guesses += [predict(each, test) for each in path[stage > 0 :]]
            weights = path[-1]
        errors[name] = np.stack(guesses, 1) - truths[:, None]
    if with_improved:
        errors["improved"] = (
            np.array([improved.fit_predict(known, test.images) for known, test in data]) - truths
        )[:, None]
    return errors


def run_curriculum(
    settings: CurriculumSettings | None = None,
    schedules: Mapping[str, Schedule] = SCHEDULES,
    *,
    seed: int = 0,
    with_improved: bool = True,
    progress: Progress = silent,
) -> CurriculumResults:
    """Train each schedule, and the improved model, on the solid, noisy and planar tasks."""
    settings = settings or CurriculumSettings()
    jobs, reading = list(product(TASKS, range(settings.runs))), settings.reading
    batches = [jobs[first : first + BATCH] for first in range(0, len(jobs), BATCH)]
    parts = []
    with threadpool_limits(1):  # the products are tiny, and the batches already use every core
        for part in map_ahead(
            lambda batch: train_batch(batch, schedules, reading, seed, with_improved), batches
        ):
            parts.append(part)
            progress("Training", len(parts), len(batches))
    joined = {
        model: np.split(np.concatenate([part[model] for part in parts]), len(TASKS)) for model in parts[0]
    }
    errors_px = {
        task: {model: split[index] for model, split in joined.items()} for index, task in enumerate(TASKS)
    }
    examples = {task: make(random_generator(seed), True) for task, make in TASKS.items()}
    return CurriculumResults(errors_px, examples, schedules, settings)
