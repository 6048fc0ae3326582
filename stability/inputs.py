"""From patch sets to the whitened chunks that training runs over."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from capture import PatchSet
from capture.messages import Progress

from .settings import TrainSettings
from .whitening import contrast

CHUNK = 1024
BLOCK = 256  # samples converted at a time; their pixels stay in the cache
TIME_BLOCKS, HELD_OUT = 20, (5, 14)
BASIS_SAMPLES = 3000


def split_by_time(patches: PatchSet) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the training and the held-out samples, which share no frame.

    Neighbouring frames are near copies, so whole blocks of time are held out.
    """
    training, held_out = np.ones(len(patches), bool), np.zeros(len(patches), bool)
    for index, recording in enumerate(patches.provenance["recordings"]):
        own = patches.records["recording"] == index
        frames = patches.records["frame"]
        if not own.any():
            continue
        edges = np.quantile(frames[own], np.linspace(0, 1, TIME_BLOCKS + 1))
        for block in HELD_OUT:
            inside = own & (frames >= edges[block]) & (frames < edges[block + 1])
            if inside.any():
                lag = recording["lag"]
                held_out |= inside
                training &= ~(
                    own & (frames >= frames[inside].min() - lag) & (frames <= frames[inside].max() + lag)
                )
    if training.mean() < 0.6 or held_out.sum() < 2:  # the footage is too short to spare any
        return np.ones_like(training), np.zeros_like(held_out)
    return training, held_out


def mirrored(images: Tensor, variant: int) -> Tensor:
    """Images (..., y, x) flipped left to right if bit 0 is set, and top to bottom if bit 1 is."""
    return images.flip([dim for bit, dim in ((1, -1), (2, -2)) if variant & bit])


def basis_sample(
    patch_sets: Sequence[PatchSet], training: np.ndarray, mirror: bool, rng: np.random.Generator
) -> Tensor:
    """Single-eye patches (patch, y, x) to fit the whitening to."""
    chosen = np.zeros(len(training), bool)
    chosen[rng.permutation(np.flatnonzero(training))[:BASIS_SAMPLES]] = True
    masks = np.split(chosen, np.cumsum([len(patches) for patches in patch_sets])[:-1])
    images = torch.from_numpy(
        np.concatenate([p.pixels[mask, 0] for p, mask in zip(patch_sets, masks)])
    ).flatten(0, 1)
    return torch.cat([mirrored(images[variant::4], variant) for variant in range(4)]) if mirror else images


def project(
    patch_sets: Sequence[PatchSet], basis: Tensor, mirror: bool, dtype: torch.dtype, progress: Progress
) -> Tensor:
    """Every sample's components, (sample, time, eye, component).

    Mirroring flips the basis, not the pixels. A world flipped left to right also swaps the
    eyes: either change alone would negate the disparity.
    """
    variants = 4 if mirror else 1
    bases = [mirrored(basis, variant).flatten(1).T.contiguous() for variant in range(variants)]
    components = torch.empty(sum(map(len, patch_sets)), 2, 2, len(basis), dtype=dtype)
    buffer = np.empty((BLOCK, 2, 2, basis[0].numel()), np.float32)
    done = 0
    for patches in patch_sets:
        for start in range(0, len(patches), BLOCK):
            pixels = patches.pixels[start : start + BLOCK].reshape(-1, *buffer.shape[1:])
            for variant, flipped in enumerate(bases):
                own = pixels[variant::variants]
                buffer[: len(own)] = own
                found = torch.from_numpy(buffer[: len(own)]) @ flipped
                components[done + variant : done + len(pixels) : variants] = (
                    found.flip(2) if variant & 1 else found
                )
            done += len(pixels)
            progress("Whitening", done, len(components))
    return components


def make_chunks(
    components: Tensor, members: np.ndarray, settings: TrainSettings, rng: np.random.Generator
) -> list[Tensor]:
    """The chosen samples in random order, as near-equal chunks (input, time, sample)."""
    order = torch.from_numpy(rng.permutation(np.flatnonzero(members)))
    strangers = order.roll(len(order) // 2)
    parts = max(1, round(len(order) / CHUNK))
    chunks = []
    for own, other in zip(order.tensor_split(parts), strangers.tensor_split(parts)):
        samples = components[own].float()
        if settings.shuffle == "eyes":
            samples[:, :, 1] = components[other, :, 1]
        elif settings.shuffle == "time":
            samples[:, 1] = components[other, 1]
        samples = samples.flatten(2)
        if settings.contrast_gain:
            samples /= contrast(samples, 2)
        chunks.append(samples.to(components.dtype).permute(2, 1, 0).contiguous())
    return chunks
