"""Patches in, a trained population out."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile, gettempdir

import numpy as np
import torch
from torch import Tensor

from capture import InputError, PatchSet
from capture.support import (
    AnyPath,
    Checkpoint,
    Progress,
    as_path,
    check_progress,
    check_space,
    checked_seed,
    library_versions,
    random_generator,
    silent,
)

from ..model.history import Scores, TrainingRun
from ..model.population import Population
from ..model.preprocessing import Preprocessing
from ..model.threads import torch_on_one_thread
from ..objectives.base import Loss, Objective
from ..objectives.sfa import QuadraticFeatures
from ..settings import TrainSettings
from .arguments import Patches, Start, as_patch_sets, named_objective, own_objective, resolve
from .chunks import Chunks
from .descent import FIRST_GENTLE_STAGE, Descent
from .devices import choose_device, place_for, product_dtype
from .inputs import prepare
from .scales import Wiring

EYES, TIMES = 2, 2
CURVE_DECIMALS = 5
MAX_QUADRATIC_COMPONENTS = 50  # an eye; the expansion then has 5,150 terms


@torch_on_one_thread()
def train(
    patches: Patches,
    settings: TrainSettings | None = None,
    *,
    seed: int = 0,
    objective: Objective | None = None,
    loss: Loss | None = None,
    start: Population | AnyPath | None = None,
    workspace: AnyPath | None = None,
    progress: Progress = silent,
) -> Population:
    """Learn cells, by default by making them stable over time and uncorrelated.

    Parameters
    ----------
    patches
        One or more patch sets, or their folders.
    settings
        What is left unset follows the recipe that the patches were cut with.
    seed
        Draws the first weights and the order of the samples.
    objective
        An `Objective` of your own, in place of the one that the settings name.
    loss
        The same as a plain function, from the activities (sample, cell) at the two times to one number.
    start
        Cells to continue from, or their file, in place of random weights. They decide the numbers of
        cells and subunits, and keep their preprocessing if they have one.
    workspace
        A folder in which the run saves its state, and from which it resumes if it is repeated.
        A run with an objective of your own is not saved.
    progress
        Called with a stage's name, the steps done and their total.

    Returns
    -------
    Population
        Its `run` has the objective's terms on the training samples and on held-out blocks of time.
    """
    check_progress(progress)
    patch_sets = as_patch_sets(patches)
    settings, seed = resolve(patch_sets, settings), checked_seed(seed)
    own = own_objective(objective, loss)
    objective = own or named_objective(settings)
    earlier = None if start is None else Start.checked(start, patch_sets[0].size_px)
    if earlier:
        settings = earlier.settings_for(settings)

    folder = as_path(workspace or gettempdir())
    make_workspace(folder)
    total_bytes = inputs_bytes(patch_sets, settings)
    # Nothing tells whether a user's code is the same as before, so its work could not be trusted.
    checkpoint = checkpoint_of(folder, patch_sets, settings, seed, earlier) if workspace and not own else None
    with (
        place_for(settings.device, total_bytes) as place,
        checkpoint.claimed(progress) if checkpoint else nullcontext(),
        TemporaryFile(dir=folder, buffering=0) as spill,
    ):
        check_space(folder, total_bytes - place.room_bytes)
        rng = random_generator(seed)
        preprocessing, training, held_out = prepare(
            patch_sets, settings, rng, earlier.preprocessing if earlier else None, spill, progress, place
        )
        wiring = wiring_of(preprocessing, settings)
        weights = first_weights(preprocessing, settings, rng, earlier, wiring)
        first_stage = FIRST_GENTLE_STAGE if earlier else 0
        descent = Descent(weights, training, objective, settings.tolerance, first_stage, wiring)
        descend(descent, settings.max_steps, checkpoint, progress)
        run = TrainingRun(
            settings=settings,
            seed=seed,
            objective="custom" if own else settings.objective,
            own_objective=repr(own) if own else None,
            start=earlier.digest if earlier else None,
            patches=tuple(each.origin for each in patch_sets),
            versions=library_versions("torch"),
            device=str(descent.weights.device),
            precision=str(training[0].dtype).removeprefix("torch."),
            components=len(preprocessing.basis),
            steps=len(descent.history),
            converged=descent.converged,
            training=score(objective, descent.weights, training),
            held_out=score(objective, descent.weights, held_out) if held_out else None,
            curves=named_curves(descent),
        )
    return Population(preprocessing.filters_of(descent.weights.cpu()), preprocessing, run=run)


def make_workspace(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError(f"The workspace {folder} is not a folder.") from error


def inputs_bytes(patch_sets: Sequence[PatchSet], settings: TrainSettings) -> int:
    """The size of all the samples once they are preprocessed."""
    values_a_sample = TIMES * EYES * (settings.components or 0) * (settings.scales or 1)
    dtype = product_dtype(settings.precision, choose_device(settings.device))
    return sum(map(len, patch_sets)) * values_a_sample * dtype.itemsize


def checkpoint_of(
    folder: Path, patch_sets: Sequence[PatchSet], settings: TrainSettings, seed: int, start: Start | None
) -> Checkpoint:
    """The saved state of the run that has all these arguments."""
    samples = [(each.revision(), each.origin.record()) for each in patch_sets]
    job = [asdict(settings), seed, start and start.digest, library_versions("torch"), samples]
    return Checkpoint(folder, "training", job)


def wiring_of(preprocessing: Preprocessing, settings: TrainSettings) -> Wiring | None:
    """Each cell's scale, if there are several."""
    scales = settings.scales or 1
    return Wiring.of(settings.cells, len(preprocessing.basis), scales) if scales > 1 else None


def first_weights(
    preprocessing: Preprocessing,
    settings: TrainSettings,
    rng: np.random.Generator,
    start: Start | None,
    wiring: Wiring | None,
) -> Tensor:
    """Weights (subunit, cell, input): those of the cells to start from, or Gaussian noise."""
    if start and wiring:
        return wiring.weights_of(start.cells.filters, preprocessing)
    if start:
        return preprocessing.weights_of(start.cells.filters)
    shape = settings.subunits, settings.cells, EYES * len(preprocessing.basis)
    return torch.from_numpy(rng.standard_normal(shape, np.float32))


def descend(descent: Descent, max_steps: int, checkpoint: Checkpoint | None, progress: Progress) -> None:
    """Take steps until the descent converges or has taken `max_steps`, those that were saved included."""
    if checkpoint and (state := checkpoint.load()):
        descent.restore(state)
    for step in islice(descent, max_steps - len(descent.history)):
        if checkpoint and checkpoint.due:
            checkpoint.save(descent.state())
        progress("Training", step, None)
    if checkpoint:
        checkpoint.save(descent.state())


def score(objective: Objective, weights: Tensor, chunks: Chunks) -> Scores:
    """The objective's terms, exactly, over these samples."""
    values, _ = objective.evaluate(weights, chunks)
    return {"samples": chunks.samples, **dict(zip(objective.terms, values.tolist()))}


def named_curves(descent: Descent) -> dict[str, list[float]]:
    """Each of the objective's terms at every step."""
    by_term = descent.curves().T.astype(float).round(CURVE_DECIMALS)
    return dict(zip(descent.objective.terms, by_term.tolist()))


@torch_on_one_thread()
def train_quadratic_features(
    patches: Patches, settings: TrainSettings, *, seed: int = 0
) -> QuadraticFeatures:
    """Classical slow feature analysis, solved exactly on the processor.

    Parameters
    ----------
    patches
        One or more patch sets, or their folders.
    settings
        `cells` is the number of features, and the preprocessing is as for `train`. The cost grows with
        the sixth power of `components`, which may be 50 at most.
    seed
        Draws the samples that the whitening is fitted to.

    Returns
    -------
    QuadraticFeatures
        A torch module from patches (..., eye, y, x) to features (..., feature).
    """
    patch_sets = as_patch_sets(patches)
    settings = replace(resolve(patch_sets, settings), precision="float32", device="cpu")
    components = (settings.components or 0) * (settings.scales or 1)
    if components > MAX_QUADRATIC_COMPONENTS:
        raise InputError(
            f"Quadratic features take up to {MAX_QUADRATIC_COMPONENTS} components, not {components}."
        )
    prepared = prepare(patch_sets, settings, random_generator(seed))
    return QuadraticFeatures(prepared.preprocessing, prepared.training, settings.cells)
