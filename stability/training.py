"""Patches in, a trained population out."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from itertools import islice
from tempfile import TemporaryFile, gettempdir
from typing import IO, NamedTuple

import numpy as np
import torch
from torch import Tensor

from capture import InputError, PatchSet
from capture.settings import checked_seed, random_generator
from capture.support.checkpoints import Checkpoint
from capture.support.messages import Progress, silent
from capture.support.outputs import check_space
from capture.support.paths import AnyPath, as_path
from capture.support.provenance import library_versions

from .chunks import Chunks, room_bytes
from .devices import choose_device, product_dtype
from .inputs import basis_sample, deal, make_chunk, split_by_time
from .objectives import Custom, Loss, Objective, Sparseness, Stability
from .optimiser import Descent
from .population import Population
from .settings import TrainSettings
from .whitening import fit_basis, gaussian_window

MIN_SAMPLES = 100


class Problem(NamedTuple):
    """Everything that the optimiser starts from."""

    settings: TrainSettings
    basis: Tensor  # (component, y, x)
    weights: Tensor  # (subunit, cell, eye * component)
    training: Chunks
    held_out: Chunks


def resolve(patch_sets: Sequence[PatchSet], settings: TrainSettings) -> TrainSettings:
    if (count := sum(map(len, patch_sets))) < MIN_SAMPLES:
        raise InputError(f"Training needs at least {MIN_SAMPLES} samples, not {count}. Extract more.")
    if len(sizes := {patches.size_px for patches in patch_sets}) > 1:
        raise InputError(
            f"The patch sets have different sizes, {sorted(sizes)} px. Extract them at one --size."
        )
    recipes = {patches.provenance["settings"]["recipe"] for patches in patch_sets}
    if len(recipes) > 1 and settings.recipe is None:
        raise InputError("The patch sets were cut with different recipes. Choose one with --recipe.")
    return settings.resolved(recipes.pop())


def prepare(
    patch_sets: Sequence[PatchSet],
    settings: TrainSettings,
    seed: int,
    spill: IO[bytes] | None = None,
    progress: Progress = silent,
) -> Problem:
    """Whiten the samples. Those that do not fit the device go to the file `spill`, if there is one."""
    settings, device = resolve(patch_sets, settings), choose_device(settings.device)
    assert settings.window and settings.components and settings.dropped is not None
    rng = random_generator(seed)
    training, held_out = np.hstack([split_by_time(patches) for patches in patch_sets])
    size_px = patch_sets[0].size_px
    basis = fit_basis(
        basis_sample(patch_sets, training, bool(settings.mirror), rng),
        gaussian_window(size_px, settings.window * size_px),
        settings.components,
        settings.dropped,
        bool(settings.contrast_gain),
        torch.Generator().manual_seed(int(rng.integers(2**63))),
    )
    fast_basis, room = basis.to(device, product_dtype(settings.precision, device)), room_bytes(device)
    parts = Chunks(), Chunks()
    for chunks, members in zip(parts, (training, held_out)):
        for samples in deal(members, rng):
            chunk = make_chunk(patch_sets, samples, fast_basis, settings)
            room -= chunk.nbytes
            chunks.append(chunk, spill if room < 0 else None)
            progress("Whitening", parts[0].samples + parts[1].samples, len(training))
    start = rng.standard_normal((settings.subunits, settings.cells, 2 * len(basis)), np.float32)
    return Problem(settings, basis, torch.from_numpy(start), *parts)


def score(objective: Objective, weights: Tensor, chunks: Chunks) -> dict[str, float] | None:
    if not chunks:
        return None
    return {
        "samples": chunks.samples,
        **dict(zip(objective.terms, objective.evaluate(weights, chunks)[0].tolist())),
    }


def choose_objective(settings: TrainSettings, loss: Loss | None) -> Objective:
    if loss:
        return Custom(loss)
    return Sparseness() if settings.objective == "isa" else Stability(settings.decorrelation or 0)


def train(
    patches: PatchSet | AnyPath | Sequence[PatchSet | AnyPath],
    settings: TrainSettings | None = None,
    *,
    seed: int = 0,
    loss: Loss | None = None,
    workspace: AnyPath | None = None,
    progress: Progress = silent,
) -> Population:
    """Learn cells from random weights, by making them stable over time and uncorrelated.

    `patches` is one or more patch sets, or their folders. `loss` replaces the objective: it takes the
    activities (sample, cell) at the two times and returns one number. Given a `workspace` folder, an
    interrupted run resumes from there. The result's `provenance` has the objective's terms on the
    training samples and on held-out blocks of time.
    """
    given = patches if isinstance(patches, Sequence) and not isinstance(patches, str) else [patches]
    patch_sets = [each if isinstance(each, PatchSet) else PatchSet.load(each) for each in given]
    settings = resolve(patch_sets, settings or TrainSettings())
    objective, seed = choose_objective(settings, loss), checked_seed(seed)
    job = {
        "settings": asdict(settings) | ({"objective": "custom"} if loss else {}),
        "seed": seed,
        "versions": library_versions("torch"),
        "synthetic": any(each.provenance["synthetic"] for each in patch_sets),
        "patches": [each.provenance for each in patch_sets],
    }
    folder, device = as_path(workspace or gettempdir()), choose_device(settings.device)
    folder.mkdir(parents=True, exist_ok=True)
    sample_bytes = 4 * (settings.components or 0) * product_dtype(settings.precision, device).itemsize
    check_space(folder, sum(map(len, patch_sets)) * sample_bytes - room_bytes(device))
    # A function has no signature by which to tell that it is the same as before.
    checkpoint = None
    if workspace and not loss:
        checkpoint = Checkpoint(folder, "training", [job, [each.revision() for each in patch_sets]])

    with (
        checkpoint.claimed(progress) if checkpoint else nullcontext(),
        TemporaryFile(dir=folder, buffering=0) as spill,
    ):
        _, basis, start, training, held_out = prepare(patch_sets, settings, seed, spill, progress)
        descent = Descent(start, training, objective, settings.tolerance)
        if checkpoint and (state := checkpoint.load()):
            descent.restore(state)
        for step in islice(descent, settings.max_steps - len(descent.history)):
            if checkpoint and checkpoint.due:
                checkpoint.save(descent.state())
            progress("Training", step, None)
        if checkpoint:
            checkpoint.save(descent.state())
        outcome = {
            "components": len(basis),
            "device": str(device),
            "precision": str(training[0].dtype).removeprefix("torch."),
            "steps": len(descent.history),
            "converged": descent.converged,
            "training": score(objective, descent.weights, training),
            "held_out": score(objective, descent.weights, held_out),
            "curves": dict(zip(objective.terms, descent.curves().T.astype(float).round(5).tolist())),
        }
    filters = torch.einsum("scek,kyx->cseyx", descent.weights.cpu().unflatten(2, (2, -1)), basis)
    return Population(filters, basis, job | outcome)
