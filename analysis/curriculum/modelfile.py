"""The `models.npz` format. It needs no torch, so the experiment writes it without loading that.

An array's key is `task/model/name`, and its first axis is the run.
"""

from collections.abc import Mapping
from numbers import Integral

import numpy as np

from capture import InputError
from capture.support import AnyPath, Record

from .archives import Arrays, Format, arrays_within, chosen, names_within, write_archive

FORMAT = Format("cyclopean curriculum models", version=1, written_by="curriculum")


def write_models(
    path: AnyPath, weights: Mapping[str, Mapping[str, Arrays]], reading: str, record: Record, force: bool
) -> None:
    """Store `weights[task][model]`, which were all trained under one reading of the paper."""
    stored = {"reading": np.array(reading)}
    for task, models in weights.items():
        for model, arrays in models.items():
            stored |= {f"{task}/{model}/{name}": array for name, array in arrays.items()}
    write_archive(path, FORMAT, stored, record, force)


def find_model(
    archive: Mapping[str, np.ndarray], task: str | None, model: str | None
) -> tuple[str, str, Arrays]:
    """The task and the name of the model that a user means, and the arrays of all its runs."""
    tasks = dict.fromkeys(group.partition("/")[0] for group in names_within(archive, ""))
    task = chosen(task, list(tasks), "task")
    model = chosen(model, names_within(archive, f"{task}/"), "model")
    return task, model, arrays_within(archive, f"{task}/{model}/")


def one_run(arrays: Arrays, run: object) -> Arrays:
    """One run's part of a model's arrays."""
    runs = min(map(len, arrays.values()))
    if not isinstance(run, Integral) or not 0 <= int(run) < runs:
        raise InputError(f"The run must be a whole number from 0 to {runs - 1}, not {run!r}.")
    return {name: array[int(run)] for name, array in arrays.items()}
