"""What the curriculum experiment gives."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from capture import InputError

from .schedules import Schedule
from .settings import CurriculumSettings
from .stimuli import Items
from .verdicts import PAPER, judge_gain


def check_is_among(name: object, known: Collection[str], kind: str) -> None:
    if not isinstance(name, str) or name not in known:
        raise InputError(f"The {kind} must be one of {', '.join(known)}, not {name!r}.")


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
    schedules, settings
        What was run.
    """

    errors_px: dict[str, dict[str, np.ndarray]]
    examples: dict[str, Items]
    schedules: Mapping[str, Schedule]
    settings: CurriculumSettings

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
