"""What the curriculum experiment gives."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import stats

from capture.support import AnyPath, Record, library_versions

from .archives import Arrays, check_is_among
from .modelfile import one_run, write_models
from .schedules import Schedule
from .settings import CurriculumSettings
from .stimuli import Items
from .verdicts import PAPER, judge_gain

if TYPE_CHECKING:
    from .modules import CurriculumModel


@dataclass(frozen=True, eq=False, repr=False)
class CurriculumResults:
    """Every model's errors on every task.

    Attributes
    ----------
    errors_px
        `errors_px[task][model]` is estimate minus truth, shaped (run, iteration, test item). The untrained
        network comes first. The model `improved` has one iteration, its answer.
    examples
        By task, one set of test items.
    schedules, settings, seed
        What was run.
    weights
        `weights[task][model]` holds the trained models' arrays, each with the runs along its first axis.
    """

    errors_px: dict[str, dict[str, np.ndarray]]
    examples: dict[str, Items]
    schedules: Mapping[str, Schedule]
    settings: CurriculumSettings
    weights: dict[str, dict[str, Arrays]] = field(default_factory=dict)
    seed: int = 0

    def __repr__(self) -> str:
        return f"CurriculumResults({self.settings.runs} runs; test RMSE {self.summary()['rmse']})"

    def rmse_px(self, task: str, model: str, items: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The root mean square error (run, iteration) over the test items, or over some of them."""
        check_is_among(task, self.errors_px, "task")
        check_is_among(model, self.errors_px[task], "model")
        errors_px = self.errors_px[task][model][..., items]
        return np.sqrt(np.mean(np.square(errors_px), axis=-1, dtype=float))

    def final_rmse_px(self, task: str, model: str) -> np.ndarray:
        """Each run's error after training."""
        return self.rmse_px(task, model)[:, -1]

    def model(self, task: str, model: str, run: int = 0) -> "CurriculumModel":
        """One trained model, as a torch module.

        Parameters
        ----------
        task
            What it was trained on: `solid`, `noisy` or `planar`.
        model
            The name of a schedule that was run, or `improved`.
        run
            Which run, from 0.

        Returns
        -------
        CurriculumModel
            From images (..., eye, x), 62 px wide and from 0 to 1, to disparities (...) in pixels.
        """
        from .modules import as_module  # not at the top: the experiment runs without torch

        check_is_among(task, self.weights, "task")
        check_is_among(model, self.weights[task], "model")
        arrays = one_run(self.weights[task][model], run)
        return as_module(arrays, self.settings.reading, task, model, self._record() | {"run": int(run)})

    def save_models(self, path: AnyPath, *, force: bool = False) -> None:
        """Write all the trained models as one `.npz` file for `load_model`. One that exists needs `force`."""
        write_models(path, self.weights, self.settings.reading, self._record(), force)

    def _record(self) -> Record:
        schedules = {
            name: asdict(schedule) | {"iterations": list(map(int, schedule.iterations))}
            for name, schedule in self.schedules.items()
        }
        return {
            "settings": asdict(self.settings),
            "seed": self.seed,
            "schedules": schedules,
            "versions": library_versions("scipy"),
        }

    def paired_test(self, task: str, model: str, rival: str) -> dict[str, Any]:
        """By how much `model` beats `rival`, with a verdict on the claim that it does.

        Parameters
        ----------
        task
            `solid`, `noisy` or `planar`.
        model, rival
            Names of the schedules that were run, or `improved`.

        Returns
        -------
        dict
            `percent` is how far the model's error lies below the rival's, with its 95% `interval` and the
            `p` of a paired t-test. The `verdict` is `holds`, `smaller` (than `paper_percent`), `fails`
            or `inconclusive`.
        """
        ours = self.final_rmse_px(task, model)
        theirs = self.final_rmse_px(task, rival)
        return judge_gain(task, model, rival, ours, theirs)

    def summary(self) -> dict[str, Any]:
        """The final errors, and a verdict on each of the paper's claims whose two models were run."""
        rmse: dict[str, dict[str, float]] = {}
        standard_error: dict[str, dict[str, float | None]] = {}
        for task, models in self.errors_px.items():
            rmse[task], standard_error[task] = {}, {}
            for model in models:
                runs = self.final_rmse_px(task, model)
                rmse[task][model] = float(runs.mean())
                standard_error[task][model] = float(stats.sem(runs)) if len(runs) > 1 else None
        claims = []
        for task, model, rival in PAPER:
            if model in self.schedules and rival in self.schedules:
                claims.append(self.paired_test(task, model, rival))
        return {
            "runs": self.settings.runs,
            "reading": self.settings.reading,
            "rmse": rmse,
            "standard_error": standard_error,
            "claims": claims,
        }
