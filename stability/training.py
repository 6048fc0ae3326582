"""Patches in, a trained population out."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from capture import InputError, PatchSet
from capture.messages import Progress, silent
from capture.settings import random_generator
from capture.storage import library_versions

from .gradient import terms_and_gradient
from .inputs import basis_sample, make_chunks, project, split_by_time
from .optimiser import descend, unit_cells
from .population import Population
from .settings import TrainSettings
from .whitening import fit_basis, gaussian_window

MIN_SAMPLES = 100


class Problem(NamedTuple):
    """Everything that the optimiser starts from."""

    settings: TrainSettings
    basis: Tensor  # (component, y, x)
    weights: Tensor  # (subunit, cell, eye * component)
    training: list[Tensor]  # chunks (input, time, sample)
    held_out: list[Tensor]


def product_dtype(precision: str) -> torch.dtype:
    if precision == "auto":
        # Without these instructions bfloat16 is emulated, and slower than float32.
        capable = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
        precision = "bfloat16" if capable and torch.backends.mkldnn.is_available() else "float32"
    return getattr(torch, precision)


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
    patch_sets: Sequence[PatchSet], settings: TrainSettings, seed: int, progress: Progress = silent
) -> Problem:
    settings = resolve(patch_sets, settings)
    assert settings.window and settings.components and settings.dropped is not None
    rng = random_generator(seed)
    generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
    training, held_out = np.hstack([split_by_time(patches) for patches in patch_sets])
    size_px, mirror = patch_sets[0].size_px, bool(settings.mirror)
    basis = fit_basis(
        basis_sample(patch_sets, training, mirror, rng),
        gaussian_window(size_px, settings.window * size_px),
        settings.components,
        settings.dropped,
        bool(settings.contrast_gain),
        generator,
    )
    components = project(patch_sets, basis, mirror, product_dtype(settings.precision), progress)
    start = rng.standard_normal((settings.subunits, settings.cells, 2 * len(basis)), np.float32)
    chunks = (
        make_chunks(components, part, settings, rng) if part.any() else [] for part in (training, held_out)
    )
    return Problem(settings, basis, unit_cells(torch.from_numpy(start)), *chunks)


def score(weights: Tensor, chunks: list[Tensor], weight: float) -> dict[str, float] | None:
    if not chunks:
        return None
    terms, _ = terms_and_gradient(weights, chunks, weight)
    return {
        "samples": sum(chunk.shape[-1] for chunk in chunks),
        "stability": float(terms.stability),
        "decorrelation": float(terms.decorrelation),
        "loss": float(terms.loss(weight)),
    }


def train(
    patches: PatchSet | Sequence[PatchSet],
    settings: TrainSettings | None = None,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> Population:
    """Learn cells from random weights, by making them stable over time and uncorrelated.

    The result's `provenance` has both terms on the training samples and on held-out blocks of time.
    """
    patch_sets = [patches] if isinstance(patches, PatchSet) else patches
    settings, basis, weights, training, held_out = prepare(
        patch_sets, settings or TrainSettings(), seed, progress
    )
    assert settings.decorrelation is not None
    curve = []
    steps = descend(weights, training, settings.decorrelation, settings.tolerance)
    for step in islice(steps, settings.max_steps):
        weights, terms = step
        curve.append([round(float(term), 5) for term in terms])
        progress("Training", len(curve), None)
    filters = torch.einsum("scek,kyx->cseyx", weights.unflatten(2, (2, -1)), basis)
    provenance = {
        "settings": asdict(settings),
        "seed": seed,
        "versions": library_versions("torch"),
        "synthetic": any(patches.provenance["synthetic"] for patches in patch_sets),
        "patches": [patches.provenance for patches in patch_sets],
        "components": len(basis),
        "precision": str(training[0].dtype).removeprefix("torch."),
        "steps": len(curve),
        "converged": len(curve) < settings.max_steps,
        "training": score(weights, training, settings.decorrelation),
        "held_out": score(weights, held_out, settings.decorrelation),
        "curve": curve,
    }
    return Population(filters, basis, provenance)
